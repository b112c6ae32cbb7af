"""Shopify's export of orders."""

import polars as pl

from netroas.records.values import TRACKING_FIELDS
from netroas.sources.gateways.exports import ShopLayout
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.table import Table
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t


class ShopifyExport(ShopLayout):
    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        """The test gateway is all that shows. A real one in test mode leaves no trace."""
        return {t("test order"): cells.matches("method", r"(?i)\bbogus\b")}

    def is_cancelled(self, cells: Cells) -> pl.Series:
        return cells.text("cancelled_at").is_not_null()

    def review(self, table: Table) -> None:
        """Abandoned checkouts have the header of orders, but a long number or no status."""
        are_checkouts = (
            (fields.text("status").is_null() | fields.matches("payment_id", "^#[0-9]{13,}$")).all()
            for fields in table.details()
        )
        if table.row_count and all(are_checkouts):
            raise FileRefusedError(
                "These are Shopify's abandoned checkouts, not sales. Export the orders instead."
            )
        super().review(table)

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        """An app or an outside checkout may create an order as paid, and add no transaction."""
        total, balance = fields.number("amount"), fields.number("balance", signed=True)
        unrecorded = t(
            "Orders marked as paid, with no payment recorded, were counted at their Total. "
            "Check them at the gateway."
        )
        is_unrecorded = fields.says("status", "paid") & (total > 0) & (balance >= total)
        return super().doubts(fields) | {unrecorded: is_unrecorded}

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        frame = super().money(fields, frame)
        received = frame["amount"] - fields.number("balance", signed=True)
        is_partly_paid = fields.says("status", "partially_paid")
        is_captured = is_partly_paid | ~frame["status"].is_in(["pending", "failed"])
        is_captured &= received > 0
        notes = fields.text("notes")
        frame = frame.with_columns(
            status=pl.when(is_captured & is_partly_paid).then(pl.lit("paid")).otherwise("status"),
            amount=pl.when(is_captured).then(received).otherwise("amount"),
            **{
                name: notes.str.extract(
                    rf"(?im)^_?{name.replace('_', '[_ -]?')}:[^\S\n]*(\S.*?)\s*$"
                )
                for name in TRACKING_FIELDS
            },
        )
        landing = pl.col("landing_page_url").fill_null(fields.text("landing_page_url"))
        return self.as_orders(fields, frame.with_columns(landing))


LAYOUTS = load_layouts(__file__, shopify=ShopifyExport)
