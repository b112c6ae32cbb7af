"""`replay`: the stored raw records, normalised and folded again by today's code."""

from collections.abc import Iterator, Sequence
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import polars as pl

from netroas.config import Config, unknown
from netroas.i18n import t
from netroas.logs import log
from netroas.normalise.frames import TIME, Kind, Normalised
from netroas.pipeline.forget import conceal
from netroas.pipeline.versions import normalise_payloads, whole_days
from netroas.sources import SOURCE_TYPES, layouts, source_class
from netroas.sources.base import ApiSource, Context, Settings
from netroas.sources.tables.reading import Reading
from netroas.warehouse import bronze, erasure, runs, sales, site, spend
from netroas.warehouse.commit import Commit, committing
from netroas.warehouse.engine import Row, Session
from netroas.warehouse.revision import Revision

_BATCH_RECORDS = 50_000
_BATCH_BYTES = 32 * 2**20

# A row of spend may be spread over hundreds of days, so its versions weigh too.
_WEIGHTS = """
    select records.id, coalesce(length(records.payload), 0) + 200 * coalesce(versions.total, 0)
    from bronze.records as records
    left join (
        select record_id, count(*) as total from silver.spend_versions
        where record_id between :first and :last
        group by record_id
    ) as versions on records.id = versions.record_id
    where records.id between :first and :last and records.source = :source
    order by records.id
"""
_RECORDS = """
    select id, run_id, record_key, payload, error, cast(read_at as text)
    from bronze.records
    where id between :first and :last and source = :source and payload is not null
    order by id
"""
_RECORD_COLUMNS = {
    **dict.fromkeys(("row", "run_id"), pl.Int64),
    **dict.fromkeys(("key", "payload", "error", "read_at"), pl.String),
}


def replay(session: Session, config: Config, context: Context, names: Sequence[str]) -> Row:
    stored = {row["name"]: row for row in runs.sources(session)}
    for name in names:
        if name not in stored and name not in config.sources:
            raise unknown("source", name, {**stored, **config.sources})
    read, warnings = 0, []
    with committing(session, config, "replay") as commit:
        commit.is_replay = commit.is_revising = commit.has_changed_spend = True
        revision = Revision(commit)
        for name in sorted(stored.keys() & (names or stored)):
            source = _SourceReplay(commit, revision, name, _platform(stored[name], config, context))
            source.replay()
            read += source.records_read
            if source.records_unread:
                message = t(
                    "{count} records of {source} stay as they were read, since this netroas "
                    "has no connector of the type {type}.",
                    count=source.records_unread,
                    source=name,
                    type=stored[name]["type"],
                )
                warnings.append({"code": "not_replayed", "message": message})
        spend.refold_rates(commit)
    return {"records_read": read, "records_changed": revision.changed_records, "warnings": warnings}


def _platform(stored: Row, config: Config, context: Context) -> ApiSource[Any] | None:
    """What reads the source's API records, whether netroas.toml still has the source or not."""
    configured = config.sources.get(stored["name"])
    candidates = [Settings(type=stored["type"]), *filter(None, [configured])]
    if configured and configured.type == stored["type"]:
        candidates = [configured]
    for settings in candidates:
        kind = source_class(settings.type) if settings.type in SOURCE_TYPES else None
        if kind and issubclass(kind, ApiSource):
            source = kind(settings, context)
            if stored["timezone"] and not settings.timezone:
                source.zone = ZoneInfo(stored["timezone"])
            return source
    return None


