"""The sales report: a row for each payment, in the words of the API."""

import polars as pl

from netroas.sources.gateways.mercado_pago import rows, words
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.numbers import only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import fold
from netroas.support.translation import t

_FEES = ("fee", "financing_fee", "marketplace_fee", "coupon")
_OUTCOMES = {fold(detail): status for detail, status in words.CHARGEBACK_OUTCOMES.items()}


class SalesReport(SalesLayout):
    def review(self, table: Table) -> None:
        if refunded := sum(
            (
                fields.is_good
                & (rows.is_nonzero(fields, "refunded_amount") | _says(fields, "status", "refunded"))
                & ~_says(fields, "status_detail", words.COVERED)
                & (rows.is_nonzero(fields, "fee") | rows.is_nonzero(fields, "marketplace_fee"))
            ).sum()
            for fields in table.details()
        ):
            table.warnings.append(
                t(
                    "Refunded sales that still show fees: {count}. This report does not tell what "
                    "Mercado Pago gave back of them; the account money report does.",
                    count=refunded,
                )
            )

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        is_freight = _says(cells, "product", words.FREIGHT) | _says(cells, "operation", "shipping")
        is_sale = _says(cells, "operation", *words.SALES) | cells.text("operation").is_null()
        is_transfer = _says(cells, "status", "approved") & rows.is_plain_transfer(cells)
        return {
            t("a buyer's freight, paid apart from the order"): is_freight,
            t("operations that are no sale"): ~is_sale,
            t("plain transfers and the balance's yield"): is_transfer
            & _says(cells, "method", "bank_transfer", "pix"),
        }

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        is_covered = _says(fields, "status_detail", words.COVERED)
        fields.forget("status_detail", frame["status"] != "charged_back")
        status = fields.word("status_detail", _OUTCOMES).fill_null(frame["status"])
        # Positive, it is what the buyer paid the carrier.
        fields.forget("shipping", ~rows.is_negative(fields, "shipping"))
        amount, net = fields.number("amount"), fields.number("net", signed=True)
        refunded = fields.number("refunded_amount", signed=True).abs()
        fee = fields.deductions(*_FEES, "shipping")
        net = only(net, ~status.is_in(["pending", "failed"]))
        if "fee" not in fields:  # whether the net comes before or after a refund is not known
            is_whole = (refunded.fill_null(0) == 0) & (net > 0) & (net <= amount)
            fee, net = only(amount - net, is_whole).fill_null(fee), net.clear(len(net))
        frame = frame.with_columns(
            status=pl.when(is_covered).then(pl.lit("paid")).otherwise(status),
            amount=amount,
            refunded_amount=pl.when(is_covered).then(0).otherwise(refunded),
            fee=fee,
            gateway_net=net,
            currency=fields.currency("currency", "amount"),
        )
        return rows.with_reference(frame, is_cycle=_says(fields, "operation", words.CYCLE))


def _says(cells: Cells, field: str, *keys: str) -> pl.Series:
    return cells.text(field).str.to_lowercase().is_in(keys).fill_null(False)
