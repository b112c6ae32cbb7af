"""A commit: one numbered transaction that can change a figure. `--as-of` picks one by its time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from netroas import clock
from netroas.config import Config
from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.warehouse.engine import Row, Session, sql_file

if TYPE_CHECKING:
    import polars as pl

Cause = Literal["load", "undo", "replay", "forget", "settings"]
STILL = 2147483647
ALL_DAYS = date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 1, 1)


class Commit:
    def __init__(self, session: Session, config: Config, number: int, run_id: int) -> None:
        self.session = session
        self.config = config
        self.id = number
        self.run_id = run_id  # 0 where no run made it
        self.is_replay = False
        self.unfolded_sales: list[pl.Series] = []  # the refs of versions that were just written
        self.has_folded_sales = False
        # The first and last days of the sales that were folded, in no order.
        self.folded_days: list[date] = []
        # Sales are folded again that may well come out as they were.
        self.is_revising = False
        # What attribution must look at again when the commit ends.
        self.has_new_trackings = False
        self.has_changed_spend = False

    def run(self, name: str, /, **params: Any) -> None:
        """Run one of the warehouse's SQL files."""
        script = sql_file(__file__, name)
        self.session.run(script, commit=self.id, zone=self.config.timezone, **params)

    def rows(self, name: str, /, **params: Any) -> list[Row]:
        return self.session.rows(sql_file(__file__, name), zone=self.config.timezone, **params)

    def bring_up_to_date(self, table: str, fresh: str, keys: str, within: str = "true") -> int:
        """Make the current rows of `table` that are `within` equal to those of the table `fresh`.

        Rows that differ are closed, never deleted. Gives the number of `keys` that changed.
        """
        columns = ", ".join(self.session.columns(fresh))
        current = f"known_until = {STILL} and {within}"
        self.session.run(
            f"""
            drop table if exists changed;
            create temp table changed as
            with stored as (select {columns} from {table} where {current})
            select distinct {keys} from (
                (select * from stored except select * from {fresh})
                union all
                (select * from {fresh} except select * from stored)
            ) as differences;
            analyze changed;
            update {table} set known_until = :commit
            where {current} and ({keys}) in (select {keys} from changed);
            insert into {table} (known_from, {columns})
            select :commit, * from {fresh} where ({keys}) in (select {keys} from changed)
            """,
            commit=self.id,
        )
        return int(self.session.value("select count(*) from changed"))


@contextmanager
def committing(
    session: Session, config: Config, cause: Cause, run_id: int | None = None
) -> Iterator[Commit]:
    last = session.row("select id, committed_at from control.commits order by id desc limit 1")
    commit = Commit(session, config, last["id"] + 1 if last else 1, run_id or 0)
    yield commit
    session.adapt_to_growth()
    _give_up_pending(commit)
    if commit.is_revising:
        _keep_unchanged_sales(commit)
    _attribute(commit)
    session.adapt_to_growth()
    at = clock.now()
    if last:
        # Hosts' clocks differ, and commits must stay in order by time too.
        at = max(at, last["committed_at"] + timedelta(microseconds=1))
    session.insert(
        "control.commits", id=commit.id, cause=cause, run_id=commit.run_id or None, committed_at=at
    )


def _give_up_pending(commit: Commit) -> None:
    session, days = commit.session, commit.folded_days
    # A payment is a retry of those up to three days before it was paid, which may be weeks later.
    first, last = (min(days) - timedelta(4), max(days) + timedelta(60)) if days else (None, None)
    commit.run("give_up_pending", first_day=first, last_day=last)
    if not session.value("select 1 from changed limit 1"):
        return
    columns = _sales_columns(session)
    same = "sales.ref = changed.ref and sales.payment_id = changed.payment_id"
    session.run(
        f"""
        insert into silver.sales (known_from, {columns})
        select :commit, {columns} from silver.sales as sales
        where known_until = {STILL} and known_from < :commit
            and exists (select 1 from changed where {same});
        update silver.sales as sales set known_until = :commit from changed
        where {same} and known_until = {STILL} and known_from < :commit;
        update silver.sales as sales
        set given_up = changed.given_up,
            pending = case when changed.given_up is null then amount else 0 end
        from changed
        where {same} and known_until = {STILL}
        """,
        commit=commit.id,
    )


def _keep_unchanged_sales(commit: Commit) -> None:
    """A row that came out as it was goes on, so that history does not grow."""
    session = commit.session
    rows = f"select {_sales_columns(session)} from silver.sales"
    same = "sales.ref = unmoved.ref and sales.payment_id = unmoved.payment_id"
    session.run(
        f"""
        drop table if exists unmoved;
        create temp table unmoved as
        select ref, payment_id from (
            {rows} where known_from = :commit intersect {rows} where known_until = :commit
        ) as same;
        analyze unmoved;
        -- Or the planner takes this commit's rows to be few, and joins them in quadratic time.
        analyze silver.sales (known_from, known_until);
        delete from silver.sales as sales using unmoved where {same} and known_from = :commit;
        update silver.sales as sales set known_until = {STILL} from unmoved
        where {same} and known_until = :commit
        """,
        commit=commit.id,
    )


def _sales_columns(session: Session) -> str:
    return ", ".join(c for c in session.columns("silver.sales") if not c.startswith("known_"))


def _attribute(commit: Commit) -> None:
    if commit.has_changed_spend or commit.has_new_trackings:
        commit.run("identify_places")
        commit.run("attribute", everything=commit.has_changed_spend)
        commit.bring_up_to_date(
            "silver.attributions",
            "attributed",
            keys="origin_key",
            within="origin_key in (select origin_key from attributed)",
        )
