"""What the customer reports share: who is a customer, how far they have lived, and warnings."""

from copy import copy
from datetime import date
from typing import Any

from msgspec.structs import replace

from netroas import clock
from netroas.i18n import t
from netroas.money import spelled
from netroas.reports.scope import Notice, Scope, notice
from netroas.reports.warnings import warnings_about_rates
from netroas.warehouse.engine import Row

_RATES = """
    select array_agg(currency) as rate_currencies, array_agg(day) as rate_days,
        array_agg(cast(rate as text)) as rate_values, array_agg(is_stale) as rate_are_stale,
        count(*) > 0 as has_rates
    from silver.daily_rates
    where day <= cast(:last_day as date)
"""


def customer_rows(scope: Scope, *names: str, **params: Any) -> list[Row]:
    """Run SQL that may read the `payments` and `histories` of `customers.sql`."""
    own = {"is_filtered": bool(scope.query.filters), "currency": scope.config.currency}
    rates = scope.session.rows(_RATES, last_day=scope.last_day)[0]
    return scope.rows("customers", *names, **own, **rates, **params)


def lived_to(scope: Scope) -> date:
    """The period's last day, unless that is still to come: such days are not days without sales."""
    today = clock.today(scope.config.zone)
    last = scope.last_day or today
    return last if last <= today else min(last, max(today, scope.stored_days[1] or today))


def has_rate_problem(sums: list[Row]) -> bool:
    return any(row["lacks_rate"] or row["has_stale_rate"] for row in sums)


def warnings_about_rates_in_histories(scope: Scope) -> list[Notice]:
    """A customer's other payments count whatever the filters and the first day say."""
    whole = copy(scope)
    whole.query, whole.first_day = replace(scope.query, filters={}), date.min
    return warnings_about_rates(whole)


def warnings_about_customers(scope: Scope) -> list[Notice]:
    found = []
    anonymous = scope.rows("anonymous")[0]
    if anonymous["sales"]:
        message = t(
            "{count} sales ({amount}) name no customer, and are left out of this report.",
            count=anonymous["sales"],
            amount=spelled(anonymous["net_revenue"], scope.config.currency),
        )
        found.append(notice("no_customer", message))
    if not {"main", "renewal"} & set(scope.query.filters.get("kind", ["main"])):
        message = t("A bump or an upsell is no purchase, so this filter finds no customer.")
        found.append(notice("no_purchases", message))
    return found
