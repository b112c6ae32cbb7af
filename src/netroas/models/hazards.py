"""The chance that a stage ends in one way, at each age: a life table, with no assumed shape.

A payment counts at every age that it was seen to reach and at no other, so young sales do not
make refunds look rare.
"""

from enum import IntEnum
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from netroas.models import Columns, Floats, Ints, Mask
from netroas.models.effects import BANDS, Effects, Traits

# The trait that may have a timing of its own.
Timing = Literal["weekday", "band"]

DAY = 86_400
# Nothing is expected to change after this long in a stage.
HORIZON = 365 * DAY
# Steps of age grow with its square root, from 15 minutes to about a day at a month. After 64 of
# them (six weeks) they are eight times as wide.
FIRST_STEP, FINE_STEPS, COARSENESS = 900, 64, 8
_ROUNDS, _ROUNDS_FOR_UNTIMED = 12, 80
_OPEN, _ENDED, _UNTIMED = range(3)
# Untimed events would pile up at the oldest ages, where a few payments decide all. This share of
# the payments is counted as at risk there too.
_DAMPING = 0.03
_NUDGE = 0.05
_STRENGTHS = 2.0 ** np.arange(-1, 14)


def in_steps(age: Floats) -> Floats:
    """An age in seconds, as a number of steps with its fraction."""
    root = np.sqrt(age / FIRST_STEP)
    return np.asarray(np.minimum(root, FINE_STEPS + (root - FINE_STEPS) / COARSENESS))


STEPS = int(np.ceil(in_steps(np.array(float(HORIZON)))))
_INDEX = np.arange(STEPS + 1)
EDGES = FIRST_STEP * np.maximum(_INDEX, FINE_STEPS + (_INDEX - FINE_STEPS) * COARSENESS) ** 2.0
_WIDTHS = np.diff(EDGES)
# The step that begins the latter half of life up to each step.
_HALFWAY = np.minimum(np.searchsorted(EDGES, EDGES / 2), _INDEX - 1)
# Row s has a one for each step up to s.
_REACHED = np.tri(STEPS)
# One that was last seen in a step has, on average, lived through half of it.
_LIVED = _REACHED - np.eye(STEPS) / 2


class Ending(IntEnum):
    OPEN, PAID, FAILED, REFUNDED, CHARGED_BACK, LOST, WON = range(7)


class Waits(Columns):
    """How long groups of payments stayed in a stage (`step`), and how they left it, if they did."""

    traits: Traits
    ending: Ints
    is_timed: Mask  # false where an ending is known, but not when it came
    step: Ints
    count: Floats


class Chances(Columns):
    """That groups of payments, which are open at the ages `at` (in steps), will end in one way."""

    traits: Traits
    at: Floats
    chance: Floats
    # How it moves with each unit of a log multiplier.
    slope: Floats


