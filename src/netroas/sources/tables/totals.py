"""Whether a file's details add up to its own total."""

from collections.abc import Iterable
from decimal import Decimal

import polars as pl

from netroas.sources.tables.fields import Fields
from netroas.sources.tables.reading import SEPARATOR
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t

_CENT = Decimal("0.01")


def is_close(own: Decimal, summed: Decimal, rows: int) -> bool:
    """Each row may have been rounded by half a cent."""
    return abs(own - summed) <= _CENT + rows * _CENT / 2


def label_of(totals: Fields) -> pl.Series:
    """Of totals that say what they cover, as in `Total: Campaigns`."""
    labels = totals.payloads.str.extract(rf"(?i)total ?:[^{SEPARATOR}]*", 0)
    return labels.str.strip_chars().fill_null("")


def compare(totals: Fields, details: Iterable[Fields]) -> str | None:
    """A warning, if no way to read the total rows agrees with the details."""
    field = "spend" if totals.reading.kind == "spend" else "amount"
    own = pl.DataFrame({"label": label_of(totals), "value": totals.number(field, signed=True)})
    own = own.drop_nulls()
    if own.is_empty():
        return None
    summed, rows = Decimal(), 0
    for fields in details:
        summed += Decimal(fields.number(field, signed=True).sum())
        rows += len(fields.rows)
    if not rows and own["value"].sum():
        raise FileRefusedError(
            "Every row is a total, or has no name, id or day. Export the rows themselves."
        )
    # Totals with a later label may cover more than the table. The first kind may come once for
    # all, once for each period, or both.
    values: list[Decimal] = own.filter(pl.col("label") == own["label"][0])["value"].to_list()
    if any(is_close(value, summed, rows) for value in (max(values), sum(values, Decimal()))):
        return None
    return t(
        "The file's own total is {own}, but its rows add up to {summed}. The rows were loaded; "
        "check whether some are missing or filtered out.",
        own=f"{max(values):.2f}",
        summed=f"{summed:.2f}",
    )
