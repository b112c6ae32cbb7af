"""What will become of money that is still open: its expected change, and an 80% interval.

    pending → paid → refunded or charged back          disputed → lost

Future disputes count only by their chargebacks. An export or a backfill shows just the disputes
that are still open, so their openings would look like a recent surge.

Each arrow is a `Hazard`. Nothing is drawn at random: the interval comes from the first three
moments of the outcome, and from the uncertainty of the rates.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from scipy.special import gammaincinv

from netroas.models import Floats, Ints, Mask
from netroas.models.effects import BANDS, METHODS, Traits, membership
from netroas.models.hazards import EDGES, Hazard, Waits, in_steps

Columns = Mapping[str, Sequence[Any]]

_TAILS = np.array([[0.1], [0.9]])
_POWERS = np.array([[1], [2], [3]])
_RETURNS = ("refunded", "charged_back")
# Until the shop's own disputes say more, one is as likely lost as won. This weighs as two of them.
_DISPUTE_GUESS, _DISPUTE_WEIGHT = 0.5, 2


class Change(Struct):
    """From now to the end, in the unit of the amounts given."""

    expected: float = 0
    low: float = 0
    high: float = 0
    # What is expected to be paid of the pending money, before any of it goes back.
    gross: float = 0
    payments: float = 0


class Outlook:
    def __init__(self, history: Columns, shares: Columns) -> None:
        """Learn from the rows of waits.sql and returned_shares.sql."""
        self._campaigns = {key: n for n, key in enumerate(sorted(set(history["campaign"])))}
        waits = Waits(
            self._traits(history),
            np.array(history["ending"], dtype=str),
            np.array(history["is_timed"], dtype=bool),
            np.array(history["step"], dtype=np.intp) - 1,
            np.array(history["count"], dtype=float),
        )
        stage = np.array(history["stage"], dtype=str)
        pending, paid, disputed = (waits[stage == s] for s in ("pending", "paid", "disputed"))
        campaigns = len(self._campaigns) + 1
        self._paying = [
            Hazard(pending[pending.traits.method == method], "paid", campaigns, "weekday", 10)
            for method in range(len(METHODS))
        ]
        enough = float(np.clip(paid.count.sum() / 10, 10, 300))
        self._returning = {way: Hazard(paid, way, campaigns, "band", enough) for way in _RETURNS}
        self._losing = Hazard(disputed, "lost", campaigns, "band", 3)
        self._closed_disputes = float(disputed.count[disputed.ending != "open"].sum())
        self._disputes = self._closed_disputes + _DISPUTE_WEIGHT
        self._shares = {way: _moments_of_share(shares, way) for way in _RETURNS}

    def settles_after(self, share: float) -> float:
        """The age in seconds by which this share of refunds and chargebacks has come."""
        come = np.cumsum(sum(hazard.rates for hazard in self._returning.values()))
        return float(EDGES[np.searchsorted(come, share * come[-1]) + 1])

    def changes(self, money: Columns, groupings: Sequence[Ints]) -> list[list[Change]]:
        """For the rows of open_money.sql, summed in each of these ways. -1 leaves a row out."""
        traits, stage = self._traits(money), np.array(money["stage"], dtype=str)
        count, amount, squares = (np.array(money[f], float) for f in ("count", "amount", "squares"))
        at = in_steps(np.array(money["ages"], float) / count)
        is_pending, is_disputed = stage == "pending", stage == "disputed"
        paid_at = np.where(is_pending, 0, at)

        paying = np.where(is_pending, 0.0, 1.0)
        awaited = [is_pending & (traits.method == method) for method in range(len(METHODS))]
        for hazard, own in zip(self._paying, awaited, strict=True):
            paying[own] = hazard.chances(traits[own], at[own])
        losing = self._chance_of_losing(traits, np.where(is_disputed, at, 0))
        # The first three moments of the share that is lost, if it goes back in each way.
        lost_by = {way: self._shares[way] * ~is_disputed for way in _RETURNS}
        lost = losing * is_disputed + sum(
            hazard.chances(traits, paid_at) * lost_by[way]
            for way, hazard in self._returning.items()
        )
        first, second, third = np.minimum(lost, 1)
        kept = np.array([1 - first, 1 - 2 * first + second, 1 - 3 * first + 3 * second - third])
        mean, square, cube = paying * kept

        everything: Mask = np.ones(len(at), dtype=bool)
        risks = [
            *((h, own, at, amount * kept[0]) for h, own in zip(self._paying, awaited, strict=True)),
            *(
                (hazard, everything, paid_at, amount * paying * lost_by[way][0])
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
                amount * is_disputed * np.sqrt(losing * (1 - losing) / (self._disputes + 1)),
            ]
        )
        found = []
        for groups in groupings:
            size, index = int(groups.max(initial=-1)) + 2, groups + 1
            sums = (membership(index, size) @ terms).T
            doubt = sums[-1] ** 2 + sum(
                hazard.variance(traits[own], start[own], membership(index[own], size, stakes[own]))
                for hazard, own, start, stakes in risks
            )
            expected, noise, skew, least, most, gross, payments, _ = sums
            low, high = _interval(expected, noise + doubt, skew).clip(least, most)
            rows = zip(expected, low, high, gross, payments, strict=True)
            found.append([Change(*map(float, row)) for row in rows][1:])
        return found

    def _chance_of_losing(self, traits: Traits, at: Floats) -> Floats:
        learnt = self._losing.chances(traits, at) * self._closed_disputes
        return (learnt + _DISPUTE_GUESS * _DISPUTE_WEIGHT) / self._disputes

    def _traits(self, columns: Columns) -> Traits:
        # A campaign with no history is the last, and has the shop's rates.
        unseen, methods = len(self._campaigns), {name: n for n, name in enumerate(METHODS)}
        return Traits(
            np.array([self._campaigns.get(key, unseen) for key in columns["campaign"]], np.intp),
            np.array(columns["period"], np.intp),
            np.minimum(np.array(columns["band"], np.intp) + 1, BANDS - 1),
            np.array([methods[name] for name in columns["method"]], np.intp),
            np.array(columns["weekday"], np.intp),
        )


def _moments_of_share(shares: Columns, way: str) -> Floats:
    own = np.array(shares["ending"], dtype=str) == way
    if not own.any():
        return np.ones((3, 1))
    powers = (np.array(shares["percent"])[own] / 100) ** _POWERS
    weights = np.array(shares["amount"])[own]
    return np.asarray(np.average(powers, axis=1, weights=weights, keepdims=True))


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
