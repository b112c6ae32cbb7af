"""The products that were sold with no cost, where others have one."""

from netroas.reports.scope import Notice, Scope
from netroas.support.translation import plural

_NAMED = 10


def uncosted_products(scope: Scope) -> list[str]:
    return [row["product"] for row in scope.item_rows(__file__)]


def warnings_about_costs(scope: Scope) -> list[Notice]:
    names = uncosted_products(scope)
    message = plural(
        "{count} product was sold with no cost, so the profit is too high: {names}. "
        "Give it a cost, of 0 if it has none.",
        "{count} products were sold with no cost, so the profit is too high: {names}. "
        "Give each a cost, of 0 if it has none.",
        len(names),
        names=", ".join(names[:_NAMED] + ["…"] * (len(names) > _NAMED)),
    )
    return [{"code": "missing_cost", "message": message}] if names else []
