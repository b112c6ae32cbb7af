"""Mercado Pago's exports: the account money report, and the list of sales."""

import polars as pl

from netroas.i18n import t
from netroas.sources.gateways.exports import rest_by_net
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import EXACT
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.words import each_distinct, fold, folded

_NO_SALES = folded(
    "WITHDRAWAL|WITHDRAWAL_CANCEL|PAYOUT|PAYOUTS|CASHBACK|SETTLEMENT_SHIPPING|REFUND_SHIPPING|"
    "CHARGEBACK_SHIPPING|DISPUTE_SHIPPING|account_fund|investment|money_exchange"
)


class _Export(SalesLayout):
    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        return {t("no sale"): each_distinct(cells.text("operation"), fold).is_in(_NO_SALES)}


class SalesExport(_Export):
    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        amount, refunded = (
            fields.number("amount"),
            fields.number("refunded_amount", signed=True).abs(),
        )
        fee = fields.deductions("fee", "financing_fee", "marketplace_fee")
        if "fee" not in fields:  # whether the net comes before or after a refund is not known
            fee = rest_by_net(fields, amount, refunded, refunded.fill_null(0) == 0).fill_null(fee)
        return frame.with_columns(
            amount=amount,
            refunded_amount=refunded,
            fee=fee,
            currency=fields.currency("currency", "amount"),
        )


class AccountReport(_Export):
    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        """One row for each movement of a payment. Its type says which way it went."""
        value, fee = fields.number("amount", signed=True), fields.number("fee", signed=True).abs()
        fields.require(value, "amount")
        fields.require(frame["created_at"], "created_at")
        fields.reject(
            (frame["status"] == "paid") & (value < 0),
            "amount",
            lambda: t("it cannot be negative. Correct it or remove the row."),
        )
        status, time = pl.col("status"), pl.col("created_at")
        is_sale, is_refund, is_lost = (
            status == word for word in ("paid", "refunded", "charged_back")
        )
        value = value.abs()
        if "fee" not in fields:
            fee = (value - fields.number("net", signed=True).abs()).clip(0)
        return frame.with_columns(
            movement=pl.when(is_sale)
            .then(pl.lit("settlement"))
            .otherwise(
                pl.format("{} {} {}", status, time.dt.strftime("%FT%TZ"), value.cast(EXACT))
            ),
            # One refund may be a part of the sale; only their sum tells.
            status=status.replace("refunded", "paid"),
            amount=pl.when(is_sale).then(value),
            created_at=pl.when(is_sale).then(time),
            refunded_amount=pl.when(is_refund).then(value),
            refunded_at=pl.when(is_refund).then(time),
            chargeback_amount=pl.when(is_lost).then(value),
            charged_back_at=pl.when(is_lost).then(time),
            fee=pl.when(is_sale).then(fee).when(is_refund | is_lost).then(-pl.lit(fee)),
            currency=fields.currency("currency", "amount"),
        )


LAYOUTS = load_layouts(__file__, mercado_pago_ledger=AccountReport, mercado_pago_sales=SalesExport)
