"""Shopify's export of orders."""

import polars as pl

from netroas.errors import FileRefusedError
from netroas.i18n import t
from netroas.normalise.values import TRACKING_FIELDS
from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table


class ShopifyExport(SalesLayout):
    def key(self, cells: Cells) -> pl.Series:
        return super().key(cells).str.strip_prefix("#")

    def is_filler(self, cells: Cells) -> pl.Series:
        """An order's second and later items."""
        return cells.text("status").is_null() & cells.text("amount").is_null()

    def review(self, table: Table) -> None:
        """Abandoned checkouts have the header of orders, but a long number or no status."""
        are_checkouts = [
            (
                fields.text("status").is_null()
                | fields.text("payment_id").str.contains("^#[0-9]{13,}$")
            ).all()
            for fields in table.details()
        ]
        if are_checkouts and all(are_checkouts):
            raise FileRefusedError(
                t("These are Shopify's abandoned checkouts, not sales. Export the orders instead.")
            )

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        notes, ids = fields.text("notes"), undressed(fields.text("order_alias"))
        is_given_up = (frame["status"] == "pending") & fields.text("cancelled_at").is_not_null()
        return (
            super()
            .money(fields, frame)
            .with_columns(
                order_id="payment_id",
                # An id that a spreadsheet has rounded would be shared by many orders.
                order_alias=only(ids, ids.str.contains("^[0-9]+$")),
                status=pl.when(is_given_up).then(pl.lit("failed")).otherwise("status"),
                ordered_at="created_at",
                **{
                    name: notes.str.extract(rf"(?im)^_?{name}:[^\S\n]*(\S.*?)\s*$")
                    for name in TRACKING_FIELDS
                },
            )
        )


LAYOUTS = load_layouts(__file__, shopify=ShopifyExport)
