"""`replay`: the stored raw records, normalised and folded again by today's code."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import msgspec
import polars as pl

from netroas.pipeline.forget import conceal
from netroas.pipeline.versions import Platform, normalise_payloads, whole_days
from netroas.records.frames import Kind, Normalised
from netroas.settings.models import Config
from netroas.sources import SOURCE_TYPES, layouts, source_class
from netroas.sources.base import ApiSource, Context, Settings
from netroas.sources.tables.reading import Reading
from netroas.sources.webhooks import WebhookSource
from netroas.support.errors import unknown
from netroas.support.logs import log
from netroas.support.translation import plural
from netroas.warehouse import raw, runs
from netroas.warehouse.commit import Commit, committing
from netroas.warehouse.engines.base import Row, Session
from netroas.warehouse.folds import goods, leads, rollups, sales, spend, visits
from netroas.warehouse.history import erasure
from netroas.warehouse.history.revision import Revision


def replay(session: Session, config: Config, context: Context, names: Sequence[str]) -> Row:
    stored = {row["name"]: row for row in runs.sources(session)}
    for name in names:
        if name not in stored and name not in config.sources:
            raise unknown("source", name, {**stored, **config.sources})
    read, warnings = 0, []
    with committing(session, config, "replay") as commit:
        commit.is_replay = commit.is_revising = commit.has_changed_spend = True
        commit.touch_leads()
        rollups.discard(session)
        revision = Revision(commit)
        for name in sorted(stored.keys() & (names or stored)):
            source = _SourceReplay(commit, revision, name, _platform(stored[name], config, context))
            source.replay()
            read += source.records_read
            if source.records_unread:
                message = plural(
                    "{count} record of {source} stays as it was read, since this netroas has no"
                    " connector of the type {type}.",
                    "{count} records of {source} stay as they were read, since this netroas has"
                    " no connector of the type {type}.",
                    source.records_unread,
                    source=name,
                    type=stored[name]["type"],
                )
                warnings.append({"code": "not_replayed", "message": message})
        spend.refold_rates(commit)
        goods.refold_unit_costs(commit)
    return {"records_read": read, "records_changed": revision.changed_records, "warnings": warnings}


def _platform(stored: Row, config: Config, context: Context) -> Platform | None:
    """What reads the source's JSON records, whether netroas.toml still has the source or not."""
    configured = config.sources.get(stored["name"])
    is_same = configured and configured.type == stored["type"]
    for settings in filter(None, (None if is_same else Settings(type=stored["type"]), configured)):
        kind = source_class(settings.type) if settings.type in SOURCE_TYPES else None
        if kind and issubclass(kind, ApiSource | WebhookSource):
            source = kind(settings, context)
            if stored["timezone"] and not settings.timezone:
                source.zone = ZoneInfo(stored["timezone"])
            return source
    return None


class _SourceReplay:
    def __init__(
        self, commit: Commit, revision: Revision, name: str, platform: Platform | None
    ) -> None:
        self.commit, self.session, self.revision = commit, commit.session, revision
        self.name, self.platform = name, platform
        self.records_read = self.records_unread = 0

    def replay(self) -> None:
        session, name = self.session, self.name
        if self.platform and self.platform.provides in ("traffic", "search"):
            visits.clear(session, name, self.platform.provides)
        readings = {run["id"]: run["file_reading"] for run in runs.of_files(session)}
        for records in raw.stored(session, name):
            own = records["run_id"].replace_strict(readings, default=None, return_dtype=pl.String)
            for (reading,), batch in records.group_by(own.alias("reading"), maintain_order=True):
                self._read(batch, msgspec.json.decode(reading, type=Reading) if reading else None)
        erasure.keep_up(self.commit)
        sales.refold_source(self.commit, name)
        self.revision.clear_listed_days(name)
        spend.refold(self.commit, source=name)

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
        frames, ids = raw.traced(normalised, batch), batch["record_id"]
        frame = frames.get(kind)
        if kind in ("sales", "items"):
            with revision.of_records("silver.item_versions", ids) as fresh:
                if "items" in frames:
                    goods.add_items(commit, name, frames, into=fresh)
        if kind == "sales":
            with revision.of_records("silver.sale_versions", ids) as fresh:
                if frame is not None:
                    sales.add_versions(commit, name, frame, into=fresh)
        elif kind == "leads":
            with revision.of_records("silver.lead_versions", ids) as fresh:
                if frame is not None:
                    leads.add_versions(commit, name, frame, into=fresh)
        elif kind == "rates":
            with revision.of_records("silver.rate_versions", ids) as fresh:
                if frame is not None:
                    spend.add_rates(commit, frame, into=fresh)
                    revision.keep_base_currencies()
        elif kind == "unit_costs":
            with revision.of_records("silver.unit_cost_versions", ids) as fresh:
                if frame is not None:
                    goods.add_unit_costs(commit, frame, into=fresh)
        elif kind != "items":
            # What a file clears depends on all of its rows, and waits until they are read.
            with revision.of_records("silver.spend_versions", ids, only_lines=is_file) as fresh:
                if not is_file:
                    spend.clear_days(commit, name, whole_days(batch, normalised), into=fresh)
                if frame is not None:
                    spend.add_versions(commit, name, frame, into=fresh)

    def _rebuild_days(self, kind: Kind, batch: pl.DataFrame, normalised: Normalised) -> None:
        latest = whole_days(batch, normalised).unique("day", keep="last", maintain_order=True)
        frame = raw.traced(normalised, batch).get(kind)
        if frame is not None:
            frame = frame.join(latest, on="record_id", how="semi", maintain_order="left")
        visits.replace_days(self.commit, self.name, kind, latest["day"], frame)


def catch_up(session: Session, config: Config, context: Context, edition: int) -> None:
    """Mends what an earlier netroas misread, and marks what only reading it anew can mend."""
    log.info("reading the stored records again, as this netroas reads them")
    replay(session, config, context, ())
    for run in runs.of_files(session):
        if layouts.is_outdated(msgspec.json.decode(run["file_reading"], type=Reading)):
            runs.mark_outdated(session, run["id"])
    for source in runs.sources(session):
        platform = _platform(source, config, context)
        if isinstance(platform, ApiSource) and edition < platform.whole_since_edition:
            runs.start_over(session, source["name"])
