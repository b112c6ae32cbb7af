"""Kiwify's export of sales."""

import polars as pl

from netroas.sources.gateways.exports import as_partner, rest_by_net
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.sales import SalesLayout


class KiwifyExport(SalesLayout):
    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        amount, fee = fields.number("amount"), fields.number("fee", signed=True).abs()
        currency, paid_out_in = fields.currency("currency", "amount"), fields.code("net_currency")
        # Several co-producers come as a list. Their shares are then what the seller's net leaves.
        is_listed = fields.text("partner_commission").str.starts_with("[") & ("net" in fields)
        is_listed = (is_listed & (paid_out_in.fill_null(currency) == currency)).fill_null(False)
        fields.forget("partner_commission", is_listed)
        commission = fields.deductions("commission", "partner_commission")
        if is_listed.any():
            rest = amount - fee.fill_null(0) - fields.number("net")
            commission = rest.zip_with(is_listed, commission.cast(rest.dtype))
        if "fee" not in fields:
            fee = rest_by_net(
                fields, amount, commission, paid_out_in.fill_null(currency) == currency
            )
        frame = frame.with_columns(
            order_id="payment_id",
            amount=amount,
            currency=currency,
            fee=fee,
            fee_currency=fields.code("fee_currency"),
            commission=commission,
            commission_currency=paid_out_in,
        )
        return as_partner(fields, frame)


LAYOUTS = load_layouts(__file__, kiwify=KiwifyExport)
