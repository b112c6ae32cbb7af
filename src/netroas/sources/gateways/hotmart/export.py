"""Hotmart's exports of sales."""

import polars as pl

from netroas.sources.gateways.exports import as_partner, rest_by_net
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.words import each_distinct, fold


class HotmartExport(SalesLayout):
    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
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
        commission = fields.deductions("commission", "partner_commission")
        fee = fields.number("fee", signed=True).abs()
        if "fee" not in fields:
            fee = rest_by_net(
                fields, amount, commission, paid_out_in.fill_null(currency) == currency
            )
        tool, billing = (
            each_distinct(fields.text(name), fold) for name in ("sales_tool", "billing")
        )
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
            .when(
                parent.is_not_null() | (tool.str.contains("bump") & ~tool.str.contains("principal"))
            )
            .then(pl.lit("bump")),
            amount=amount,
            currency=currency,
            fee=fee,
            fee_currency=paid_out_in,
            commission=commission,
            commission_currency=paid_out_in,
        )
        return as_partner(fields, frame)


LAYOUTS = load_layouts(__file__, hotmart=HotmartExport, hotmart_older=HotmartExport)
