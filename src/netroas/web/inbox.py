"""The server's side of the inbox. As events come, a thread stores them, and one a source loads."""

import asyncio
import time
from concurrent.futures import Future
from threading import Condition, Event, Thread

from netroas.admin import Admin
from netroas.sources.base import StoppedError
from netroas.support.logs import log_failure
from netroas.support.threads import start_thread
from netroas.warehouse.sidecar import inbox
from netroas.warehouse.sidecar.inbox import Entry

# For events that wait for another try, or that another server stored before it died.
POLL_SECONDS = 5
# Between one source's loads, so that a stream of events leaves the database to pages too.
_REST_SECONDS = 0.5
# Connecting to PostgreSQL costs more than a write. The next connection follows the settings.
_CONNECTED_SECONDS = 1
_GRACE_SECONDS = 5

_Arrival = tuple[Entry, Future[None]]


class Inbox:
    def __init__(self, project: Admin) -> None:
        self._project = project
        self._arrivals: list[_Arrival] = []
        self._is_storing = False
        self._loaders: dict[str, Thread] = {}
        self._has_news: set[str] = set()
        self._lock, self._stop = Condition(), Event()

    async def keep(self, entry: Entry) -> None:
        """Returns once it is on disk."""
        stored: Future[None] = Future()
        stored.set_running_or_notify_cancel()  # a caller that gives up cannot take it back
        with self._lock:
            if not self._is_storing:
                start_thread(self._store_arrivals)
                self._is_storing = True
            self._arrivals.append((entry, stored))
            self._lock.notify()
        await asyncio.wrap_future(stored)

    def poll(self) -> None:
        for name in self._project.hooked_sources():
            self._wake(name)

    def keep_polling(self) -> None:
        while not self._stop.is_set():
            self.poll()
            self._stop.wait(POLL_SECONDS)

    def close(self) -> None:
        self._stop.set()
        for loader in list(self._loaders.values()):
            loader.join(_GRACE_SECONDS)

    def _store_arrivals(self) -> None:
        """All that came during one write share the next, and so its wait for the disk."""
        while arrivals := self._take_arrivals():
            until = time.monotonic() + _CONNECTED_SECONDS
            try:
                with self._project.connected() as warehouse:
                    while arrivals:
                        with warehouse.sidecar() as sidecar:
                            inbox.add(sidecar, (entry for entry, _ in arrivals))
                        while arrivals:
                            entry, stored = arrivals.pop()
                            stored.set_result(None)
                            self._wake(entry.source)
                        arrivals = self._await_arrivals(until)
            except Exception as error:
                for _, stored in arrivals:
                    stored.set_exception(error)

    def _take_arrivals(self) -> list[_Arrival]:
        with self._lock:
            taken, self._arrivals = self._arrivals, []
            self._is_storing = bool(taken)
            return taken

    def _await_arrivals(self, until: float) -> list[_Arrival]:
        with self._lock:
            left = until - time.monotonic()
            has_any = left > 0 and self._lock.wait_for(lambda: self._arrivals, left)
            return self._take_arrivals() if has_any else []

    def _wake(self, name: str) -> None:
        with self._lock:
            self._has_news.add(name)
            if name not in self._loaders:
                self._loaders[name] = start_thread(self._load, name)

    def _load(self, name: str) -> None:
        while self._goes_on(name):
            try:
                if (settings := self._project.hooked_sources().get(name)) and settings.enabled:
                    self._project.drain(name, settings, self._stop)
            except StoppedError:
                pass
            except Exception as error:
                log_failure("events wait", error, source=name)
                self._stop.wait(POLL_SECONDS)
            self._stop.wait(_REST_SECONDS)

    def _goes_on(self, name: str) -> bool:
        with self._lock:
            if name in self._has_news and not self._stop.is_set():
                self._has_news.remove(name)
                return True
            del self._loaders[name]
            return False
