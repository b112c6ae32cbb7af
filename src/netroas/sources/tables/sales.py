"""Rows of payments and orders as records."""

import re

import polars as pl

from netroas.records import MAX_MONEY
from netroas.records.values import TRACKING_FIELDS
from netroas.sources.tables import words
from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.layout import MONEY, TIMES, Layout
from netroas.sources.tables.roles import TOTAL_LABEL

_IDS = (*TRACKING_FIELDS, "customer")


class SalesLayout(Layout):
    kind = "sales"

    @property
    def _key_field(self) -> str:
        return "payment_id" if self.has_payments else "order_id"

    @property
    def status_words(self) -> dict[str, str]:
        return words.vocabulary(words.STATUSES, self.statuses)

    def is_total(self, cells: Cells) -> pl.Series:
        is_total = cells.nothing.is_null()
        for field in ("status", self._key_field, "created_at", "order_id", "customer", "product"):
            if is_total.any():
                is_total &= cells.text(field).str.contains(TOTAL_LABEL).fill_null(True)
        return is_total

    def key(self, cells: Cells) -> pl.Series:
        return undressed(cells.text(self._key_field))

    def read(self, fields: Fields) -> pl.DataFrame:
        fields.id(self._key_field)
        keys = fields.require(self.key(fields), self._key_field)
        kinds = words.vocabulary(words.KINDS)
        if words.fold(fields.header.name("kind")) == "tipo":  # as often the type of something else
            fields.forget("kind", ~fields.says("kind", *kinds))
        frame = pl.DataFrame(
            {
                "row": fields.rows,
                **{name: fields.id(name) for name in ("order_id", "parent_order_id")},
                **{name: fields.id(name) for name in _IDS if name in fields},
                **{name: fields.name(name) for name in ("product", "affiliate")},
                **{name: fields.time(name) for name in TIMES},
                "kind": fields.word("kind", kinds),
                "is_date_only": fields.is_date_only("created_at"),
            }
        )
        if not self.has_payments:
            ordered_at = fields.require(frame["created_at"], "created_at")
            return (
                frame.drop("created_at").with_columns(ordered_at=ordered_at).filter(fields.is_good)
            )
        frame = frame.with_columns(
            payment_id=keys,
            status=fields.require(fields.word("status", self.status_words), "status"),
            method=fields.method(),
        )
        frame = self.money(fields, frame)
        # Each cell is within the limit, but what is worked out from several may not be.
        for amounts in frame.select(pl.selectors.decimal()):
            fields.reject(
                amounts.abs() > MAX_MONEY,
                "amount",
                "the row's amounts come to more than can be stored. Correct them.",
            )
        if "refunded_amount" in frame.columns:
            fields.reject(
                is_partial_refund(fields) & (frame["refunded_amount"].fill_null(0) == 0),
                "status",
                "the row does not say how much went back. Add the refunded amount.",
            )
        return frame.filter(fields.is_good)

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        """`frame` with the amounts, and whatever else a platform tells in its own way."""
        # Statements write a fee as a deduction about as often as a cost.
        signed = ("fee", "gateway_net")
        amounts = {name: fields.number(name, signed=name in signed) for name in MONEY}
        amounts["fee"] = amounts["fee"].abs()
        currency = fields.currency("currency", *MONEY)
        # A row without money must not lend the project's currency to another version's amount.
        has_money = pl.any_horizontal(pl.col(MONEY).is_not_null())
        frame = frame.with_columns(**amounts, fee_currency=fields.code("fee_currency"))
        return frame.with_columns(currency=pl.when(has_money).then(currency))


def is_partial_refund(cells: Cells) -> pl.Series:
    def is_partial(status: str) -> bool:
        return bool(re.search("parcial|partial.*refund|refund.*partial", words.fold(status)))

    return words.each_distinct(cells.text("status"), is_partial, pl.Boolean)