class _SourceReplay:
    def __init__(
        self, commit: Commit, revision: Revision, name: str, platform: ApiSource[Any] | None
    ) -> None:
        self.commit, self.session, self.revision = commit, commit.session, revision
        self.name, self.platform = name, platform
        self.records_read = self.records_unread = 0

    def replay(self) -> None:
        session, name = self.session, self.name
        if self.platform and self.platform.provides in ("traffic", "search"):
            session.run(f"delete from silver.{self.platform.provides} where source = :s", s=name)
        of_files = "select id, file_reading from control.runs where source = :source"
        readings = pl.DataFrame(
            session.tuples(of_files, source=name),
            {"run_id": pl.Int64, "reading": pl.String},
            orient="row",
        )
        for first, last in self._batches():
            span = {"source": name, "first": first, "last": last}
            records = self._records(span).join(readings, on="run_id", maintain_order="left")
            for (reading,), batch in records.group_by("reading", maintain_order=True):
                self._read(batch, msgspec.json.decode(reading, type=Reading) if reading else None)
        erasure.keep_up(self.commit)
        sales.refold_source(self.commit, name)
        self.revision.clear_listed_days(name)
        spend.refold(self.commit, "source = :source", source=name)

    def _batches(self) -> Iterator[tuple[int, int]]:
        """Ranges of record ids, oldest first."""
        following = "select min(id) from bronze.records where source = :source and id > :last"
        last = 0
        while first := self.session.value(following, source=self.name, last=last):
            end = first + _BATCH_RECORDS - 1
            size = 0
            for last, weight in self.session.tuples(
                _WEIGHTS, source=self.name, first=first, last=end
            ):
                size += weight
                if size >= _BATCH_BYTES:
                    yield first, last
                    first, size = last + 1, 0
            if first <= last:
                yield first, last

    def _records(self, span: Row) -> pl.DataFrame:
        records = pl.DataFrame(self.session.tuples(_RECORDS, **span), _RECORD_COLUMNS, orient="row")
        # Times travel as text, which is many times faster than as Python's objects.
        read_at = pl.col("read_at").str.to_datetime("%F %T%.f%#z", time_unit="us", time_zone="UTC")
        return records.with_columns(read_at.cast(TIME), record_id="row")

    def _read(self, batch: pl.DataFrame, reading: Reading | None) -> None:
        kind: Kind
        if reading:
            kind, normalised = reading.kind, layouts.normalise(reading, batch)
        elif self.platform:
            kind, normalised = self.platform.provides, normalise_payloads(self.platform, batch)
        else:
            self.records_unread += batch.height
            return
        self.records_read += batch.height
        batch, normalised = conceal(self.session, self.name, kind, batch, normalised, reading)
        self.revision.note_errors(batch, normalised.problems)
        if kind in ("traffic", "search"):
            self._rebuild_days(kind, batch, normalised)
        else:
            self._revise(kind, batch, normalised, is_file=reading is not None)

    def _revise(
        self, kind: Kind, batch: pl.DataFrame, normalised: Normalised, *, is_file: bool
    ) -> None:
        commit, name, revision = self.commit, self.name, self.revision
        frame, ids = bronze.traced(normalised, batch).get(kind), batch["record_id"]
        if kind == "sales":
            with revision.of_records("silver.sale_versions", ids) as fresh:
                if frame is not None:
                    sales.add_versions(commit, name, frame, into=fresh)
        elif kind == "rates":
            with revision.of_records("silver.rate_versions", ids) as fresh:
                if frame is not None:
                    spend.add_rates(commit, frame, into=fresh)
                    revision.keep_base_currencies(fresh)
        else:
            # What a file clears depends on all of its rows, and waits until they are read.
            only = "line_key is not null" if is_file else "true"
            with revision.of_records("silver.spend_versions", ids, only) as fresh:
                if not is_file:
                    spend.clear_days(commit, name, whole_days(batch, normalised), into=fresh)
                if frame is not None:
                    spend.add_versions(commit, name, frame, into=fresh)

    def _rebuild_days(self, kind: Kind, batch: pl.DataFrame, normalised: Normalised) -> None:
        latest = whole_days(batch, normalised).unique("day", keep="last", maintain_order=True)
        frame = bronze.traced(normalised, batch).get(kind)
        if frame is not None:
            frame = frame.join(latest, on="record_id", how="semi", maintain_order="left")
        site.replace_days(self.commit, self.name, kind, latest["day"], frame)


def catch_up(session: Session, config: Config, context: Context, edition: int) -> None:
    """Mends what an earlier netroas misread, and marks what only reading it anew can mend."""
    log.info("reading the stored records again, as this netroas reads them")
    replay(session, config, context, ())
    for run in runs.standing_files(session):
        if layouts.is_outdated(msgspec.json.decode(run["file_reading"], type=Reading)):
            runs.mark_outdated(session, run["id"])
    for source in runs.sources(session):
        platform = _platform(source, config, context)
        if platform and edition < platform.whole_since_edition:
            runs.start_over(session, source["name"])
