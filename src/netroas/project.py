"""The public facade. The CLI, the web app and Airflow all call these methods, and nothing else."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, Literal, Self, get_args

from netroas.config import check_source_name, load_config, unknown
from netroas.errors import UsageError
from netroas.i18n import Language, speaking
from netroas.reports.options import Filters, parse_day, parse_days, parse_filters, parse_time
from netroas.secrets import Secrets
from netroas.sources import source_class
from netroas.sources.base import Context, Source
from netroas.warehouse import Warehouse
from netroas.warehouse.engine import Session

Result = dict[str, Any]


class Project:
    """A folder with a netroas.toml. It holds no connection, and may be shared between threads.

    Each method gives what its command prints as JSON, with money as `Decimal`, days as `date` and
    times as `datetime`. `secrets` is asked for a variable before the environment and `.env` are.
    `language` overrides the project's, for messages.
    """

    def __init__(
        self,
        folder: str | PathLike[str] | None = None,
        *,
        secrets: Callable[[str], str | None] | None = None,
        language: Language | None = None,
    ) -> None:
        self.folder = Path(folder or os.environ.get("NETROAS_PROJECT") or ".").resolve()
        self._config = load_config(self.folder)
        self._secrets = Secrets(self.folder, secrets)
        if language not in (None, *get_args(Language)):
            raise unknown("language", str(language), get_args(Language))
        self.language = language or self._config.language

    @property
    def name(self) -> str:
        return self._config.name

    @property
    def timezone(self) -> str:
        return self._config.timezone

    @classmethod
    def init(
        cls,
        folder: str | PathLike[str] = ".",
        *,
        timezone: str = "America/Sao_Paulo",
        currency: str = "BRL",
        language: str = "en",
    ) -> Self:
        """Write a commented project. One that exists is never overwritten."""
        from netroas.starter import write_project

        path = Path(folder).resolve()
        write_project(path, timezone=timezone, currency=currency.upper(), language=language)
        return cls(path)

    @classmethod
    def demo(cls, folder: str | PathLike[str] = "netroas-demo", *, language: str = "en") -> Self:
        """Build a project of fictional data, or build it anew. Anything else there is refused."""
        from netroas.demo import build

        path = Path(folder).resolve()
        build(path, language, lambda file, to: cls(path).import_files(file, source=to)["runs"][0])
        return cls(path)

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
        progress: Callable[[str, int, int], None] = lambda name, done, total: None,
    ) -> Result:
        """Load each file whole or not at all. A refused one is a failed run, not an exception.

        A failed run's `settled_by` names the options that would settle it. A dry run stores
        nothing, and adds to each run how its file was `understood`.
        """
        from netroas.pipeline.files import Import, import_file
        from netroas.sources.tables.reading import ReadOptions

        if source is not None:
            check_source_name(source.strip())
        if overlap not in (None, "replace", "keep"):
            raise unknown("overlap", str(overlap), ("replace", "keep"))
        first, last = parse_days(first_day, last_day, None, self._config.zone)
        options = ReadOptions(
            locale=locale,
            timezone=timezone,
            currency=currency,
            first_day=first,
            last_day=last,
            columns=dict(columns or {}),
            encoding=encoding,
        )
        how = Import(
            options=options,
            source=source,
            overlap=overlap,
            skip_bad_rows=skip_bad_rows,
            dry_run=dry_run,
        )
        with self._warehouse() as warehouse:
            return {"runs": [import_file(warehouse, Path(path), how, progress) for path in paths]}

    def undo(self, run_id: int) -> Result:
        """Take one import back, as if it had never happened."""
        from netroas.pipeline.undo import undo_import

        with self._warehouse() as warehouse:
            return {"undone": undo_import(warehouse, run_id)}

    def sync(
        self,
        *sources: str,
        since: date | str | None = None,
        sweep: bool = False,
        stop: Event | None = None,
        dry_run: bool = False,
    ) -> Result:
        """Load from the named sources, or from all. A failure is a failed run, not an exception.

        Setting `stop` ends the runs at their next record or wait. A dry run reads the last few
        days and stores nothing. It adds to each run its `days`, `net_mismatches` and `left_out`.
        """
        from netroas.pipeline.alerts import Alerts
        from netroas.pipeline.dry_run import dry_runs
        from netroas.pipeline.sync import Sync, sync_sources

        configured = self._config.sources
        for name in sources:
            if name not in configured:
                raise unknown("source", name, configured)
            if not configured[name].enabled:
                raise UsageError(f"The source {name} has enabled = false in netroas.toml.")
        chosen = {
            name: self._source(name) for name in sources or configured if configured[name].enabled
        }
        how = Sync(since=parse_day(since, "--since"), sweep=sweep, stop=stop or Event())
        if dry_run:
            with speaking(self.language):
                return {"runs": dry_runs(self._config, chosen, how)}
        with self._warehouse() as warehouse:
            alerts = Alerts(warehouse, self._secrets)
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
    ) -> Result:
        """Both days are inclusive, and default to all that is stored."""
        from netroas.reports.envelope import make_report
        from netroas.reports.scope import Query

        zone = self._config.zone
        first, last = parse_days(first_day, last_day, period, zone)
        query = Query(
            first_day=first,
            last_day=last,
            by=by,
            filters=parse_filters(filters),
            as_of=None if as_of is None else parse_time(as_of, "--as-of", zone),
            horizon=horizon,
        )
        with self._warehouse() as warehouse:
            return make_report(warehouse, name, query)

    def explain(
        self,
        since: datetime | str,
        *,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
    ) -> Result:
        """Why the period's `roas` total differs from what it was at `since`, cause by cause."""
        from netroas.reports.explain import explain

        zone = self._config.zone
        first, last = parse_days(first_day, last_day, None, zone)
        with self._warehouse() as warehouse:
            return explain(warehouse, parse_time(since, "--since", zone), first, last)

    def trace(self, payment_id: str) -> Result:
        """Every version of the payments with this id, and where each of their fields came from."""
        from netroas.reports.trace import trace

        with self._warehouse() as warehouse:
            return trace(warehouse, payment_id)

    def replay(self, *sources: str, dry_run: bool = False) -> Result:
        """Normalise the raw records again, of the named sources or of all, and say what changed."""
        from netroas.pipeline.replay import replay
        from netroas.reports.diff import comparing

        with self._warehouse() as warehouse, comparing() as comparison:
            with (warehouse.trying if dry_run else warehouse.writing)() as session:
                comparison.note(session, self._config, is_after=False)
                done = replay(session, self._config, self._context, sources)
                comparison.note(session, self._config, is_after=True)
            return {**comparison.result(), **done}

    def diff(self, other: "Project | str | PathLike[str]") -> Result:
        """Compare this project's whole output (`before`) with another's (`after`), read-only."""
        from netroas.reports.diff import diff

        # An empty path must not stand for $NETROAS_PROJECT.
        other = other if isinstance(other, Project) else Project(Path(other))
        with other._warehouse() as theirs, self._warehouse() as own:
            return diff(own, theirs, is_same_project=other.folder == self.folder)

    def forget(self, customer: str, *, source: str | None = None) -> Result:
        """Erase a person for good. `source` says whose identifier it is, if it is no e-mail."""
        from netroas.pipeline.forget import forget

        with self._warehouse() as warehouse:
            return forget(warehouse, customer, source)

    def status(self, *, runs: int = 0, alert: bool = False) -> Result:
        """Each source's state, and the latest `runs` runs. `alert` is as in `check`."""
        from netroas.reports.status import status

        with self._warehouse() as warehouse:
            if alert:
                self._announce_changes(warehouse)
            return status(warehouse, runs)

    def check(self, *, alert: bool = True) -> Result:
        """Run every check on the stored data, and alert for sources whose state has changed."""
        from netroas.reports.checks import run_checks

        with self._warehouse() as warehouse:
            if alert:
                self._announce_changes(warehouse)
            return run_checks(warehouse)

    def serve(self, *, host: str = "127.0.0.1", port: int = 8000, schedule: bool = False) -> None:
        """Serve the dashboard and the API until SIGINT or SIGTERM. `schedule` also runs syncs."""
        from netroas.web.server import serve

        def reopen(language: Language | None) -> Project:
            secrets = self._secrets.find
            return Project(self.folder, secrets=secrets, language=language or self.language)

        serve(reopen, self._secrets.find("NETROAS_TOKEN"), host=host, port=port, schedule=schedule)

    @contextmanager
    def _warehouse(self) -> Iterator[Warehouse]:
        with speaking(self.language):
            yield Warehouse.open(self.folder, self._config, self._secrets, self._catch_up)

    def _catch_up(self, session: Session, edition: int) -> None:
        from netroas.pipeline.replay import catch_up

        catch_up(session, self._config, self._context, edition)

    def _reloaded(self) -> Self:
        """The same project, with netroas.toml as it is now."""
        fresh = copy(self)
        fresh._config = load_config(self.folder)
        return fresh

    def _announce_changes(self, warehouse: Warehouse) -> None:
        if self._config.alerts.urls_env:
            from netroas.pipeline.alerts import Alerts

            Alerts(warehouse, self._secrets).announce_changes()

    @property
    def _context(self) -> Context:
        config = self._config
        return Context(
            folder=self.folder, zone=config.zone, currency=config.currency, secrets=self._secrets
        )

    def _source(self, name: str) -> Source[Any]:
        settings = self._config.sources[name]
        return source_class(settings.type)(settings, self._context)
