"""What will become of money that is still open: its expected change, and an 80% interval.

    pending → paid → refunded or charged back          disputed → lost

Future disputes count only by their chargebacks. An export or a backfill shows just the disputes
that are still open, so their openings would look like a recent surge.

Each arrow is a `Hazard`. Nothing is drawn at random: the interval comes from the first three
moments of the outcome, and from the uncertainty of the rates.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import repeat

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.special import gammaincinv

from netroas.models import Columns, Floats, Ints, Mask, on_one_thread
from netroas.models.effects import BANDS, METHODS, RENEWALS, Traits, membership
from netroas.models.hazards import EDGES, Ending, Hazard, Waits, in_steps

_TAILS = np.array([[0.1], [0.9]])
_POWERS = np.array([[1], [2], [3]])
_RETURNS = (Ending.REFUNDED, Ending.CHARGED_BACK)
# Until the shop's own disputes say more, one is as likely lost as won. This weighs as two of them.
_DISPUTE_GUESS, _DISPUTE_WEIGHT = 0.5, 2


class Stage(IntEnum):
    PENDING, PAID, DISPUTED = range(3)


class OpenMoney(Columns):
    """Groups of like payments that could still change, each in one row of a report."""

    row: Ints
    stage: Ints
    traits: Traits
    count: Floats
    ages: Floats
    amount: Floats
    squares: Floats

    @property
    def is_renewal(self) -> Mask:
        return np.asarray(self.traits.band == RENEWALS)


class Change(Struct):
    """From now to the end, in the unit of the amounts given."""

    expected: float = 0
    low: float = 0
    high: float = 0
    # What is expected to be paid of the pending money, before any of it goes back.
    gross: float = 0
    payments: float = 0


class Outlook:
    @on_one_thread
    def __init__(
        self,
        pending: Waits,
        paid: Waits,
        disputed: Waits,
        shares: Mapping[Ending, tuple[Floats, Floats]],
    ) -> None:
        """`shares` has how much of a payment goes back when some does, and the weight of each."""
        history = pending, paid, disputed
        self._campaigns = np.unique(np.concatenate([waits.traits.campaign for waits in history]))
        pending, paid, disputed = (replace(w, traits=self._fitted(w.traits)) for w in history)
        campaigns = len(self._campaigns) + 1
        self._paying = [
            Hazard(pending[pending.traits.method == method], Ending.PAID, campaigns, "weekday", 10)
            for method in range(len(METHODS))
        ]
        enough = float(np.clip(paid.count.sum() / 10, 10, 300))
        self._returning = {way: Hazard(paid, way, campaigns, "band", enough) for way in _RETURNS}
        self._losing = Hazard(disputed, Ending.LOST, campaigns, "band", 3)
        self._closed_disputes = float(disputed.count[disputed.ending != Ending.OPEN].sum())
        self._disputes = self._closed_disputes + _DISPUTE_WEIGHT
        self._shares = {way: _moments(*shares[way]) for way in _RETURNS}

    def settles_after(self, share: float) -> float:
        """The age in seconds by which this share of refunds and chargebacks has come."""
        come = np.cumsum(sum(hazard.rates for hazard in self._returning.values()))
        return float(EDGES[np.searchsorted(come, share * come[-1]) + 1])

    @on_one_thread
    def changes(self, money: OpenMoney, groupings: Sequence[Ints]) -> list[list[Change]]:
        """Summed in each of these ways, which number the sums from 0. -1 leaves a group out."""
        traits, at = self._fitted(money.traits), in_steps(money.ages / money.count)
        count, amount, squares = money.count, money.amount, money.squares
        is_pending, is_disputed = money.stage == Stage.PENDING, money.stage == Stage.DISPUTED
        paid_at = np.where(is_pending, 0, at)

        paying = np.where(is_pending, 0.0, 1.0)
        awaited = [is_pending & (traits.method == method) for method in range(len(METHODS))]
        of_paying = [
            h.chances(traits[own], at[own]) for h, own in zip(self._paying, awaited, strict=True)
        ]
        for own, chances in zip(awaited, of_paying, strict=True):
            paying[own] = chances.chance
        losing = np.zeros(len(at))
        losing[is_disputed] = self._chance_of_losing(traits[is_disputed], at[is_disputed])
        of_returning = {way: h.chances(traits, paid_at) for way, h in self._returning.items()}
        # The first three moments of the share that is lost, if it goes back in each way.
        lost_by = {way: self._shares[way] * ~is_disputed for way in _RETURNS}
        lost = losing + sum(of_returning[way].chance * lost_by[way] for way in _RETURNS)
        first, second, third = np.minimum(lost, 1)
        kept = np.array([1 - first, 1 - 2 * first + second, 1 - 3 * first + 3 * second - third])
        mean, square, cube = paying * kept

        everything: Mask = np.ones(len(at), dtype=bool)
        risks = [
            *zip(self._paying, of_paying, awaited, repeat(amount * kept[0])),
            *(
                (hazard, of_returning[way], everything, amount * paying * lost_by[way][0])
                for way, hazard in self._returning.items()
            ),
        ]
        terms = np.column_stack(
            [
                amount * (mean - ~is_pending),
                squares * np.maximum(square - mean**2, 0),
                # Amounts within a band are close, so this stands in for the sum of their cubes.
                squares**2 / amount * (cube - 3 * mean * square + 2 * mean**3),
                -amount * (~is_pending & (first > 0)),
                amount * (is_pending & (paying > 0)),
                amount * paying * is_pending,
                count * paying * is_pending,
                amount * np.sqrt(losing * (1 - losing) / (self._disputes + 1)),
            ]
        )
        found = []
        for groups in groupings:
            size, index = int(groups.max(initial=-1)) + 2, groups + 1
            sums = (membership(index, size) @ terms).T
            doubt = sums[-1] ** 2 + sum(
                hazard.variance(chances, stakes[own], index[own], size)
                for hazard, chances, own, stakes in risks
            )
            expected, noise, skew, least, most, gross, payments, _ = sums
            low, high = _interval(expected, noise + doubt, skew).clip(least, most)
            rows = zip(expected, low, high, gross, payments, strict=True)
            found.append([Change(*map(float, row)) for row in rows][1:])
        return found

    def _chance_of_losing(self, traits: Traits, at: Floats) -> Floats:
        learnt = self._losing.chances(traits, at).chance * self._closed_disputes
        return (learnt + _DISPUTE_GUESS * _DISPUTE_WEIGHT) / self._disputes

    def _fitted(self, traits: Traits) -> Traits:
        """As the models number them. A campaign with no history is last, at the shop's rates."""
        known = self._campaigns
        number = np.searchsorted(known, traits.campaign)
        campaign = np.where(np.isin(traits.campaign, known), number, len(known))
        return replace(traits, campaign=campaign, band=np.minimum(traits.band, BANDS - 1))


def _moments(shares: Floats, weights: Floats) -> Floats:
    if not len(shares):
        return np.ones((3, 1))
    return np.asarray(np.average(shares**_POWERS, axis=1, weights=weights, keepdims=True))


def _interval(mean: Floats, variance: Floats, third: Floats) -> Floats:
    """From a gamma curve with these moments: with few sales, outcomes are far from symmetric."""
    deviation = np.sqrt(variance)
    skew = third / np.maximum(deviation**3, 1e-30)
    shape = 4 / np.clip(np.abs(skew), 0.01, 20) ** 2
    tails = (gammaincinv(shape, _TAILS) - shape) / np.sqrt(shape)
    low, high = np.where(skew < 0, -tails[::-1], tails)
    # An end that a rare loss leaves on the wrong side of the mean goes as far as it can instead.
    low, high = np.minimum(low, 0), np.maximum(high, 0)
    low, high = np.where(skew > 2, -np.inf, low), np.where(skew < -2, np.inf, high)
    return np.where(deviation > 0, mean + np.array([low, high]) * (deviation + 1e-30), mean)
