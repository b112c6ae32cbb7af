"""Nuvemshop's export of sales, in Portuguese or, as Tiendanube's, in Spanish."""

import polars as pl

from netroas.sources.gateways.exports import ShopLayout
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.support.translation import t


class NuvemshopExport(ShopLayout):
    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        return {t("test order"): cells.matches("cancel_reason", r"(?i)^\w+ de (?:teste|prueba)$")}

    def is_cancelled(self, cells: Cells) -> pl.Series:
        return cells.says("order_status", "cancelado", "cancelada")

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        is_paid = fields.meaning("status", self.status_words) == "paid"
        is_paid &= fields.number("amount") != 0
        is_kept = fields.deductions("refunded_amount").fill_null(0) == 0
        cancelled = t(
            "Cancelled orders that show no refund were counted as paid. Check them at the gateway."
        )
        edited = t(
            "Edited orders with a balance to collect or refund were counted at their Total. "
            "Check them at the gateway."
        )
        return super().doubts(fields) | {
            cancelled: is_paid & self.is_cancelled(fields) & is_kept,
            edited: is_paid & (fields.deductions("balance") > 0),
        }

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
