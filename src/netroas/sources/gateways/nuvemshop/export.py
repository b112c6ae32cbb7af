"""Nuvemshop's export of sales, in Portuguese or, as Tiendanube's, in Spanish."""

import polars as pl

from netroas.sources.gateways.shop_export import ShopLayout, warn_of
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import STATUSES, each_distinct, fold, vocabulary
from netroas.support.translation import t


class NuvemshopExport(ShopLayout):
    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        reasons = cells.text("cancel_reason")
        return {t("test order"): reasons.str.contains(r"(?i)^\w+ de (?:teste|prueba)$")}

    def is_cancelled(self, cells: Cells) -> pl.Series:
        return each_distinct(cells.text("order_status"), fold).is_in(["cancelado", "cancelada"])

    def review(self, table: Table) -> None:
        statuses = vocabulary(STATUSES, self.statuses)

        def is_paid(fields: Fields) -> pl.Series:
            is_free = fields.number("amount") == 0
            return (fields.word("status", statuses) == "paid") & ~is_free

        def is_cancelled_and_kept(fields: Fields) -> pl.Series:
            is_kept = fields.deductions("refunded_amount").fill_null(0) == 0
            return is_paid(fields) & self.is_cancelled(fields) & is_kept

        warn_of(
            table,
            is_cancelled_and_kept,
            t("Cancelled orders that show no refund were counted as paid"),
        )
        warn_of(
            table,
            lambda fields: is_paid(fields) & (fields.deductions("balance") > 0),
            t("Edited orders with a balance to collect or refund were counted at their Total"),
        )

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        amount, net = fields.number("amount"), fields.number("gateway_net", signed=True)
        refunded = fields.deductions("refunded_amount")
        # `Juros` is the seller's cost of offering instalments.
        fee = fields.deductions("fee", "interest") - fields.deductions("fee_returned").fill_null(0)
        method = pl.col("method")
        frame = frame.with_columns(
            amount=amount,
            currency=fields.currency("currency", "amount"),
            refunded_amount=refunded,
            fee=fee,
            # The file's net is after refunds.
            gateway_net=pl.when(pl.lit(refunded).fill_null(0) == 0).then(net),
            method=pl.when(method != "other").then(method),  # else it names only the gateway
        )
        return self.as_orders(fields, frame)


LAYOUTS = load_layouts(__file__, nuvemshop=NuvemshopExport)
