"""Reads a DuckDB file through an instance that is kept, since starting one takes 35 ms.

The file itself is held only while a thread reads it, so another process can write in between.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock

import duckdb

from netroas.warehouse.engines.base import Answers

# The coarsest file systems keep times in steps of two seconds.
_SETTLED_SECONDS = 3

Reading = tuple[duckdb.DuckDBPyConnection, Answers]


@contextmanager
def read_only(path: Path) -> Iterator[Reading]:
    """A connection, and the answers that have been remembered since the file last changed."""
    try:
        with _reader_of(path).reading() as reading:
            yield reading
    except duckdb.Error:
        # Some errors leave an instance refusing every later query.
        _reader_of.cache_clear()
        raise


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._instance = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": f"{path}.tmp"}
        )
        self._lock = Lock()
        self._connections = 0
        self._stamp: object = None
        self._answers: Answers = {}

    @contextmanager
    def reading(self) -> Iterator[Reading]:
        with self._attached(), self._instance.cursor() as connection:
            connection.execute("use stored")
            yield connection, self._answers

    @contextmanager
    def _attached(self) -> Iterator[None]:
        with self._lock:
            if not self._connections:
                self._attach()
            self._connections += 1
        try:
            yield
        finally:
            with self._lock:
                self._connections -= 1
                if not self._connections:
                    self._detach()

    def _attach(self) -> None:
        before = _stamp_of(self._path)
        self._instance.execute("attach ? as stored (read_only)", [str(self._path)])
        # Again, since it is only from here on that no other program can write.
        stamp = before if before == _stamp_of(self._path) else None
        if stamp is None or stamp != self._stamp:
            self._stamp, self._answers = stamp, {}

    def _detach(self) -> None:
        try:
            self._instance.execute("detach stored")
        except duckdb.Error:
            # Or the file would stay locked.
            self._instance.close()
            raise


def _stamp_of(path: Path) -> object:
    """What any change of the database changes, or None if one might go unseen."""
    try:
        file = path.stat()
    except OSError:
        return None  # attaching says why
    is_settled = time.time() - max(file.st_mtime, file.st_ctime) > _SETTLED_SECONDS
    if not is_settled or Path(f"{path}.wal").exists():
        return None
    return file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns


_reader_of = lru_cache(maxsize=4)(_Reader)
if sys.platform != "win32":
    # A child would inherit an instance without its threads.
    os.register_at_fork(before=_reader_of.cache_clear)
