"""The server's side of the inbox: a thread that stores events, and one a source that loads them."""

import asyncio
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Event, Lock, Thread

from netroas.sources.base import StoppedError
from netroas.support.errors import NetroasError
from netroas.support.logs import log
from netroas.warehouse.sidecar import inbox
from netroas.warehouse.sidecar.inbox import Entry
from netroas.web.live import LiveProject

# For events that wait for another try, or that another server stored before it died.
_POLL_SECONDS = 5.0
# Between one source's loads, so that a stream of events leaves the database to pages too.
_REST_SECONDS = 0.5
_GRACE_SECONDS = 5


class Inbox:
    def __init__(self, project: LiveProject) -> None:
        self._project = project
        self._arrivals: SimpleQueue[tuple[Entry, Future[None]] | None] = SimpleQueue()
        self._loaders: dict[str, Thread] = {}
        self._has_news: set[str] = set()
        self._lock, self._stop = Lock(), Event()
        for work in (self._store_arrivals, self._poll):
            Thread(target=work, name="netroas-inbox", daemon=True).start()

    async def keep(self, entry: Entry) -> None:
        """Returns once it is on disk."""
        stored: Future[None] = Future()
        stored.set_running_or_notify_cancel()  # a caller that gives up cannot take it back
        self._arrivals.put((entry, stored))
        await asyncio.wrap_future(stored)

    def close(self) -> None:
        self._stop.set()
        self._arrivals.put(None)
        for loader in list(self._loaders.values()):
            loader.join(_GRACE_SECONDS)

    def _store_arrivals(self) -> None:
        """All that came during one write share the next, and so its wait for the disk."""
        while not self._stop.is_set():
            taken = [self._arrivals.get() for _ in range(self._arrivals.qsize() or 1)]
            if not (arrivals := [arrival for arrival in taken if arrival]):
                continue
            try:
                with self._project.sidecar() as sidecar:
                    inbox.add(sidecar, (entry for entry, _ in arrivals))
            except Exception as error:
                for _, stored in arrivals:
                    stored.set_exception(error)
                continue
            for entry, stored in arrivals:
                stored.set_result(None)
                self._wake(entry.source)

    def _poll(self) -> None:
        while not self._stop.is_set():
            for name in self._project.hooked_sources():
                self._wake(name)
            self._stop.wait(_POLL_SECONDS)

    def _wake(self, name: str) -> None:
        with self._lock:
            self._has_news.add(name)
            if name not in self._loaders:
                self._loaders[name] = Thread(target=self._load, args=[name], daemon=True)
                self._loaders[name].start()

    def _load(self, name: str) -> None:
        while self._goes_on(name):
            try:
                if (settings := self._project.hooked_sources().get(name)) and settings.enabled:
                    self._project.drain(name, settings, self._stop)
            except StoppedError:
                pass
            except Exception as error:
                is_known = isinstance(error, NetroasError)
                log.error("events wait", source=name, error=str(error), exc_info=not is_known)
                self._stop.wait(_POLL_SECONDS)
            self._stop.wait(_REST_SECONDS)

    def _goes_on(self, name: str) -> bool:
        with self._lock:
            if name in self._has_news and not self._stop.is_set():
                self._has_news.remove(name)
                return True
            del self._loaders[name]
            return False
