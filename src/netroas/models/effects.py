"""How far a campaign, a price, a method or a recent week is from the shop's usual rate.

A Poisson model with a normal prior on each log effect. The spread of each kind of effect is
estimated too, so rates are shrunk towards the shop's as hard as the shop's own data warrant.
"""

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csc_array

from netroas.models import Columns, Floats, Ints, Mask, alike

METHODS = ("boleto", "card", "other", "pix")
# Sales are grouped by their age in weeks, from each of these to the next.
PERIOD_STARTS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 36, 52)
# Prices within a factor of e are alike, and renewals are a band of their own.
BANDS, RENEWALS = 16, 0

# The columns that all campaigns share: the level, then methods, price bands and steps of drift.
_KINDS = np.repeat(np.arange(4), (1, len(METHODS), BANDS, len(PERIOD_STARTS) - 1))
_CAMPAIGN = 4
# A first guess at each kind's spread (drift: per week), which weighs as much as one observation.
_GUESSES = np.array([10.0, 0.5, 0.15, 0.04, 0.2]) ** 2
_DRIFT = np.tri(len(PERIOD_STARTS), len(PERIOD_STARTS) - 1, -1) * np.sqrt(np.diff(PERIOD_STARTS))


class Traits(Columns):
    """What sets groups of payments apart, each as an index."""

    campaign: Ints
    period: Ints
    band: Ints
    method: Ints
    # On which a boleto was issued: banks close at weekends. 0 for any other payment.
    weekday: Ints

    def distinct(self) -> tuple["Traits", Ints]:
        """The distinct combinations, and which of them each group has."""
        columns, which = alike(*self.all())
        return Traits(*columns), which

    def with_weekday_where(self, matters: Mask | bool) -> "Traits":
        return replace(self, weekday=self.weekday * matters)

    def design(self) -> Floats:
        level = np.ones((len(self.campaign), 1))
        methods, bands = np.eye(len(METHODS))[self.method], np.eye(BANDS)[self.band]
        return np.hstack([level, methods, bands, _DRIFT[self.period]])


class Effects:
    def __init__(self, traits: Traits, campaigns: int) -> None:
        self._traits, self._design = traits, traits.design()
        self._of_campaign = membership(traits.campaign, campaigns)
        self._shared, self._own = np.zeros(len(_KINDS)), np.zeros(campaigns)
        self._kinds = np.append(_KINDS, np.full(campaigns, _CAMPAIGN))
        self._spreads, self._multipliers = _GUESSES.copy(), np.ones(len(self._design))

    def improve(self, observed: Floats, expected: Floats) -> Floats:
        """Take one Newton step, and give the new multiplier of each group.

        Campaigns may be thousands, but each touches only itself and the shared columns, so they
        are eliminated first (a Schur complement).
        """
        design, priors = self._design, 1 / self._spreads
        fitted = expected * self._multipliers
        weighted, excess = design * fitted[:, None], observed - fitted
        cross = self._of_campaign @ weighted
        # The first column is the level, which is 1 for all.
        self._own_variance = 1 / (cross[:, 0] + priors[_CAMPAIGN])
        self._coupling = cross * self._own_variance[:, None]
        self._covariance = np.linalg.inv(
            design.T @ weighted + np.diag(priors[_KINDS]) - cross.T @ self._coupling
        )
        own_excess = np.bincount(self._traits.campaign, excess, len(self._own))
        own_slope = own_excess - priors[_CAMPAIGN] * self._own
        slope = excess @ design - priors[_KINDS] * self._shared
        step = self._covariance @ (slope - self._coupling.T @ own_slope)
        own_step = own_slope * self._own_variance - self._coupling @ step
        # Far from the answer, a whole step would overshoot.
        self._shared += step / max(1, np.abs(step).max())
        self._own += own_step.clip(-1, 1)
        self._estimate_spreads()
        self._multipliers = np.exp(design @ self._shared + self._own[self._traits.campaign])
        return self._multipliers

    def multipliers(self, traits: Traits) -> Floats:
        return np.asarray(np.exp(traits.design() @ self._shared + self._own[traits.campaign]))

    def variance(self, traits: Traits, slopes: Floats, sums: Ints, size: int) -> Floats:
        """Of `size` sums, whose terms move by `slopes` for each unit of a log multiplier."""
        (number, *columns), which = alike(sums, *traits.all())
        traits, slopes = Traits(*columns), np.bincount(which, slopes).astype(float)
        design = traits.design() - self._coupling[traits.campaign]
        shared = membership(number, size, slopes) @ design
        of_shared = ((shared @ self._covariance) * shared).sum(axis=1)
        (number, campaign), which = alike(number, traits.campaign)
        of_own = np.bincount(which, slopes) ** 2 * self._own_variance[campaign]
        return np.asarray(of_shared + np.bincount(number, of_own, size))

    def _estimate_spreads(self) -> None:
        """Each kind's squared effects, over how many of them the data really determine."""
        coupled = ((self._coupling @ self._covariance) * self._coupling).sum(axis=1)
        kinds = self._kinds
        variances = np.concatenate([self._covariance.diagonal(), self._own_variance + coupled])
        determined = np.bincount(kinds, 1 - variances / self._spreads[kinds])
        squares = np.bincount(kinds, np.concatenate([self._shared, self._own]) ** 2)
        self._spreads[1:] = ((squares + _GUESSES) / (determined + 1))[1:]


def membership(index: Ints, size: int, weights: Floats | None = None) -> csc_array:
    """The matrix that sums items into the groups that `index` names."""
    values = np.ones(len(index)) if weights is None else weights
    return csc_array((values, index, np.arange(len(index) + 1)), shape=(size, len(index)))
