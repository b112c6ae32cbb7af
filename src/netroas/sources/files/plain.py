"""The four plain layouts, for files that people make themselves."""

import re

import polars as pl

from netroas.sources.tables import dates
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import Layout, load_layouts
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.spend import SpendLayout, has_total_label, is_undated
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import each_distinct, fold, folded
from netroas.support.translation import t

_MAX_RATE = 10**9
# A shop's word for an order that is paid and not yet shipped, and a gateway's for one that waits.
_PROCESSING = folded("processing|processando|em processamento")
# A gateway's statement lists the movements of its balance among the sales.
_TYPE = "type|tipo|operac|operation|moviment"
_NO_SALE = "(?i)saque|resgate|withdraw|payout|deposit to|bank deposit|currency conversion"
_ORDERS_MONEY = (
    "total|order total|total price|valor total|total do pedido|preço|price|receita|revenue"
)


class Orders(SalesLayout):
    def fits(self, header: Header, title: list[str]) -> bool:
        # With a status and an amount these are payments, whose money must not be passed over.
        payments = Header(_PAYMENTS, header.cells, header.chosen)
        has_payments = "status" in payments and "amount" in payments
        return super().fits(header, title) and ("order_id" in header.chosen or not has_payments)

    def review(self, table: Table) -> None:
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
        is_paid = each_distinct(fields.text("status"), fold).is_in(_PROCESSING)
        is_paid &= frame["paid_at"].is_not_null()
        status = pl.when(is_paid).then(pl.lit("paid")).otherwise("status")
        return super().money(fields, frame).with_columns(status=status)


class Rates(Layout):
    kind = "rates"

    def is_total(self, cells: Cells) -> pl.Series:
        return is_undated(cells, "day") & has_total_label(cells)

    def read(self, fields: Fields) -> pl.DataFrame:
        order = fields.reading.date_order
        days = each_distinct(fields.text("day"), lambda text: dates.day_of(text, order), pl.Date)
        frame = pl.DataFrame(
            {
                "row": fields.rows,
                "day": fields.require(fields.dated(days, "day"), "day"),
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


LAYOUTS = load_layouts(__file__, orders=Orders, payments=Payments, spend=SpendLayout, rates=Rates)
_PAYMENTS = LAYOUTS[1]
