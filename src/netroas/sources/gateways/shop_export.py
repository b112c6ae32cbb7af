"""What shops' exports share: a row for each item, and an order's money on the first of them."""

from collections.abc import Callable
from decimal import Decimal

import polars as pl

from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.numbers import only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.support.translation import t

# A space means that it was made from the order's name, and `E+` that a spreadsheet rounded it.
_NO_REFERENCE = r"^$|\s|^[0-9.,]+[eE]\+[0-9]+$"


class ShopLayout(SalesLayout):
    """Each order is also its one payment, until a gateway's payments take over."""

    def key(self, cells: Cells) -> pl.Series:
        return super().key(cells).str.strip_prefix("#")

    def is_filler(self, cells: Cells) -> pl.Series:
        """An order's second and later items."""
        return cells.text("status").is_null() & cells.text("amount").is_null()

    def is_cancelled(self, cells: Cells) -> pl.Series:
        raise NotImplementedError

    def as_orders(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        ids = _as_exported(fields.text("order_alias"))
        is_given_up = (frame["status"] == "pending") & self.is_cancelled(fields)
        return frame.with_columns(
            order_id="payment_id",
            # An id that a spreadsheet has rounded would be shared by many orders.
            order_alias=only(ids, ids.str.contains("^[0-9]+$")),
            payment_references=_references(fields),
            status=pl.when(is_given_up).then(pl.lit("failed")).otherwise("status"),
            ordered_at="created_at",
        )


def warn_of(table: Table, is_doubtful: Callable[[Fields], pl.Series], what: str) -> None:
    """One warning for all the orders whose `Total` may not be what the shop kept."""
    count, total, example = 0, Decimal(), None
    for fields in table.details():
        chosen = is_doubtful(fields).fill_null(False) & fields.is_good
        if chosen.any():
            count += int(chosen.sum())
            total += Decimal(fields.number("amount").filter(chosen).sum())
            example = example or fields.text("payment_id").filter(chosen)[0]
    if count:
        table.warnings.append(
            t(
                "{what}: {count}, worth {total}, such as {order}. Check them at the gateway.",
                what=what,
                count=count,
                total=f"{total:.2f}",
                order=example,
            )
        )


def _references(cells: Cells) -> pl.Series:
    """From every column that has any. One cell may list several, as `a + b`."""
    columns = cells.header.candidates.get("payment_references")
    if not columns:
        return cells.nothing
    texts = pl.DataFrame({str(index): _as_exported(cells.at(index)) for index in columns})
    listed = pl.concat_str(pl.all(), separator=" + ", ignore_nulls=True).str.split(" + ")
    usable = listed.list.eval(pl.element().filter(~pl.element().str.contains(_NO_REFERENCE)))
    return (
        texts.select(usable.list.unique().list.sort().list.join(" ")).to_series().replace("", None)
    )


def _as_exported(ids: pl.Series) -> pl.Series:
    """A spreadsheet may have grouped a long id's digits, as in `1.700.000.514`."""
    ids = undressed(ids)
    is_grouped = ids.str.contains(r"^[0-9]{1,3}(?:[.,\s][0-9]{3}){2,}$").fill_null(False)
    return ids.str.replace_all("[^0-9]", "").zip_with(is_grouped, ids)
