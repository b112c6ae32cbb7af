"""Whether a file's details add up to its own total."""

from collections.abc import Iterable
from decimal import Decimal

import polars as pl

from netroas.errors import FileRefusedError
from netroas.i18n import t
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.reading import SEPARATOR, Reading

_CENT = Decimal("0.01")


def is_close(own: Decimal, summed: Decimal, rows: int) -> bool:
    """Each row may have been rounded by half a cent."""
    return abs(own - summed) <= _CENT + rows * _CENT / 2


def compare(reading: Reading, totals: pl.DataFrame, details: Iterable[pl.DataFrame]) -> str | None:
    """A warning, if no way to read the total rows agrees with the details."""
    field = "spend" if reading.kind == "spend" else "amount"
    own = totals.select(
        label=pl.col("payload").str.extract(rf"(?i)total ?:[^{SEPARATOR}]*", 0).fill_null(""),
        value=Fields(reading, totals).number(field, signed=True),
    ).drop_nulls()
    if own.is_empty():
        return None
    summed, rows = Decimal(), 0
    for chunk in details:
        summed += Decimal(Fields(reading, chunk).number(field, signed=True).sum())
        rows += len(chunk)
    if not rows and own["value"].sum():
        raise FileRefusedError(
            t("Every row is a total, or has no name, id or day. Export the rows themselves.")
        )
    # Google's later totals cover more than the table. The first kind may come once for all, once
    # for each period, or both.
    values: list[Decimal] = own.filter(pl.col("label") == own["label"][0])["value"].to_list()
    if any(is_close(value, summed, rows) for value in (max(values), sum(values, Decimal()))):
        return None
    return t(
        "The file's own total is {own}, but its rows add up to {summed}. The rows were loaded; "
        "check whether some are missing or filtered out.",
        own=f"{max(values):.2f}",
        summed=f"{summed:.2f}",
    )
