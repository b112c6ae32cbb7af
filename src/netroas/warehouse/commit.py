"""A commit: one numbered transaction that can change a figure. `--as-of` picks one by its time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.settings.models import Config
from netroas.support import clock
from netroas.warehouse.engines.base import Session, sql_file
from netroas.warehouse.folds import fold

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

    def run(self, script: str, /, **params: Any) -> None:
        """As `session.run`, with the parameters `commit` and `zone`."""
        self.session.run(script, commit=self.id, zone=self.config.timezone, **params)

    def bring_up_to_date(self, table: str, fresh: str, keys: str, within: str = "true") -> int:
        """Make the current rows of `table` that are `within` equal to those of the table `fresh`.

        Rows that differ are closed, never deleted. Gives the number of `keys` that changed.
        """
        columns = ", ".join(self.session.columns(fresh))
        script = sql_file(__file__, "bring_up_to_date")
        self.run(script.format(table=table, fresh=fresh, keys=keys, within=within, columns=columns))
        return int(self.session.value("select count(*) from changed"))


@contextmanager
def committing(
    session: Session, config: Config, cause: Cause, run_id: int | None = None
) -> Iterator[Commit]:
    last = session.row("select id, committed_at from control.commits order by id desc limit 1")
    commit = Commit(session, config, last["id"] + 1 if last else 1, run_id or 0)
    yield commit
    session.adapt_to_growth()
    _settle_sales(commit)
    _attribute(commit)
    session.adapt_to_growth()
    at = clock.now()
    if last:
        # Hosts' clocks differ, and commits must stay in order by time too.
        at = max(at, last["committed_at"] + timedelta(microseconds=1))
    session.insert(
        "control.commits", id=commit.id, cause=cause, run_id=commit.run_id or None, committed_at=at
    )


def _settle_sales(commit: Commit) -> None:
    session, days = commit.session, commit.folded_days
    columns = ", ".join(c for c in session.columns("silver.sales") if not c.startswith("known_"))
    # A payment is a retry of those up to three days before it was paid, which may be weeks later.
    first, last = (min(days) - timedelta(4), max(days) + timedelta(60)) if days else (None, None)
    commit.run(fold("find_given_up"), first_day=first, last_day=last)
    if session.value("select 1 from changed limit 1"):
        commit.run(fold("give_up_pending").format(columns=columns))
    if commit.is_revising:
        commit.run(fold("keep_unchanged_sales").format(columns=columns))


def _attribute(commit: Commit) -> None:
    if commit.has_changed_spend or commit.has_new_trackings:
        commit.run(fold("identify_places"))
        commit.run(fold("attribute"), everything=commit.has_changed_spend)
        commit.bring_up_to_date(
            "silver.attributions",
            "attributed",
            keys="origin_key",
            within="origin_key in (select origin_key from attributed)",
        )
