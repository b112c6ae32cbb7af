"""Webhook events: into the inbox while the vendor waits, and from there through the pipeline.

An event leaves the inbox only after its load has committed. Loading one again changes nothing, so
neither a crash in between nor a second process at the same work needs a lock.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import polars as pl

from netroas.pipeline.api import connect
from netroas.pipeline.forget import conceal
from netroas.pipeline.payloads import Line, as_batch, decode, encode, without_secrets
from netroas.pipeline.versions import (
    PUSHED,
    SHAPE_ERRORS,
    UNREAD,
    add_records,
    as_bad_record,
    fold_added,
    normalise_payloads,
)
from netroas.records import LeftOut
from netroas.sources import source_class
from netroas.sources.base import ApiSource, Context, Raw
from netroas.sources.http.payloads import key_of
from netroas.sources.webhooks import Delivery, WebhookSettings, WebhookSource, has_only_webhooks
from netroas.support import clock
from netroas.support.errors import BadRecordError, NetroasError
from netroas.support.logs import log
from netroas.support.secrets import mask
from netroas.support.translation import t
from netroas.warehouse import raw, runs
from netroas.warehouse.commit import Commit, committing
from netroas.warehouse.database import Warehouse
from netroas.warehouse.listening import listening
from netroas.warehouse.runs import Run
from netroas.warehouse.sidecar import inbox
from netroas.warehouse.sidecar.inbox import Entry

_MOST_AT_ONCE, _MOST_FETCHED_AT_ONCE = 2000, 50
_DEEPEST_NESTING = 50
_TRIES_TO_STORE = 3
# A sale that cannot be fetched for this long becomes a rejected record.
_GIVE_UP_AFTER = timedelta(days=7)


def entry_for(name: str, source: WebhookSource[Any], delivery: Delivery, secret: str) -> Entry:
    """An authentic delivery, without its proofs."""
    error = None
    try:
        event = source.event_of(delivery)
        _require_shallow(event)
        content = without_secrets(encode(event).decode())
    except SHAPE_ERRORS as fault:
        body = mask(delivery.body.decode(errors="replace")).replace(secret, "***")
        content, error = encode({"body": body}).decode(), _reason(fault)
    return Entry(source=name, source_type=source.settings.type, content=content, error=error)


def drain(
    warehouse: Warehouse, name: str, source: WebhookSource[Any], *, is_patient: bool = False
) -> Iterator[Run]:
    """Load what waits, a run for each batch. It ends at the first sale that cannot be fetched."""
    most = _MOST_FETCHED_AT_ONCE if source.fetches_sales else _MOST_AT_ONCE
    while not source.stop.is_set():
        with warehouse.sidecar() as sidecar:
            entries = inbox.waiting(sidecar, name, most, is_patient=is_patient)
        if not entries:
            return
        for batch in _load(warehouse, name, source, entries):
            yield batch.run
            if batch.failed:
                return
        if len(entries) < most:
            return


def _load(
    warehouse: Warehouse, name: str, source: WebhookSource[Any], entries: list[Entry]
) -> Iterator["_Batch"]:
    """A batch that cannot be stored is halved, so that no event holds up the others for good."""
    batch = _Batch(warehouse, name, source)
    with source.resources:
        batch.read(entries)
    try:
        batch.store()
    except Exception as error:
        if half := len(entries) // 2:
            yield from _load(warehouse, name, source, entries[:half])
            yield from _load(warehouse, name, source, entries[half:])
        elif entries[0].attempts >= _TRIES_TO_STORE and not entries[0].error:
            entries[0].error = _reason(error)
            yield from _load(warehouse, name, source, entries)
        else:
            with warehouse.sidecar() as sidecar:
                inbox.postpone(sidecar, entries)
            raise
    else:
        yield batch


def drain_for_forgetting(warehouse: Warehouse, context: Context) -> None:
    """Of paused and removed sources too. Events whose sales are fetched name nobody."""
    with warehouse.sidecar() as sidecar:
        waiting = inbox.sources(sidecar)
    for name, source_type in waiting.items():
        settings = warehouse.config.sources.get(name)
        if not settings or settings.type != source_type:
            settings = WebhookSettings(type=source_type)
        source = source_class(source_type)(settings, context)
        if isinstance(source, WebhookSource) and not source.fetches_sales:
            list(drain(warehouse, name, source))


class _Batch:
    def __init__(self, warehouse: Warehouse, name: str, source: WebhookSource[Any]) -> None:
        self._warehouse, self._name, self._source = warehouse, name, source
        self.run = runs.new_run(name)
        self.failed: list[Entry] = []
        self._done: list[Entry] = []
        self._lines: list[Line] = []
        self._left_out: list[LeftOut] = []
        self._error: Exception | None = None
        source.leave_out = self._left_out.append

    def read(self, entries: list[Entry]) -> None:
        self.run["started_at"] = max(entry.arrival for entry in entries)
        seen: set[str] = set()
        at_stake = entries
        try:
            if self._source.fetches_sales and isinstance(self._source, ApiSource):
                with self._warehouse.reading() as session:
                    stored = next((s for s in runs.sources(session) if s["name"] == self._name), {})
                connect(self._source, self._name, stored.get("account"))
            for entry in entries:
                at_stake = [entry]
                if entry.content not in seen:
                    self._lines += self._lines_of(entry)
                    seen.add(entry.content)
                self._done.append(entry)
        except NetroasError as error:
            self._error = error
            for entry in at_stake:
                if clock.now() - entry.arrival < _GIVE_UP_AFTER:
                    self.failed.append(entry)
                else:
                    self._lines.append(_rejected(entry, mask(str(error))))
                    self._done.append(entry)

    def store(self) -> None:
        warehouse, run = self._warehouse, self.run
        with warehouse.writing() as session:
            runs.register_source(session, self._name, self._source.settings.type)
            number = runs.start(session, run, "webhook")
            if self._lines:
                with committing(session, warehouse.config, "load", number) as commit:
                    self._write(commit)
            reasons = dict.fromkeys(record.reason for record in self._left_out)
            run["warnings"] += [t("Left out: {reason}", reason=reason) for reason in reasons]
            run["warnings"] += self._source.warnings
            runs.save(session, runs.finish(run, self._error))
        with warehouse.sidecar() as sidecar:
            inbox.remove(sidecar, self._done)
            inbox.postpone(sidecar, self.failed)
        if self._error:
            log.error("an event waits for its sale", source=self._name, error=run["error"])

    def _lines_of(self, entry: Entry) -> list[Line]:
        if entry.error:
            return [_rejected(entry, entry.error)]
        lines: list[Line] = []
        try:
            for sale in self._source.sales_in(decode(entry.content)):
                if isinstance(sale, LeftOut):
                    self._left_out.append(sale)
                elif isinstance(sale, Raw):
                    lines.append((sale.key, encode(sale.payload), "webhook", sale.read_at))
                else:
                    lines.append((sale.key, encode({PUSHED: sale.payload}), "webhook", None))
        except SHAPE_ERRORS as error:
            lines.append(_rejected(entry, _reason(error)))
        return lines

    def _write(self, commit: Commit) -> None:
        session, run = commit.session, self.run
        batch = as_batch(self._lines, self._name)
        batch = batch.unique(["ref", "fingerprint"], keep="last", maintain_order=True)
        # An event that ever came is a retry. A fetched sale may have returned to an earlier state.
        pushed = batch.filter(pl.col("read_at").is_null())
        retried = raw.ever_read(session, pushed, before=raw.next_record_id(session))
        old = pl.concat([retried, raw.same_as_latest(session, batch)])
        fresh = batch.join(old, on="row", how="anti", maintain_order="left")
        normalised = normalise_payloads(self._source, fresh)
        run["rows_read"] = max(batch.height - self._count_left_out(fresh), 0)
        if run["rows_read"] and has_only_webhooks(self._source.settings):
            self._note_day(commit)
        fresh, normalised = conceal(session, self._name, "sales", fresh, normalised)
        kept = raw.keep(session, commit.run_id, self._name, fresh, normalised.problems)
        run["rows_rejected"] = normalised.problems.height
        run["rows_written"] = add_records(commit, self._name, kept, normalised)
        fold_added(commit)

    def _count_left_out(self, batch: pl.DataFrame) -> int:
        return len({record.key for record in self._left_out}.intersection(batch["key"]))

    def _note_day(self, commit: Commit) -> None:
        """The days since the last sale count as heard, unless the silence was too long."""
        zone, now = commit.config.zone, self.run["started_at"]
        before = listening(commit.session, self._name, self._source.settings.stale_after)
        since = before.last_at if before and not before.is_silent_at(now) else now
        first, last = sorted(time.astimezone(zone).date() for time in (since, now))
        if since is now or first < last:
            runs.note_window(commit, self.run, "sales", (first, last), zone.key, now)


def _rejected(entry: Entry, reason: str) -> Line:
    payload = {UNREAD: decode(entry.content), "reason": reason}
    return key_of(payload), encode(payload), "webhook", None


def _reason(error: Exception) -> str:
    return mask(str(as_bad_record(error))).replace("\0", "")


def _require_shallow(value: object, depth: int = 0) -> None:
    if depth > _DEEPEST_NESTING:
        raise BadRecordError("it is nested over {most} deep", most=_DEEPEST_NESTING)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _require_shallow(inner, depth + 1)
