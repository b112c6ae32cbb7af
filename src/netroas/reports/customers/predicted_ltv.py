"""`predicted-ltv`: what today's customers should buy next, and how wrong that was last time."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from math import fsum, isnan

from typing_extensions import TypedDict

from netroas.models import NoFitError
from netroas.models.lifetime import Prediction, predict
from netroas.reports.customers.common import end_at_last_money, lived_to, warnings_about_customers
from netroas.reports.declaring import Days, Report
from netroas.reports.scope import Body, Notice, Scope, notice
from netroas.support.errors import UsageError
from netroas.support.money import cents, exact_sum, ratio
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row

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
    customers = scope.rows(__file__, cut=scope.last_day)
    warnings = warnings_about_customers(scope, customers)

    prediction = holdout = None
    try:
        prediction = _predict(scope, customers, horizon)
    except NoFitError as error:
        warnings.append(notice("no_prediction", "Nothing is predicted. {why}", why=error))
    else:
        history = max(customer["age"] for customer in customers)
        # At most half of the history is held out, so that the other half can be fitted.
        holdout = _holdout(scope, min(horizon, (history + 1) // 2))
        warnings += _doubts(prediction, holdout, horizon, history)

    chosen = [number for number, customer in enumerate(customers) if customer["first_day"]]
    if scope.by == "customer":
        rows = [
            {
                **{field: customers[number][field] for field in ("customer", "source")},
                **_expected(prediction, [number]),
            }
            for number in chosen
        ]
        rows.sort(
            key=lambda row: (-(row["expected_revenue"] or 0), -(row["expected_purchases"] or 0))
        )
    else:
        cohorts: dict[date, list[int]] = defaultdict(list)
        for number in chosen:
            cohorts[customers[number]["first_day"].replace(day=1)].append(number)
        rows = [
            {"cohort": f"{cohort:%Y-%m}", "customers": len(own), **_expected(prediction, own)}
            for cohort, own in sorted(cohorts.items())
        ]
    total = {"customers": len(chosen), **_expected(prediction, chosen)}
    model = prediction and prediction.parameters
    return Body(rows, total, warnings, {"horizon": horizon, "model": model, "holdout": holdout})


def _predict(scope: Scope, customers: list[Row], horizon: int) -> Prediction:
    if scope.last_day and lived_to(scope) < scope.last_day:
        raise NoFitError("--to is in the future. To look further ahead, use --horizon.")
    return predict(customers, horizon)


def _holdout(scope: Scope, days: int) -> Row | None:
    """Fit again without the last `days`, and compare what that predicts with what happened."""
    last = lived_to(scope)
    cut = last - timedelta(days=days)
    customers = scope.rows(__file__, cut=cut)
    try:
        expected = _expected(predict(customers, days), list(range(len(customers))))
    except NoFitError:
        return None
    purchases = sum(customer["later_purchases"] for customer in customers)
    revenue = exact_sum(customer["later_revenue"] for customer in customers)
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


def _expected(prediction: Prediction | None, numbers: list[int]) -> Row:
    if prediction is None:
        return {"expected_purchases": None, "expected_revenue": None}
    revenue = fsum(prediction.revenue[number] for number in numbers)
    return {
        "expected_purchases": round(fsum(prediction.purchases[number] for number in numbers), 4),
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
