"""Payments as events in time, and what could be told of them at any moment.

Times are seconds since 1970, and NaN for what has not happened: NaN fails every comparison, and
`fmin` passes over it. Money is in whole cents, whose sums are the same in any order.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from netroas.models import Columns, Floats, Ints, Mask, alike
from netroas.models.effects import METHODS, PERIOD_STARTS, RENEWALS, Traits
from netroas.models.hazards import DAY, FIRST_STEP, HORIZON, Ending, Waits, in_steps
from netroas.models.outlook import OpenMoney, Outlook, Stage


class Timelines(Columns):
    """A row per payment, from timelines.sql."""

    campaign: Ints
    band: Ints
    method: Ints
    weekday: Ints
    amount: Floats
    refunds: Floats
    first_refund: Floats
    chargebacks: Floats
    started: Floats
    known: Floats  # up to when it was followed
    paid: Floats
    paid_by: Floats  # only where `paid` is a guess
    failed: Floats
    refunded: Floats
    last_refunded: Floats
    charged_back: Floats
    disputed: Floats
    undisputed: Floats
    is_timed: Mask  # whether it is known when it went back
    order_paid: Floats  # by any attempt
    replaced: Floats  # by a later attempt

    @property
    def is_renewal(self) -> Mask:
        return np.asarray(self.band == RENEWALS)

    def refunds_at(self, time: Floats | float) -> Floats:
        first = np.where(self.refunded <= time, self.first_refund, 0)
        return np.where(self.last_refunded <= time, self.refunds, first)

    def net_revenue_at(self, time: float) -> Floats:
        back = self.refunds_at(time) + self.chargebacks * (self.charged_back <= time)
        return np.where(self.paid <= time, self.amount, 0) - back


class Size(NamedTuple):
    """How many payments there were to learn from, and how many of them lack a time."""

    seasoned: int
    longest: float  # that any was followed after being paid
    captured: int
    amount: float
    awaited: int
    awaited_untimed: int
    returned: int
    returned_untimed: int
    # These may have gone back before the moment or after it.
    unplaced: int


class OpenPayments(Columns):
    """A row per payment that could still change."""

    stage: Ints
    traits: Traits
    age: Floats
    amount: Floats

    def summed(self, rows: Ints) -> OpenMoney:
        """With their like in the same row of a report."""
        age_group = np.sqrt(self.age / FIRST_STEP).astype(np.intp)
        (row, stage, *traits, _), which = alike(rows, self.stage, *self.traits.all(), age_group)
        terms = np.ones(len(rows)), self.age, self.amount, self.amount**2
        sums = (np.bincount(which, term).astype(float) for term in terms)
        return OpenMoney(row, stage, Traits(*traits), *sums)


class Past:
    """What had happened by `now`, and nothing later."""

    def __init__(self, payments: Timelines, now: float) -> None:
        self._payments, self._now = payments, now
        self._has_begun = payments.started <= now
        self._until = np.where(self._has_begun, np.minimum(payments.known, now), np.nan)
        self._returned = np.fmin(payments.refunded, payments.charged_back)
        weeks = np.maximum(now - payments.started, 0) / (7 * DAY)
        period = (np.searchsorted(PERIOD_STARTS, weeks, "right") - 1).astype(np.int8)
        self._traits = Traits(
            payments.campaign, period, payments.band, payments.method, payments.weekday
        )

    def size(self, seasoned_after: float) -> Size:
        each = self._payments
        is_paid, is_returned = each.paid <= self._now, self._has_begun & ~np.isnan(self._returned)
        followed, untimed = (self._until - each.paid)[is_paid], is_returned & ~each.is_timed
        return Size(
            seasoned=_count(followed >= seasoned_after),
            longest=followed.max(initial=0),
            captured=len(followed),
            amount=each.amount[is_paid].sum(),
            awaited=_count(is_paid & (each.method != METHODS.index("card"))),
            awaited_untimed=_count(is_paid & ~np.isnan(each.paid_by)),
            returned=_count(is_returned),
            returned_untimed=_count(untimed),
            unplaced=_count(untimed & (self._returned > self._now)),
        )

    def learn(self) -> Outlook:
        each, now = self._payments, self._now
        shares = {
            Ending.REFUNDED: self._shares(each.refunded <= now, each.refunds_at(now)),
            Ending.CHARGED_BACK: self._shares(each.charged_back <= now, each.chargebacks),
        }
        return Outlook(self._pending(), self._paid(), self._disputed(), shares)

    def open_payments(self) -> tuple[Mask, OpenPayments]:
        """Which they are, and how each stands."""
        each, until = self._payments, self._until
        is_paid = each.paid <= until
        stages = {
            Stage.PENDING: ~is_paid & ~self._by_then(each.failed, each.order_paid, each.replaced),
            Stage.PAID: is_paid & ~self._by_then(self._returned, each.disputed),
            Stage.DISPUTED: is_paid
            & (each.disputed <= until)
            & ~self._by_then(each.charged_back, each.undisputed),
        }
        is_in = list(stages.values())
        age = until - np.select(is_in, [each.started, each.paid, each.disputed], np.nan)
        amount = each.amount - each.refunds_at(until)
        is_open = (age < HORIZON) & (amount > 0)
        stage = np.select(is_in, list(stages)).astype(np.int8)
        traits = self._traits.with_weekday_where(stages[Stage.PENDING])
        return is_open, OpenPayments(stage, traits, age, amount)[is_open]

    def _pending(self) -> Waits:
        each = self._payments
        paid, last = _first_known(each.paid, each.order_paid), np.fmin(each.failed, self._until)
        endings = {
            Ending.PAID: (each.started <= paid) & (paid <= last),
            Ending.FAILED: self._by_then(each.failed, paid),
        }
        ages = np.fmin(_first_known(each.paid_by, paid), last) - each.started
        return _waits(self._traits, self._has_begun, ages, endings, np.isnan(each.paid_by))

    def _paid(self) -> Waits:
        each, has_returned = self._payments, self._returned <= self._until
        endings = {
            Ending.REFUNDED: has_returned & (self._returned == each.refunded),
            Ending.CHARGED_BACK: has_returned,
        }
        ages = np.fmin(self._returned, self._until) - each.paid
        traits, is_timed = self._traits.with_weekday_where(False), each.is_timed | ~has_returned
        return _waits(traits, each.paid <= self._until, ages, endings, is_timed)

    def _disputed(self) -> Waits:
        each = self._payments
        refunded = np.where(each.last_refunded > each.disputed, each.last_refunded, np.nan)
        endings = {
            Ending.LOST: _first_known(each.charged_back, refunded) <= self._until,
            Ending.WON: each.undisputed <= self._until,
        }
        ages = _least(each.charged_back, each.undisputed, self._until) - each.disputed
        traits, is_disputed = self._traits.with_weekday_where(False), each.disputed <= self._until
        return _waits(traits, is_disputed, ages, endings, is_timed=is_disputed)

    def _shares(self, has_returned: Mask, parts: Floats) -> tuple[Floats, Floats]:
        """Each share that went back, in whole per cent, and the amount of which it did."""
        own = has_returned & (self._payments.amount > 0)
        amounts = self._payments.amount[own]
        percents, which = np.unique(np.floor(parts[own] * 100 / amounts + 0.5), return_inverse=True)
        return percents / 100, np.bincount(which, amounts).astype(float)

    def _by_then(self, *times: Floats) -> Mask:
        return _least(*times) <= self._until


def _waits(
    traits: Traits, has_entered: Mask, ages: Floats, endings: dict[Ending, Mask], is_timed: Mask
) -> Waits:
    """The first of `endings` that holds is a payment's. One with none was still waiting."""
    own = np.flatnonzero(has_entered & (ages > 0))
    ending = np.select([each[own] for each in endings.values()], list(endings), Ending.OPEN)
    step = np.ceil(in_steps(np.minimum(ages[own], HORIZON))).astype(np.intp) - 1
    (*kinds, ending, timed, step), which = alike(*traits[own].all(), ending, is_timed[own], step)
    return Waits(Traits(*kinds), ending, timed == 1, step, np.bincount(which).astype(float))


def _least(*times: Floats) -> Floats:
    return reduce(np.fmin, times)


def _first_known(time: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(time), otherwise, time)


def _count(chosen: Mask) -> int:
    return int(np.count_nonzero(chosen))
