"""Mercado Pago's two exports."""

import polars as pl

from netroas.records.values import TRACKING_FIELDS
from netroas.sources.gateways.common import read_reference
from netroas.sources.gateways.exports import fee_by_net
from netroas.sources.gateways.mercado_pago.payment import COVERED, CYCLE, FREIGHT, OUTCOMES, SALES
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import EXACT, only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.words import folded, vocabulary
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t

# Of types, folded.
_SHIPPING = "shipping|frete|envio"
_NO_SALE = "^(?:withdrawal|payout|cashback|trava|saque|retiro|(?:cancelamento)?transferencia)"

_RELEASES = folded("NET_CREDIT_AMOUNT|VALOR LÍQUIDO CREDITADO|MONTO NETO ACREDITADO")
_STATEMENTS = (
    set(folded("INITIAL_BALANCE|CREDITS|DEBITS|FINAL_BALANCE")),
    set(folded("TRANSACTION_NET_AMOUNT|PARTIAL_BALANCE")),
)


class AccountReport(SalesLayout):
    """A row for each movement of the balance, be it a sale's or not."""

    def refuse_look_alike(self, names: set[str]) -> None:
        if names.intersection(_RELEASES):
            report = t("release report")
        elif any(statement <= names for statement in _STATEMENTS):
            report = t("account statement")
        else:
            return
        raise FileRefusedError(
            "This is Mercado Pago's {report}, which lists money on the day it is released, not "
            "sales. Export the account money report (all transactions) instead.",
            report=report,
        )

    def sale_times(self, cells: Cells) -> pl.Series:
        """A refund's row bears the time of its sale, which may be long before the report."""
        is_sale = cells.meaning("status", vocabulary(self.statuses)).eq_missing("paid")
        return cells.text("created_at").zip_with(is_sale, cells.text("updated_at"))

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        financed = t(
            "On Mercado Livre sales in instalments, this report adds any interest that buyers paid "
            "to both the amount and the fee, and leaves it out of a refund. The API tells it apart."
        )
        is_local = fields.matches("channel", "(?i)li[bv]re") & fields.says("currency", "BRL")
        return {financed: is_local & _is_negative(fields, "financing_fee")}

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        kind, meaning = cells.folded("status"), cells.meaning("status", vocabulary(self.statuses))
        is_settlement, is_out = meaning == "paid", _is_negative(cells, "amount")
        is_instalment = cells.says("description", "installment")
        is_own_refund = (meaning == "refunded") & ~is_out & _is_free(cells)
        return {
            t("the release dates of a sale's instalments"): kind.is_null() & is_instalment,
            t("withdrawals and cashback"): kind.str.contains(_NO_SALE),
            t("a buyer's freight, paid apart from the order"): kind.str.contains(_SHIPPING),
            t("payments by this account, and their refunds"): is_settlement & is_out
            | is_own_refund & _is_nonzero(cells, "amount"),
            t("plain transfers and the balance's yield"): is_settlement & _is_plain_transfer(cells),
        }

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        value = fields.require(fields.number("amount", signed=True), "amount")
        fields.require(frame["created_at"], "created_at")
        status, net = frame["status"], fields.number("net", signed=True)
        is_sale, is_lost = status == "paid", status == "charged_back"
        # A claim takes the money out as a refund does, and gives it back if the seller wins.
        is_refund = status.is_in(["refunded", "disputed"])
        is_reversal = fields.text("status").str.contains("(?i)cancel") | (
            ~is_sale & (value > 0) & ((status == "disputed") | _is_negative(fields, "fee"))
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
        frame = _with_reference(frame, is_cycle=fields.matches("metadata", "preapproval_id"))
        return _with_tracking(frame, fields.text("metadata"))


class SalesReport(SalesLayout):
    """A row for each payment, in the words of the API."""

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        with_fees = t(
            "Refunded sales still show fees. This report does not tell what Mercado Pago gave back "
            "of them; the account money report does."
        )
        is_refunded = _is_nonzero(fields, "refunded_amount") | fields.says("status", "refunded")
        has_fees = _is_nonzero(fields, "fee") | _is_nonzero(fields, "marketplace_fee")
        return {with_fees: is_refunded & has_fees & ~fields.says("status_detail", COVERED)}

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        is_freight = cells.says("product", FREIGHT) | cells.says("operation", "shipping")
        is_sale = cells.says("operation", *SALES) | cells.text("operation").is_null()
        is_transfer = cells.says("status", "approved") & _is_plain_transfer(cells)
        return {
            t("a buyer's freight, paid apart from the order"): is_freight,
            t("operations that are no sale"): ~is_sale,
            t("plain transfers and the balance's yield"): is_transfer
            & cells.says("method", "bank_transfer", "pix"),
        }

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        is_covered = fields.says("status_detail", COVERED)
        fields.forget("status_detail", frame["status"] != "charged_back")
        status = fields.word("status_detail", OUTCOMES).fill_null(frame["status"])
        # Positive, it is what the buyer paid the carrier.
        fields.forget("shipping", ~_is_negative(fields, "shipping"))
        amount, net = fields.number("amount"), fields.number("net", signed=True)
        refunded = fields.deductions("refunded_amount")
        fee = fields.deductions("fee", "financing_fee", "marketplace_fee", "coupon", "shipping")
        net = only(net, ~status.is_in(["pending", "failed"]))
        if "fee" not in fields:  # whether the net comes before or after a refund is not known
            fee = fee_by_net(amount, net, refunded.fill_null(0) == 0).fill_null(fee)
            net = net.clear(len(net))
        frame = frame.with_columns(
            status=pl.when(is_covered).then(pl.lit("paid")).otherwise(status),
            amount=amount,
            refunded_amount=pl.when(is_covered).then(0).otherwise(refunded),
            fee=fee,
            gateway_net=net,
            currency=fields.currency("currency", "amount"),
        )
        return _with_reference(frame, is_cycle=fields.says("operation", CYCLE))


def _fee(fields: Fields, change: pl.Series, net: pl.Series) -> pl.Series:
    """What each row took from the seller beside its `change` of revenue. Negative if given back."""
    if "fee" not in fields:
        return change - net.abs().zip_with(change > 0, -net.abs())
    size = fields.deductions("fee", "coupon", "taxes", "telecom_tax")
    is_charged = (change > 0) | ((change == 0) & _is_negative(fields, "fee"))
    fee = size.zip_with(is_charged, -size)
    # Money can go back with some fees returned and others added. Only the net has their balance,
    # and such a row's net is held against nothing.
    is_returned = _is_negative(fields, "amount") & net.is_not_null()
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


def _is_nonzero(cells: Cells, field: str) -> pl.Series:
    return cells.matches(field, "[1-9]")


def _is_negative(cells: Cells, field: str) -> pl.Series:
    return _is_nonzero(cells, field) & cells.matches(field, "[-−(]")


def _is_free(cells: Cells) -> pl.Series:
    """Whether the row says that no fee was taken."""
    if "fee" in cells:
        return cells.text("fee").is_not_null() & ~_is_nonzero(cells, "fee")
    return (cells.text("net") == cells.text("amount")).fill_null(False)


def _is_plain_transfer(cells: Cells) -> pl.Series:
    """Money that came in free of charge, with nothing that ties it to a checkout."""
    found = _is_free(cells)
    for field in ("order_id", "checkout", "channel"):
        found &= cells.any_text(field).is_null()
    return found & ~cells.method().is_in(["card", "boleto"]).fill_null(False)


def _with_reference(frame: pl.DataFrame, is_cycle: pl.Series) -> pl.DataFrame:
    """`frame` with the order and the tracking that its references hold, as by API."""
    references = frame["order_id"]
    queries = references.filter(references.str.contains("=", literal=True)).unique()
    meanings = {query: read_reference(query) for query in queries}
    orders = references.str.strip_prefix("#").str.strip_chars().replace("", None)
    if meanings:
        orders = orders.replace({query: order for query, (order, _) in meanings.items()})
    frame = frame.with_columns(order_id=frame["payment_id"].zip_with(is_cycle, orders))
    for name in {name for _, tracking in meanings.values() for name in tracking}:
        values = {query: tracking.get(name) for query, (_, tracking) in meanings.items()}
        found = references.replace_strict(values, default=None, return_dtype=pl.String)
        frame = frame.with_columns(found.alias(name))
    return frame


LAYOUTS = load_layouts(__file__, mercado_pago_ledger=AccountReport, mercado_pago_sales=SalesReport)
