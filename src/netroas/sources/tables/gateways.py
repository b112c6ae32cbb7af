"""The money of a sale, which each gateway tells in its own way."""

from collections.abc import Callable

import polars as pl

from netroas.i18n import t
from netroas.normalise.values import TRACKING_FIELDS
from netroas.sources.tables.fields import Fields, undressed
from netroas.sources.tables.numbers import EXACT, only
from netroas.sources.tables.words import each_distinct, fold, vocabulary

_AMOUNTS = ("amount", "refunded_amount", "chargeback_amount", "fee", "commission")
_STRIPE_DISPUTES = {
    "disputed": "needs_response|under_review",
    "charged_back": "lost",
    # Won, or an inquiry that has taken no money.
    "paid": "won|prevented|charge_refunded|warning_needs_response|warning_under_review|"
    "warning_closed",
}


def plain(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    # Statements write a fee as a deduction about as often as a cost.
    amounts = {name: fields.number(name, signed=name == "fee").abs() for name in _AMOUNTS}
    currency = fields.currency("currency", *_AMOUNTS)
    # A row without money must not lend the project's currency to another version's amount.
    has_money = pl.any_horizontal(pl.col(_AMOUNTS).is_not_null())
    frame = frame.with_columns(**amounts, fee_currency=fields.code("fee_currency"))
    return frame.with_columns(currency=pl.when(has_money).then(currency))


def kiwify(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    amount, fee = fields.number("amount"), fields.number("fee", signed=True).abs()
    currency, paid_out_in = fields.currency("currency", "amount"), fields.code("net_currency")
    # Several co-producers come as a list. Their shares are then what the seller's net leaves.
    is_listed = fields.text("partner_commission").str.starts_with("[") & ("net" in fields)
    is_listed = (is_listed & (paid_out_in.fill_null(currency) == currency)).fill_null(False)
    fields.forget("partner_commission", is_listed)
    commission = _sum(fields, "commission", "partner_commission")
    if is_listed.any():
        rest = amount - fee.fill_null(0) - fields.number("net")
        commission = rest.zip_with(is_listed, commission.cast(rest.dtype))
    if "fee" not in fields:
        fee = _rest_by_net(fields, amount, commission, paid_out_in.fill_null(currency) == currency)
    frame = frame.with_columns(
        order_id="payment_id",
        amount=amount,
        currency=currency,
        fee=fee,
        fee_currency=fields.code("fee_currency"),
        commission=commission,
        commission_currency=paid_out_in,
    )
    return _as_partner(fields, frame)


def hotmart(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    amount, net = fields.number("amount"), fields.number("net", signed=True)
    paid_out_in = fields.code("net_currency")
    currency = fields.currency("currency")
    amount_name, net_name = (fold(fields.header.name(name)) for name in ("amount", "net"))
    if "convertido" in amount_name + net_name:  # `Moeda` is then the buyer's
        paid_out_in = paid_out_in.fill_null(fields.reading.currency)
    if "faturamento" in amount_name or "convertido" in amount_name:
        currency = paid_out_in.fill_null(currency)
    if "list_price" in fields:
        # Some files of the older layout have the seller's own share as the offer's price.
        price = fields.number("list_price")
        amount = price.zip_with(((amount == net) & (price > net)).fill_null(False), amount)
    commission = _sum(fields, "commission", "partner_commission")
    fee = fields.number("fee", signed=True).abs()
    if "fee" not in fields:
        fee = _rest_by_net(fields, amount, commission, paid_out_in.fill_null(currency) == currency)
    tool, billing = (each_distinct(fields.text(name), fold) for name in ("sales_tool", "billing"))
    is_repeat = (
        fields.text("charge_number").str.extract("^[0-9]+", 0).cast(pl.Int64, strict=False) > 1
    )
    is_instalment = billing.str.contains("parcel|recuperador").fill_null(False)
    parent = pl.when(pl.col("parent_order_id") != pl.col("payment_id")).then("parent_order_id")
    frame = frame.with_columns(
        order_id="payment_id",
        parent_order_id=parent,
        kind=pl.when(is_repeat & ~is_instalment)
        .then(pl.lit("renewal"))
        .when(tool.str.contains("upsell|downsell|upgrade|funil"))
        .then(pl.lit("upsell"))
        .when(parent.is_not_null() | (tool.str.contains("bump") & ~tool.str.contains("principal")))
        .then(pl.lit("bump")),
        amount=amount,
        currency=currency,
        fee=fee,
        fee_currency=paid_out_in,
        commission=commission,
        commission_currency=paid_out_in,
    )
    return _as_partner(fields, frame)


def eduzz(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    frame = plain(fields, frame)
    # No column has the partners' shares.
    rest = _rest_by_net(fields, frame["amount"], frame["fee"], frame["amount"].is_not_null())
    return frame.with_columns(order_id="payment_id", commission=rest)


def stripe(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    frame = plain(fields, frame).with_columns(
        converted=fields.number("converted_amount"),
        converted_refund=fields.number("converted_refund"),
        dispute=fields.word("dispute", vocabulary(_STRIPE_DISPUTES)),
        is_held=each_distinct(fields.text("captured"), fold).is_in(["false", "falso"]),
        **{name: fields.any_text(name) for name in (*TRACKING_FIELDS, "customer")},
    )
    status, dispute, amount = pl.col("status"), pl.col("dispute"), pl.col("amount")
    converted = pl.col("converted")
    is_converted = (pl.col("fee_currency") != pl.col("currency")) & (converted > 0) & (amount > 0)

    def settled(name: str, stated: pl.Expr | None = None) -> pl.Expr:
        """What Stripe converted needs no rate of ours."""
        share = (pl.col(name) * converted / pl.when(amount > 0).then(amount)).round(2).cast(EXACT)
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
    lost = pl.when(status == "charged_back").then(pl.col("chargeback_amount", "charged_back_at"))
    return frame.with_columns(lost.name.keep())


def shopify(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    notes, ids = fields.text("notes"), undressed(fields.text("order_alias"))
    is_given_up = (frame["status"] == "pending") & fields.text("cancelled_at").is_not_null()
    return plain(fields, frame).with_columns(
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


def mercado_pago_sales(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    amount, refunded = fields.number("amount"), fields.number("refunded_amount", signed=True).abs()
    fee = _sum(fields, "fee", "financing_fee", "marketplace_fee")
    if "fee" not in fields:  # whether the net comes before or after a refund is not known
        fee = _rest_by_net(fields, amount, refunded, refunded.fill_null(0) == 0).fill_null(fee)
    return frame.with_columns(
        amount=amount,
        refunded_amount=refunded,
        fee=fee,
        currency=fields.currency("currency", "amount"),
    )


def mercado_pago_ledger(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """One row for each movement of a payment. Its type, not its sign, says which way it went."""
    value, fee = fields.number("amount", signed=True), fields.number("fee", signed=True).abs()
    fields.require(value, "amount")
    fields.require(frame["created_at"], "created_at")
    fields.reject(
        (frame["status"] == "paid") & (value < 0),
        "amount",
        lambda: t("it cannot be negative. Correct it or remove the row."),
    )
    status, time = pl.col("status"), pl.col("created_at")
    is_sale, is_refund, is_lost = (status == word for word in ("paid", "refunded", "charged_back"))
    value = value.abs()
    if "fee" not in fields:
        fee = (value - fields.number("net", signed=True).abs()).clip(0)
    return frame.with_columns(
        movement=pl.when(is_sale)
        .then(pl.lit("settlement"))
        .otherwise(pl.format("{} {} {}", status, time.dt.strftime("%FT%TZ"), value.cast(EXACT))),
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


def _sum(fields: Fields, *names: str) -> pl.Series:
    """Deductions added up, whichever sign they are written with. Empty if all of them are."""
    parts = pl.DataFrame({name: fields.number(name, signed=True).abs() for name in names})
    is_said = pl.any_horizontal(pl.all().is_not_null())
    return parts.select(pl.when(is_said).then(pl.sum_horizontal(pl.all()))).to_series()


def _rest_by_net(
    fields: Fields, amount: pl.Series, others: pl.Series, is_comparable: pl.Series
) -> pl.Series:
    """A deduction that has no column is what neither the seller nor the others got."""
    net = fields.number("net", signed=True)
    kept = amount - net - others.fill_null(0)
    return only(kept, is_comparable & (net > 0) & (kept >= 0))


def _as_partner(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """In an affiliate's or co-producer's own account, a sale is worth the commission earned."""
    role = each_distinct(fields.text("role"), fold)
    is_partner = role.str.contains("^(?:afiliad|affiliate|coprodu)").fill_null(False)
    if not is_partner.any():
        return frame
    net = fields.number("net")
    fields.reject(is_partner & net.is_null(), "net", lambda: t("it must be filled in."))
    own = {
        "amount": pl.lit(net),
        "currency": pl.lit(fields.code("net_currency")).fill_null(pl.col("currency")),
        "fee": pl.lit(0),
        "commission": pl.lit(0),
    }
    return frame.with_columns(
        **{name: pl.when(is_partner).then(value).otherwise(name) for name, value in own.items()}
    )


MONEY: dict[str, Callable[[Fields, pl.DataFrame], pl.DataFrame]] = {
    "kiwify": kiwify,
    "hotmart": hotmart,
    "hotmart_older": hotmart,
    "eduzz": eduzz,
    "stripe": stripe,
    "shopify": shopify,
    "mercado_pago_sales": mercado_pago_sales,
    "mercado_pago_ledger": mercado_pago_ledger,
}
