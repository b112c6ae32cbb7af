"""A shop's export has a row for each line of an order. Its first row is stored with them all."""

import polars as pl

from netroas.records.goods import MAX_COST, MAX_QUANTITY
from netroas.sources.tables import numbers
from netroas.sources.tables.fields import LOST_DIGITS, Cells, Fields, undressed

_CELLS = ("sku", "product", "quantity", "unit_price", "discount")
_LINES = pl.List(pl.Struct(dict.fromkeys(_CELLS, pl.String)))


def line_of(cells: Cells) -> pl.Series:
    return pl.DataFrame({name: cells.name(name) for name in _CELLS}).to_struct("line")


def amendments(rows: pl.DataFrame) -> pl.DataFrame:
    """The `lines` of each `row` that starts an order of several.

    `rows` are the file's, with their order's `key`, their `line` and whether it `is_later`.
    """
    # An order may be in the file twice, and sorting may have put a later line first.
    start = pl.when(~pl.col("is_later")).then("row").forward_fill().backward_fill().over("key")
    rows = rows.filter(pl.col("key").is_duplicated(), pl.col("key").is_not_null()).with_columns(
        start=start, is_filled_down=~pl.col("is_later").any().over("key")
    )
    orders = rows.filter(~pl.col("is_filled_down")).group_by(row="start").agg("line")
    # Where every row repeats its order, an equal line cannot be told from a repeat.
    repeated = rows.filter("is_filled_down").group_by("key")
    filled = repeated.agg("row", pl.col("line").unique(maintain_order=True)).explode("row")
    several = pl.concat([orders, filled.drop("key")]).filter(pl.col("line").list.len() > 1)
    texts = pl.col("line").list.eval(pl.element().struct.json_encode()).list.join(",")
    return several.drop_nulls("row").select("row", lines="[" + texts + "]")


def items_of(fields: Fields) -> pl.DataFrame:
    """Each row's items, but for their order's id. One bad quantity makes them all `is_unread`."""
    stored = fields.text("lines").str.json_decode(_LINES)
    lines = (
        pl.DataFrame({"row": fields.rows, "own": line_of(fields), "stored": stored})
        .explode("stored")
        .select("row", line=pl.coalesce("stored", "own"))
        .unnest("line")
        .filter(pl.coalesce("sku", "product").is_not_null())
    )
    quantity, price, discount = (
        numbers.parse(numbers.without_sign(lines[name])[0], fields.reading.decimal_mark)
        for name in ("quantity", "unit_price", "discount")
    )
    if "quantity" not in fields:
        quantity = quantity.fill_null(1)
    is_whole = (quantity == quantity.floor()) & (quantity >= 0) & (quantity < MAX_QUANTITY)
    quantity = numbers.only(quantity, is_whole).cast(pl.Int64)
    amount = price * quantity - discount.abs().fill_null(0)
    return lines.select(
        "row",
        "product",
        sku=undressed(numbers.only(lines["sku"], ~lines["sku"].str.contains(LOST_DIGITS))),
        quantity=quantity,
        amount=numbers.only(amount, (amount >= 0) & (amount < MAX_COST)),
    ).with_columns(is_unread=pl.col("quantity").is_null().any().over("row"))
