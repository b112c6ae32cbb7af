"""How far a campaign, a price, a method or a recent week is from the shop's usual rate.

A Poisson model with a normal prior on each log effect. The spread of each kind of effect is
estimated too, so rates are shrunk towards the shop's as hard as the shop's own data warrant.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from scipy.sparse import csr_array

from netroas.models import Floats, Ints, Mask

METHODS = ("boleto", "card", "other", "pix")
# Sales are grouped by their age in weeks, from each of these to the next.
PERIOD_STARTS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 36, 52)
BANDS = 16

# The columns that all campaigns share: the level, then methods, price bands and steps of drift.
_KINDS = np.repeat(np.arange(4), (1, len(METHODS), BANDS, len(PERIOD_STARTS) - 1))
_CAMPAIGN = 4
# A first guess at each kind's spread (drift: per week), which weighs as much as one observation.
_GUESSES = np.array([10.0, 0.5, 0.15, 0.04, 0.2]) ** 2
_DRIFT = np.tri(len(PERIOD_STARTS), len(PERIOD_STARTS) - 1, -1) * np.sqrt(np.diff(PERIOD_STARTS))


class Traits(Struct):
    """What sets groups of payments apart, each as an index."""

    campaign: Ints
    period: Ints
    band: Ints
    method: Ints
    # On which a boleto was issued: banks close at weekends. 0 for any other payment.
    weekday: Ints

    def __getitem__(self, chosen: Mask | Ints) -> "Traits":
        return Traits(*(column[chosen] for column in astuple(self)))

    def distinct(self) -> tuple["Traits", Ints]:
        """The distinct combinations, and which of them each group has."""
        codes = (self.campaign * len(PERIOD_STARTS) + self.period) * BANDS + self.band
        _, first, which = np.unique(
            (codes * len(METHODS) + self.method) * 7 + self.weekday,
            return_index=True,
            return_inverse=True,
        )
        return self[first], which

    def design(self) -> Floats:
        level = np.ones((len(self.campaign), 1))
        methods, bands = np.eye(len(METHODS))[self.method], np.eye(BANDS)[self.band]
        return np.hstack([level, methods, bands, _DRIFT[self.period]])


class Effects:
    def __init__(self, traits: Traits, campaigns: int) -> None:
        self._traits, self._design = traits, traits.design()
        self._of_campaign = membership(traits.campaign, campaigns)
        self._shared, self._own = np.zeros(len(_KINDS)), np.zeros(campaigns)
        self._spreads = _GUESSES.copy()

    def improve(self, observed: Floats, expected: Floats) -> Floats:
        """Take one Newton step, and give the new multiplier of each group.

        Campaigns may be thousands, but each touches only itself and the shared columns, so they
        are eliminated first (a Schur complement).
        """
        design, priors = self._design, 1 / self._spreads
        fitted = expected * np.exp(design @ self._shared + self._own[self._traits.campaign])
        weighted = design * fitted[:, None]
        cross = self._of_campaign @ weighted
        self._own_variance = 1 / (self._of_campaign @ fitted + priors[_CAMPAIGN])
        self._coupling = cross * self._own_variance[:, None]
        self._covariance = np.linalg.inv(
            design.T @ weighted + np.diag(priors[_KINDS]) - cross.T @ self._coupling
        )
        own_slope = self._of_campaign @ (observed - fitted) - priors[_CAMPAIGN] * self._own
        slope = design.T @ (observed - fitted) - priors[_KINDS] * self._shared
        step = self._covariance @ (slope - self._coupling.T @ own_slope)
        own_step = own_slope * self._own_variance - self._coupling @ step
        # Far from the answer, a whole step would overshoot.
        self._shared += step / max(1, np.abs(step).max())
        self._own += own_step.clip(-1, 1)
        self._estimate_spreads()
        return np.asarray(np.exp(design @ self._shared + self._own[self._traits.campaign]))

    def multipliers(self, traits: Traits) -> Floats:
        return np.asarray(np.exp(traits.design() @ self._shared + self._own[traits.campaign]))

    def variance(self, traits: Traits, slopes: csr_array) -> Floats:
        """Of sums that move by `slopes` (sums by groups) for each unit of a log multiplier."""
        distinct, which = traits.distinct()
        slopes = slopes @ membership(which, len(distinct.campaign)).T
        own = slopes @ membership(distinct.campaign, len(self._own)).T
        shared = slopes @ distinct.design() - own @ self._coupling
        of_shared = ((shared @ self._covariance) * shared).sum(axis=1)
        return np.asarray(of_shared + own.power(2) @ self._own_variance)

    def _estimate_spreads(self) -> None:
        """Each kind's squared effects, over how many of them the data really determine."""
        coupled = ((self._coupling @ self._covariance) * self._coupling).sum(axis=1)
        kinds = np.append(_KINDS, np.full(len(self._own), _CAMPAIGN))
        variances = np.append(np.diag(self._covariance), self._own_variance + coupled)
        determined = np.bincount(kinds, 1 - variances / self._spreads[kinds])
        squares = np.bincount(kinds, np.append(self._shared, self._own) ** 2)
        self._spreads[1:] = ((squares + _GUESSES) / (determined + 1))[1:]


def membership(index: Ints, size: int, weights: Floats | None = None) -> csr_array:
    """The matrix that sums items into the groups that `index` names."""
    values = np.ones(len(index)) if weights is None else weights
    return csr_array((values, (index, np.arange(len(index)))), shape=(size, len(index)))
