"""Loading one file, in one transaction: whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
import polars as pl
from msgspec import Struct

from netroas.pipeline.forget import conceal
from netroas.pipeline.overlap import Overlap, refuse_other_spend, refuse_second_gateway
from netroas.pipeline.versions import add_records, fold_added
from netroas.records.frames import Normalised, in_batches
from netroas.sources import layouts
from netroas.sources.tables.reading import ReadOptions, Span
from netroas.sources.tables.table import Table
from netroas.support import clock
from netroas.support.errors import FileRefusedError, NetroasError, UsageError, WarehouseError
from netroas.support.threads import alongside, map_in_background
from netroas.support.translation import t
from netroas.warehouse import contents, limits, raw, runs
from netroas.warehouse.commit import Commit, committing
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Session
from netroas.warehouse.engines.faults import TooLargeError
from netroas.warehouse.folds import goods, spend
from netroas.warehouse.history import withdrawal
from netroas.warehouse.runs import Run

# A file's name, the rows done, and the rows in all.
Progress = Callable[[str, int, int], None]

PLAIN_SOURCE = "files"
_BATCH_ROWS = 50_000
_LARGE_BYTES = 4 * 2**20


class Import(Struct, kw_only=True):
    """How a file is to be loaded."""

    options: ReadOptions
    source: str | None = None
    overlap: Overlap | None = None
    skip_bad_rows: bool = False
    dry_run: bool = False
    # A sheet, or a file in a synced folder: its new state replaces its old one.
    is_rewritten: bool = False


class Outcome(Struct):
    run: Run
    # Of a dry run: how the file was understood, and what loading it would do.
    preview: dict[str, Any] | None = None
    effect: dict[str, Any] | None = None


class _DryRunError(Exception):
    """Rolls the transaction back."""


def import_file(
    warehouse: Warehouse, path: Path, how: Import, progress: Progress
) -> dict[str, Any]:
    """A refusal is an outcome, not an error, so that other files still load."""
    outcome = Outcome(runs.new_run(how.source or PLAIN_SOURCE))
    details: dict[str, Any] = {"file": path.name}
    try:
        # Starting an engine and making its tables take as long as a look through a large file.
        is_large = path.is_file() and path.stat().st_size > _LARGE_BYTES
        with alongside(_get_ready, warehouse) if is_large and not how.dry_run else nullcontext():
            load_file(warehouse, path, how, outcome, progress)
    except UsageError:
        raise
    except (NetroasError, OSError) as error:
        failure = error if isinstance(error, NetroasError) else NetroasError(f"{path}: {error}")
        details["settled_by"] = list(getattr(error, "options", ()))
        outcome.run.update({"id": None, "rows_written": 0, "rows_rejected": 0})
        runs.finish(outcome.run, failure)
        if not how.dry_run and isinstance(error, FileRefusedError):
            try:
                with warehouse.writing() as session:
                    runs.start(session, outcome.run, "import", file_name=path.name)
            except WarehouseError:
                outcome.run["id"] = None
    if how.dry_run:
        details |= {"understood": outcome.preview, "effect": outcome.effect}
    return {**outcome.run, **details}


def _get_ready(warehouse: Warehouse) -> None:
    with suppress(NetroasError), warehouse.reading():  # the load will meet the same error
        pass


def load_file(
    warehouse: Warehouse, path: Path, how: Import, outcome: Outcome, progress: Progress
) -> None:
    config, run = warehouse.config, outcome.run
    with layouts.open_table(
        path, how.options, zone=config.timezone, currency=config.currency
    ) as table:
        run["warnings"] = list(table.warnings)
        outcome.preview = table.preview() if how.dry_run else None
        try:
            with warehouse.writing() as session:
                run["source"] = _choose_source(session, warehouse, table, how.source)
                with committing(session, config, "load") as commit:
                    load = _FileLoad(commit, run, path, table, how)
                    load.load(progress)
                limits.check_sums(session, load.largest)
                if how.dry_run:
                    outcome.effect = load.effect()
                    raise _DryRunError
        except _DryRunError:
            run["id"] = None
        except TooLargeError as error:
            raise FileRefusedError(f"{table.name}: {error}") from None


def _choose_source(session: Session, warehouse: Warehouse, table: Table, named: str | None) -> str:
    platform = table.reading.platform
    types = runs.source_types(session, table.digest, platform)
    types |= {name: settings.type for name, settings in warehouse.config.sources.items()}
    if named is None:
        own = sorted(name for name, source_type in types.items() if source_type == platform)
        if len(own) > 1:
            raise FileRefusedError(
                "{file}: the project has several sources of this platform ({sources}). "
                "Name one with --source.",
                file=table.name,
                sources=", ".join(own),
                options=("source",),
            )
        named = own[0] if own else (platform or PLAIN_SOURCE).removesuffix("_ads")
    if named not in types:
        # "Meta" beside `meta` would count the same file twice.
        alike = (
            name
            for name in sorted({*types, *warehouse.config.order_links})
            if _loosely(name) == _loosely(named)
        )
        named = next(alike, named.strip())
    if platform and types.get(named, platform) not in (platform, "files", "sheet"):
        raise FileRefusedError(
            "{file} is an export of {platform}, but the source {source} is of {type}. "
            "Name another with --source.",
            file=table.name,
            platform=platform,
            source=named,
            type=types[named],
            options=("source",),
        )
    runs.register_source(session, named, types.get(named, platform or "files"))
    if named not in types:  # whatever it held before was taken back
        runs.update_source(session, named, type=platform or "files")
    return named


def _loosely(name: str) -> str:
    return name.strip().casefold()


class _FileLoad:
    def __init__(self, commit: Commit, run: Run, path: Path, table: Table, how: Import):
        self.commit, self.session = commit, commit.session
        self.run, self.source = run, run["source"]
        self.path, self.table, self.how = path, table, how
        self.reading = msgspec.json.encode(table.reading).decode()
        self.days = f"{how.options.first_day or ''}..{how.options.last_day or ''}"
        # The records that the file holds, whichever run stored them.
        self.sighted = [pl.Series(dtype=pl.Int64)]
        self.largest = Decimal(0)
        self.has_parts = False  # bumps or upsells, beside what was stored before
        self.repeats: int | None = None
        self.supersedes: list[int] = []

    def load(self, progress: Progress) -> None:
        run, table = self.run, self.table
        earlier = runs.of_file(self.session, self.source, table.digest)
        same = (self.source, self.reading, self.days)
        alike = [r for r in earlier if (r["source"], r["file_reading"], r["file_days"]) == same]
        run["rows_read"] = table.row_count
        if alike and self._is_repeat(alike[-1]):
            self.repeats = alike[-1]["id"]
            if not self.how.is_rewritten:
                message = t("The very same file was loaded by run {run}.", run=self.repeats)
                run["warnings"].append(message)
                runs.start(self.session, run, "import", file_name=table.name)
            runs.save(self.session, runs.finish(run))
            return

        self.run_id = self.commit.run_id = runs.start(
            self.session,
            run,
            "file" if self.how.is_rewritten else "import",
            file_name=table.name,
            file_digest=table.digest,
            file_reading=self.reading,
            file_days=self.days,
            overlap=self.how.overlap,
        )
        self.first_record = raw.next_record_id(self.session)
        self._follows_others = self.first_record > 1
        self.supersedes = [other["id"] for other in earlier if other not in alike]
        for other in self.supersedes:
            withdrawal.supersede(self.commit, other, by=self.run_id)

        def show(half: int, share: float) -> None:
            progress(table.name, int((half + share) * table.row_count / 2), table.row_count)

        def shown(batch: pl.DataFrame) -> pl.DataFrame:
            show(0, min(1, (batch["row"][0] - 1) / table.row_count))
            return batch

        batches: Iterator[pl.DataFrame]
        batches = map(shown, map_in_background(self._identified, table.batches(_BATCH_ROWS)))
        # Equal rows of spend, or of items, add up. Equal rows of a sale are one version.
        if table.reading.kind in ("sales", "leads"):
            batches = in_batches(self._unseen(batches), _BATCH_ROWS)
        for batch, normalised in map_in_background(self._normalised, batches):
            self._write(batch, normalised)
        with alongside(lambda: table.span) as span:
            raw.note_sightings(self.session, self.run_id, pl.concat(self.sighted))
            self._settle()
            self._warn_of_stray_items()
            fold_added(self.commit, lambda share: show(1, share))
        self._note_span(span.result())
        self._warn_of_future()
        self._warn_of_renamed_parts()
        runs.save(self.session, runs.finish(run))
        show(1, 1)

    def effect(self) -> dict[str, Any]:
        holders = runs.sources_with_file(self.session, self.table.digest)
        return {
            "totals": contents.of_file(self.session, self.source, self.repeats or self.run_id),
            "repeats": self.repeats,
            "supersedes": self.supersedes,
            "also_in": [source for source in holders if source != self.source],
        }

    def _is_repeat(self, earlier: dict[str, Any]) -> bool:
        if self.how.is_rewritten:
            # A sheet can go back to an earlier state, which then holds again.
            latest = runs.latest_digest(self.session, self.source, self.table.name)
            return latest in (None, self.table.digest)
        may_hide_bad_rows = earlier["rows_rejected"] and not self.how.skip_bad_rows
        return self.how.overlap != "replace" and not may_hide_bad_rows

    def _identified(self, batch: pl.DataFrame) -> pl.DataFrame:
        return raw.identify(batch, self.source, self.reading)

    def _unseen(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in raw.without_repeats(batches):
            if self._follows_others:
                stored = raw.ever_read(self.session, batch, before=self.first_record)
                self.sighted.append(stored["record_id"])
                batch = batch.join(stored, on="row", how="anti", maintain_order="left")
                # Copied, since the few that wait for others would hold the whole batch's text.
                batch = batch.with_columns(pl.col(pl.String) + "")
            yield batch

    def _normalised(self, batch: pl.DataFrame) -> tuple[pl.DataFrame, Normalised]:
        return batch, layouts.normalise(self.table.reading, batch)

    def _write(self, batch: pl.DataFrame, normalised: Normalised) -> None:
        reading = self.table.reading
        self._count_problems(normalised.problems)
        batch, normalised = conceal(
            self.session, self.source, reading.kind, batch, normalised, reading
        )
        kept = raw.keep(self.session, self.run_id, self.source, batch, normalised.problems)
        self.run["rows_written"] += add_records(self.commit, self.source, kept, normalised)
        self.sighted.append(kept["record_id"])
        self.largest = max(self.largest, normalised.largest_amount())
        if self.first_record > 1 and (sales := normalised.frames.get("sales")) is not None:
            self.has_parts |= sales["kind"].is_in(["bump", "upsell"]).any()

    def _warn_of_stray_items(self) -> None:
        if self.table.reading.kind != "items":
            return
        own = self.commit.config.order_links.get(self.source, self.source)
        if stray := contents.stray_items(self.session, own, self.first_record):
            message = t(
                "The source {other} has {count} of these orders, and {source} does not, so their "
                "items count nowhere. Undo this import, and import the file into {other}.",
                other=stray["source"],
                count=stray["orders"],
                source=self.source,
            )
            self.run["warnings"].append(message)

    def _warn_of_renamed_parts(self) -> None:
        if self.has_parts and (
            found := contents.renamed_parts(self.session, self.run_id, self.first_record)
        ):
            message = t(
                'The payment {payment_id} had "{earlier}", and this file gives it "{later}" at the '
                "same price, so both count (cases: {payments}). If the product was only renamed, "
                "undo this import, and load the file again with its former name.",
                **found,
            )
            self.run["warnings"].append(message)

    def _warn_of_future(self) -> None:
        last = self.table.last_dated
        if last and last > clock.latest_today():
            message = t(
                "This file has dates that are still to come, up to {day}. If one is mistyped, "
                "undo this import, and load the file again once it is corrected.",
                day=last,
            )
            self.run["warnings"].append(message)

    def _count_problems(self, problems: pl.DataFrame) -> None:
        if problems.height and not self.how.skip_bad_rows:
            first = problems.sort("row").head(5).select("row", "error").iter_rows()
            lines = [
                t("{file}, row {row}: {error}", file=self.table.name, row=row, error=error)
                for row, error in first
            ]
            lines.append(
                t("Nothing was loaded. Mend the file, or load the rest with --skip-bad-rows.")
            )
            raise FileRefusedError("\n".join(lines), options=("skip-bad-rows",))
        self.run["rows_rejected"] += problems.height

    def _settle(self) -> None:
        kind, overlap = self.table.reading.kind, self.how.overlap
        try:
            if kind == "sales" and overlap != "replace" and self._follows_others:
                refuse_second_gateway(self.commit, self.source, self.first_record)
            if kind == "spend" and overlap is None:
                rewritten = self.table.name if self.how.is_rewritten else None
                refuse_other_spend(self.commit, self.run_id, self.source, rewritten)
        except FileRefusedError as error:
            raise FileRefusedError(f"{self.table.name}: {error}", options=error.options) from None
        if kind == "spend":
            if overlap == "replace" or self.how.is_rewritten:
                spend.clear_listed_days(self.commit, self.run_id, self.first_record)
            self.run["rows_written"] = spend.refold(self.commit, run_id=self.run_id)
        if kind == "rates":
            self.run["rows_written"] = spend.refold_rates(self.commit)
        if kind == "unit_costs":
            self.run["rows_written"] = goods.refold_unit_costs(self.commit)
        if kind == "items":
            orders = goods.sales_of(self.commit, "record_id >= $first", first=self.first_record)
            self.commit.unfolded_sales.append(orders)
            self.commit.is_revising = True

    def _note_span(self, span: Span | None) -> None:
        reading = self.table.reading
        if span and (reading.kind in ("spend", "leads") or reading.has_payments):
            # No file says when it was exported: not before its last row, nor after it was saved.
            last_row = clock.end_of(span.last_day, self.commit.config.zone)
            saved = datetime.fromtimestamp(self.path.stat().st_mtime, UTC)
            read_at = min(max(last_row, span.latest or last_row), saved, clock.now())
            days = (span.first_day, span.last_day)
            zone = self.commit.config.timezone
            runs.note_window(self.commit, self.run, reading.kind, days, zone, read_at)
