"""Stripe's export of payments."""

import polars as pl

from netroas.normalise.values import TRACKING_FIELDS
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import EXACT
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.words import each_distinct, fold, vocabulary

_DISPUTES = {
    "disputed": "needs_response|under_review",
    "charged_back": "lost",
    # Won, or an inquiry that has taken no money.
    "paid": "won|prevented|charge_refunded|warning_needs_response|warning_under_review|"
    "warning_closed",
}


class StripeExport(SalesLayout):
    def key(self, cells: Cells) -> pl.Series:
        return cells.any_text("payment_id")

    def is_filler(self, cells: Cells) -> pl.Series:
        """A checkout that was opened and never tried has no charge."""
        status = each_distinct(cells.text("status"), fold)
        return self.key(cells).is_null() & status.str.contains("^(?:requires|cancel|incomplete)")

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        frame = (
            super()
            .money(fields, frame)
            .with_columns(
                converted=fields.number("converted_amount"),
                converted_refund=fields.number("converted_refund"),
                dispute=fields.word("dispute", vocabulary(_DISPUTES)),
                is_held=each_distinct(fields.text("captured"), fold).is_in(["false", "falso"]),
                **{name: fields.any_text(name) for name in (*TRACKING_FIELDS, "customer")},
            )
        )
        status, dispute, amount = pl.col("status"), pl.col("dispute"), pl.col("amount")
        converted = pl.col("converted")
        is_converted = (
            (pl.col("fee_currency") != pl.col("currency")) & (converted > 0) & (amount > 0)
        )

        def settled(name: str, stated: pl.Expr | None = None) -> pl.Expr:
            """What Stripe converted needs no rate of ours."""
            share = (
                (pl.col(name) * converted / pl.when(amount > 0).then(amount)).round(2).cast(EXACT)
            )
            value = share if stated is None else stated.fill_null(share)
            return pl.when(is_converted).then(value).otherwise(name)

        frame = frame.with_columns(
            # A hold that was released reads `Refunded`, though no money ever moved.
            status=pl.when(pl.col("is_held") & (status == "refunded"))
            .then(pl.lit("failed"))
            .when(pl.col("is_held") & (status == "paid"))
            .then(pl.lit("pending"))
            .when(dispute.is_not_null() & ((status != "refunded") | (dispute == "charged_back")))
            .then(dispute)
            .otherwise(status),
            amount=settled("amount", converted),
            refunded_amount=settled("refunded_amount", pl.col("converted_refund")),
            chargeback_amount=settled("chargeback_amount"),
            currency=pl.when(is_converted).then("fee_currency").otherwise("currency"),
        )
        lost = pl.when(status == "charged_back").then(
            pl.col("chargeback_amount", "charged_back_at")
        )
        return frame.with_columns(lost.name.keep())


LAYOUTS = load_layouts(__file__, stripe=StripeExport)
