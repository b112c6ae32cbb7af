"""What the rows of Mercado Pago's two exports share."""

import polars as pl

from netroas.sources.gateways.common import read_reference
from netroas.sources.tables.fields import Cells
from netroas.sources.tables.words import each_distinct, method_of


def is_nonzero(cells: Cells, field: str) -> pl.Series:
    return cells.text(field).str.contains("[1-9]").fill_null(False)


def is_negative(cells: Cells, field: str) -> pl.Series:
    return is_nonzero(cells, field) & cells.text(field).str.contains("[-−(]").fill_null(False)


def is_free(cells: Cells) -> pl.Series:
    """Whether the row says that no fee was taken."""
    if "fee" in cells:
        return cells.text("fee").is_not_null() & ~is_nonzero(cells, "fee")
    return (cells.text("net") == cells.text("amount")).fill_null(False)


def is_plain_transfer(cells: Cells) -> pl.Series:
    """Money that came in free of charge, with nothing that ties it to a checkout."""
    found = is_free(cells)
    for field in ("order_id", "checkout", "channel"):
        found &= cells.any_text(field).is_null()
    method = each_distinct(cells.text("method"), method_of)
    return found & ~method.is_in(["card", "boleto"]).fill_null(False)


def with_reference(frame: pl.DataFrame, is_cycle: pl.Series) -> pl.DataFrame:
    """`frame` with the order and the tracking that its references hold, as by API."""
    references = frame["order_id"]
    queries = references.filter(references.str.contains("=", literal=True)).unique()
    meanings = {query: read_reference(query) for query in queries}
    orders = references.str.strip_prefix("#").str.strip_chars().replace("", None)
    if meanings:
        orders = orders.replace({query: order for query, (order, _) in meanings.items()})
    frame = frame.with_columns(order_id=frame["payment_id"].zip_with(is_cycle, orders))
    for name in {name for _, tracking in meanings.values() for name in tracking}:
        values = {query: tracking.get(name) for query, (_, tracking) in meanings.items()}
        found = references.replace_strict(values, default=None, return_dtype=pl.String)
        frame = frame.with_columns(found.alias(name))
    return frame
