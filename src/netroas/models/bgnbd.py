"""BG/NBD (Fader, Hardie and Lee, 2005): how often customers buy, and when they leave.

Each buys at random at a rate of their own, Gamma(r, alpha), and after each repeat purchase leaves
for good with a chance of their own, Beta(a, b). A customer is three numbers: `x` repeat purchases,
the last of them at the age `last`, and the present `age`.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import betainc, betaln, digamma, expit, gammaln

from netroas.models import Floats, Ints, alike
from netroas.models.likelihood import SCALE, SHAPE, most_likely

_TERMS_AT_ONCE = 32
_NEGLIGIBLE = 1e-12


class BetaGeometric(NamedTuple):
    r: float
    alpha: float
    a: float
    b: float

    @classmethod
    def fit(cls, x: Floats, last: Floats, age: Floats) -> Self:
        # Ages are whole days, so many customers are alike.
        kinds, of_customer = _distinct(x, last, age)
        weights = np.bincount(of_customer) / len(x)

        def likelihood(parameters: Floats) -> tuple[float, Floats]:
            values, gradients = cls(*parameters).log_likelihood(*kinds)
            return float(values @ weights), gradients @ weights

        start = (1, float(age.sum() / x.sum()), 1, 1)
        return cls(*most_likely(likelihood, start, (SHAPE, SCALE, SHAPE, SHAPE)))

    def log_likelihood(self, x: Floats, last: Floats, age: Floats) -> tuple[Floats, Floats]:
        """Each customer's, and its gradient."""
        r, alpha, a, b = self
        odds = self._log_odds_of_gone(x, last, age)
        gone = expit(odds)
        counts, of_customer = np.unique(x, return_inverse=True)
        by_count = np.array(
            [
                gammaln(r + counts) - gammaln(r) + betaln(a, b + counts) - betaln(a, b),
                digamma(r + counts) - digamma(r),
                digamma(a + b) - digamma(a + b + counts),
                digamma(b + counts) - digamma(b),
            ]
        )
        constant, by_r, by_both, by_b = by_count[:, of_customer]
        value = constant - r * np.log1p(age / alpha) - x * np.log(alpha + age)
        gradient = [
            by_r - np.log1p(age / alpha) + gone * np.log((alpha + age) / (alpha + last)),
            r / alpha - (r + x) * ((1 - gone) / (alpha + age) + gone / (alpha + last)),
            by_both + gone / a,
            by_both + by_b - gone / (b + np.maximum(x - 1, 0)),
        ]
        return value + np.logaddexp(0, odds), np.array(gradient)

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


def _distinct(*columns: Floats) -> tuple[list[Floats], Ints]:
    """As np.unique of the rows, in a tenth of its time."""
    values, ranks = zip(*(np.unique(own, return_inverse=True) for own in columns), strict=True)
    rows, which = alike(*ranks)
    return [own[row] for own, row in zip(values, rows, strict=True)], which
