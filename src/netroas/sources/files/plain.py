"""The plain layouts of money, for files that people make themselves."""

import re

import polars as pl

from netroas.records.goods import MAX_COST
from netroas.sources.files.goods import ITEMS
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import MONEY, Layout, load_layouts
from netroas.sources.tables.numbers import currency_of
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.spend import SpendLayout, has_total_label, is_undated
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import each_distinct, fold, folded
from netroas.support.translation import t

_MAX_RATE = 10**9
_SHIPPING = "seller_shipping_cost"
# A shop's word for an order that is paid and not yet shipped, and a gateway's for one that waits.
_PROCESSING = folded("processing|processando|em processamento")
# A gateway's statement lists the movements of its balance among the sales.
_TYPE = "type|tipo|operac|operation|moviment"
_NO_SALE = "(?i)saque|resgate|withdraw|payout|deposit to|bank deposit|currency conversion"
_ORDERS_MONEY = (
    "total|order total|total price|valor total|total do pedido|preço|price|receita|revenue"
)


class Orders(SalesLayout):
    def read(self, fields: Fields) -> pl.DataFrame:
        if _SHIPPING not in fields:
            return super().read(fields)
        cost, currency = _shipping(fields), fields.currency("currency", _SHIPPING)
        # Not one of this layout's columns, since it would then win headers from spend and rates.
        payments = Header(_PAYMENTS, fields.header.cells, {})
        if "currency" in payments:
            stated = each_distinct(fields.at(payments.index["currency"]), currency_of)
            currency = stated.fill_null(currency)
        costs = pl.DataFrame({"row": fields.rows, _SHIPPING: cost, "currency": currency})
        return super().read(fields).join(costs, on="row", maintain_order="left")

    def fits(self, header: Header, title: list[str]) -> bool:
        # With a status and an amount these are payments, whose money must not be passed over.
        payments = Header(_PAYMENTS, header.cells, header.chosen)
        has_payments = "status" in payments and "amount" in payments
        return super().fits(header, title) and ("order_id" in header.chosen or not has_payments)

    def review(self, table: Table) -> None:
        if not (items := Header(ITEMS, table.header.cells, {})).missing:
            table.warnings.append(
                t(
                    'These were read as orders, so "{column}" was not read. If they are the items '
                    'of orders, import the file again with --column quantity="{column}".',
                    column=items.name("quantity"),
                )
            )
        names = f"{_PAYMENTS.columns['amount']}|{_ORDERS_MONEY}"
        if column := next((c for c in table.header.ignored if fold(c) in folded(names)), None):
            table.warnings.append(
                t(
                    'These were read as orders, which bring no money, so "{column}" was not read. '
                    "If they are payments, name their payment_id, status and amount with --column.",
                    column=column,
                )
            )


class Payments(SalesLayout):
    def review(self, table: Table) -> None:
        header, warn = table.header, table.warnings.append
        if "amount" not in header and header.ignored:
            warn(t('No column gives the amount. If one does, add --column amount="HEADER".'))
        if "created_at" not in header and header.ignored:
            warn(t('No column gives the day. If one does, add --column created_at="HEADER".'))
        if "gateway_net" in header and "fee" not in header:
            warn(t('No column gives the fee. If one does, add --column fee="HEADER".'))
        types = [i for i, cell in enumerate(header.cells) if re.search(_TYPE, fold(cell))]
        texts = (fields.at(index) for fields in table.details() for index in types) if types else ()
        if word := next((w for own in texts for w in own.filter(own.str.contains(_NO_SALE))), None):
            warn(
                t(
                    'Rows of the type "{type}" were counted as sales. If they are none, undo this '
                    "import and remove them from the file.",
                    type=word[:80],
                )
            )

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        is_paid = each_distinct(fields.text("status"), lambda s: fold(s) in _PROCESSING, pl.Boolean)
        is_paid &= frame["paid_at"].is_not_null()
        status = pl.when(is_paid).then(pl.lit("paid")).otherwise("status")
        frame = super().money(fields, frame).with_columns(status=status)
        if _SHIPPING not in fields:
            return frame
        cost, currency = _shipping(fields), fields.currency("currency", *MONEY, _SHIPPING)
        currency_if_said = pl.when(cost.is_not_null()).then(currency).otherwise("currency")
        return frame.with_columns(cost.alias(_SHIPPING), currency=currency_if_said)


class Rates(Layout):
    kind = "rates"

    def is_total(self, cells: Cells) -> pl.Series:
        return is_undated(cells, "day") & has_total_label(cells)

    def read(self, fields: Fields) -> pl.DataFrame:
        frame = pl.DataFrame(
            {
                "row": fields.rows,
                "day": fields.require(fields.day("day"), "day"),
                "currency": fields.require(fields.code("currency"), "currency"),
                "rate": fields.require(fields.number("rate"), "rate"),
            }
        )
        fields.reject(
            (frame["rate"] == 0) | (frame["rate"] >= _MAX_RATE),
            "rate",
            "a rate is what one unit is worth in the project's currency, above zero.",
        )
        return frame.filter(fields.is_good)


def _shipping(fields: Fields) -> pl.Series:
    cost = fields.deductions(_SHIPPING)
    fields.reject(cost >= MAX_COST, _SHIPPING, "it is too large. Correct it.")
    return cost


LAYOUTS = load_layouts(__file__, orders=Orders, payments=Payments, spend=SpendLayout, rates=Rates)
_PAYMENTS = LAYOUTS[1]
