"""Gamma-Gamma (Fader, Hardie and Lee, 2005): what a customer's purchases are worth.

A purchase's value is Gamma(p, v), where v is the customer's own, and Gamma(q, gamma) among
customers. A customer is two numbers: `x` repeat purchases, and their `mean` value.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaln, digamma

from netroas.models import Floats, NoFitError
from netroas.models.likelihood import SCALE, SHAPE, Likelihood, most_likely, trigamma

_WIDEST_MISS = 1.5


class GammaGamma(NamedTuple):
    p: float
    q: float
    gamma: float

    @classmethod
    def fit(cls, x: Floats, mean: Floats) -> Self:
        # In units of a typical purchase, so that the currency's size plays no part.
        unit = float(np.median(mean))
        likelihood = likelihood_of(x, mean / unit)
        p, q, gamma = most_likely(likelihood, (2, 3, 1), (SHAPE, SHAPE, SCALE))
        # With q <= 1 the model has no mean, and near that, its mean is far from the real one.
        if q <= 1 or not 1 / _WIDEST_MISS < p * gamma * unit / (q - 1) / mean.mean() < _WIDEST_MISS:
            raise NoFitError("Repeat purchases differ too much in value for the model.")
        return cls(p, q, gamma * unit)

    def expected_value(self, x: Floats, mean: Floats) -> Floats:
        """Everyone's mean, moved towards the customer's own with each repeat purchase."""
        p, q, gamma = self
        return p * (gamma + x * mean) / (p * x + q - 1)


def likelihood_of(x: Floats, mean: Floats) -> Callable[[float, float, float], Likelihood]:
    counts, times = np.unique(x, return_counts=True)
    weights, total = times / len(x), x * mean
    mean_log_total = np.log(total).mean()
    # Its product with a term gives that term's mean times x, and its plain mean.
    averaging = np.array([x, np.ones(len(x))]) / len(x)

    def likelihood(p: float, q: float, gamma: float) -> Likelihood:
        x_own, own = averaging @ np.log1p(gamma / total)
        common = own + mean_log_total - np.log(gamma)
        inverse = 1 / (gamma + total)
        (x_first, first), (x_second, second) = averaging @ inverse, averaging @ inverse**2
        shapes = p * counts
        both, both_bend = digamma(shapes + q), trigamma(shapes + q)

        value = -betaln(shapes, q) @ weights - p * x_own - q * common
        gradient = [
            (counts * (both - digamma(shapes))) @ weights - x_own,
            both @ weights - digamma(q) - common,
            q / gamma - p * x_first - q * first,
        ]
        by_p = (counts**2 * (both_bend - trigamma(shapes))) @ weights
        hessian = [
            [by_p, (counts * both_bend) @ weights, -x_first],
            [0, both_bend @ weights - trigamma(q), 1 / gamma - first],
            [0, 0, p * x_second + q * second - q / gamma**2],
        ]
        return float(value), np.array(gradient), np.array(hessian)

    return likelihood
