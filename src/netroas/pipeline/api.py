"""Reading an API window by window. One is stored while the next are read and normalised."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from netroas.pipeline.forget import conceal
from netroas.pipeline.payloads import Line, as_batch, encode
from netroas.pipeline.plan import Plan, Position, Step
from netroas.pipeline.versions import add_days, add_records, fold_added, normalise_payloads
from netroas.records import LeftOut
from netroas.records.frames import Normalised
from netroas.sources.base import Account, ApiSource
from netroas.support import clock
from netroas.support.activity import current_activity
from netroas.support.errors import SourceError
from netroas.support.logs import log
from netroas.support.threads import in_background, map_in_background
from netroas.support.translation import t
from netroas.warehouse import raw, runs
from netroas.warehouse.commit import Commit, committing
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row
from netroas.warehouse.folds import spend
from netroas.warehouse.runs import Run

# A window that outgrows either is stored in parts, and only its last part moves the watermark.
_BATCH_RECORDS = 50_000
_BATCH_BYTES = 32 * 2**20

_Batch = dict[str, Line]
# Its records, and their meaning if that was worked out ahead.
_Prepared = tuple[pl.DataFrame, Normalised | None]


class ApiLoad:
    def __init__(
        self, warehouse: Warehouse, source: ApiSource[Any], run: Run, heed_stop: Callable[[], None]
    ) -> None:
        self._warehouse, self._source, self._run = warehouse, source, run
        self._name = run["source"]
        self._heed_stop = heed_stop

    def load(self, stored: Row, *, since: date | None, sweep: bool, today: bool) -> None:
        source = self._source
        self._account = account = connect(source, self._name, stored["account"])
        self._now = clock.now()
        position = Position(**{name: stored[name] for name in Position.__struct_fields__})
        self._plan = plan = Plan(source, position, self._now, account.history_from)
        source.origin = clock.start_of(plan.since, plan.zone)
        if account.history_from and (since or plan.starts_over):
            self._warn_of_cut(since or plan.since, account.history_from)
        steps = plan.steps(since=since, sweep=sweep, today=today)
        parts = (
            (in_background(self._prepare, batch), finished)
            for step in steps
            for batch, finished in self._read(step)
        )
        for _ in map_in_background(lambda part: self._store(*part), parts):
            pass

    def _warn_of_cut(self, wanted: date, earliest: date) -> None:
        if wanted < earliest:
            self._source.warnings.append(
                t(
                    "The platform gives nothing from before {earliest}, so the days from "
                    "{wanted} stay incomplete. Import an export for them.",
                    earliest=earliest,
                    wanted=wanted,
                )
            )

    def _read(self, step: Step) -> Iterator[tuple[_Batch, Step | None]]:
        """The window's records in batches. The last comes with the step that it finishes."""
        self._heed_stop()
        current_activity().days = step.window.first_day, step.window.last_day
        log.info("reading", first_day=step.window.first_day, last_day=step.window.last_day)
        raws = (self._source.changes if step.is_feed else self._source.extract)(step.window)
        # By key, so that a record that comes on two pages counts once, in its later state.
        batch: _Batch = {}
        size = 0
        for record in raws:
            self._heed_stop()
            if isinstance(record, LeftOut):
                self._source.leave_out(record)
                continue
            payload = encode(record.payload)
            batch[record.key] = (record.key, payload, record.page, record.read_at)
            size += len(payload)
            if len(batch) >= _BATCH_RECORDS or size >= _BATCH_BYTES:
                yield batch, None
                batch, size = {}, 0
        yield batch, step

    def _prepare(self, batch: _Batch) -> _Prepared:
        """A first reading needs every record's meaning, as days do. Later, few have changed."""
        frame = as_batch(batch.values(), self._name)
        needs_all = self._plan.starts_over or self._source.finds_changes == "days"
        return frame, normalise_payloads(self._source, frame) if needs_all else None

    def _store(self, prepared: Future[_Prepared], finished: Step | None) -> None:
        source = self._source
        frame, meaning = prepared.result()
        # Counted on a copy, since a transaction that fails has written nothing.
        run = self._run.copy()
        with (
            self._warehouse.writing() as session,
            committing(session, self._warehouse.config, "load", run["id"]) as commit,
        ):
            runs.require_running(session, run)
            if frame.height:
                self._write(commit, run, frame, meaning)
            self._settle(commit, run)
            if finished:
                runs.update_source(
                    session,
                    self._name,
                    account=self._account.id,
                    timezone=source.zone.key,
                    **finished.position,
                )
            if finished and finished.covers:
                read_at = self._now - source.latency
                zone = self._plan.zone.key
                runs.note_window(commit, run, source.provides, finished.covers, zone, read_at)
            runs.save(session, run)
        self._run.update(run)

    def _settle(self, commit: Commit, run: Run) -> None:
        """What else each commit does, whether it has brought a record or not."""

    def _write(
        self, commit: Commit, run: Run, batch: pl.DataFrame, meaning: Normalised | None
    ) -> None:
        source, session = self._source, commit.session
        is_daily = source.finds_changes == "days"
        unchanged = raw.same_as_latest(session, batch)
        if is_daily and meaning:
            rows = meaning.frames.get(source.provides)
            run["rows_read"] += 0 if rows is None else rows.height
            # A day that a file has written over since is no longer as the API left it.
            overwritten = spend.overwritten_records(session, self._name, unchanged["record_id"])
            unchanged = unchanged.filter(~pl.col("record_id").is_in(overwritten))
        else:
            run["rows_read"] += batch.height
        batch = batch.join(unchanged, on="row", how="anti", maintain_order="left")
        if not batch.height:
            return
        normalised = meaning.of_rows(batch["row"]) if meaning else normalise_payloads(source, batch)
        batch, normalised = conceal(session, self._name, source.provides, batch, normalised)
        kept = raw.keep(session, commit.run_id, self._name, batch, normalised.problems)
        run["rows_rejected"] += normalised.problems.height
        if is_daily:
            run["rows_written"] += add_days(commit, self._name, source.provides, kept, normalised)
        else:
            run["rows_written"] += add_records(commit, self._name, kept, normalised)
            fold_added(commit)


def connect(source: ApiSource[Any], name: str, stored_account: str | None) -> Account:
    account = source.connect()
    if account.id and stored_account not in (None, account.id):
        raise SourceError(
            "The source {source} holds the account {stored}, but its settings now lead "
            "to {account}. One source is one account: give this one its own.",
            source=name,
            stored=stored_account,
            account=account.id,
        )
    if account.timezone and not source.settings.timezone:
        source.zone = ZoneInfo(account.timezone)
    return account
