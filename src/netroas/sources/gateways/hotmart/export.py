"""Hotmart's exports of sales."""

import polars as pl

from netroas.sources.gateways.exports import as_partner
from netroas.sources.gateways.hotmart.orders import BUMP_CODE, Charge, Place, place_of
from netroas.sources.gateways.hotmart.payment import partial_refund_doubt
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import EXACT, only
from netroas.sources.tables.sales import SalesLayout, is_partial_refund
from netroas.sources.tables.words import fold
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t


class HotmartExport(SalesLayout):
    def check(self, header: Header) -> None:
        names = [fold(cell) for cell in header.cells]
        after = [
            names[index + 1 : index + 2] for index, name in enumerate(names) if name == "moeda"
        ]
        is_paired = all(name and name[0].startswith(("preco", "valor")) for name in after)
        if len(after) > 1 and not is_paired:
            raise FileRefusedError(
                'Each column "Moeda" must stand just before its amount, or nothing tells which '
                "currency is whose. Use the file as Hotmart exported it."
            )

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        found = {partial_refund_doubt(): is_partial_refund(fields)}
        if "fee" not in fields:
            priceless = t(
                "Sales abroad with no price in the currency of their net count at that net. "
                "Profit is right, and revenue and fees are too low."
            )
            found[priceless] = _amounts(fields)["is_from_net"]
        return found

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        frame = _placed(fields, frame).with_columns(_amounts(fields).get_columns())
        net, commission = pl.col("net"), pl.col("commission")
        if "fee" in fields:
            return as_partner(
                fields, frame.with_columns(gateway_net=pl.when(~pl.col("is_from_net")).then(net))
            )
        # Only a paid sale's net of zero means that the seller got nothing.
        has_net = (net > 0) | ((net == 0) & (pl.col("status") == "paid"))
        rest = pl.when(has_net & (pl.col("currency") == pl.col("net_currency"))).then(
            pl.col("amount") - net - commission.fill_null(0)
        )
        frame = frame.with_columns(
            fee=rest.clip(0),
            # The rest holds the partners' shares, which must not come off again from the API's.
            commission=commission.fill_null(pl.when(rest.is_not_null()).then(0)),
            # A net above the price is all that is left to warn of.
            gateway_net=pl.when(rest < 0).then(net),
        )
        return as_partner(fields, frame)


def _amounts(fields: Fields) -> pl.DataFrame:
    """What the columns state, with the price in the currency of the payout wherever it can be."""
    currency, paid_out_in = _currencies(fields)
    frame = pl.DataFrame(
        {
            "amount": fields.number("amount"),
            "currency": currency,
            "fee": fields.deductions("fee", "streaming_fee", "other_fees").cast(EXACT),
            "fee_currency": fields.code("fee_currency") if "fee" in fields else fields.nothing,
            "commission": fields.deductions("commission", "partner_commission").cast(EXACT),
            "net": fields.number("net", signed=True),
            "net_currency": paid_out_in,
            "original": only(
                fields.number("original_price"),
                fields.code("original_currency").fill_null("USD") == paid_out_in,
            ),
            "rate": only(fields.number("rate"), paid_out_in == "USD"),
        }
    ).with_columns(
        pl.col("fee_currency").fill_null(pl.col("net_currency")), commission_currency="net_currency"
    )
    net, original, rate = pl.col("net"), pl.col("original"), pl.col("rate")
    is_abroad = pl.col("currency") != pl.col("net_currency")
    converted = pl.coalesce(
        pl.when(original > 0).then(original),
        pl.when((rate > 0) & (rate != 1)).then((pl.col("amount") * rate).round(2).cast(EXACT)),
    )
    has_one_currency = pl.col("fee_currency") == pl.col("net_currency")
    from_net = pl.when((net > 0) & has_one_currency).then(
        pl.sum_horizontal("net", "fee", "commission")
    )
    price = pl.when(is_abroad).then(converted.fill_null(from_net))
    return frame.with_columns(
        amount=price.fill_null(pl.col("amount")),
        currency=pl.when(price.is_null()).then("currency").otherwise("net_currency"),
        is_from_net=price.is_not_null() & converted.is_null(),
    )


def _currencies(fields: Fields) -> tuple[pl.Series, pl.Series]:
    """That of the amount's column, and that of the net's."""
    header, home = fields.header, fields.reading.currency
    buyers, paid_out_in = fields.currency("currency"), fields.code("net_currency")
    amount_name, net_name = (fold(header.name(field)) for field in ("amount", "net"))
    if "convertido" in net_name:
        if header.index.get("net_currency") == header.index.get("currency"):
            paid_out_in = fields.nothing
        paid_out_in = paid_out_in.fill_null(home)
    paid_out_in = paid_out_in.fill_null(buyers)
    if "convertido" in amount_name:
        return fields.nothing.fill_null(home), paid_out_in
    return paid_out_in if "faturamento" in amount_name else buyers, paid_out_in


def _placed(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with each row's order, kind and parent."""
    charges = _charges(fields, frame)
    # Nearly every row is an ordinary sale, and need not pass through Python.
    is_special = pl.col("number").is_not_null() | pl.col("code").str.contains(BUMP_CODE)
    special = charges.with_columns(frame["row"]).filter(is_special & pl.col("code").is_not_null())
    places = pl.DataFrame(
        [(row, *place_of(Charge(*charge))) for *charge, row in special.iter_rows()],
        schema={"row": frame["row"].dtype, **dict.fromkeys(Place._fields, pl.String)},
        orient="row",
    )
    own_parent = only(frame["parent_order_id"], frame["parent_order_id"] != frame["payment_id"])
    frame = frame.drop(Place._fields).join(places, on="row", how="left", maintain_order="left")
    tool = fields.folded("sales_tool")
    is_bump = own_parent.is_not_null() | (
        tool.str.contains("bump") & ~tool.str.contains("principal")
    )
    return frame.with_columns(
        pl.col("order_id").fill_null(pl.col("payment_id")),
        parent_order_id=own_parent.fill_null(frame["parent_order_id"]),
        # What a later charge names as its parent may be just the first charge.
        kind=pl.when(charges["number"] > 1)
        .then("kind")
        .when(tool.str.contains("upsell|downsell|upgrade|funil"))
        .then(pl.lit("upsell"))
        .when(is_bump)
        .then(pl.lit("bump"))
        .otherwise("kind"),
    )


def _charges(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """The fields of a `Charge`, as the API would give them."""
    number, instalments = (
        fields.text(field).str.extract("^[0-9]+", 0).cast(pl.Int64, strict=False)
        for field in ("charge_number", "instalments")
    )
    billing = fields.folded("billing").fill_null("")
    is_smart = billing.str.contains("recupera|inteligente")
    is_one_purchase = is_smart | billing.str.contains("^parcel")
    if "cobranca" in fold(fields.header.name("charge_number")):
        # This column also has a 1 on ordinary sales, such as a card's in instalments.
        number = only(number, (number > 1) | is_smart | (frame["method"] == "boleto"))
    columns = {
        "code": frame["payment_id"],
        "number": number,
        "instalments": instalments.fill_null(only(is_smart.cast(pl.Int64) + 1, is_smart)),
        "is_one_purchase": is_one_purchase,
        "is_unpaid": frame["status"].is_in(["pending", "failed"]),
        "buyer": fields.id("customer"),
        "product": fields.id("product_id").fill_null(frame["product"]),
        "offer": fields.text("offer"),
    }
    return pl.DataFrame(columns).select(Charge._fields)


LAYOUTS = load_layouts(__file__, hotmart=HotmartExport, hotmart_older=HotmartExport)
