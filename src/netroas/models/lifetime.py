"""Predicted lifetime value: expected purchases times their expected value, if the data allows."""

import numpy as np
from msgspec import Struct

from netroas.models import Floats, Ints, NoFitError, alike, on_one_thread
from netroas.models.bgnbd import BetaGeometric
from netroas.models.gamma_gamma import GammaGamma
from netroas.models.likelihood import is_at_limit

FEWEST_DAYS, FEWEST_REPEAT_BUYERS = 56, 30
_WEEK = 7


class Customers(Struct):
    """Ages are in days since the first purchase."""

    repeats: Ints
    last_purchase_age: Ints
    age: Ints
    repeat_revenue: Floats  # NaN where a rate is missing


class Prediction(Struct):
    parameters: dict[str, float | None]
    # For each customer. Revenue is NaN where it cannot be known.
    purchases: Floats
    revenue: Floats
    why_no_revenue: str | None
    # The parameters that the data do not pin down.
    at_limit: list[str]


@on_one_thread
def predict(customers: Customers, days: int) -> Prediction:
    """Fit both models, and look `days` ahead."""
    repeats, age = customers.repeats, customers.age
    if age.max(initial=0) < FEWEST_DAYS or np.count_nonzero(repeats) < FEWEST_REPEAT_BUYERS:
        raise NoFitError(
            "The model needs {fewest_days} days of history and {fewest} repeat buyers, "
            "and has {days} and {count}.",
            fewest_days=FEWEST_DAYS,
            fewest=FEWEST_REPEAT_BUYERS,
            days=int(age.max(initial=0)),
            count=np.count_nonzero(repeats),
        )
    # Ages are whole days, so many customers are alike.
    (counts, lasts, ages), of_customer = alike(repeats, customers.last_purchase_age, age)
    kinds = counts.astype(float), lasts / _WEEK, ages / _WEEK
    timing = BetaGeometric.fit(*kinds, np.bincount(of_customer))
    purchases = timing.expected_purchases(days / _WEEK, *kinds)[of_customer]

    x, mean = repeats.astype(float), customers.repeat_revenue / np.maximum(repeats, 1)
    parameters = {**timing._asdict(), **dict.fromkeys(GammaGamma._fields)}
    at_limit = [name for name in ("r", "a", "b") if is_at_limit(getattr(timing, name))]
    try:
        worth = _fit_worth(x, mean)
    except NoFitError as error:
        return Prediction(parameters, purchases, np.full(len(x), np.nan), str(error), at_limit)
    revenue = purchases * worth.expected_value(x, mean)
    # With a single price the limit is the truth.
    if not np.allclose(mean[mean > 0], mean[mean > 0][0]):
        at_limit += [name for name in ("p", "q") if is_at_limit(getattr(worth, name))]
    parameters |= worth._asdict()
    return Prediction(parameters, purchases, revenue, None, at_limit)


def _fit_worth(x: Floats, mean: Floats) -> GammaGamma:
    has_paid = mean > 0
    if np.count_nonzero(has_paid) < FEWEST_REPEAT_BUYERS:
        raise NoFitError(
            "The model needs {fewest} repeat buyers who paid a known amount, and has {count}.",
            fewest=FEWEST_REPEAT_BUYERS,
            count=np.count_nonzero(has_paid),
        )
    return GammaGamma.fit(x[has_paid], mean[has_paid])
