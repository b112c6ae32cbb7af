"""`backtest`: the forecast as it would have been on past days, against what came of them."""

from datetime import date, datetime, timedelta

import numpy as np
from msgspec import Struct
from typing_extensions import TypedDict

from netroas.models.hazards import DAY
from netroas.models.outlook import Change
from netroas.reports.declaring import Report
from netroas.reports.forecast.moment import LEAST_DAYS, Moment
from netroas.reports.forecast.timelines import History, Sales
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
    history = History(scope.session)
    now = Moment(history, history.end)
    found = cases(scope, history, now)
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


def cases(scope: Scope, history: History, now: Moment) -> list[Case]:
    if not now.has_enough_history:
        return []
    zone, found = scope.config.zone, []
    is_selected = history.sales.selected_by(scope)
    payments, sales = history.payments[is_selected], history.sales[is_selected]
    ordinals, day_of = np.unique(sales.day, return_inverse=True)
    outcomes = np.bincount(day_of, payments.net_revenue_at(np.inf))
    known = np.full(len(ordinals), np.inf)
    np.minimum.at(known, day_of, payments.known)
    wait = max(now.outlook.settles_after(_SETTLED_SHARE), _LEAST_SETTLED)
    settled = {
        day: number
        for number, day in enumerate(map(date.fromordinal, ordinals))
        if known[number] - clock.end_of(day, zone).timestamp() >= wait
    }
    first_sale = datetime.fromtimestamp(history.payments.started.min(), zone).date()
    for today in _dates(list(settled), first_sale):
        then = Moment(history, clock.end_of(today, zone))
        if not (then.has_enough_history and then.can_be_told):
            continue
        standing = np.bincount(day_of, payments.net_revenue_at(then.time.timestamp()))
        changes = _changes_by_age(then, today, sales)
        for age in reversed(range(_AGES)):
            if (day := today - timedelta(days=age)) in settled:
                stood, outcome = (int(sums[settled[day]]) for sums in (standing, outcomes))
                change = changes.get(age, Change())
                ends = (stood + round(each) for each in (change.expected, change.low, change.high))
                found.append(Case(day, age, stood, outcome, *ends))
    return found


def _changes_by_age(then: Moment, today: date, selected: Sales) -> dict[int, Change]:
    ages = today.toordinal() - then.sales.day
    is_young = (ages >= 0) & (ages < _AGES)
    near = selected.ref[abs(today.toordinal() - selected.day) < _AGES]
    is_young[is_young] = np.isin(then.sales.ref[is_young], near)
    groups = then.open_money(is_young, ages)
    return dict(enumerate(then.outlook.changes(groups, [groups.row])[0]))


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
