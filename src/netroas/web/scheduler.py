"""`serve --schedule`: a thread per source that syncs it on its cron line, and one that watches."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Event, Thread
from typing import Self
from zoneinfo import ZoneInfo

from cronsim import CronSim

from netroas.commands import Commands
from netroas.settings.reading import SettingsFile
from netroas.support import clock
from netroas.support.errors import NetroasError
from netroas.support.logs import log
from netroas.web.syncs import Syncs

# Waits are short and end by the wall clock, which may be set, or jump when a laptop wakes.
TICK_SECONDS = 1.0
WATCH_SECONDS = 60.0
FIRST_RETRY = timedelta(minutes=5)
# Under the 10 s that Docker gives a container to stop.
_GRACE_SECONDS = 8


class Timetable:
    """When one source is next due. Pure."""

    def __init__(self, last_run: datetime | None) -> None:
        self._last_run = last_run
        # Nothing after a run that went wrong: a good read of today would hide its fault.
        self._today_read_at = last_run
        self._retry_at: datetime | None = None
        self._retry_wait = FIRST_RETRY

    def is_due(self, schedule: str, zone: ZoneInfo, now: datetime) -> bool:
        if self._last_run is None or (self._retry_at and self._retry_at <= now):
            return True
        # A run made while the clock was ahead must not hold up the next ones.
        self._last_run = min(self._last_run, now)
        following = next(CronSim(schedule, self._last_run.astimezone(zone)))
        return following.astimezone(UTC) <= now

    def is_today_due(self, every: timedelta | None, now: datetime) -> bool:
        return bool(every and self._today_read_at and abs(now - self._today_read_at) >= every)

    def note_today(self, read_at: datetime | None) -> None:
        self._today_read_at = read_at

    def note_run(self, started_at: datetime, finished_at: datetime, *, retry: bool) -> None:
        """A run covers every time that was missed before it began."""
        self._last_run = started_at
        if retry:
            self._retry_at = finished_at + self._retry_wait
            self._retry_wait = min(self._retry_wait * 2, timedelta(days=1))
        else:
            self._retry_at, self._retry_wait = None, FIRST_RETRY


class Scheduler:
    """Syncs the project's enabled sources in the background, for as long as it is open."""

    def __init__(self, project: Commands, syncs: Syncs | None = None) -> None:
        self._project, self._settings = project, SettingsFile(project.folder)
        self._syncs = syncs or Syncs()
        self._stop = Event()
        self._threads: list[Thread] = []

    def __enter__(self) -> Self:
        self._start(self._follow_settings)
        self._start(self._watch)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._syncs.stop_for_good()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        if any(thread.is_alive() for thread in self._threads):
            log.warning("a run did not stop in time; the next one carries on from its last commit")

    def _start(self, work: Callable[..., None], *arguments: str) -> None:
        thread = Thread(target=work, args=arguments, name="netroas-scheduler", daemon=True)
        thread.start()
        self._threads.append(thread)

    def _follow_settings(self) -> None:
        started: set[str] = set()
        complaint = None
        while not self._stop.is_set():
            try:
                self._settings.current()
                complaint = None
            except Exception as error:
                if str(error) != complaint:
                    log.error("the earlier settings stay in use", error=(complaint := str(error)))
            for name, settings in self._settings.last_good().sources.items():
                if settings.enabled and name not in started:
                    log.info("scheduled", source=name, schedule=settings.schedule)
                    started.add(name)
                    self._start(self._keep_synced, name)
            self._stop.wait(TICK_SECONDS)

    def _keep_synced(self, name: str) -> None:
        timetable = Timetable(self._up_to_date_at(name))
        while not self._stop.is_set():
            config, now = self._settings.last_good(), clock.now()
            source = config.sources.get(name)
            if source and source.enabled:
                if timetable.is_due(source.schedule, config.zone, now):
                    self._sync(name, timetable)
                elif timetable.is_today_due(getattr(source, "today_every", None), now):
                    self._sync(name, timetable, today=True)
            self._stop.wait(TICK_SECONDS)

    def _up_to_date_at(self, name: str) -> datetime | None:
        """Nothing for a source that is in trouble, or has never run: it is due at once."""
        with _surviving("reading the state failed", source=name):
            for source in self._project.status()["sources"]:
                if source["name"] == name and source["state"] == "ok":
                    # The watermark comes first, since the last run may be an import.
                    at: datetime = source["watermark"] or source["last_run"]["started_at"]
                    return at
        return None

    def _sync(self, name: str, timetable: Timetable, *, today: bool = False) -> None:
        started_at, run = clock.now(), None
        with _surviving("the sync failed", source=name):
            run = self._syncs.run(self._project, name, today=today)
        is_good = bool(run and run["state"] == "ok")
        timetable.note_today(started_at if is_good else None)
        if today and is_good:
            return
        if run and run["state"] == "stopped":
            started_at = clock.now()  # or a time that it ran past would start it again at once
        # One that is `running` is another process's, and may yet die.
        retry = not run or bool(run["retryable"]) or run["state"] == "running"
        timetable.note_run(started_at, clock.now(), retry=retry)

    def _watch(self) -> None:
        """A source that hangs or dies ends no run, and the digest's time needs none."""
        # The first wait lets overdue syncs begin, which the digest then waits for.
        while not self._stop.wait(2 * TICK_SECONDS):
            with _surviving("watching the sources failed"):
                if self._settings.last_good().alerts.urls_env:
                    self._project.status(alert=True)
            self._stop.wait(WATCH_SECONDS)


@contextmanager
def _surviving(event: str, **details: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.error(event, error=str(error), exc_info=not isinstance(error, NetroasError), **details)
