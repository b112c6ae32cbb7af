"""A method for each command on an open project. Every front end calls these, and nothing else."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from os import PathLike
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Literal

from netroas.reports.options import Filters, parse_day, parse_days, parse_filters, parse_time
from netroas.settings.locating import checked_language, project_folder
from netroas.settings.models import Config
from netroas.settings.reading import SettingsFile, check_source_name
from netroas.sources import source_class
from netroas.sources.base import Context, Settings, Source
from netroas.support import clock
from netroas.support.callers import current_caller
from netroas.support.errors import NetroasError, SettingsError, UsageError, unknown
from netroas.support.secrets import Secrets
from netroas.support.translation import Language, speaking, t
from netroas.warehouse.database import Warehouse, engine_of
from netroas.warehouse.engines.base import Session, Statements
from netroas.warehouse.sidecar import acts

if TYPE_CHECKING:
    from netroas.alerts import Alerts

Result = dict[str, Any]


class Commands:
    def __init__(
        self,
        folder: str | PathLike[str] | None = None,
        *,
        secrets: Callable[[str], str | None] | None = None,
        language: Language | None = None,
    ) -> None:
        self.folder = project_folder(folder)
        chosen = None if language is None else checked_language(language)
        self._settings = SettingsFile(self.folder, chosen)
        self._secrets = Secrets(self.folder, secrets)
        self.language = chosen or self._config.language

    @property
    def name(self) -> str:
        return self._config.name

    @property
    def timezone(self) -> str:
        return self._config.timezone

    def import_files(
        self,
        *paths: str | PathLike[str],
        source: str | None = None,
        overlap: Literal["replace", "keep"] | None = None,
        skip_bad_rows: bool = False,
        dry_run: bool = False,
        locale: str | None = None,
        timezone: str | None = None,
        currency: str | None = None,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
        columns: Mapping[str, str] | None = None,
        encoding: str | None = None,
        layout: str | None = None,
        progress: Callable[[str, int, int], None] = lambda name, done, total: None,
    ) -> Result:
        """Load each file whole or not at all. A refused one is a failed run, not an exception.

        A failed run's `settled_by` names the options that would settle it. A dry run stores
        nothing, and adds to each run how its file was `understood`, and its `effect`.
        """
        from netroas.pipeline.files import Import, import_file
        from netroas.sources.tables.reading import ReadOptions

        with self._warehouse() as warehouse:
            if source is not None:
                check_source_name(source.strip())
            if overlap not in (None, "replace", "keep"):
                raise unknown("overlap", str(overlap), ("replace", "keep"))
            first, last = parse_days(first_day, last_day, None, warehouse.config.zone)
            options = ReadOptions(
                locale=locale,
                timezone=timezone,
                currency=currency,
                first_day=first,
                last_day=last,
                columns=dict(columns or {}),
                encoding=encoding,
                layout=layout,
            )
            how = Import(
                options=options,
                source=source,
                overlap=overlap,
                skip_bad_rows=skip_bad_rows,
                dry_run=dry_run,
            )
            runs = []
            for path in paths:
                runs.append(run := import_file(warehouse, Path(path), how, progress))
                if not (dry_run or run["error"]):
                    self._record("import", f"#{run['id']} {Path(path).name} → {run['source']}")
            return {"runs": runs}

    def undo(self, run_id: int) -> Result:
        """Take one import back, as if it had never happened."""
        from netroas.pipeline.undo import undo_import

        with self._warehouse() as warehouse:
            undone = undo_import(warehouse, run_id)
        self._record("undo", f"#{run_id}")
        return {"undone": undone}

    def sync(
        self,
        *sources: str,
        since: date | str | None = None,
        sweep: bool = False,
        today: bool = False,
        stop: Event | None = None,
        dry_run: bool = False,
    ) -> Result:
        """Load from the named sources, or from all. A failure is a failed run, not an exception.

        Setting `stop` ends the runs at their next record or wait. A dry run reads the last few
        days and stores nothing. It adds to each run its `days`, `net_mismatches` and `left_out`.
        With `today`, an ad account reads no earlier day, unless one is owed.
        """
        from netroas.pipeline.dry_run import dry_runs
        from netroas.pipeline.sync import Sync, sync_sources

        config = self._settings.last_good()
        with self._in_use():
            chosen = self._enabled_sources(config, sources)
            how = Sync(
                since=parse_day(since, "--since"), sweep=sweep, today=today, stop=stop or Event()
            )
            if dry_run:
                return {"runs": dry_runs(config, chosen, how)}
        # Schedulers call from Python, and the runs tell all there is of those.
        if chosen and current_caller().via != "python":
            self._record("sync", ", ".join(chosen))
        with self._warehouse(config) as warehouse:
            alerts = self._alerts(warehouse)
            alerts.before_sync()
            runs = sync_sources(warehouse, chosen, how)
            alerts.after_sync(runs)
        return {"runs": runs}

    def report(
        self,
        name: str = "roas",
        *,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
        period: str | None = None,
        by: str | None = None,
        filters: Filters = None,
        as_of: datetime | str | None = None,
        horizon: int | None = None,
        basis: str | None = None,
    ) -> Result:
        """Both days are inclusive, and default to all that is stored."""
        from netroas.reports.making import make_report
        from netroas.reports.scope import Query

        with self._warehouse() as warehouse:
            zone = warehouse.config.zone
            first, last = parse_days(first_day, last_day, period, zone)
            query = Query(
                first_day=first,
                last_day=last,
                by=by,
                filters=parse_filters(filters),
                as_of=None if as_of is None else parse_time(as_of, "--as-of", zone),
                horizon=horizon,
                basis=basis,
            )
            return make_report(warehouse, name, query)

    def close(self, month: str) -> Result:
        """Freeze an ended month of the statement, such as "2026-05", on both bases."""
        from netroas.reports.finance.closing import close

        with self._warehouse() as warehouse:
            result = close(warehouse, month)
        self._record("close", result["month"])
        return result

    def reopen(self, month: str) -> Result:
        """Let a closed month follow its data again."""
        from netroas.reports.finance.closing import reopen

        with self._warehouse() as warehouse:
            result = reopen(warehouse, month)
        self._record("reopen", result["month"])
        return result

    def explain(
        self,
        since: datetime | str,
        *,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
        listed: int | None = None,
    ) -> Result:
        """Why the period's `roas` total differs from what it was at `since`, cause by cause.

        Each cause has its `listed` largest items, by default 20.
        """
        from netroas.reports.history.explain import explain

        with self._warehouse() as warehouse:
            zone = warehouse.config.zone
            first, last = parse_days(first_day, last_day, None, zone)
            return explain(warehouse, parse_time(since, "--since", zone), first, last, listed)

    def trace(self, payment_id: str) -> Result:
        """Every version of the payments with this id, or else of this order's, field by field."""
        from netroas.reports.history.trace import trace

        with self._warehouse() as warehouse:
            return trace(warehouse, payment_id)

    def replay(self, *sources: str, dry_run: bool = False) -> Result:
        """Normalise the raw records again, of the named sources or of all, and say what changed."""
        from netroas.pipeline.replay import replay
        from netroas.reports.history.diff import comparing

        with self._warehouse() as warehouse, comparing() as comparison:
            writing = warehouse.writing_then_rolling_back if dry_run else warehouse.writing
            with writing() as session:
                comparison.note(session, is_after=False)
                done = replay(session, warehouse.config, self._context(warehouse.config), sources)
                comparison.note(session, is_after=True)
            if not dry_run:
                self._record("replay", ", ".join(sources))
            return {**comparison.result(), **done}

    def diff(self, other: "Commands | str | PathLike[str]") -> Result:
        """Compare this project's whole output (`before`) with another's (`after`), read-only."""
        from netroas.reports.history.diff import diff

        # An empty path must not stand for $NETROAS_PROJECT.
        other = other if isinstance(other, Commands) else Commands(Path(other))
        with other._warehouse() as theirs, self._warehouse() as own:
            return diff(own, theirs, is_same_project=other.folder == self.folder)

    def forget(self, customer: str, *, source: str | None = None) -> Result:
        """Erase a person for good. `source` says whose identifier it is, if it is no e-mail."""
        from netroas.pipeline.forget import forget
        from netroas.pipeline.inbox import drain_for_forgetting

        with self._warehouse() as warehouse:
            drain_for_forgetting(warehouse, self._context(warehouse.config))
            erased = forget(warehouse, customer, source)
        self._record("forget")
        return erased

    def status(self, *, runs: int = 0, alert: bool = False) -> Result:
        """Each source's state, and the latest `runs` runs. `alert` sends whatever is due."""
        from netroas.reports.health.status import status

        with self._warehouse(self._settings.last_good()) as warehouse:
            if alert:
                self._alerts(warehouse).send_due()
            return status(warehouse, runs)

    def check(self, *, alert: bool = True, findings: int = 0) -> Result:
        """Run every check on the stored data, and alert for sources whose state has changed.

        With `findings`, each check also lists up to that many of its faults.
        """
        from netroas.reports.health.checks import run_checks

        with self._warehouse() as warehouse:
            if alert:
                self._alerts(warehouse).announce_changes()
            return run_checks(warehouse, findings)

    def alerts(self, *, send: bool = False) -> Result:
        """The rows that fit an alert rule now. `send` tells of those not yet told today."""
        with self._warehouse() as warehouse:
            return {"alerts": self._alerts(warehouse).fitting(send=send)}

    def digest(self, day: date | str | None = None, *, send: bool = False) -> Result:
        """The summary of a day, by default yesterday. `send` sends it, unless it was sent."""
        with self._warehouse() as warehouse:
            chosen = parse_day(day, "--day") or clock.today(warehouse.config.zone) - timedelta(1)
            return self._alerts(warehouse).digest(chosen, send=send)

    @property
    def _config(self) -> Config:
        return self._settings.current()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with speaking(self.language), self._secrets.in_use():
            yield

    @contextmanager
    def _warehouse(self, config: Config | None = None) -> Iterator[Warehouse]:
        config = config or self._config
        with self._in_use():
            try:
                engine = engine_of(self.folder, config, self._secrets)
            except ValueError:  # whose own words may quote the password
                fault = t("{variable} must be a postgresql:// URL.", variable=config.database_env)
                raise SettingsError(fault) from None
            yield Warehouse(engine, self._settings.last_good, self._catch_up)

    @contextmanager
    def _sidecar(self) -> Iterator[Statements]:
        with self._warehouse(self._settings.last_good()) as warehouse, warehouse.sidecar() as open_:
            yield open_

    def _alerts(self, warehouse: Warehouse) -> "Alerts":
        from netroas.alerts import Alerts

        return Alerts(warehouse, self._secrets)

    def _record(self, act: str, subject: str = "") -> None:
        """Who did it. It is done by now, so a failure here must not make it seem otherwise."""
        try:
            with self._sidecar() as sidecar:
                acts.record(sidecar, act, subject)
        except NetroasError as error:
            from netroas.support.logs import log  # which is slow to import

            log.error("who did it was not recorded", act=act, subject=subject, error=str(error))

    def _enabled_sources(self, config: Config, names: tuple[str, ...]) -> dict[str, Source[Any]]:
        chosen = {}
        for name in names or config.sources:
            if (settings := config.sources.get(name)) is None:
                raise unknown("source", name, config.sources)
            if settings.enabled:
                chosen[name] = self._source_of(settings, config)
            elif names:
                raise UsageError(
                    "The source {name} has enabled = false in netroas.toml.", name=name
                )
        return chosen

    def _source_of(self, settings: Settings, config: Config) -> Source[Any]:
        return source_class(settings.type)(settings, self._context(config))

    def _catch_up(self, session: Session, config: Config, edition: int) -> None:
        from netroas.pipeline.replay import catch_up

        catch_up(session, config, self._context(config), edition)

    def _context(self, config: Config) -> Context:
        return Context(
            folder=self.folder, zone=config.zone, currency=config.currency, secrets=self._secrets
        )
