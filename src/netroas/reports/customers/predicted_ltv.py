"""`predicted-ltv`: what today's customers should buy next, and how wrong that was last time."""

from datetime import date
from decimal import Decimal

import numpy as np
from typing_extensions import TypedDict

from netroas.models import Ints
from netroas.reports.customers.common import end_at_last_money, lived_to, warnings_about_customers
from netroas.reports.customers.outlook import Outlook, expected, outlook_at
from netroas.reports.declaring import Days, Report
from netroas.reports.scope import Body, Notice, Scope, notice
from netroas.support.errors import UsageError
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row, sql_file
from netroas.warehouse.keeping import kept

DEFAULT_HORIZON, LONGEST_HORIZON = 180, 1825


class Expected(TypedDict):
    expected_purchases: float | None
    expected_revenue: Decimal | None


class PredictedLtv(Expected):
    customers: int


class PredictedCohort(PredictedLtv):
    cohort: str


class PredictedCustomer(Expected):
    customer: str
    source: str | None


class Holdout(Days, Expected):
    actual_purchases: int
    actual_revenue: Decimal
    purchases_error: float | None
    revenue_error: float | None


class Fit(TypedDict):
    horizon: int
    model: dict[str, float | None] | None
    holdout: Holdout | None


def build(scope: Scope) -> Body:
    horizon = DEFAULT_HORIZON if scope.query.horizon is None else scope.query.horizon
    if not 1 <= horizon <= LONGEST_HORIZON:
        raise UsageError(
            "--horizon takes 1 to {most} days, not {days}.", most=LONGEST_HORIZON, days=horizon
        )
    end_at_last_money(scope)
    lived = lived_to(scope)
    last = scope.last_day or lived
    outlook = kept(
        scope.session, outlook_at, last, horizon, lived == last, still_holds=Outlook.is_in_language
    )
    if scope.by == "customer":
        chosen, rows = _by_customer(scope, outlook)
    else:
        chosen, rows = _by_cohort(scope, outlook, last)
    warnings = warnings_about_customers(scope, [outlook.rates]) + _doubts(outlook, horizon)
    fit = {
        "horizon": horizon,
        "model": outlook.prediction and dict(outlook.prediction.parameters),
        "holdout": outlook.holdout and dict(outlook.holdout),
    }
    return Body(rows, _figures(outlook, chosen), warnings, fit)


def _figures(outlook: Outlook, numbers: Ints) -> Row:
    return {"customers": len(numbers), **expected(outlook.prediction, numbers)}


def _by_cohort(scope: Scope, outlook: Outlook, last: date) -> tuple[Ints, list[Row]]:
    period = {"first_day": scope.first_day, "last_day": scope.last_day}
    query, filters = sql_file(__file__), scope.filters_json()
    found = scope.session.arrays(query, {"first_ref": "int64"}, filters=filters, **period)
    chosen = outlook.first_refs.searchsorted(np.sort(found["first_ref"]))
    months = (np.datetime64(last) - outlook.ages[chosen]).astype("datetime64[M]")
    return chosen, [
        {"cohort": str(month), **_figures(outlook, chosen[months == month])}
        for month in np.unique(months)
    ]


def _by_customer(scope: Scope, outlook: Outlook) -> tuple[Ints, list[Row]]:
    named = scope.rows(__file__, "named_customers")
    chosen = outlook.first_refs.searchsorted([row.pop("first_ref") for row in named])
    rows = [
        row | expected(outlook.prediction, [number])
        for row, number in zip(named, chosen.tolist(), strict=True)
    ]
    rows.sort(key=lambda row: (-(row["expected_revenue"] or 0), -(row["expected_purchases"] or 0)))
    return np.sort(chosen), rows


def _doubts(outlook: Outlook, horizon: int) -> list[Notice]:
    if not (prediction := outlook.prediction):
        return [notice("no_prediction", "Nothing is predicted. {why}", why=outlook.why_none)]
    found, history = [], int(outlook.ages.max())
    if prediction.why_no_revenue:
        found.append(
            notice(
                "no_revenue_prediction",
                "Revenue is not predicted. {why}",
                why=prediction.why_no_revenue,
            )
        )
    if prediction.at_limit:
        message = t(
            "The fit reached a limit of the model in {parameters}: these customers do not buy "
            "quite as it assumes. Trust the total no further than its test on the past, and a "
            "single customer's figure less.",
            parameters=", ".join(prediction.at_limit),
        )
        found.append(notice("model_at_limit", message))
    if outlook.holdout is None:
        found.append(
            notice(
                "no_holdout", "The model could not be tested on the past, so its error is unknown."
            )
        )
    if horizon > 2 * history:
        message = t(
            "This looks {horizon} days ahead from {history} days of history. "
            "A shorter --horizon is safer.",
            horizon=horizon,
            history=history,
        )
        found.append(notice("long_horizon", message))
    return found


REPORT = Report(
    build=build,
    rows={"cohort": PredictedCohort, "customer": PredictedCustomer},
    total=PredictedLtv,
    extra=Fit,
    columns="cohort customer customers expected_purchases expected_revenue",
    options=("horizon",),
)
