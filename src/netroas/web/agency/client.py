"""One folder of an agency: its server state once its settings can be read, and its due work."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from threading import Lock
from zlib import crc32

from netroas.settings.locating import language_of
from netroas.support.errors import NetroasError
from netroas.support.logs import log_failure
from netroas.support.secrets import SealedSecrets
from netroas.support.translation import Language
from netroas.web.agency.sealing import SealedProject
from netroas.web.inbox import POLL_SECONDS
from netroas.web.scheduler import Scheduler, Turns
from netroas.web.state import ServerState

# More requests than these wait without a thread, so a busy project cannot take them all.
LANES = 6
_LANE_SECONDS = 60


class Client:
    def __init__(
        self,
        name: str,
        folder: Path,
        everyone: Callable[[], Iterable[SealedProject]],
        new_state: Callable[[SealedProject], ServerState],
        turns: Turns | None,
    ) -> None:
        """With `turns`, its sources are synced on their schedules."""
        self.name, self.folder, self.secrets = name, folder, SealedSecrets(folder, name)
        self.project: SealedProject | None = None
        self._everyone, self._new_state, self._turns = everyone, new_state, turns
        self._state: ServerState | None = None
        self._scheduler: Scheduler | None = None
        self._lanes, self._lock = asyncio.Semaphore(LANES), Lock()
        self._complaint = ""
        # Each starts at a count of its own, so that they do not all poll in the same second.
        self._ticks = count(crc32(name.encode()))

    @property
    def language(self) -> Language:
        return language_of(self.folder)

    def open(self) -> tuple[SealedProject, ServerState]:
        """Raises for as long as its settings have never been good."""
        with self._lock:
            if not (self.project and self._state):
                project = SealedProject(self.secrets, self._everyone)
                self._state, self.project = self._new_state(project), project
            return self.project, self._state

    @asynccontextmanager
    async def lane(self) -> AsyncIterator[None]:
        try:
            await asyncio.wait_for(self._lanes.acquire(), _LANE_SECONDS)
        except TimeoutError:
            raise NetroasError("This project is busy. Try again in a moment.") from None
        try:
            yield
        finally:
            self._lanes.release()

    def tick(self) -> None:
        """Begins what is due, and waits for none of it."""
        with self.secrets.in_use():
            try:
                _, state = self.open()
                if next(self._ticks) % POLL_SECONDS == 0:
                    state.inbox.poll()
                if self._turns:
                    self._scheduler = self._scheduler or state.scheduler(self._turns)
                    self._scheduler.tick()
            except Exception as error:
                if str(error) != self._complaint:
                    self._complaint = str(error)
                    log_failure("the project cannot be served", error)

    def close(self) -> None:
        with self.secrets.in_use():
            if self._scheduler:
                self._scheduler.close()
            if self._state:
                self._state.close()
