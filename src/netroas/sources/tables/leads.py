"""Rows of sign-ups as records, and what tells a file of sales from them."""

import re
from collections.abc import Sequence

import polars as pl

from netroas.records.values import TRACKING_FIELDS
from netroas.sources.tables import times
from netroas.sources.tables.fields import LOST_DIGITS, Cells, Fields, undressed
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.numbers import only
from netroas.sources.tables.words import fold, folded, unaccented
from netroas.support.translation import t

_OF_SALES = (
    *("order_id", "parent_order_id", "payment_id", "status", "product", "method", "currency"),
    *("paid_at", "refunded_at", "charged_back_at", "rate"),
)
# What some exports call a payment's id, and any list has.
_COMMONPLACE = ("id", "name")
_SALES_WORD = re.compile(
    r"valor|value|preco|price|amount|(sub)?total|revenue|receita|pedido|order|transacao|"
    r"transaction|pagamento|payment|pago|paid|fatura|invoice|venda|sale|compra|purchase"
)
_LONGEST_NAME = 3  # in words. A longer header is a form's question.


class LeadsLayout(Layout):
    kind = "leads"
    turn = "leads"

    def is_total(self, cells: Cells) -> pl.Series:
        return cells.nothing.is_not_null()

    def key(self, cells: Cells) -> pl.Series:
        """A key is never erased, so it is a time, and nothing else that a bad row has there."""
        texts = self.sale_times(cells)
        is_time = times.parse(texts, "dmy", "UTC").is_not_null()
        is_time |= times.parse(only(texts, ~is_time), "mdy", "UTC").is_not_null()
        return only(texts, is_time)

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        return {t("no e-mail address"): _customers(cells).is_null()}

    def read(self, fields: Fields) -> pl.DataFrame:
        fields.restate("created_at", self.sale_times(fields))
        frame = self.tracking(fields).with_columns(
            row=fields.rows,
            customer=_customers(fields),
            created_at=fields.require(fields.time("created_at"), "created_at"),
            is_date_only=fields.is_date_only("created_at"),
        )
        return frame.filter(fields.is_good)

    def tracking(self, fields: Fields) -> pl.DataFrame:
        return pl.DataFrame({name: intact(fields.any_text(name)) for name in TRACKING_FIELDS})


def intact(ids: pl.Series) -> pl.Series:
    """An id that has lost digits is missing: its lead still counts, and moves no money wrongly."""
    return undressed(only(ids, ~ids.str.contains(LOST_DIGITS))).replace("", None)


def _customers(cells: Cells) -> pl.Series:
    """Of the e-mail columns, the first that holds an address."""
    header, found = cells.header, cells.nothing
    if "mail" not in fold(header.name("customer")):
        return intact(cells.text("customer"))
    for index in header.candidates["customer"]:
        found = found.fill_null(only(cells.at(index), cells.at(index).str.contains(r"\S@\S")))
    return found


def has_sales_column(cells: Sequence[str], own: Layout, others: Sequence[Layout]) -> bool:
    """Whether a header is one that a file of money has, and a list in the layout `own` has not."""
    harmless = (*_COMMONPLACE, *folded(own.unneeded))
    names = [cell for cell in cells if fold(cell) not in harmless]
    for layout in others:
        if any(
            name in _OF_SALES or layout.is_amount(name) for name in Header(layout, names, {}).index
        ):
            return True
    for name in () if own.signs else names:
        words = re.findall("[a-z]+", unaccented(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
        if len(words) <= _LONGEST_NAME and any(map(_SALES_WORD.fullmatch, words)):
            return True
    return False
