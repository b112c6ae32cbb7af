"""`backtest`: the forecast as it would have been on past days, against what came of them."""

from datetime import date, timedelta

from msgspec import Struct
from typing_extensions import TypedDict

from netroas.models.hazards import DAY
from netroas.models.outlook import Change
from netroas.reports.declaring import Report
from netroas.reports.forecast.timelines import LEAST_DAYS, Moment, lay_out
from netroas.reports.scope import Body, Scope, notice
from netroas.reports.warnings import warnings_about_rates
from netroas.support import clock
from netroas.support.money import ratio
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row

_AGES, _MOST_DATES = 14, 40
# A day is settled at the age by which this share of refunds and chargebacks has come.
_SETTLED_SHARE, _LEAST_SETTLED = 0.95, 30 * DAY


class Backtest(TypedDict):
    cases: int
    forecast_error: float | None
    naive_error: float | None
    coverage: float | None


class BacktestRow(Backtest):
    age: int


class Case(Struct):
    """One day's sales, at the end of the day `age` days later. Money is in cents."""

    day: date
    age: int
    stood: int
    outcome: int
    expected: int
    low: int
    high: int


def build(scope: Scope) -> Body:
    now = lay_out(scope)
    found = cases(scope, now)
    ages = sorted({case.age for case in found})
    rows = [{"age": age, **_scores([case for case in found if case.age == age])} for age in ages]
    warnings = (now.warnings() + warnings_about_rates(scope)) if scope.stored_days[0] else []
    if now.has_enough_history and not found:
        message = t(
            "There is too little history to test the forecast on this period: it takes settled "
            "sales, with the times of their refunds, and {days} days of sales before them.",
            days=LEAST_DAYS,
        )
        warnings.append(notice("too_little_history", message))
    return Body(rows, _scores(found), warnings)


def cases(scope: Scope, now: Moment) -> list[Case]:
    if not now.has_enough_history:
        return []
    zone, found = scope.config.zone, []
    wait = max(now.learn().settles_after(_SETTLED_SHARE), _LEAST_SETTLED)
    settled = [
        row["day"]
        for row in now.rows("days_as_they_stood")
        if row["known"] - clock.end_of(row["day"], zone).timestamp() >= wait
    ]
    for today in _dates(settled, now.first_sale.astimezone(zone).date()):
        then = Moment(scope, clock.end_of(today, zone))
        if not (then.has_enough_history and then.can_be_told):
            continue
        days = {"first_day": today - timedelta(days=_AGES - 1), "last_day": today}
        (changes,) = then.forecast([lambda row: row["row_key"]], **days)
        for row in then.rows("days_as_they_stood", **days):
            if (day := row["day"]) in settled:
                change, stood = changes.get(day.isoformat(), Change()), row["stood"]
                ends = (stood + round(each) for each in (change.expected, change.low, change.high))
                found.append(Case(day, (today - day).days, stood, row["outcome"], *ends))
    return found


def _dates(settled: list[date], first_sale: date) -> list[date]:
    """Days on which a settled day was young, evenly spread."""
    young = {day + timedelta(days=age) for day in settled for age in range(_AGES)}
    dates = sorted(day for day in young if (day - first_sale).days >= LEAST_DAYS)
    if len(dates) <= _MOST_DATES:
        return dates
    return [dates[n * len(dates) // _MOST_DATES] for n in range(_MOST_DATES)]


def _scores(found: list[Case]) -> Row:
    outcome = sum(case.outcome for case in found)
    return {
        "cases": len(found),
        "forecast_error": ratio(sum(abs(case.expected - case.outcome) for case in found), outcome),
        "naive_error": ratio(sum(abs(case.stood - case.outcome) for case in found), outcome),
        "coverage": ratio(sum(case.low <= case.outcome <= case.high for case in found), len(found)),
    }


REPORT = Report(
    build=build,
    rows={"age": BacktestRow},
    total=Backtest,
    columns="age cases forecast_error naive_error coverage",
)
