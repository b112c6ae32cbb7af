"""The threads of a process share its turn at a DuckDB file, and hold it only while they use it.

Writers go one by one, and readers take snapshots beside them. The file must be closed for another
process, and between reading alone and writing. That has to wait for the sessions under way, so
readers still come in until the last of those ends. Only then must new ones wait.
"""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from threading import Condition, get_ident

import duckdb

from netroas.warehouse.engines.duck_file import Connection, OpenFile
from netroas.warehouse.engines.duck_locks import Locks
from netroas.warehouse.engines.patience import patience

# How long overlapping readers may keep the file writable, for the next write to find it so.
# Meanwhile BI tools cannot open it, and they have no way to ask for a turn.
_LINGER_SECONDS = 2
_OLDER_READERS_SECONDS = 0.5


class _Access:
    def __init__(self, *, writes: bool) -> None:
        self.writes = writes
        self.thread = get_ident()
        self.deadline = time.monotonic() + patience()


class SharedFile:
    def __init__(self, path: Path) -> None:
        self.locks = Locks(path.parent / ".netroas")
        self._path = path
        self._changed = Condition()
        self._file: OpenFile | None = None
        self._turn = ExitStack()
        self._is_opening = False
        self._inside: set[_Access] = set()
        # Who was inside when the file came to need closing. None while it does not.
        self._earlier: set[_Access] | None = None
        self._writers: deque[_Access] = deque()
        self._written_at = 0.0
        self._stamp: object = None
        # Stands for the data of the latest commit. None while one is being made.
        self._state: object = None

    @contextmanager
    def reading(self, prepare: Callable[[], None]) -> Iterator[tuple[OpenFile, Connection, object]]:
        """A snapshot, and what stands for the state of its data."""
        with self._holding(_Access(writes=False), prepare) as file:
            state = self._state
            with file.snapshot() as connection:
                if state is None or state is not self._state:
                    state = object()  # a commit fell too near to tell on which side
                yield file, connection, state

    @contextmanager
    def writing(self, prepare: Callable[[], None]) -> Iterator[tuple[OpenFile, Connection]]:
        with self._holding(_Access(writes=True), prepare) as file, file.connect() as connection:
            self.locks.note_writer()
            connection.begin()
            yield file, connection
            self._stamp = self._state = None
            connection.commit()
            self._state = object()
            self._checkpoint(connection)

    def _checkpoint(self, connection: Connection) -> None:
        """Else closing does, while all must wait. DuckDB refuses while older snapshots are read."""
        with self._changed:
            older = {access for access in self._inside if access.thread != get_ident()}
            self._changed.wait_for(lambda: not older & self._inside, _OLDER_READERS_SECONDS)
        with suppress(duckdb.Error):
            connection.execute("checkpoint")

    @contextmanager
    def _holding(self, access: _Access, prepare: Callable[[], None]) -> Iterator[OpenFile]:
        try:
            yield self._join(access) or self._open(access, prepare)
        finally:
            self._leave(access)

    def _join(self, access: _Access) -> OpenFile | None:
        """None if it falls to this access to open the file."""
        with self._changed:
            if access.writes:
                self._writers.append(access)
            while True:
                is_next = not self._writers or self._writers[0] is access
                if self._file and self._admits(self._file, access):
                    self._inside.add(access)
                    return self._file
                if is_next and not (self._file or self._is_opening):
                    self._is_opening = True
                    return None
                if (left := access.deadline - time.monotonic()) <= 0:
                    raise self.locks.busy()
                # Another process gives no word when it stops waiting.
                self._changed.wait(min(left, 0.1))

    def _admits(self, file: OpenFile, access: _Access) -> bool:
        if access.writes and self._writers[0] is not access:
            return False
        has_lingered = time.monotonic() - self._written_at > _LINGER_SECONDS
        is_in_wrong_mode = (
            not self._writers and has_lingered if file.is_writable else bool(self._writers)
        )
        if not (is_in_wrong_mode or self.locks.is_awaited()):
            self._earlier = None
            return True
        if self._earlier is None:
            self._earlier = set(self._inside)
        # A session within another would wait for itself.
        is_nested = any(other.thread == access.thread for other in self._inside)
        if access.writes:
            return is_nested and file.is_writable
        return is_nested or bool(self._earlier & self._inside)

    def _open(self, access: _Access, prepare: Callable[[], None]) -> OpenFile:
        try:
            with ExitStack() as turn:
                turn.enter_context(self.locks.turn(access.deadline, prepare, write=access.writes))
                file = turn.enter_context(closing(OpenFile(self._path, is_writable=access.writes)))
                with self._changed:
                    if file.stamp is None or file.stamp != self._stamp:
                        self._stamp, self._state = file.stamp, object()
                    self._file, self._turn, self._earlier = file, turn.pop_all(), None
                    self._inside.add(access)
                return file
        finally:
            with self._changed:
                self._is_opening = False
                self._changed.notify_all()

    def _leave(self, access: _Access) -> None:
        with self._changed:
            self._changed.notify_all()
            self._inside.discard(access)
            if access in self._writers:
                self._writers.remove(access)
                self._written_at = time.monotonic()
            if self._file and not self._inside:
                self._file = None
                self._turn.close()


# One that is dropped while in use is to its successor as another process.
shared_file = lru_cache(maxsize=256)(SharedFile)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=shared_file.cache_clear)
