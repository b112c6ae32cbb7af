"""`roas`: what each campaign, ad, product or day cost, and what it kept."""

from collections import defaultdict
from datetime import date
from typing import Any

from netroas.reports.declaring import Place, Report
from netroas.reports.health.maturity import Coverage
from netroas.reports.money.figures import Roas, added_up, figures
from netroas.reports.periods import periods
from netroas.reports.scope import Body, Scope
from netroas.reports.warnings import warnings_about_money
from netroas.warehouse.engines.base import Row

TIME_GRAINS = ("day", "week", "month")
_CLOCK = ("hour", "weekday")
_AD_LEVELS = ("campaign", "adset", "ad")


class RoasRow(Place, Roas):
    key: str | None  # as a filter's value, it picks this row apart from its namesakes
    campaign: str | None
    adset: str | None


def build(scope: Scope) -> Body:
    return body_of(scope, summed(scope))


def body_of(scope: Scope, sums: list[Row]) -> Body:
    first, last = scope.first_day, scope.last_day
    total = total_of(scope, sums)
    if scope.by not in TIME_GRAINS:
        rows = [
            {
                **identity(row, scope.by),
                "maturity": total["maturity"],
                **figures([row]),
                **_parents(row, scope.by),
            }
            for row in (sorted(sums, key=_by_clock) if scope.by in _CLOCK else sums)
        ]
    elif first and last and (sums or scope.stored_days[0]):
        rows = _periods(sums, first, last, scope.by, scope.coverage)
    else:
        rows = []
    return Body(rows, total, warnings_about_money(scope, sums))


def total_of(scope: Scope, sums: list[Row]) -> Row:
    return {"maturity": scope.coverage.maturity(scope.first_day, scope.last_day), **figures(sums)}


def summed(scope: Scope, **params: object) -> list[Row]:
    """The exact sums of each row, the largest first."""
    return sorted(scope.item_rows(__file__, **params), key=_largest_first)


def channel_rows(sums: list[Row]) -> list[Row]:
    """From sums that part each channel further."""
    whole = (
        {**added_up(own), "row_key": name, "channel": name}
        for name, own in _grouped(sums, "row_key").items()
    )
    return [
        {**identity(row, "channel"), **figures([row])} for row in sorted(whole, key=_largest_first)
    ]


def identity(row: Row, by: str) -> Row:
    key = row["row_key"]
    has_channel = key is not None and by not in ("product", "sku", "method", "evidence", *_CLOCK)
    return {
        "id": row["id"] if by in _AD_LEVELS else key,
        "name": row["name"] if by in _AD_LEVELS else key,
        "channel": row["channel"] if has_channel else None,
    }


def _parents(row: Row, by: str) -> Row:
    own = {"key": row["row_key"], "campaign": row["campaign"], "adset": row["adset"]}
    return own if row["row_key"] and by in _AD_LEVELS else dict.fromkeys(own)


def _grouped(sums: list[Row], field: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in sums:
        groups[row[field]].append(row)
    return groups


def _by_clock(row: Row) -> int:
    return int(row["row_key"] or 24)


def _periods(sums: list[Row], first: date, last: date, grain: str, coverage: Coverage) -> list[Row]:
    by_day = _grouped(sums, "day")
    return [
        {
            "id": start.isoformat(),
            "name": f"{start:%Y-%m}" if grain == "month" else start.isoformat(),
            "channel": None,
            "maturity": coverage.maturity(days[0], days[-1]),
            **figures(row for day in days for row in by_day.get(day, ())),
            **dict.fromkeys(("key", "campaign", "adset")),
        }
        for start, days in periods(first, last, grain, by_day).items()
    ]


def _largest_first(row: Row) -> tuple[object, ...]:
    return (
        row["row_key"] is None,
        -(row["spend"] or 0),
        -(row["gross_revenue"] or 0),
        row["row_key"] or "",
    )


REPORT = Report(
    build=build,
    rows=dict.fromkeys(
        (
            *_AD_LEVELS,
            "channel",
            "account",
            "product",
            "method",
            *TIME_GRAINS,
            "evidence",
            "creative",
            *_CLOCK,
            "sku",
        ),
        RoasRow,
    ),
    total=Roas,
    columns="name spend orders net_revenue pending profit platform_roas net_roas break_even_roas "
    "maturity",
    options=("as_of",),
)
