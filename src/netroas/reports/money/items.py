"""Where a report tells products apart, an order's items part its money."""

from typing import Any

from netroas.reports.scope import Scope
from netroas.warehouse.engines.base import Row, sql_file


def item_rows(scope: Scope, beside: str, name: str | None = None, /, **params: Any) -> list[Row]:
    """As `scope.rows`, from `silver.selected_items` where that makes a difference."""
    tells_products = scope.by in ("product", "sku") or "product" in scope.query.filters
    if not (tells_products and scope.session.value("select control.has_items()")):
        return scope.rows(beside, name, **params)
    query = sql_file(beside, name).replace("silver.selected(", "silver.selected_items(")
    own = {"first_day": scope.first_day, "last_day": scope.last_day, "by": scope.by}
    own |= {"filters": scope.filters_json(), "zone": scope.config.timezone}
    return scope.session.rows(query, **{**own, **params})
