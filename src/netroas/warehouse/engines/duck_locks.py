"""Turns at a DuckDB file between processes, of which one may write or several read.

There are two locks. Whoever waits for the second holds the first, the turnstile, so that a stream
of writes cannot starve the readers, nor the reverse.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, ReadWriteLock, Timeout
from msgspec import DecodeError, json

from netroas.support import clock
from netroas.warehouse.engines.base import AlreadyRunningError
from netroas.warehouse.engines.faults import file_fault
from netroas.warehouse.engines.patience import BusyError, Holder

# No other word of a command line is told, since it may name a customer.
_WRITING_COMMANDS = {"import", "sync", "undo", "replay", "forget", "demo", "serve", "start"}


class Locks:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._note = folder / "last-writer"

    def named(self, name: str) -> ReadWriteLock:
        self.folder.mkdir(exist_ok=True)
        return ReadWriteLock(self.folder / f"{name}.lock", is_singleton=False)

    @contextmanager
    def turn(self, deadline: float, prepare: Callable[[], None], *, write: bool) -> Iterator[None]:
        """Any thread may end it. `prepare` runs in the turnstile, so in one process at a time."""
        with self._clear_errors():
            lock = self.named("database")
        with closing(lock):
            with self._clear_errors(), self._turnstile().acquire(_left(deadline)):
                prepare()
                (lock.acquire_write if write else lock.acquire_read)(_left(deadline))
                self._note.unlink(missing_ok=True)  # one that a killed writer has left
            try:
                yield
            finally:
                if write:
                    self._note.unlink(missing_ok=True)

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        with self._clear_errors():
            lock = self.named(name)
        with closing(lock):
            with self._clear_errors():
                try:
                    # Long enough to outlast a `status` that is only looking.
                    lock.acquire_write(timeout=0.3)
                except Timeout:
                    raise AlreadyRunningError from None
            yield

    def is_awaited(self) -> bool:
        """Whether another process waits for its turn, asked during this one's."""
        with self._clear_errors():
            try:
                with self._turnstile().acquire(blocking=False):
                    return False
            except Timeout:
                return True

    def note_writer(self) -> None:
        command = next((word for word in sys.argv[1:] if word in _WRITING_COMMANDS), None)
        with self._clear_errors():
            self._note.write_bytes(json.encode(Holder(os.getpid(), clock.now(), command)))

    def busy(self) -> BusyError:
        try:
            return BusyError(json.decode(self._note.read_bytes(), type=Holder))
        except (OSError, DecodeError):
            return BusyError(None)

    def _turnstile(self) -> FileLock:
        return FileLock(self.folder / "turnstile.lock", poll_interval=0.005)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise self.busy() from None
        except (OSError, sqlite3.Error) as error:  # filelock keeps its locks in SQLite files
            raise file_fault(self.folder, error) from error


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0)
