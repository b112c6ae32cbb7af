"""Records in bulk: a Polars frame per kind of record, with a column for each of its fields."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Literal, get_args, get_type_hints

import msgspec
import polars as pl

from netroas.records import (
    MAX_MONEY,
    AccountTotal,
    Lead,
    Order,
    Payment,
    Rate,
    Record,
    SearchStat,
    Spend,
    Traffic,
)
from netroas.records.goods import Item, UnitCost

# An order is a row of `sales` without a payment_id.
Kind = Literal[
    "sales", "items", "unit_costs", "leads", "spend", "totals", "rates", "traffic", "search"
]

KINDS: dict[type[Record], Kind] = {
    Order: "sales",
    Payment: "sales",
    Item: "items",
    UnitCost: "unit_costs",
    Lead: "leads",
    Spend: "spend",
    AccountTotal: "totals",
    Rate: "rates",
    Traffic: "traffic",
    SearchStat: "search",
}
TIME = pl.Datetime("us", "UTC")
_DECIMALS = {
    **dict.fromkeys(("sales", "items", "unit_costs"), pl.Decimal(18, 6)),
    "rates": pl.Decimal(20, 10),
}
# Spend exports really carry eight decimals.
_OTHER_DECIMALS = pl.Decimal(20, 8)


@cache
def schema(kind: Kind) -> dict[str, pl.DataType]:
    record = {kind: record for record, kind in KINDS.items()}[kind]
    dtypes: dict[type, pl.DataType] = {
        datetime: TIME,
        date: pl.Date(),
        int: pl.Int64(),
        bool: pl.Boolean(),
        Decimal: _DECIMALS.get(kind, _OTHER_DECIMALS),
    }
    return {
        name: dtypes.get((get_args(hint) or (hint,))[0], pl.String())
        for name, hint in get_type_hints(record).items()
    }


def conform(frame: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    """`frame` with its `row` and exactly the columns of `kind`; those that it lacks are empty."""
    return frame.select(
        pl.col("row").cast(pl.Int64),
        *(
            (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
            for name, dtype in schema(kind).items()
        ),
    )


def to_frame(records: Sequence[Record], rows: Sequence[int], kind: Kind) -> pl.DataFrame:
    """`rows` tells which raw record each record came from."""
    columns = schema(kind)
    # Through JSON, both sides run in compiled code: several times faster than Python objects.
    lines = msgspec.json.Encoder().encode_lines(records)
    frame = pl.read_ndjson(lines, schema=dict.fromkeys(columns, pl.String()))
    times = [name for name, dtype in columns.items() if dtype == TIME]
    days = [name for name, dtype in columns.items() if dtype == pl.Date]
    flags = [name for name, dtype in columns.items() if dtype == pl.Boolean]
    frame = frame.with_columns(
        pl.col(times).str.to_datetime("%+", time_unit="us", time_zone="UTC"),
        pl.col(days).str.to_date("%F"),
        pl.col(flags) == "true",
        row=pl.Series(rows, dtype=pl.Int64),
    )
    return conform(frame, kind)


def in_batches(frames: Iterable[pl.DataFrame], size: int) -> Iterator[pl.DataFrame]:
    """The same rows, `size` at a time but for the last."""
    waiting = None
    for frame in frames:
        waiting = frame if waiting is None else pl.concat([waiting, frame])
        while len(waiting) >= size:
            yield waiting.head(size).rechunk()
            waiting = waiting.slice(size)
    if waiting is not None and len(waiting):
        yield waiting.rechunk()


class Normalised(msgspec.Struct):
    """What a batch of raw records means. Every frame's `row` leads back to its raw record."""

    frames: dict[Kind, pl.DataFrame]
    # `row` and `error`, at most one per raw record.
    problems: pl.DataFrame

    def largest_amount(self) -> Decimal:
        """A rate may meet any amount that is stored."""
        if "rates" in self.frames:
            return MAX_MONEY
        largest = pl.selectors.decimal().abs().max()
        rows = (frame.select(largest).rows() for frame in self.frames.values())
        return max((v for found in rows for row in found for v in row if v), default=Decimal(0))

    def of_rows(self, rows: pl.Series) -> "Normalised":
        is_wanted = pl.col("row").is_in(rows.implode())
        frames = {kind: frame.filter(is_wanted) for kind, frame in self.frames.items()}
        return Normalised(frames, self.problems.filter(is_wanted))


PROBLEMS = {"row": pl.Int64(), "error": pl.String()}


def known_customer() -> pl.Expr:
    """An e-mail address is one customer in any letter case."""
    customer = pl.col("customer").str.strip_chars()
    is_email = customer.str.contains("@", literal=True)
    return pl.when(is_email).then(customer.str.to_lowercase()).otherwise(customer)
