"""The closed months of the statement, and the entries that were frozen with them."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from netroas.support import clock
from netroas.warehouse.engines.base import Session

# Of an amount that is stored. Live ones are cut to the same, so that no change is no difference.
DECIMALS = 18

_MONTHS = "select month, closed_at from control.closings where currency = $currency"
_OTHERS = "select distinct currency from control.closings where currency != $currency order by 1"
_ENTRIES = (
    "select day, line, name, amount, origin from control.closed_entries "
    "where currency = $currency and basis = $basis and day between $first and $last"
)
_REOPEN = (
    "delete from control.closings where month = $first;\n"
    "delete from control.closed_entries where day between $first and $last"
)


class Entry(NamedTuple):
    """What a source, or an expense of that name, adds to a line of the statement on one day."""

    day: date
    line: str
    name: str
    amount: Decimal
    # Of an adjustment: the closed month whose line has moved by this amount.
    origin: date | None = None


def closed_months(session: Session, currency: str) -> dict[date, datetime]:
    """The first day of each, and when it was closed."""
    return dict(session.tuples(_MONTHS, currency=currency))


def other_currencies(session: Session, currency: str) -> list[str]:
    return [other for (other,) in session.tuples(_OTHERS, currency=currency)]


def frozen(session: Session, currency: str, basis: str, first: date, last: date) -> list[Entry]:
    rows = session.tuples(_ENTRIES, currency=currency, basis=basis, first=first, last=last)
    return [Entry(*row) for row in rows]


def close(
    session: Session, month: date, currency: str, by_basis: Mapping[str, Sequence[Entry]]
) -> None:
    import polars as pl

    session.insert("control.closings", month=month, currency=currency, closed_at=clock.now())
    kinds = (pl.Date, pl.String, pl.String, pl.Decimal(38, DECIMALS), pl.Date)
    for basis, entries in by_basis.items():
        frame = pl.DataFrame(entries, dict(zip(Entry._fields, kinds, strict=True)), orient="row")
        about = {"currency": pl.lit(currency), "basis": pl.lit(basis)}
        session.append("control.closed_entries", frame.with_columns(**about))


def reopen(session: Session, month: date) -> bool:
    """Whether it was closed, in any currency."""
    was_closed = session.value("select 1 from control.closings where month = $month", month=month)
    session.run(_REOPEN, first=month, last=clock.end_of_month(month))
    return bool(was_closed)
