"""A commit: one numbered transaction that can change a figure. `--as-of` picks one by its time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.settings.models import Config
from netroas.support import clock
from netroas.warehouse.engines.base import LATEST, Session, sql_file
from netroas.warehouse.folds import fold, rollups

if TYPE_CHECKING:
    import polars as pl

Cause = Literal["load", "undo", "replay", "forget", "settings"]
STILL = LATEST + 1
ALL_DAYS = date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 1, 1)
# The customers of this many sales are looked up faster than their days are read.
_FEW = 3_000
_ANY_EVIDENCE = """
    select min(day) from silver.sales where parent_key is not null or origin_key is not null
"""


class Commit:
    def __init__(self, session: Session, config: Config, number: int, run_id: int) -> None:
        self.session = session
        self.config = config
        self.id = number
        self.run_id = run_id  # 0 where no run made it
        self.is_replay = False
        self.unfolded_sales: list[pl.Series] = []  # the refs of versions that were just written
        self.has_folded_sales = False
        self.folded_count = 0  # of the payments and orders that were touched
        # The first and last days of the sales that were folded, in no order.
        self.folded_days: list[date] = []
        # Sales are folded again that may well come out as they were.
        self.is_revising = False
        # What attribution must look at again when the commit ends.
        self.first_lead_record: int | None = None  # the customers of those from it on are refolded
        self.has_new_trackings = False
        self.has_changed_spend = False
        self.weighs_all_evidence = False

    def run(self, script: str, /, **params: Any) -> None:
        """As `session.run`, with the parameters `commit` and `zone`."""
        self.session.run(script, commit=self.id, zone=self.config.timezone, **params)

    def touch_leads(self, from_record: int = 0) -> None:
        earlier = self.first_lead_record
        self.first_lead_record = from_record if earlier is None else min(earlier, from_record)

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
    _attribute(commit)
    _fold_leads(commit)
    session.adapt_to_growth()
    _settle_sales(commit)
    at = clock.now()
    if last:
        # Hosts' clocks differ, and commits must stay in order by time too.
        at = max(at, last["committed_at"] + timedelta(microseconds=1))
    session.insert(
        "control.commits", id=commit.id, cause=cause, run_id=commit.run_id or None, committed_at=at
    )


def _attribute(commit: Commit) -> None:
    if commit.has_changed_spend or commit.has_new_trackings:
        commit.run(fold("identify_places"))
        commit.run(fold("attribute"), everything=commit.has_changed_spend)
        within = "origin_key in (select origin_key from attributed)"
        changed = commit.bring_up_to_date("silver.attributions", "attributed", "origin_key", within)
        # A tracking may have gained or lost its campaign.
        commit.weighs_all_evidence |= commit.has_changed_spend and changed > 0


def _fold_leads(commit: Commit) -> None:
    if commit.first_lead_record is not None:
        commit.run(fold("touch_leads"), first_record=commit.first_lead_record)
        commit.run(fold("fold_leads"))
        within = "customer in (select customer from touched_leads)"
        keys = "source, customer, created_at"
        commit.weighs_all_evidence |= (
            commit.bring_up_to_date("silver.leads", "folded_leads", keys, within) > 0
        )


def _find_given_up(commit: Commit) -> None:
    days, sales = commit.folded_days, "silver.sales"
    # A payment is a retry of those up to three days before it was paid, which may be weeks later.
    first, last = (min(days) - timedelta(4), max(days) + timedelta(60)) if days else (None, None)
    is_few = 0 < commit.folded_count <= _FEW and ALL_DAYS[0] not in days
    if is_few and commit.session.has_indexes:
        commit.run(fold("gather_customers_sales"), first_day=first, last_day=last)
        sales = "customers_sales"
    commit.run(fold("find_given_up").format(sales=sales), first_day=first, last_day=last)


def _settle_sales(commit: Commit) -> None:
    """What depends on other sales, on leads or on spend, and so on the commit as a whole."""
    session, days, settings = commit.session, commit.folded_days, commit.config.attribution
    names = [name for name in session.columns("silver.sales") if not name.startswith("known_")]
    columns = ", ".join(names)

    def rewrite(**changes: str) -> None:
        if session.value("select 1 from changed limit 1"):
            values = ", ".join(f"{changes.get(name, f'sales.{name}')} as {name}" for name in names)
            assignments = ", ".join(f"{name} = {value}" for name, value in changes.items())
            script = fold("rewrite_sales")
            commit.run(script.format(columns=columns, new_values=values, assignments=assignments))
            commit.has_folded_sales = True

    _find_given_up(commit)
    pending = "case when changed.given_up is null then amount else 0 end"
    rewrite(given_up="changed.given_up", pending=pending)
    days = [*ALL_DAYS] if commit.weighs_all_evidence else days
    has_more = bool(settings.rule or session.value("select control.has_leads()"))
    if days and (has_more or session.value(_ANY_EVIDENCE)):
        commit.run(
            fold("weigh_evidence"),
            first_day=min(days),
            last_day=max(days),
            has_more=has_more,
            has_overrides=any(rule.override for rule in settings.rule),
            picks_last=settings.lead_pick == "last",
            lead_window=int(settings.lead_window.total_seconds()),
        )
        rewrite(origin_key="changed.origin_key", evidence="changed.evidence")
    rollups.keep_up(session, commit.id, has_new_sales=commit.has_folded_sales)
    if commit.is_revising:
        commit.run(fold("keep_unchanged_sales").format(columns=columns))
