"""Eduzz's export of sales, which has a row for each item of an invoice."""

from decimal import Decimal

import polars as pl

from netroas.sources.gateways.exports import ungrouped, with_shares_by_net
from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.numbers import only
from netroas.sources.tables.sales import SalesLayout
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import folded
from netroas.support.errors import FileRefusedError
from netroas.support.translation import plural, t

_CONTRACTS_REPORT = set(folded("Contrato|Cobranças pagas|Cobranças futuras"))
_ITEM_ROUNDING = Decimal("0.02")
# The main item's net takes up the cents by which all the others' were rounded.
_INVOICE_ROUNDING = Decimal("0.10")


class EduzzExport(SalesLayout):
    def refuse_look_alike(self, names: set[str]) -> None:
        if names >= _CONTRACTS_REPORT:
            raise FileRefusedError(
                "This is Eduzz's report of contracts, which has no single sales. "
                "Export the detailed report of sales instead."
            )

    def key(self, cells: Cells) -> pl.Series:
        """The invoice and the product, which no row order or later export changes."""
        invoice = _number_id(cells, "payment_id")
        # A row with no price must never pass for a newer version of its item.
        copy = cells.text("copy").fill_null(
            only(cells.nothing.fill_null("0"), _is_zero(cells, "amount"))
        )
        parts = pl.DataFrame({"a": invoice, "b": _number_id(cells, "product_id"), "c": copy})
        keys = parts.select(pl.concat_str(pl.all(), separator="-", ignore_nulls=True)).to_series()
        return only(keys, invoice.is_not_null())

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        is_unsold = _is_zero(cells, "amount") | (
            cells.meaning("status", self.status_words) == "paid"
        )
        is_empty = _is_zero(cells, "invoice_total") & _is_zero(cells, "net") & is_unsold
        return {t("no money, as on a co-producer's row or a free item"): is_empty}

    def review(self, table: Table) -> None:
        items = table.gather(self._item)
        if "invoice_total" in table.header and len(uneven := _uneven_invoices(items)):
            table.warnings.append(
                plural(
                    "The items of invoice {id} do not add up to its value. "
                    "Only the listed items count: export with no filter by product.",
                    "The items of {count} invoices, such as {id}, do not add up to their value. "
                    "Only the listed items count: export with no filter by product.",
                    len(uneven),
                    id=uneven[0],
                )
            )
        table.amend(_copies(items).join(_renewals(items), on="row", how="full", coalesce=True))

    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        return _with_amounts(fields, _placed(fields, frame))

    def _item(self, fields: Fields) -> dict[str, pl.Series]:
        return {
            "key": self.key(fields),
            "invoice": _number_id(fields, "payment_id"),
            "amount": fields.number("amount"),
            "total": fields.number("invoice_total"),
            "contract": only(_number_id(fields, "contract"), ~_is_instalment(fields)),
            "created_at": fields.time("created_at"),
            "is_captured": ~fields.meaning("status", self.status_words).is_in(
                ["pending", "failed"]
            ),
        }


def _number_id(cells: Cells, field: str) -> pl.Series:
    """Eduzz's ids are short numbers, so a single mark is a spreadsheet's too."""
    return ungrouped(undressed(cells.text(field)).str.normalize("NFKC"), marks=1)


def _is_zero(cells: Cells, field: str) -> pl.Series:
    return cells.matches(field, "^[^1-9]*0[^1-9]*$")


def _is_instalment(cells: Cells) -> pl.Series:
    """Whether the contract bills one purchase month by month, and is no subscription."""
    return cells.says("is_instalment", "sim") & cells.text("contract").is_not_null()


def _listed_once(items: pl.DataFrame) -> pl.DataFrame:
    """Without the invoices that a file repeats, as when two exports were pasted together."""
    return items.filter((pl.col("total") > 0).sum().over("invoice") <= 1)


def _uneven_invoices(items: pl.DataFrame) -> pl.Series:
    sums = _listed_once(items).group_by("invoice").agg(pl.col("amount", "total").sum())
    gap = (pl.col("amount") - pl.col("total")).abs()
    return sums.filter(gap > _INVOICE_ROUNDING)["invoice"].sort()


def _copies(items: pl.DataFrame) -> pl.DataFrame:
    """The number of each further row of one product in an invoice, such as a second ticket."""
    ranked = _listed_once(items.filter(pl.col("total").is_not_null()))
    ranked = ranked.sort("total", "amount", "row", descending=[True, True, False])
    numbered = ranked.select("row", copy=pl.col("row").cum_count().over("key"))
    return numbered.filter(pl.col("copy") > 1).cast({"copy": pl.String})


def _renewals(items: pl.DataFrame) -> pl.DataFrame:
    """No column numbers a subscription's invoices, so the file's earliest paid is the first."""
    firsts = (
        items.filter("is_captured")
        .drop_nulls(["contract", "created_at"])
        .sort("created_at", "invoice")
        .group_by("contract")
        .agg(first_invoice=pl.col("invoice").first(), since=pl.col("created_at").first())
    )
    is_later = (pl.col("created_at") > pl.col("since")) & (
        pl.col("invoice") != pl.col("first_invoice")
    )
    return items.join(firsts, on="contract").filter(is_later).select("row", "first_invoice")


def _placed(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """The item that carries the invoice's value is the order, and the others are its bumps."""
    frame = frame.with_columns(
        invoice=_number_id(fields, "payment_id"),
        contract=_number_id(fields, "contract"),
        first_invoice=fields.text("first_invoice"),
        is_bump=_is_zero(fields, "invoice_total"),
    )
    order = (
        pl.when(_is_instalment(fields))
        .then(pl.format("contract-{}", "contract"))
        .otherwise("invoice")
    )
    is_bump = pl.col("is_bump")
    return frame.with_columns(
        order_id=pl.when(is_bump).then("payment_id").otherwise(order),
        parent_order_id=pl.when(is_bump).then(order).otherwise("first_invoice"),
        kind=pl.when(is_bump)
        .then(pl.lit("bump"))
        .when(pl.col("first_invoice").is_not_null())
        .then(pl.lit("renewal"))
        # A shorter file must not take back what a longer one told of a renewal.
        .when(pl.col("contract").is_null())
        .then(pl.lit("main")),
    )


def _with_amounts(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    # The newer layout may have the partner's name there.
    fields.forget("partner_commission", fields.matches("partner_commission", r"\p{L}{4}"))
    amount, net = fields.number("amount"), fields.number("net", signed=True)
    fee = fields.deductions("fee", "platform_fee", "other_fees", "advance_fee")
    commission = fields.deductions("commission", "partner_commission")
    refunded = fields.deductions("refunded_amount")
    # Whether the net comes before or after a refund is not known.
    is_whole = (refunded.fill_null(0) == 0) & ~frame["status"].is_in(["refunded", "charged_back"])
    frame = frame.with_columns(
        amount=amount,
        currency=fields.currency("currency", "amount"),
        refunded_amount=refunded,
        fee=fee,
        commission=commission,
        gateway_net=only(net, is_whole),
    )
    gap = (amount - fee - commission.fill_null(0) - net).abs()
    has_several = fields.number("invoice_total") > amount
    is_rounding = has_several & (gap > _ITEM_ROUNDING) & (gap <= _INVOICE_ROUNDING)
    frame = with_shares_by_net(frame, fee.fill_null(0), _ITEM_ROUNDING)
    return frame.with_columns(gateway_net=pl.when(is_rounding).then(None).otherwise("gateway_net"))


LAYOUTS = load_layouts(__file__, eduzz=EduzzExport)
