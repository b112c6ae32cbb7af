"""What the gateways' exports share."""

from decimal import Decimal

import polars as pl

from netroas.sources.gateways import lines
from netroas.sources.gateways.common import ZERO
from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.header import Header
from netroas.sources.tables.numbers import only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.support.translation import t

# A space means that it was made from the order's name, and `E+` that a spreadsheet rounded it.
_NO_REFERENCE = r"^$|\s|^[0-9.,]+[eE]\+[0-9]+$"


class ShopLayout(SalesLayout):
    """A row for each item. An order is also its one payment, until a gateway's take over."""

    def key(self, cells: Cells) -> pl.Series:
        return super().key(cells).str.strip_prefix("#")

    def is_filler(self, cells: Cells) -> pl.Series:
        return _is_later(cells) & cells.text("product").fill_null(cells.text("sku")).is_null()

    def is_total(self, cells: Cells) -> pl.Series:
        """An order's later lines are set aside as totals are, and stored with its first."""
        return super().is_total(cells) | _is_later(cells)

    def needs_revision(self, header: Header) -> bool:
        return "product" in header or "sku" in header

    def review(self, table: Table) -> None:
        if table.row_count:
            table.amend(lines.amendments(pl.concat(map(self._lines, table.all_rows()))))

    def doubts(self, fields: Fields) -> dict[str, pl.Series]:
        unread = t(
            "Orders with a quantity that is no whole number were counted as one unit of their "
            "first product."
        )
        return {
            unread: fields.rows.is_in(lines.items_of(fields).filter("is_unread")["row"].to_list())
        }

    def items(self, fields: Fields, sales: pl.DataFrame) -> pl.DataFrame:
        items = lines.items_of(fields).filter(~pl.col("is_unread"))
        return items.join(sales.select("row", "order_id"), on="row", maintain_order="left")

    def _lines(self, fields: Fields) -> pl.DataFrame:
        own = {"key": self.key(fields), "line": lines.line_of(fields)}
        return pl.DataFrame({"row": fields.rows, **own, "is_later": _is_later(fields)})

    def is_cancelled(self, cells: Cells) -> pl.Series:
        raise NotImplementedError

    def as_orders(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        ids = ungrouped(fields.text("order_alias"))
        is_given_up = (frame["status"] == "pending") & self.is_cancelled(fields)
        return frame.with_columns(
            order_id="payment_id",
            # An id that a spreadsheet has rounded would be shared by many orders.
            order_alias=only(ids, ids.str.contains("^[0-9]+$")),
            payment_references=_references(fields),
            status=pl.when(is_given_up).then(pl.lit("failed")).otherwise("status"),
            ordered_at="created_at",
        )


def _is_later(cells: Cells) -> pl.Series:
    return cells.text("status").is_null() & cells.text("amount").is_null()


def fee_by_net(amount: pl.Series, net: pl.Series, is_comparable: pl.Series) -> pl.Series:
    """Where no column has the fee, it is what the net leaves of `amount`."""
    return only(amount - net, is_comparable & (net > 0) & (net <= amount))


def with_shares_by_net(
    frame: pl.DataFrame, fee: pl.Series, rounding: Decimal = ZERO
) -> pl.DataFrame:
    """Where no column has the partners' shares, they are what the net and the fee leave."""
    net = pl.col("gateway_net")
    rest = pl.col("amount") - fee - net
    is_shared = pl.col("commission").is_null() & (net > 0) & (rest > rounding)
    return frame.with_columns(
        commission=pl.when(is_shared).then(rest).otherwise("commission"),
        gateway_net=pl.when(is_shared).then(None).otherwise(net),
    )


def as_partner(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """In an affiliate's or co-producer's own account, a sale is worth the commission earned."""
    is_partner = (
        fields.folded("role").str.contains("^(?:afiliad|affiliate|coprodu)").fill_null(False)
    )
    if not is_partner.any():
        return frame
    net = fields.number("net")
    fields.reject(is_partner & net.is_null(), "net", "it must be filled in.")
    own = {
        "amount": pl.lit(net),
        "currency": pl.lit(fields.code("net_currency")).fill_null(pl.col("currency")),
        "fee": pl.lit(0),
        "commission": pl.lit(0),
    }
    if "gateway_net" in frame.columns:  # the net cannot vouch for an amount that is made of it
        own["gateway_net"] = pl.lit(None)
    return frame.with_columns(
        **{name: pl.when(is_partner).then(value).otherwise(name) for name, value in own.items()}
    )


def ungrouped(ids: pl.Series, *, marks: int = 2) -> pl.Series:
    """A spreadsheet may have grouped an id's digits, as in `1.700.000.514`, by `marks` or more."""
    ids = undressed(ids)
    is_grouped = ids.str.contains(rf"^[0-9]{{1,3}}(?:[.,\s][0-9]{{3}}){{{marks},}}$")
    return ids.str.replace_all("[^0-9]", "").zip_with(is_grouped.fill_null(False), ids)


def _references(cells: Cells) -> pl.Series:
    """From every column that has any. One cell may list several, as `a + b`."""
    columns = cells.header.candidates.get("payment_references")
    if not columns:
        return cells.nothing
    texts = pl.DataFrame({str(index): ungrouped(cells.at(index)) for index in columns})
    listed = pl.concat_str(pl.all(), separator=" + ", ignore_nulls=True).str.split(" + ")
    usable = listed.list.eval(pl.element().filter(~pl.element().str.contains(_NO_REFERENCE)))
    return (
        texts.select(usable.list.unique().list.sort().list.join(" ")).to_series().replace("", None)
    )
