"""Sales that count, though their platform does not tell all about their money."""

from collections.abc import Iterator

from netroas.reports.scope import Notice, Scope, notice
from netroas.sources.gateways.kiwify.doubts import abroad_doubt
from netroas.support.money import spelled
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import sql_file

# By the type of their source: which sales they are, and why.
_SPOTS = {
    "kiwify": ("fee_currency != currency", abroad_doubt),
    "hubla": (
        "status = 'refunded' and refunds = amount",
        lambda: t("Hubla does not tell the size of a refund, so a partial one counts as whole."),
    ),
}


def blind_spots(scope: Scope) -> Iterator[Notice]:
    named = scope.query.filters.get("source")
    for source in scope.sources:
        if source.type not in _SPOTS or (named and source.name not in named):
            continue
        condition, reason = _SPOTS[source.type]
        query = sql_file(__file__).format(condition=condition)
        days = {"first_day": scope.first_day, "last_day": scope.last_day}
        for row in scope.session.rows(query, source=source.name, **days):
            message = plural(
                "{reason} ({count} sale, worth {worth}: {id})",
                "{reason} ({count} sales, worth {worth}, such as {id})",
                row["payments"],
                reason=reason(),
                worth=spelled(row["amount"], row["currency"]),
                id=row["example"],
            )
            yield notice("approximate_sales", message)
