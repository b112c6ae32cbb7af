"""The sales' sums by day and tracking, which spare reports the pricing of each payment."""

from datetime import date
from itertools import pairwise

from netroas.warehouse.engines.base import LATEST, Session
from netroas.warehouse.folds import fold

TABLE = "silver.latest_sums"
_SMALLEST_PART = 30_000
_ANY_CLOSED = "select min(day) from silver.sales where known_until = $commit"
_NEW_MOVED = f"""
    drop table if exists moved_sums;
    create temp table moved_sums as select * from {TABLE} where false
"""


def sum_anew(session: Session, first_day: date) -> None:
    session.run(f"delete from {TABLE} where day >= $first_day", first_day=first_day)
    sizes = {"parts": session.sum_parts, "smallest": _SMALLEST_PART}
    starts = [day for (day,) in session.tuples(fold("part_days"), first_day=first_day, **sizes)]
    if len(starts) < 2:
        _sum(session, TABLE, "day >= $first_day", first_day=first_day)
        return
    stretches = pairwise([*starts, date.max])
    parts = (summing(f"day >= '{start}' and day < '{end}'") for start, end in stretches)
    session.run(fold("sum_in_parts").format(parts="union all\n".join(parts)))


def follow(session: Session, commit: int, *, before: date) -> None:
    """Take out what the commit closed, as it was priced then, and put in what it wrote."""
    columns = session.columns(TABLE)
    key, figures = columns[: columns.index("payments")], columns[columns.index("payments") :]
    days = {"commit": commit, "before": before}
    session.run(_NEW_MOVED)
    with session.expecting_many_rows():
        if session.value(_ANY_CLOSED, commit=commit):
            session.look_at(commit - 1)
            _sum(session, "moved_sums", "known_until = $commit and day < $before", **days)
            session.look_at(LATEST)
            session.run(f"update moved_sums set {', '.join(f'{f} = -{f}' for f in figures)}")
        _sum(session, "moved_sums", "known_from = $commit and day < $before", **days)
    sums = ", ".join(f"sum({figure})" for figure in figures)
    session.run(fold("merge_sums").format(key=", ".join(key), sums=sums))


def summing(within: str = "true") -> str:
    return fold("sum_sales").format(within=within)


def _sum(session: Session, into: str, within: str, /, **params: object) -> None:
    session.run(f"insert into {into}\n{summing(within)}", **params)
