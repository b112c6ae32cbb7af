"""`cohorts`: of those who first bought in a month or week, who bought in each one after it."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby, zip_longest
from operator import itemgetter

from typing_extensions import TypedDict

from netroas.reports.customers.common import end_at_last_money, lived_to, warnings_about_customers
from netroas.reports.declaring import Report
from netroas.reports.periods import period_of
from netroas.reports.scope import Body, Scope
from netroas.support import clock
from netroas.support.money import cents, exact_sum, ratio
from netroas.warehouse.engines.base import Row

_NOTHING = {"active": 0, "net_revenue": 0}


class Cohorts(TypedDict):
    customers: int
    active: list[int]
    net_revenue: list[Decimal]
    retention: list[float | None]


class CohortsRow(Cohorts):
    cohort: str
    partial_age: int | None


def build(scope: Scope) -> Body:
    end_at_last_money(scope)
    sums = scope.rows(__file__)
    last = lived_to(scope)
    is_period_end = period_of(last + timedelta(days=1), scope.by) > last
    ends_partial = not is_period_end or last >= clock.today(scope.config.zone)
    days = clock.each_day(sums[0]["cohort"], last) if sums else ()
    periods = sorted({period_of(day, scope.by) for day in days})

    cohorts: dict[date, list[Row]] = {}
    for cohort, own in groupby(sums, itemgetter("cohort")):
        by_period = {row["period"]: row for row in own}
        cohorts[cohort] = [by_period.get(start, _NOTHING) for start in periods if start >= cohort]
    rows = [
        {
            "cohort": f"{cohort:%Y-%m}" if scope.by == "month" else cohort.isoformat(),
            **_figures([ages]),
            "retention": _retention([ages]),
            "partial_age": len(ages) - 1 if ends_partial else None,
        }
        for cohort, ages in cohorts.items()
    ]
    everyone = list(cohorts.values())
    # A cohort joins the total's retention only at the ages that it has lived through.
    total = {
        **_figures(everyone),
        "retention": _retention([ages[:-1] for ages in everyone] if ends_partial else everyone),
    }
    warnings = warnings_about_customers(scope, sums)
    return Body(rows, total, warnings)


def _figures(cohorts: list[list[Row]]) -> Row:
    by_age = list(zip_longest(*cohorts, fillvalue=_NOTHING))
    return {
        "customers": sum(ages[0]["active"] for ages in cohorts),
        "active": [sum(cell["active"] for cell in cells) for cells in by_age],
        "net_revenue": [cents(exact_sum(c["net_revenue"] for c in cells)) for cells in by_age],
    }


def _retention(cohorts: list[list[Row]]) -> list[float | None]:
    return [
        ratio(
            sum(ages[age]["active"] for ages in cohorts if age < len(ages)),
            sum(ages[0]["active"] for ages in cohorts if age < len(ages)),
        )
        for age in range(max(map(len, cohorts), default=0))
    ]


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("month", "week"), CohortsRow),
    total=Cohorts,
    columns="cohort customers active net_revenue retention partial_age",
)
