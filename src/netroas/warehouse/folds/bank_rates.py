"""A central bank's rates. All are kept as versions, and only the currencies in use are folded."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import Session
from netroas.warehouse.folds import fold, spend


def first_days_needed(session: Session) -> dict[str, date]:
    """By foreign currency."""
    return dict(session.tuples(fold("foreign_money")))


def held_days(session: Session, source: str) -> set[date]:
    return {day for (day,) in session.tuples(fold("held_rate_days"), source=source)}


def cover(commit: Commit, frames: Iterable[pl.DataFrame]) -> None:
    """Fold the rates of any currency that these records are the first to use."""
    columns = (column for frame in frames for column in frame.select(pl.col("^.*currency$")))
    used = {code for column in columns for code in column.unique()}
    foreign = sorted(used - {None, commit.config.currency})
    if foreign and commit.session.value(fold("unfolded_rates"), currencies=foreign):
        spend.refold_rates(commit, also=foreign)
