"""Kiwify's export of sales."""

import re
from decimal import Decimal

import polars as pl

from netroas.sources.gateways.exports import as_partner, fee_by_net, with_shares_by_net
from netroas.sources.gateways.kiwify.bumps import CHECKOUT_LASTS, Item, bumps_among
from netroas.sources.gateways.kiwify.doubts import abroad_doubt
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import EXACT, only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import each_distinct

_LIST = r"^\[|;|, "
# A spreadsheet takes a list for text, and so may leave it with another decimal mark than the rest.
_SHARE = re.compile(r"(?:R\$\s*)?([0-9]{1,11}(?:[.,][0-9]{1,2})?)")


class KiwifyExport(SalesLayout):
    def review(self, table: Table) -> None:
        """Marks the bumps. Only sales with a close neighbour are weighed, which are few."""
        sales = table.gather(_item).drop_nulls().sort("buyer", "created_at", "row")
        buyer, time = pl.col("buyer"), pl.col("created_at")
        follows = (buyer == buyer.shift()) & (time.diff() <= CHECKOUT_LASTS)
        close = sales.filter(follows | follows.shift(-1))
        if bumps := list(bumps_among(Item(*sale) for sale in close.iter_rows())):
            table.amend(pl.DataFrame({"row": bumps, "kind": "bump"}))

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        return {abroad_doubt(): fields.code("currency") != fields.code("net_currency")}

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        amount, fee = fields.number("amount"), fields.deductions("fee")
        currency, paid_out_in = fields.currency("currency", "amount"), fields.code("net_currency")
        commission, net = _commission(fields), fields.number("net", signed=True)
        if "fee" not in fields:
            is_comparable = paid_out_in.fill_null(currency) == currency
            fee = fee_by_net(amount - commission.fill_null(0), net, is_comparable)
            net = net.clear(len(net))
        frame = frame.with_columns(
            order_id="payment_id",
            amount=amount,
            currency=currency,
            fee=fee,
            fee_currency=fields.code("fee_currency"),
            commission=commission,
            commission_currency=paid_out_in,
            gateway_net=net,
            net_currency=paid_out_in,
        )
        return as_partner(fields, frame)


class KiwifyEnglishExport(KiwifyExport):
    """The older export. It has no column for others' shares, so only the net tells them."""

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        frame = super().money(fields, frame)
        is_stated = "commission" in fields or "partner_commission" in fields
        return frame if is_stated else with_shares_by_net(frame, frame["fee"])


def _commission(fields: Fields) -> pl.Series:
    """The affiliate's share and the co-producers', several of whom share one cell."""
    texts = fields.text("partner_commission")
    is_list = texts.str.contains(_LIST).fill_null(False)
    listed = each_distinct(only(texts, is_list), _sum_of_shares).cast(EXACT)
    fields.reject(
        is_list & listed.is_null(),
        "partner_commission",
        "this is not a list of amounts. Write it like 12.50; 30.00.",
    )
    fields.forget("partner_commission", is_list)
    single = fields.deductions("commission", "partner_commission")
    return (single.fill_null(0) + listed).cast(single.dtype).fill_null(single)


def _sum_of_shares(cell: str) -> str | None:
    parts = cell.split(";" if ";" in cell else "," if cell.startswith("[") else ", ")
    texts = (part.strip('[]" ') for part in parts)
    shares = [_SHARE.fullmatch(text) for text in texts if text]
    if not all(shares):
        return None
    return str(sum(Decimal(share[1].replace(",", ".")) for share in shares if share))


def _item(fields: Fields) -> dict[str, pl.Series]:
    return {
        "buyer": fields.text("customer").str.to_lowercase() + " " + fields.method().fill_null(""),
        "created_at": fields.time("created_at"),
        "amount": fields.number("amount"),
        "fee": fields.deductions("fee"),
    }


LAYOUTS = load_layouts(__file__, kiwify=KiwifyExport, kiwify_english=KiwifyEnglishExport)
