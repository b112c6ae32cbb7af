"""`serve --schedule`: syncs each source on its cron line, and watches them all."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from threading import Event, Thread
from typing import Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim

from netroas.commands import Commands
from netroas.settings.models import Config
from netroas.settings.reading import SettingsFile
from netroas.support import clock
from netroas.support.logs import log, surviving
from netroas.support.threads import start_thread
from netroas.web.syncs import Syncs

# Waits are short and end by the wall clock, which may be set, or jump when a laptop wakes.
TICK_SECONDS = 1.0
WATCH_SECONDS = 60.0
FIRST_RETRY = timedelta(minutes=5)
# Under the 10 s that Docker gives a container to stop.
_GRACE_SECONDS = 8
# A load may take 400 MB.
_TURNS_AT_ONCE, _TURN_SECONDS = 4, 10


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


class _Turn(NamedTuple):
    project: object
    job: Thread
    at: float


class Turns:
    """Lets a server's projects begin their syncs a few at a time, though all are due on the hour.

    One that goes on for long, as a backfill does, no longer keeps the others waiting.
    """

    def __init__(self) -> None:
        self._taken: list[_Turn] = []

    def has_room_for(self, project: object) -> bool:
        recent = time.monotonic() - _TURN_SECONDS
        self._taken = [turn for turn in self._taken if turn.job.is_alive() and turn.at > recent]
        return len({turn.project for turn in self._taken} | {project}) <= _TURNS_AT_ONCE

    def take(self, project: object, job: Thread) -> None:
        self._taken.append(_Turn(project, job, time.monotonic()))


class Scheduler:
    """Each `tick` begins what is due, in threads that end with their work. Opened, it ticks."""

    def __init__(
        self, project: Commands, syncs: Syncs | None = None, turns: Turns | None = None
    ) -> None:
        self._project, self._settings = project, SettingsFile(project.folder)
        self._syncs, self._turns = syncs or Syncs(), turns
        self._timetables: dict[str, Timetable] = {}
        # By source. The watch is under None.
        self._jobs: dict[str | None, Thread] = {}
        self._complaint: str | None = None
        # This lets overdue syncs begin, which the digest then waits for.
        self._watch_at = time.monotonic() + 2 * TICK_SECONDS
        self._stop = Event()

    def __enter__(self) -> Self:
        self._ticker = start_thread(self._keep_ticking)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._ticker.join()
        self.close()

    def tick(self) -> None:
        config = self._config()
        for name, source in config.sources.items():
            is_idle = source.enabled and not self._is_running(name)
            due = is_idle and self._due(name, config)
            if due and not self._begin(name, self._keep_synced, name):
                return
        is_time = time.monotonic() >= self._watch_at and not self._is_running(None)
        if config.alerts.urls_env and is_time:
            self._begin(None, self._watch)

    def close(self) -> None:
        self._syncs.stop_for_good()
        deadline = time.monotonic() + _GRACE_SECONDS
        for job in self._jobs.values():
            job.join(max(0, deadline - time.monotonic()))
        if any(job.is_alive() for job in self._jobs.values()):
            log.warning("a run did not stop in time; the next one carries on from its last commit")

    def _keep_ticking(self) -> None:
        while not self._stop.is_set():
            with surviving("scheduling failed"):
                self.tick()
            self._stop.wait(TICK_SECONDS)

    def _config(self) -> Config:
        try:
            self._settings.current()
            self._complaint = None
        except Exception as error:
            if str(error) != self._complaint:
                self._complaint = str(error)
                log.error("the earlier settings stay in use", error=self._complaint)
        return self._settings.last_good()

    def _is_running(self, key: str | None) -> bool:
        return key in self._jobs and self._jobs[key].is_alive()

    def _begin(self, key: str | None, work: Callable[..., None], *arguments: str) -> bool:
        if self._turns and not self._turns.has_room_for(self):
            return False
        self._jobs[key] = job = start_thread(work, *arguments)
        if self._turns:
            self._turns.take(self, job)
        return True

    def _due(self, name: str, config: Config) -> Literal["all", "today"] | None:
        timetable, source, now = self._timetables.get(name), config.sources.get(name), clock.now()
        if not (source and source.enabled):
            return None
        if timetable is None or timetable.is_due(source.schedule, config.zone, now):
            return "all"
        every = getattr(source, "today_every", None)
        return "today" if timetable.is_today_due(every, now) else None

    def _keep_synced(self, name: str) -> None:
        config = self._settings.last_good()
        if name not in self._timetables and name in config.sources:
            log.info("scheduled", source=name, schedule=config.sources[name].schedule)
            self._timetables[name] = Timetable(self._up_to_date_at(name))
        if due := self._due(name, config):
            self._sync(name, self._timetables[name], today=due == "today")

    def _up_to_date_at(self, name: str) -> datetime | None:
        """Nothing for a source that is in trouble, or has never run: it is due at once."""
        with surviving("reading the state failed", source=name):
            for source in self._project.status()["sources"]:
                if source["name"] == name and source["state"] == "ok":
                    # The watermark comes first, since the last run may be an import.
                    at: datetime = source["watermark"] or source["last_run"]["started_at"]
                    return at
        return None

    def _sync(self, name: str, timetable: Timetable, *, today: bool) -> None:
        started_at, run = clock.now(), None
        with surviving("the sync failed", source=name):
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
        with surviving("watching the sources failed"):
            self._project.status(alert=True)
        self._watch_at = time.monotonic() + WATCH_SECONDS
