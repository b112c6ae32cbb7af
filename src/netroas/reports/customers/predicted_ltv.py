"""`predicted-ltv`: what today's customers should buy next, and how wrong that was last time."""

from datetime import date, timedelta
from decimal import Decimal
from math import fsum, isnan
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from netroas.models import Ints, NoFitError
from netroas.models.lifetime import Prediction, predict
from netroas.reports.customers.common import end_at_last_money, lived_to, warnings_about_customers
from netroas.reports.declaring import Days, Report
from netroas.reports.scope import Body, Notice, Scope, notice
from netroas.support.errors import UsageError
from netroas.support.money import cents, exact_sum, ratio
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row, sql_file

DEFAULT_HORIZON, LONGEST_HORIZON = 180, 1825
_COLUMNS = {
    "name": "object",
    "named_by": "object",
    "cohort": "int32",
    **dict.fromkeys(("repeats", "last_purchase_age", "age", "repeat_revenue"), "float64"),
    "later_purchases": "int64",
    "later_revenue": "object",
    **dict.fromkeys(("lacks_rate", "has_stale_rate"), "bool"),
}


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
    customers = _customers(scope, cut=scope.last_day)
    rates = {field: customers[field].any() for field in ("lacks_rate", "has_stale_rate")}
    warnings = warnings_about_customers(scope, [rates])

    prediction = holdout = None
    try:
        prediction = _predict(scope, customers, horizon)
    except NoFitError as error:
        warnings.append(notice("no_prediction", "Nothing is predicted. {why}", why=error))
    else:
        history = int(customers["age"].max())
        # At most half of the history is held out, so that the other half can be fitted.
        holdout = _holdout(scope, min(horizon, (history + 1) // 2))
        warnings += _doubts(prediction, holdout, horizon, history)

    chosen = np.flatnonzero(customers["cohort"])
    if scope.by == "customer":
        rows = [
            {
                "customer": customers["name"][number],
                "source": customers["named_by"][number] or None,
                **_expected(prediction, [number]),
            }
            for number in chosen.tolist()
        ]
        rows.sort(
            key=lambda row: (-(row["expected_revenue"] or 0), -(row["expected_purchases"] or 0))
        )
    else:
        cohorts = customers["cohort"][chosen]
        members = {month: chosen[cohorts == month] for month in np.unique(cohorts).tolist()}
        rows = [
            {
                "cohort": f"{month // 100}-{month % 100:02}",
                "customers": len(own),
                **_expected(prediction, own),
            }
            for month, own in members.items()
        ]
    total = {"customers": len(chosen), **_expected(prediction, chosen)}
    model = prediction and prediction.parameters
    return Body(rows, total, warnings, {"horizon": horizon, "model": model, "holdout": holdout})


def _customers(scope: Scope, cut: date | None) -> dict[str, Any]:
    days = {"first_day": scope.first_day, "last_day": scope.last_day, "cut": cut}
    query, filters = sql_file(__file__), scope.filters_json()
    return scope.session.arrays(query, _COLUMNS, by=scope.by, filters=filters, **days)


def _predict(scope: Scope, customers: dict[str, Any], horizon: int) -> Prediction:
    if scope.last_day and lived_to(scope) < scope.last_day:
        raise NoFitError("--to is in the future. To look further ahead, use --horizon.")
    return predict(customers, horizon)


def _holdout(scope: Scope, days: int) -> Row | None:
    """Fit again without the last `days`, and compare what that predicts with what happened."""
    last = lived_to(scope)
    cut = last - timedelta(days=days)
    customers = _customers(scope, cut)
    try:
        expected = _expected(predict(customers, days), np.arange(len(customers["age"])))
    except NoFitError:
        return None
    purchases = int(customers["later_purchases"].sum())
    revenue = exact_sum(map(Decimal, customers["later_revenue"]))
    return {
        "from": cut + timedelta(days=1),
        "to": last,
        **expected,
        "actual_purchases": purchases,
        "actual_revenue": cents(revenue),
        "purchases_error": _error(expected["expected_purchases"], purchases),
        "revenue_error": _error(expected["expected_revenue"], revenue),
    }


def _error(expected: Decimal | float | None, actual: Decimal | int) -> float | None:
    return None if expected is None else ratio(Decimal(expected) - actual, actual)


def _expected(prediction: Prediction | None, numbers: Ints | list[int]) -> Row:
    if prediction is None:
        return {"expected_purchases": None, "expected_revenue": None}
    revenue = fsum(prediction.revenue[numbers].tolist())
    return {
        "expected_purchases": round(fsum(prediction.purchases[numbers].tolist()), 4),
        "expected_revenue": None if isnan(revenue) else cents(Decimal(revenue)),
    }


def _doubts(
    prediction: Prediction, holdout: Row | None, horizon: int, history: int
) -> list[Notice]:
    found = []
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
    if holdout is None:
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
