"""What the customer reports share: who is a customer, how far they have lived, and warnings."""

from datetime import date

from netroas.reports.scope import Notice, Scope, notice
from netroas.reports.warnings import has_rate_problem, warnings_about_rates
from netroas.support import clock
from netroas.support.money import spelled
from netroas.support.translation import plural
from netroas.warehouse.engines.base import Row, sql_file

# Far cheaper than the question itself.
_ANONYMOUS_DAY = "select min(day) as day from silver.sales where customer is null"


def end_at_last_money(scope: Scope) -> None:
    """With no `--to`. An order with a mistyped year would otherwise age every customer."""
    if not scope.query.last_day and (last := _last_money(scope)):
        scope.default_to(scope.first_day, last)


def _last_money(scope: Scope) -> date | None:
    (row,) = scope.session.lasting_rows(sql_file(__file__, "last_day"), today=clock.latest_today())
    last: date | None = row["last_day"]
    return last


def lived_to(scope: Scope) -> date:
    """The period's last day, unless that is still to come: such days are not days without sales."""
    today = clock.today(scope.config.zone)
    last = scope.last_day or today
    return last if last <= today else min(last, max(today, _last_money(scope) or today))


def warnings_about_customers(
    scope: Scope, sums: list[Row], *, is_whole: bool = True, **params: object
) -> list[Notice]:
    """`is_whole` where a customer's payments count whatever the filters and the first day say."""
    found = []
    has_any = scope.session.lasting_rows(_ANONYMOUS_DAY)[0]["day"]
    if has_any and (anonymous := scope.rows(__file__, "anonymous", **params)[0])["sales"]:
        message = plural(
            "{count} sale ({amount}) names no customer, and is left out of this report.",
            "{count} sales ({amount}) name no customer, and are left out of this report.",
            anonymous["sales"],
            amount=spelled(anonymous["net_revenue"], scope.config.currency),
        )
        found.append(notice("no_customer", message))
    if not {"main", "renewal"} & set(scope.query.filters.get("kind", ["main"])):
        found.append(
            notice(
                "no_purchases",
                "A bump or an upsell is no purchase, so this filter finds no customer.",
            )
        )
    if has_rate_problem(sums):
        found += warnings_about_rates(
            scope, **({"first_day": date.min, "filters": "{}"} if is_whole else {})
        )
    return found
