"""What every customer should buy next, whatever the filters, and how wrong that was last time."""

from datetime import date, timedelta
from decimal import Decimal
from math import fsum, isnan
from typing import Any

import numpy as np
from msgspec import Struct, field

from netroas.models import Ints, NoFitError
from netroas.models.lifetime import Prediction, predict
from netroas.support.money import cents, exact_sum, ratio
from netroas.support.translation import Language, current_language
from netroas.warehouse.engines.base import Row, Session, sql_file

_FLAGS = ("lacks_rate", "has_stale_rate")
_COLUMNS = {
    "first_ref": "int64",
    **dict.fromkeys(("repeats", "last_purchase_age", "age", "repeat_revenue"), "float64"),
    "later_purchases": "int64",
    "later_revenue": "object",
    **dict.fromkeys(_FLAGS, "bool"),
}


class Outlook(Struct):
    # For each customer: the ref of their first purchase, by which they are sorted, and its age.
    first_refs: Ints
    ages: Ints
    rates: Row
    prediction: Prediction | None = None
    why_none: str | None = None
    holdout: Row | None = None
    language: Language = field(default_factory=current_language)  # of its reasons

    def is_in_language(self) -> bool:
        return self.language == current_language()


def outlook_at(session: Session, last: date, horizon: int, is_past: bool) -> Outlook:
    customers = _customers(session, last, cut=last)
    rates = {flag: customers[flag].any() for flag in _FLAGS}
    found = Outlook(customers["first_ref"], customers["age"].astype(int), rates)
    try:
        if not is_past:
            raise NoFitError("--to is in the future. To look further ahead, use --horizon.")
        found.prediction = predict(customers, horizon)
    except NoFitError as error:
        found.why_none = str(error)
    else:
        # At most half of the history is held out, so that the other half can be fitted.
        found.holdout = _holdout(session, last, min(horizon, (int(found.ages.max()) + 1) // 2))
    return found


def expected(prediction: Prediction | None, numbers: Ints | list[int]) -> Row:
    if prediction is None:
        return {"expected_purchases": None, "expected_revenue": None}
    revenue = fsum(prediction.revenue[numbers].tolist())
    return {
        "expected_purchases": round(fsum(prediction.purchases[numbers].tolist()), 4),
        "expected_revenue": None if isnan(revenue) else cents(Decimal(revenue)),
    }


def _customers(session: Session, last: date, cut: date) -> dict[str, Any]:
    return session.arrays(sql_file(__file__), _COLUMNS, ever=date.min, last_day=last, cut=cut)


def _holdout(session: Session, last: date, days: int) -> Row | None:
    """Fit again without the last `days`, and compare what that predicts with what happened."""
    cut = last - timedelta(days=days)
    customers = _customers(session, last, cut)
    try:
        foreseen = expected(predict(customers, days), np.arange(len(customers["age"])))
    except NoFitError:
        return None
    purchases = int(customers["later_purchases"].sum())
    revenue = exact_sum(map(Decimal, customers["later_revenue"]))
    return {
        "from": cut + timedelta(days=1),
        "to": last,
        **foreseen,
        "actual_purchases": purchases,
        "actual_revenue": cents(revenue),
        "purchases_error": _error(foreseen["expected_purchases"], purchases),
        "revenue_error": _error(foreseen["expected_revenue"], revenue),
    }


def _error(foreseen: Decimal | float | None, actual: Decimal | int) -> float | None:
    return None if foreseen is None else ratio(Decimal(foreseen) - actual, actual)
