"""Gamma-Gamma (Fader, Hardie and Lee, 2005): what a customer's purchases are worth.

A purchase's value is Gamma(p, v), where v is the customer's own, and Gamma(q, gamma) among
customers. A customer is two numbers: `x` repeat purchases, and their `mean` value.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaln, digamma

from netroas.models import Floats, NoFitError
from netroas.models.likelihood import SCALE, SHAPE, most_likely

_WIDEST_MISS = 1.5


class GammaGamma(NamedTuple):
    p: float
    q: float
    gamma: float

    @classmethod
    def fit(cls, x: Floats, mean: Floats) -> Self:
        # In units of a typical purchase, so that the currency's size plays no part.
        unit = float(np.median(mean))
        total = x * mean / unit
        counts, of_customer = np.unique(x, return_inverse=True)
        weights = np.bincount(of_customer) / len(x)

        def likelihood(parameters: Floats) -> tuple[float, Floats]:
            p, q, gamma = parameters
            own, common = np.log1p(gamma / total), np.log1p(total / gamma)
            both = digamma(p * counts + q)
            gradient = [
                (counts * (both - digamma(p * counts))) @ weights - np.mean(x * own),
                both @ weights - digamma(q) - np.mean(common),
                q / gamma - np.mean((p * x + q) / (gamma + total)),
            ]
            value = -betaln(p * counts, q) @ weights - np.mean(p * x * own + q * common)
            return float(value), np.array(gradient)

        p, q, gamma = most_likely(likelihood, (2, 3, 1), (SHAPE, SHAPE, SCALE))
        # With q <= 1 the model has no mean, and near that, its mean is far from the real one.
        if q <= 1 or not 1 / _WIDEST_MISS < p * gamma * unit / (q - 1) / mean.mean() < _WIDEST_MISS:
            raise NoFitError("Repeat purchases differ too much in value for the model.")
        return cls(p, q, gamma * unit)

    def expected_value(self, x: Floats, mean: Floats) -> Floats:
        """Everyone's mean, moved towards the customer's own with each repeat purchase."""
        p, q, gamma = self
        return p * (gamma + x * mean) / (p * x + q - 1)
