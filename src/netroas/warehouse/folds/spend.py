"""Spend and rates: their versions, and the folds that make silver.spend and silver.rates."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from netroas.records.channels import AD_CHANNELS, channel_of
from netroas.warehouse import views
from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import Row, Session
from netroas.warehouse.folds import fold
from netroas.warehouse.folds.dimensions import with_stored_places

_VERSIONS = "silver.spend_versions"


def add_versions(commit: Commit, source: str, frame: pl.DataFrame, into: str = _VERSIONS) -> None:
    # A plain file that names no channel is of its source's.
    source_type = commit.session.value(
        "select type from control.sources where name = $name", name=source
    )
    own_channel = channel_of(source_type)
    if own_channel in AD_CHANNELS:
        frame = frame.with_columns(pl.col("channel").fill_null(own_channel))
    frame = with_stored_places(commit, frame.with_columns(source=pl.lit(source)))
    commit.session.append(into, frame)


def clear_days(commit: Commit, source: str, days: pl.DataFrame, into: str = _VERSIONS) -> None:
    """Void what came before each `day`'s `record_id`. A `spend` column is the account's total."""
    commit.session.append(into, days.with_columns(source=pl.lit(source)))


def clear_listed_days(commit: Commit, run_id: int, first_record: int) -> None:
    """Void what came before a file, on every day that it lists."""
    commit.session.run(fold("clear_listed_days"), run=run_id, first_record=first_record)


def overwritten_records(session: Session, source: str, record_ids: pl.Series) -> list[int]:
    """Those of these whole-day records whose day has a later version."""
    rows = session.tuples(fold("overwritten_days"), source=source, records=record_ids.to_list())
    return [record for (record,) in rows]


def refold(
    commit: Commit, *, source: str | None = None, run_id: int | None = None, first_record: Any = 0
) -> int:
    """Fold again the days of the versions that fit all these. Gives how many lines changed."""
    commit.run(fold("touch_days"), source=source, run=run_id, first_record=first_record)
    if not commit.session.value("select 1 from touched_days limit 1"):
        return 0
    commit.session.adapt_to_growth()
    commit.run(fold("fold_spend"))
    commit.has_changed_spend = True
    return commit.bring_up_to_date(
        "silver.spend",
        "folded_spend",
        keys="source, day, line_key",
        within="(source, day) in (select source, day from touched_days)",
    )


def add_rates(commit: Commit, frame: pl.DataFrame, into: str = "silver.rate_versions") -> None:
    # Kept with each rate, since it means nothing once the project's currency has changed.
    base = pl.lit(commit.config.currency)
    commit.session.append(into, frame.with_columns(base_currency=base))
    views.switch_on(commit.session, "has_rates")


def refold_rates(commit: Commit, also: Iterable[str] = ()) -> int:
    """`also` are currencies that have come into use. The dollar always is."""
    commit.run(fold("fold_rates"), currencies=["USD", *also])
    return commit.bring_up_to_date(
        "silver.rates", "folded_rates", keys="day, currency, base_currency"
    )


def at_stake(session: Session, run_id: int, source: str, rewritten: str | None) -> list[Row]:
    return session.rows(fold("spend_at_stake"), run=run_id, source=source, rewritten=rewritten)
