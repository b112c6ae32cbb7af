"""Sales on days whose spend was never loaded, and the reverse. Either makes a ROAS mean nothing."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from netroas.reports.scope import Notice, Scope, notice
from netroas.support import clock
from netroas.support.clock import each_day
from netroas.support.display import spell
from netroas.support.money import exact_sum, ratio, spelled
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import Row, sql_file

_TOLERATED = Decimal("0.1")
ANY_CHANNEL = ""


def gaps(scope: Scope) -> list[Notice]:
    first, last = scope.first_day, scope.last_day
    if not (first and last):
        return []
    sold, spent = covered_days(scope, first, last)
    whole = (last - first).days + 1
    if not spent[ANY_CHANNEL] or all(len(days) == whole for days in (sold, *spent.values())):
        return []
    sums = scope.rows(__file__, "daily_sums")
    # A sale may fall on its order's day, outside the span of its own file.
    sold |= {row["day"] for row in sums if row["has_sales"]}
    channels = sorted(spent.keys() - {ANY_CHANNEL})
    sides = [
        _Sides(
            scope,
            [row for row in sums if channel in (ANY_CHANNEL, row["channel"])],
            channel,
            sold,
            spent[channel],
        )
        for channel in (ANY_CHANNEL, *channels)
    ]
    if not any(row["has_sales"] for row in sums) or not any(row["spend"] for row in sums):
        return []
    found = []
    for code, ask in (("spend_gap", _Sides.spend_gap), ("sales_gap", _Sides.sales_gap)):
        overall, *by_channel = map(ask, sides)
        found += [
            notice(code, message) for message in ([overall] if overall else by_channel) if message
        ]
    return found


def covered_days(scope: Scope, first: date, last: date) -> tuple[set[date], dict[str, set[date]]]:
    """The period's days that have sales loaded, and those that have each channel's spend."""
    windows = scope.session.lasting_rows(sql_file(__file__, "covered_days"))
    today = clock.today(scope.config.zone)
    for source in scope.sources:
        # A quiet day of webhooks is a day without sales, unless the silence is too long.
        if source.has_only_webhooks and source.fresh_at and not source.trouble:
            since = source.fresh_at.astimezone(source.zone).date()
            windows.append(
                {"source": source.name, "provides": "sales", "first_day": since, "last_day": today}
            )
    sold: set[date] = set()
    spent: dict[str, set[date]] = defaultdict(set)
    for provides in ("sales", "spend"):
        own = [window for window in windows if window["provides"] == provides]
        named = [
            window for window in own if window["source"] in scope.query.filters.get("source", ())
        ]
        for window in named or own:
            days = set(each_day(max(first, window["first_day"]), min(last, window["last_day"])))
            if provides == "sales":
                sold |= days
            else:
                spent[ANY_CHANNEL] |= days
                spent[window["channel"] or ANY_CHANNEL] |= days
    return sold, spent


class _Sides:
    """The sales and the spend of one channel, or of all."""

    def __init__(
        self, scope: Scope, sums: list[Row], channel: str, sold: set[date], spent: set[date]
    ) -> None:
        self._sums, self._channel, self._currency = sums, channel, scope.config.currency
        self._sold, self._spent = sold, spent | {row["day"] for row in sums if row["spend"]}

    def spend_gap(self) -> str | None:
        if amount := self._outside(self._spent, "net_revenue"):
            fault = t(
                "{amount} of net revenue falls on days with no spend loaded, so ROAS and profit "
                "look better than they are.",
                amount=amount,
            )
            return self._message(fault)
        return None

    def sales_gap(self) -> str | None:
        if amount := self._outside(self._sold, "spend"):
            fault = t(
                "{amount} of spend falls on days with no sales loaded, so ROAS and profit look "
                "worse than they are. If nothing was sold then, import with --from and --to.",
                amount=amount,
            )
            return self._message(fault)
        return None

    def _outside(self, days: set[date], field: str) -> str | None:
        whole = exact_sum(row[field] or 0 for row in self._sums)
        part = whole - self._sum(field, days)
        return spelled(part, self._currency) if part > whole * _TOLERATED else None

    def _sum(self, field: str, days: set[date]) -> Decimal:
        return exact_sum(row[field] or 0 for row in self._sums if row["day"] in days)

    def _message(self, fault: str) -> str:
        both = self._sold & self._spent
        if (roas := ratio(self._sum("net_revenue", both), self._sum("spend", both))) is None:
            rest = t("No day has both.")
        else:
            rest = plural(
                "On the {count} day that has both, from {first} to {last}, net ROAS is {roas}.",
                "On the {count} days that have both, from {first} to {last}, net ROAS is {roas}.",
                len(both),
                first=spell(min(both)),
                last=spell(max(both)),
                roas=spell(roas),
            )
        return f"{self._channel}: {fault} {rest}".removeprefix(": ")
