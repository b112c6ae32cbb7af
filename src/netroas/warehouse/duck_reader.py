"""Reads a DuckDB file through an instance that is kept, since starting one takes 35 ms.

The file itself is held only while a thread reads it, so another process can write in between.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock

import duckdb


@contextmanager
def read_only_connection(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with _reader_of(path).connection() as connection:
            yield connection
    except duckdb.Error:
        # Some errors leave an instance refusing every later query.
        _reader_of.cache_clear()
        raise


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = str(path)
        self._instance = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": f"{path}.tmp"}
        )
        self._lock = Lock()
        self._connections = 0

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._attached(), self._instance.cursor() as connection:
            connection.execute("use stored")
            yield connection

    @contextmanager
    def _attached(self) -> Iterator[None]:
        with self._lock:
            if not self._connections:
                self._instance.execute("attach ? as stored (read_only)", [self._path])
            self._connections += 1
        try:
            yield
        finally:
            with self._lock:
                self._connections -= 1
                if not self._connections:
                    self._detach()

    def _detach(self) -> None:
        try:
            self._instance.execute("detach stored")
        except duckdb.Error:
            # Or the file would stay locked.
            self._instance.close()
            raise


_reader_of = lru_cache(maxsize=4)(_Reader)
if sys.platform != "win32":
    # A child would inherit an instance without its threads.
    os.register_at_fork(before=_reader_of.cache_clear)