class Hazard:
    def __init__(
        self, waits: Waits, ending: Ending, campaigns: int, timing: Timing, enough: float
    ) -> None:
        """A step that fewer than `enough` payments reached leans on the steps before it."""
        is_event, is_open = waits.ending == ending, waits.ending == Ending.OPEN
        self.events = float(waits.count[is_event].sum())
        self._timing, self._enough = timing, enough
        self.rates = np.zeros(STEPS)
        if not self.events:
            return
        kind = np.where(is_open, _OPEN, np.where(is_event & ~waits.is_timed, _UNTIMED, _ENDED))
        traits, group = waits.traits.distinct()
        # Payments by group, and by the kind of wait and its last step.
        counts = csr_array(
            (waits.count, (group, kind * STEPS + waits.step)), (len(traits.campaign), 3 * STEPS)
        )
        where = getattr(waits.traits, timing), waits.step
        timed = _table(*where, waits.count * (is_event & waits.is_timed), BANDS)
        totals: Floats = counts.sum(axis=0)
        exposure, self._seen = _place_untimed(totals, timed.sum(axis=0))
        self._at_risk = totals @ exposure
        self._shortfall = np.maximum(enough - self._at_risk, 0)

        self._effects = Effects(traits, campaigns)
        observed = np.bincount(group, waits.count * is_event).astype(float)
        multipliers, by_kind = np.ones(len(observed)), counts.T
        for _ in range(_ROUNDS):
            rates = self._seen / np.maximum(np.asarray(by_kind @ multipliers) @ exposure, 1e-12)
            multipliers = self._effects.improve(observed, counts @ (exposure @ rates))

        # `rates` are an average payment's, and each group's are a multiple of them.
        self._usual = float(np.average(multipliers, weights=counts.sum(axis=1)))
        classes = np.eye(BANDS)[getattr(traits, timing)] * multipliers[:, None]
        reached = (by_kind @ classes).T @ exposure
        others = np.bincount(waits.step, waits.count * ~(is_event | is_open), STEPS)
        self._staying = 1 - others / (self._at_risk + self._shortfall)
        self.rates = self._filled(self._usual * self._seen / np.maximum(reached.sum(axis=0), 1e-12))
        self._by_class = self.rates * _relative_rates(timed, reached)

    def chances(self, traits: Traits, at: Floats) -> Chances:
        if not (self.events and len(at)):
            return Chances(traits, at, *np.zeros((2, len(at))))
        distinct, which = traits.distinct()
        # As they are, and nudged.
        multipliers = self._effects.multipliers(distinct) * np.exp([[0.0], [-_NUDGE]]) / self._usual
        staying = self._staying[:, None, None]
        usual = self._by_class.T[:, None, getattr(distinct, self._timing)]
        rates = np.minimum(usual * multipliers, staying)
        lasting, from_step = staying - rates, np.zeros((STEPS + 1, *multipliers.shape))
        for step in reversed(range(STEPS)):
            from_step[step] = rates[step] + lasting[step] * from_step[step + 1]
        whole, part = at.astype(np.intp), at[:, None] % 1
        both = (1 - part) * from_step[whole, :, which] + part * from_step[whole + 1, :, which]
        return Chances(traits, at, both[:, 0], (both[:, 0] - both[:, 1]) / _NUDGE)

    def variance(self, chances: Chances, stakes: Floats, sums: Ints, size: int) -> Floats:
        """What not knowing the true rates adds to `size` sums of `stakes` times chances."""
        if not (self.events and len(stakes)):
            return np.zeros(size)
        slopes, step = stakes * chances.slope, chances.at.astype(np.intp)
        # Each step's rate is uncertain by itself, besides the level that the effects cover.
        remaining = np.maximum(self.rates[::-1].cumsum()[::-1], 1e-12)
        by_step = _table(sums, step, slopes / remaining[step], size)
        by_step = by_step.cumsum(axis=1) * self.rates
        guessed = self._shortfall / (self._at_risk + self._shortfall)
        measured = by_step * (1 - guessed) * (self._seen > 0)
        of_shape = (measured**2 / np.maximum(self._seen, 0.5)).sum(axis=1)
        of_shape = np.maximum(of_shape - measured.sum(axis=1) ** 2 / self.events, 0)
        # A guess may be wrong by its whole size, and in the same direction at every step.
        of_guesses = (by_step @ guessed) ** 2
        of_effects = self._effects.variance(chances.traits, slopes, sums, size)
        return np.asarray(of_effects + of_shape + of_guesses)

    def _filled(self, rates: Floats) -> Floats:
        """Where few were seen, guess half the pace of the latter half of life so far.

        Not where they are few because the rest ended another way, as boletos do on expiry.
        """
        lasting = np.cumprod(self._staying)
        for step in np.flatnonzero(self._shortfall[1:]) + 1:
            start = _HALFWAY[step]
            pace = rates[start:step].sum() / (EDGES[step] - EDGES[start])
            guess = 0.5 * pace * _WIDTHS[step] * lasting[step] if start else 0
            rates[step] += (guess - rates[step]) * self._shortfall[step] / self._enough
        return rates


def _table(rows: Ints, steps: Ints, values: Floats, size: int) -> Floats:
    """The values summed by row and step."""
    return (
        np.bincount(rows * STEPS + steps, values, size * STEPS).astype(float).reshape(size, STEPS)
    )


def _relative_rates(events: Floats, reached: Floats) -> Floats:
    """Each class's rate at each step, as a multiple of everyone's.

    It is shrunk towards 1 with the strength that makes the events likeliest (gamma and Poisson),
    so classes keep a timing of their own only if they really differ.
    """
    expected = reached * events.sum(axis=0) / np.maximum(reached.sum(axis=0), 1e-12)
    seen, due, strengths = events[expected > 0], expected[expected > 0], _STRENGTHS[:, None]
    fits = gammaln(seen + strengths) - gammaln(strengths) + strengths * np.log(strengths)
    fits -= (seen + strengths) * np.log(due + strengths)
    strength = _STRENGTHS[fits.sum(axis=1).argmax()]
    return np.asarray((events + strength) / (expected + strength))


def _place_untimed(totals: Floats, timed: Floats) -> tuple[Floats, Floats]:
    """How much of each step each kind of wait lived through, and the events by step.

    An event with no time is shared among the steps in which it could have happened, as all the
    others suggest (Turnbull's estimator).
    """
    exposure = np.vstack([_LIVED, _REACHED, _REACHED])
    untimed, events = totals[_UNTIMED * STEPS :], timed
    density = timed + 1 / (1 + _INDEX[1:])
    for _ in range(_ROUNDS_FOR_UNTIMED if untimed.any() else 0):
        shares = _LIVED * (density + 1e-12)
        shares /= shares.sum(axis=1, keepdims=True)
        exposure[_UNTIMED * STEPS :] = shares @ _REACHED
        events = timed + untimed @ shares
        rates = events / (totals @ exposure + _DAMPING * totals.sum())
        density = rates * np.append(1, np.cumprod(np.maximum(1 - rates, 0))[:-1])
    return exposure, events
