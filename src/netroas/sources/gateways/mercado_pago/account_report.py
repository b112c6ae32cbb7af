"""The account money report: a row for each movement of the balance, be it a sale's or not."""

import polars as pl

from netroas.records.values import TRACKING_FIELDS
from netroas.sources.gateways.mercado_pago import rows
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.numbers import EXACT, only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import each_distinct, fold, folded, vocabulary
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t

# Of types, folded.
_FREIGHT = "shipping|frete|envio"
_NO_SALE = "^(?:withdrawal|payout|cashback|trava|saque|retiro|(?:cancelamento)?transferencia)"

_RELEASES = folded("NET_CREDIT_AMOUNT|VALOR LÍQUIDO CREDITADO|MONTO NETO ACREDITADO")
_STATEMENTS = (
    set(folded("INITIAL_BALANCE|CREDITS|DEBITS|FINAL_BALANCE")),
    set(folded("TRANSACTION_NET_AMOUNT|PARTIAL_BALANCE")),
)


class AccountReport(SalesLayout):
    def refuse_look_alike(self, names: set[str]) -> None:
        if names.intersection(_RELEASES):
            report = t("release report")
        elif any(statement <= names for statement in _STATEMENTS):
            report = t("account statement")
        else:
            return
        raise FileRefusedError(
            t(
                "This is Mercado Pago's {report}, which lists money on the day it is released, not "
                "sales. Export the account money report (all transactions) instead.",
                report=report,
            )
        )

    def sale_times(self, cells: Cells) -> pl.Series:
        """A refund's row bears the time of its sale, which may be long before the report."""
        meaning = each_distinct(
            cells.text("status"), lambda text: vocabulary(self.statuses).get(fold(text))
        )
        times = cells.text("created_at")
        return times.zip_with((meaning == "paid").fill_null(False), cells.text("updated_at"))

    def review(self, table: Table) -> None:
        if financed := sum(
            (
                fields.is_good
                & rows.is_negative(fields, "financing_fee")
                & fields.text("channel").str.contains("(?i)li[bv]re")
                & (fields.text("currency") == "BRL")
            ).sum()
            for fields in table.details()
        ):
            table.warnings.append(
                t(
                    "Mercado Livre sales in instalments: {count}. This report adds any interest "
                    "that their buyers paid to both the amount and the fee, and leaves it out of "
                    "a refund. The API tells it apart.",
                    count=financed,
                )
            )

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        kind = each_distinct(cells.text("status"), fold)
        meaning = each_distinct(kind, vocabulary(self.statuses).get)
        is_settlement, is_out = meaning == "paid", rows.is_negative(cells, "amount")
        is_instalment = each_distinct(cells.text("description"), fold) == "installment"
        is_own_refund = (meaning == "refunded") & ~is_out & rows.is_free(cells)
        return {
            t("the release dates of a sale's instalments"): kind.is_null() & is_instalment,
            t("withdrawals and cashback"): kind.str.contains(_NO_SALE),
            t("a buyer's freight, paid apart from the order"): kind.str.contains(_FREIGHT),
            t("payments by this account, and their refunds"): is_settlement & is_out
            | is_own_refund & rows.is_nonzero(cells, "amount"),
            t("plain transfers and the balance's yield"): is_settlement
            & rows.is_plain_transfer(cells),
        }

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        value = fields.require(fields.number("amount", signed=True), "amount")
        fields.require(frame["created_at"], "created_at")
        status, net = frame["status"], fields.number("net", signed=True)
        is_sale, is_lost = status == "paid", status == "charged_back"
        # A claim takes the money out as a refund does, and gives it back if the seller wins.
        is_refund = status.is_in(["refunded", "disputed"])
        is_reversal = fields.text("status").str.contains("(?i)cancel") | (
            ~is_sale & (value > 0) & ((status == "disputed") | rows.is_negative(fields, "fee"))
        )
        went_back = (-value.abs()).zip_with(is_reversal, value.abs())
        change = value.zip_with(is_sale, -went_back)
        fee, stated_net = _fee(fields, change, net), only(net, is_sale & ("fee" in fields))
        # A refund's row bears the creation time of its sale.
        time = frame["updated_at"].fill_null(frame["created_at"])
        has_moved = ~is_sale & (value != 0)
        movement = pl.format(
            "{} {} {}",
            status,
            time.dt.strftime("%FT%TZ"),
            change.zip_with(value != 0, fee.cast(change.dtype)).cast(EXACT).fill_null(0),
        )
        frame = frame.with_columns(
            movement=pl.when(is_sale).then(pl.lit("settlement")).otherwise(movement),
            # One refund may be a part of the sale; only their sum tells.
            status=pl.when(is_refund | is_reversal).then(pl.lit("paid")).otherwise(status),
            # Dated, so that a reversal outranks its chargeback, and a later word of the API both.
            updated_at=only(frame["updated_at"], has_moved),
            created_at=only(frame["created_at"], is_sale),
            paid_at=only(frame["updated_at"], is_sale),
            amount=only(value, is_sale),
            refunded_amount=only(went_back, is_refund & has_moved),
            refunded_at=only(time, is_refund & (went_back > 0)),
            chargeback_amount=only(went_back, is_lost),
            charged_back_at=only(time, is_lost & ~is_reversal),
            fee=fee,
            gateway_net=stated_net,
            currency=fields.currency("currency", "amount"),
            net_currency=only(fields.code("net_currency"), stated_net.is_not_null()),
        )
        metadata = fields.text("metadata")
        is_cycle = metadata.str.contains("preapproval_id", literal=True).fill_null(False)
        return _with_tracking(rows.with_reference(frame, is_cycle), metadata)


def _fee(fields: Fields, change: pl.Series, net: pl.Series) -> pl.Series:
    """What each row took from the seller beside its `change` of revenue. Negative if given back."""
    if "fee" not in fields:
        return change - net.abs().zip_with(change > 0, -net.abs())
    size = fields.deductions("fee", "coupon", "taxes", "telecom_tax")
    is_charged = (change > 0) | ((change == 0) & rows.is_negative(fields, "fee"))
    fee = size.zip_with(is_charged, -size)
    # Money can go back with some fees returned and others added. Only the net has their balance,
    # and such a row's net is held against nothing.
    is_returned = rows.is_negative(fields, "amount") & net.is_not_null()
    return (change - net).zip_with(is_returned, fee.cast((change - net).dtype))


def _with_tracking(frame: pl.DataFrame, metadata: pl.Series) -> pl.DataFrame:
    """By pattern, since the report doubles some of the JSON's quotes and drops others."""
    if not metadata.str.contains(f"(?i){'|'.join(TRACKING_FIELDS)}").any():
        return frame
    found = pl.DataFrame(
        metadata.str.extract(rf'(?i)[{{,]\s*"*{name}"+\s*:\s*("+[^",}}][^"]*|[0-9]+)')
        .str.strip_chars('" ')
        .alias(name)
        for name in TRACKING_FIELDS
    )
    has_own = found.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return frame.with_columns(
        values.zip_with(has_own, frame.get_column(values.name, default=values)) for values in found
    )
