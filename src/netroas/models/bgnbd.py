"""BG/NBD (Fader, Hardie and Lee, 2005): how often customers buy, and when they leave.

Each buys at random at a rate of their own, Gamma(r, alpha), and after each repeat purchase leaves
for good with a chance of their own, Beta(a, b). A customer is three numbers: `x` repeat purchases,
the last of them at the age `last`, and the present `age`.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betainc, betaln, digamma, expit, gammaln

from netroas.models import Floats, Ints, alike
from netroas.models.likelihood import SCALE, SHAPE, Likelihood, most_likely, trigamma

_TERMS_AT_ONCE = 32
_ROWS_AT_ONCE = 8000
_NEGLIGIBLE = 1e-12


class BetaGeometric(NamedTuple):
    r: float
    alpha: float
    a: float
    b: float

    @classmethod
    def fit(cls, x: Floats, last: Floats, age: Floats, customers: Floats | Ints) -> Self:
        """Each row stands for that many `customers`."""
        likelihood = likelihood_of(x, last, age, customers / customers.sum())
        start = (1, float(age @ customers / (x @ customers)), 1, 1)
        return cls(*most_likely(likelihood, start, (SHAPE, SCALE, SHAPE, SHAPE)))

    def expected_purchases(self, horizon: float, x: Floats, last: Floats, age: Floats) -> Floats:
        kinds, of_customer = _distinct(x, age)
        still_here = expit(-self._log_odds_of_gone(x, last, age))
        expected: Floats = still_here * self._if_still_here(horizon, *kinds)[of_customer]
        return expected

    def _log_odds_of_gone(self, x: Floats, last: Floats, age: Floats) -> Floats:
        r, alpha, a, b = self
        silence = (r + x) * np.log((alpha + age) / (alpha + last))
        return np.where(x > 0, np.log(a / (b + np.maximum(x - 1, 0))) + silence, -np.inf)

    def _if_still_here(self, horizon: float, x: Floats, age: Floats) -> Floats:
        """The sum over n of the chance that an n-th purchase falls due, and finds them not gone.

        The paper's closed form is the same number, but it divides by a - 1, and its hypergeometric
        function overflows for frequent buyers. These terms are all positive and ever smaller.
        """
        r, alpha, a, b = self
        total = np.zeros(len(x))
        unfinished, n = np.arange(len(x)), np.arange(1, _TERMS_AT_ONCE + 1)[:, None]
        while unfinished.size:
            own_x, own_age = x[unfinished], age[unfinished]
            falls_due = betainc(n, r + own_x, horizon / (alpha + own_age + horizon))
            terms = falls_due * np.exp(betaln(a, b + own_x + n - 1) - betaln(a, b + own_x))
            total[unfinished] += terms.sum(axis=0)
            unfinished, n = unfinished[terms[-1] > _NEGLIGIBLE], n + _TERMS_AT_ONCE
        return total


def likelihood_of(
    x: Floats, last: Floats, age: Floats, weights: Floats
) -> Callable[[float, float, float, float], Likelihood]:
    """That of being still here, which few distinct terms make up, and what leaving adds."""
    counts, of_count = np.unique(x, return_inverse=True)
    ages, of_age = np.unique(age, return_inverse=True)
    by_count = np.bincount(of_count, weights)
    by_age, x_by_age = np.bincount(of_age, weights), np.bincount(of_age, weights * x)
    repeaters = np.array([x, last, age, weights])[:, x > 0]
    # In parts that fit the processor's cache.
    parts = [np.array(part) for part in np.array_split(repeaters, 1 + len(x) // _ROWS_AT_ONCE, 1)]

    def likelihood(r: float, alpha: float, a: float, b: float) -> Likelihood:
        def rise(function: Callable[..., Floats], start: float) -> float:
            return float((function(start + counts) - function(start)) @ by_count)

        stretch, inverse = np.log1p(ages / alpha) @ by_age, 1 / (alpha + ages)
        shapes = r * by_age + x_by_age
        value = rise(gammaln, r) + rise(gammaln, b) - rise(gammaln, a + b)
        value -= float(r * stretch + np.log(alpha + ages) @ x_by_age)
        both, both_bend = rise(digamma, a + b), rise(trigamma, a + b)
        by_r, by_b = rise(digamma, r) - stretch, rise(digamma, b) - both
        gradient = [by_r, r / alpha - shapes @ inverse, -both, by_b]
        hessian = [
            [rise(trigamma, r), 1 / alpha - by_age @ inverse, 0, 0],
            [0, shapes @ inverse**2 - r / alpha**2, 0, 0],
            [0, 0, -both_bend, -both_bend],
            [0, 0, 0, rise(trigamma, b) - both_bend],
        ]
        gone = (_leaving(BetaGeometric(r, alpha, a, b), *part) for part in parts)
        values, gradients, hessians = zip((value, gradient, hessian), *gone, strict=True)
        return sum(values), np.sum(gradients, axis=0), np.sum(hessians, axis=0)

    return likelihood


def _leaving(
    model: BetaGeometric, x: Floats, last: Floats, age: Floats, weights: Floats
) -> Likelihood:
    """log(1 + the odds that a repeat buyer is gone)."""
    r, alpha, a, b = model
    now, then, shape, stays = 1 / (alpha + age), 1 / (alpha + last), r + x, 1 / (b - 1 + x)
    silence, gap = np.log(then / now), now - then
    fading = shape * silence
    # The odds are left / exp(-fading), which would overflow for a frequent buyer long silent.
    left = a * stays
    either = left + np.exp(-fading)
    gone = left / either
    weighted = weights * gone
    # Of the log of the odds.
    slopes = np.array([silence, shape * gap, np.full(len(x), 1 / a), -stays])
    hessian = (slopes * (weighted * (1 - gone))) @ slopes.T
    hessian[0, 1] += weighted @ gap
    bends = -(slopes[1] * (now + then)) @ weighted, -weighted.sum() / a**2, stays**2 @ weighted
    value = float((np.log(either) + fading) @ weights)
    return value, slopes @ weighted, hessian + np.diag([0, *bends])


def _distinct(*columns: Floats) -> tuple[list[Floats], Ints]:
    """As np.unique of the rows, in a tenth of its time."""
    values, ranks = zip(*(np.unique(own, return_inverse=True) for own in columns), strict=True)
    rows, which = alike(*ranks)
    return [own[row] for own, row in zip(values, rows, strict=True)], which
