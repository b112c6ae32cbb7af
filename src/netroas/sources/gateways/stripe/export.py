"""Stripe's export of payments."""

import polars as pl

from netroas.records.values import TRACKING_FIELDS
from netroas.sources.gateways.stripe.orders import SUBSCRIPTION_KINDS
from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import EXACT
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import vocabulary
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t

_DISPUTES = {
    "disputed": "needs_response|under_review|appeal_needs_response|appeal_under_review",
    "charged_back": "lost",
    # Won, or an inquiry that has taken no money.
    "paid": "won|prevented|charge_refunded|warning_needs_response|warning_under_review|"
    "warning_closed",
}
_NO_PAYMENT = "^(?:po|re|pyr|txn|tr|trr|tu|dp|du|in|sub|cs|cus|fee|fr|cn)_"


class StripeExport(SalesLayout):
    def key(self, cells: Cells) -> pl.Series:
        return cells.any_text("payment_id")

    def is_filler(self, cells: Cells) -> pl.Series:
        """A checkout that was opened and never tried has no charge."""
        is_untried = cells.folded("status").str.contains("^(?:requires|cancel|incomplete)")
        return self.key(cells).is_null() & is_untried

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        has_no_charge = cells.text("payment_id").is_null()
        has_no_charge &= cells.text("captured").is_null() & cells.text("fee").is_null()
        is_known = cells.says("status", "succeeded")
        is_known |= cells.says("status", "processing") & self.key(cells).is_null()
        return {
            t("test mode"): cells.says("mode", "test", "sandbox"),
            t("Stripe shows no charge for it"): has_no_charge & is_known,
        }

    def review(self, table: Table) -> None:
        for fields in table.details():
            keys = self.key(fields)
            if len(others := keys.filter(keys.str.contains(_NO_PAYMENT))):
                raise FileRefusedError(
                    "{id} is no payment, so this is Stripe's list of payouts, refunds or "
                    "something else. Export Payments instead.",
                    id=others[0],
                )
        if "description" in table.header:
            table.amend(_renewals(table.gather(self._charge).drop_nulls()))

    def _charge(self, fields: Fields) -> dict[str, pl.Series]:
        return {
            "kind": fields.meaning("description", SUBSCRIPTION_KINDS),
            "order": _order_ids(fields).fill_null(self.key(fields)),
            "buyer": fields.any_text("customer"),
            "time": fields.time("created_at"),
            "is_paid": fields.says("status", "paid", "refunded"),
        }

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        frame = super().money(fields, frame)
        frame = frame.with_columns(
            order_id=_order_ids(fields),
            kind=fields.meaning("description", SUBSCRIPTION_KINDS),
            fee=fields.deductions("fee", "fee_tax"),  # as the API's, which includes the tax
            **{name: fields.any_text(name) for name in (*TRACKING_FIELDS, "customer")},
        )
        return _with_outcome(fields, _as_settled(fields, frame))


def _renewals(charges: pl.DataFrame) -> pl.DataFrame:
    """No column names a subscription. A buyer who began only one can only be renewing that."""
    firsts = charges.filter("is_paid", kind="main").filter(pl.col("buyer").is_unique())
    renewals = charges.filter(kind="renewal").join(firsts, on="buyer", suffix="_first")
    renewals = renewals.filter(pl.col("time") > pl.col("time_first"))
    return renewals.select("row", parent_order_id="order_first")


def _order_ids(cells: Cells) -> pl.Series:
    own = undressed(cells.text("order_id"))
    if "order_id" in cells.header.chosen:
        return own
    named = undressed(cells.any_text("named_order")).str.strip_prefix("#")
    # A renewal's metadata may name the first order, but each renewal is one of its own.
    is_first = cells.meaning("description", SUBSCRIPTION_KINDS).ne_missing("renewal")
    return named.zip_with(named.is_not_null() & is_first, own)


def _as_settled(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """The converted amounts are what reached the balance.

    In another currency they need no rate of ours. In the same one, less means a partial capture.
    """
    amount, converted = pl.col("amount"), pl.lit(fields.number("converted_amount"))
    converted_refund = pl.lit(fields.number("converted_refund"))
    is_stated = (converted > 0) & (amount > 0)
    is_foreign = is_stated & (pl.col("fee_currency") != pl.col("currency"))
    is_partial = is_stated & (pl.col("fee_currency") == pl.col("currency")) & (converted < amount)

    def in_settlement_currency(name: str) -> pl.Expr:
        share = (pl.col(name) * converted / pl.when(amount > 0).then(amount)).round(2).cast(EXACT)
        return pl.when(is_foreign).then(share).otherwise(name)

    return frame.with_columns(
        amount=pl.when(is_foreign | is_partial).then(converted).otherwise(amount),
        refunded_amount=pl.when(is_foreign | is_partial)
        .then(converted_refund)
        .fill_null(in_settlement_currency("refunded_amount")),
        chargeback_amount=in_settlement_currency("chargeback_amount"),
        currency=pl.when(is_foreign).then("fee_currency").otherwise("currency"),
    )


def _with_outcome(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """`Status` tells neither of a hold nor of a dispute."""
    status, dispute = pl.col("status"), pl.lit(fields.word("dispute", vocabulary(_DISPUTES)))
    is_held = pl.lit(fields.says("captured", "false", "falso"))
    frame = frame.with_columns(
        # A hold that was released reads `Refunded`, though no money ever moved.
        status=pl.when(is_held & (status == "refunded"))
        .then(pl.lit("failed"))
        .when(is_held & (status == "paid"))
        .then(pl.lit("pending"))
        .when(dispute.is_not_null() & ((status != "refunded") | (dispute == "charged_back")))
        .then(dispute)
        .otherwise(status)
    )
    lost = pl.when(status == "charged_back").then(pl.col("chargeback_amount", "charged_back_at"))
    return frame.with_columns(lost.name.keep())


LAYOUTS = load_layouts(__file__, stripe=StripeExport)
