"""What every customer should buy next, whatever the filters, and how wrong that was last time."""

from datetime import date, timedelta
from decimal import Decimal
from math import isnan

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from netroas.models import Ints, NoFitError
from netroas.models.lifetime import Prediction, predict
from netroas.reports.customers.standings import Standings, all_standings
from netroas.support.money import cents, ratio
from netroas.support.translation import Language, current_language
from netroas.warehouse.engines.base import Row, Session
from netroas.warehouse.keeping import kept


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
    standings = kept(session, all_standings)
    now = standings.on(last)
    customers = now.as_customers(last)
    rates = {"lacks_rate": now.lacks_rate.any(), "has_stale_rate": now.has_stale_rate.any()}
    found = Outlook(now.first_ref, customers.age, rates)
    try:
        if not is_past:
            raise NoFitError("--to is in the future. To look further ahead, use --horizon.")
        found.prediction = predict(customers, horizon)
    except NoFitError as error:
        found.why_none = str(error)
    else:
        # At most half of the history is held out, so that the other half can be fitted.
        days = min(horizon, (int(found.ages.max()) + 1) // 2)
        found.holdout = _holdout(standings, now[found.ages >= days], last, days)
    return found


def expected(prediction: Prediction | None, numbers: Ints | list[int]) -> Row:
    if prediction is None:
        return {"expected_purchases": None, "expected_revenue": None}
    revenue = float(prediction.revenue[numbers].sum())
    return {
        "expected_purchases": round(float(prediction.purchases[numbers].sum()), 4),
        "expected_revenue": None if isnan(revenue) else cents(Decimal(revenue)),
    }


def _holdout(standings: Standings, now: Standings, last: date, days: int) -> Row | None:
    """Fit again without the last `days`, and compare that with how the same people stand `now`."""
    cut = last - timedelta(days=days)
    then = replace(standings.on(cut), lacks_rate=now.lacks_rate)
    try:
        foreseen = expected(predict(then.as_customers(cut), days), np.arange(len(then.repeats)))
    except NoFitError:
        return None
    purchases, revenue = int((now.repeats - then.repeats).sum()), now.revenue_since(then)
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
