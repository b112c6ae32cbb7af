"""`sync`: a run per source, side by side, each under its own lock and with its own record."""

from contextlib import suppress
from contextvars import copy_context
from datetime import date
from threading import Event, Thread
from typing import Any

from msgspec import Struct, field
from structlog.contextvars import bound_contextvars

from netroas.pipeline.api import ApiLoad
from netroas.pipeline.inbox import drain
from netroas.pipeline.rates import RatesLoad
from netroas.sources.base import (
    ApiSource,
    RateSource,
    Source,
    StoppedError,
    TableSettings,
    TableSource,
)
from netroas.sources.webhooks import WebhookSource, has_only_webhooks, takes_webhooks
from netroas.support.activity import current_activity
from netroas.support.errors import FileRefusedError, NetroasError, WarehouseError
from netroas.support.logs import log
from netroas.support.translation import t
from netroas.warehouse import runs
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import AlreadyRunningError
from netroas.warehouse.runs import Run

# After Ctrl-C, how long the runs get to record that they stopped.
_GRACE_SECONDS = 5


class Sync(Struct, kw_only=True):
    since: date | None = None
    sweep: bool = False
    today: bool = False
    # Once set, runs end at their next record or wait. What they have committed stays.
    stop: Event = field(default_factory=Event)

    def heed_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError


def sync_sources(warehouse: Warehouse, sources: dict[str, Source[Any]], how: Sync) -> list[Run]:
    # Another project's database, or a newer one, is the caller's error and no source's.
    with suppress(WarehouseError), warehouse.reading():
        pass
    results = {name: runs.new_run(name) for name in sources}
    banks = {name for name, source in sources.items() if isinstance(source, RateSource)}

    def work(name: str) -> None:
        if name in banks:  # which rates are needed depends on what the others bring
            for other in sources.keys() - banks:
                threads[other].join()
        with bound_contextvars(source=name):
            results[name] = _sync_source(warehouse, sources[name], results[name], how)

    threads = {
        name: Thread(target=copy_context().run, args=(work, name), daemon=True)
        for name in sorted(sources, key=banks.__contains__)
    }
    for thread in threads.values():
        thread.start()
    try:
        for thread in threads.values():
            thread.join()
    except BaseException:
        how.stop.set()
        for thread in threads.values():
            thread.join(_GRACE_SECONDS)
        raise
    return list(results.values())


def _sync_source(warehouse: Warehouse, source: Source[Any], run: Run, how: Sync) -> Run:
    source.stop = how.stop
    try:
        if isinstance(source, WebhookSource) and takes_webhooks(source.settings):
            _load_inbox(warehouse, source, run)
        if not has_only_webhooks(source.settings):
            with warehouse.holding(run["source"]) as held:
                _run(held, source, run, how)
    except StoppedError:
        runs.finish(run)["state"] = "stopped"
    except AlreadyRunningError:
        log.warning("left alone, since it is already running")
        with suppress(WarehouseError), warehouse.reading() as session:
            run = runs.running_sync(session, run["source"]) or run
        run["warnings"].append(
            t("Another sync of this source is already running, and was left alone.")
        )
        return run
    except Exception as error:
        # The database is what failed, so the run is recorded from a new connection, if at all.
        runs.finish(run, error)
        with suppress(NetroasError), warehouse.writing() as session:
            runs.require_running(session, run)
            runs.save(session, run)
    counts = {key: value for key, value in run.items() if key.startswith("rows_")}
    if run["error"]:
        log.error("failed", run=run["id"], error=run["error"], **counts)
    else:
        log.info("finished", run=run["id"], state=run["state"], **counts)
    return run


def _load_inbox(warehouse: Warehouse, source: WebhookSource[Any], run: Run) -> None:
    """Its batches are runs of their own. Where there is no API to read, `run` is their sum."""
    batches = list(drain(warehouse, run["source"], source))
    run["warnings"] += filter(None, (batch["error"] for batch in batches))
    if has_only_webhooks(source.settings):
        for batch in batches:
            run["id"] = batch["id"]
            _add_up(run, batch)
        runs.finish(run)


def _add_up(run: Run, part: Run) -> None:
    run["rows_read"] += part["rows_read"]
    run["rows_written"] += part["rows_written"]
    run["rows_rejected"] += part["rows_rejected"]
    run["warnings"] += part["warnings"]


def _run(warehouse: Warehouse, source: Source[Any], run: Run, how: Sync) -> None:
    name = run["source"]
    # Committed before anything else, so that a run that dies leaves a trace.
    with warehouse.writing() as session:
        stored = runs.register_source(session, name, source.settings.type)
        runs.mark_dead(session, name)
        runs.start(session, run, "sync")
    is_fresh = True
    try:
        with source.resources:
            if isinstance(source, ApiSource):
                loader = RatesLoad if isinstance(source, RateSource) else ApiLoad
                load = loader(warehouse, source, run, how.heed_stop)
                load.load(stored, since=how.since, sweep=how.sweep, today=how.today)
            elif isinstance(source, TableSource):
                is_fresh = _load_tables(warehouse, source, run, how) or not stored["fresh_at"]
        runs.finish(run)
    except StoppedError:
        runs.finish(run)["state"] = "stopped"
    except WarehouseError:
        raise
    except Exception as error:
        log.debug("traceback", exc_info=True)
        runs.finish(run, error)
    run["warnings"] += dict.fromkeys(source.warnings)
    with warehouse.writing() as session:
        runs.require_running(session, run)
        runs.save(session, run)
        if run["state"] == "ok" and is_fresh:
            runs.update_source(session, name, fresh_at=run["finished_at"])


def _load_tables(warehouse: Warehouse, source: TableSource[Any], run: Run, how: Sync) -> bool:
    """Whether any file was new. One that is refused fails the run, once the others are loaded."""
    from netroas.pipeline.files import Import, Outcome, load_file
    from netroas.sources.tables.reading import ReadOptions

    settings: TableSettings = source.settings
    options = ReadOptions(
        locale=settings.locale,
        timezone=settings.timezone,
        currency=settings.currency,
        columns=settings.columns,
        encoding=settings.encoding,
        layout=settings.layout,
    )
    plan = Import(options=options, source=run["source"], skip_bad_rows=True, is_rewritten=True)
    has_news, refusals = False, []
    for path in source.files():
        how.heed_stop()
        current_activity().file = path.name
        outcome = Outcome(runs.new_run(run["source"]))
        try:
            load_file(warehouse, path, plan, outcome, lambda *_: how.heed_stop())
        except FileRefusedError as error:
            refusals.append(str(error))
            continue
        has_news = has_news or outcome.run["id"] is not None
        _add_up(run, outcome.run)
    if refusals:
        raise FileRefusedError("\n".join(refusals))
    return has_news
