"""The shop's payments as events in time, and what a forecast made at any moment would have said."""

from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import numpy as np

from netroas.models import hazards
from netroas.models.effects import PERIOD_STARTS
from netroas.models.outlook import Change, Columns, Outlook
from netroas.reports.scope import Notice, Scope, notice
from netroas.support import clock
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import Row, sql_file

# A forecast needs this many payments that were followed for this many days after being paid.
LEAST_PAYMENTS, LEAST_DAYS = 30, 14
# With less, a 30-day guarantee has not yet been seen to end.
_SHORT_DAYS = 35
_MOST_UNTIMED = 0.25
_SETTINGS = {
    "horizon": hazards.HORIZON,
    "first_step": hazards.FIRST_STEP,
    "fine_steps": hazards.FINE_STEPS,
    "coarseness": hazards.COARSENESS,
    "periods": [sum(start <= week for start in PERIOD_STARTS) - 1 for week in range(53)],
    "seasoned": LEAST_DAYS * hazards.DAY,
}
_TRAITS = ("campaign", "period", "band", "method", "weekday")
_WAITS = ("stage", "ending", "is_timed", *_TRAITS, "step", "count")
_OPEN = ("stage", *_TRAITS, "count", "ages", "amount", "squares")

# Names the sum that a row of open_money.sql belongs to, or None to leave it out.
Grouping = Callable[[Row], Hashable | None]


def lay_out(scope: Scope) -> "Moment":
    """Date every payment's events, and give the last moment of which the data tell."""
    scope.session.run(sql_file(__file__, "timelines"), clock=clock.now())
    last = scope.session.value("select max(known) from timelines")
    return Moment(scope, datetime.fromtimestamp(last or 0, UTC))


def money(cents: float) -> Decimal:
    return Decimal(round(cents)).scaleb(-2)


class Moment:
    """Sees what had happened by `time`, and nothing later. Money is in cents."""

    def __init__(self, scope: Scope, time: datetime) -> None:
        self._scope, self.time = scope, time
        self._params = {**_SETTINGS, "now": int(time.timestamp())}
        self._size = scope.session.rows(sql_file(__file__, "history_size"), **self._params)[0]

    @property
    def has_enough_history(self) -> bool:
        return bool(self._size["seasoned"] >= LEAST_PAYMENTS)

    @property
    def can_be_told(self) -> bool:
        """Whether the times that exist say well enough how things stood."""
        return bool(self._size["unplaced"] <= _MOST_UNTIMED * self._size["returned"])

    @property
    def has_renewals(self) -> bool:
        return bool(self._size["renewals"])

    @property
    def first_sale(self) -> datetime:
        return datetime.fromtimestamp(self._size["first_sale"], UTC)

    @property
    def usual_payment(self) -> Decimal:
        return money(self._size["amount"] / self._size["captured"])

    def learn(self) -> Outlook:
        return Outlook(
            self._columns("waits", _WAITS),
            self._columns("returned_shares", ("ending", "percent", "amount")),
        )

    def forecast(self, groupings: Sequence[Grouping], **params: Any) -> list[dict[Any, Change]]:
        """How the selected sales will change, summed in each of these ways."""
        rows = self.rows("open_money", **params)
        if not rows:
            return [{} for _ in groupings]
        keys: list[dict[Hashable, int]] = [{} for _ in groupings]
        indexes = [
            np.array([-1 if k is None else own.setdefault(k, len(own)) for k in map(key_of, rows)])
            for key_of, own in zip(groupings, keys, strict=True)
        ]
        changes = self.learn().changes({f: [row[f] for row in rows] for f in _OPEN}, indexes)
        return [dict(zip(*pair, strict=True)) for pair in zip(keys, changes, strict=True)]

    def rows(self, name: str, /, **params: Any) -> list[Row]:
        return self._scope.rows(__file__, name, **self._params, **params)

    def warnings(self) -> list[Notice]:
        size, found = self._size, []
        if not self.has_enough_history:
            message = t(
                "There is too little history to forecast from: it takes {least} payments that "
                "were paid at least {days} days before the data end, and there are {count}. "
                "Load older sales.",
                least=LEAST_PAYMENTS,
                days=LEAST_DAYS,
                count=size["seasoned"],
            )
            return [notice("too_little_history", message)]
        if (days := size["longest"] // hazards.DAY) < _SHORT_DAYS:
            message = t(
                "No sale was followed for more than {days} days, so later refunds and chargebacks "
                "are a guess, and the forecast may be high. Load older sales.",
                days=days,
            )
            found.append(notice("short_history", message))
        kinds = ("awaited", "returned")
        scarce = [k for k in kinds if size[f"{k}_untimed"] > _MOST_UNTIMED * size[k]]
        if scarce:
            message = plural(
                "{count} payment does not say when it was paid or went back, so the "
                "forecast is rougher than its interval says. Load paid_at, refunded_at and "
                "charged_back_at, or updated_at.",
                "{count} payments do not say when they were paid or went back, so the "
                "forecast is rougher than its interval says. Load paid_at, refunded_at and "
                "charged_back_at, or updated_at.",
                max(size[f"{kind}_untimed"] for kind in scarce),
            )
            found.append(notice("scarce_times", message))
        return found

    def _columns(self, name: str, fields: Sequence[str]) -> Columns:
        rows = self._scope.session.tuples(sql_file(__file__, name), **self._params)
        return {field: [row[n] for row in rows] for n, field in enumerate(fields)}
