"""A DuckDB file while this process has it open, which no other may then write.

Starting an instance takes 30 ms and attaching a file 5, so a few empty ones are kept for any file.
"""

import os
import sys
import time
from collections import deque
from pathlib import Path

import duckdb

Connection = duckdb.DuckDBPyConnection

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    # Pinned, so that a library upgrade does not change the file's format.
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
}
# Loads work in batches and spill past this, so it bounds their memory whatever the size.
_LOAD_MEMORY = "400MB"
# Reports beside a load must not take what it needs.
_SHARED_MEMORY = "1GB"
# A file's times go in steps: of a clock's tick, or on the coarsest file systems of two seconds.
_SETTLED_SECONDS = 0.1
_COARSEST_STEP_SECONDS = 2

_idle: deque[Connection] = deque(maxlen=4)
if sys.platform != "win32":
    # A child would inherit instances without their threads.
    os.register_at_fork(before=_idle.clear)


class OpenFile:
    def __init__(self, path: Path, *, is_writable: bool) -> None:
        self.path, self.is_writable = path, is_writable
        self._instance = _instance_for(path)
        before = _stamp_of(path)
        memory = f"set memory_limit = '{_LOAD_MEMORY}'" if is_writable else "reset memory_limit"
        mode = "read_write" if is_writable else "read_only"
        try:
            self._instance.execute(f"{memory}; attach ? as stored ({mode})", [str(path)])
        except BaseException:
            self._instance.close()
            raise
        # Again, since it is only from here on that no other program can write.
        self.stamp = before if before == _stamp_of(path) else None

    def connect(self) -> Connection:
        connection = self._instance.cursor()
        connection.execute("use stored; set enable_progress_bar = false; set timezone = 'UTC'")
        return connection

    def snapshot(self) -> Connection:
        connection = self.connect()
        connection.begin()
        if self.is_writable:
            # A transaction takes its snapshot when it first looks at the file.
            connection.execute(f"set memory_limit = '{_SHARED_MEMORY}'; select txid_current()")
        return connection

    def close(self) -> None:
        try:
            # One that has spilled refuses this, and is not kept: it is tied to that folder.
            self._instance.execute("detach stored; set temp_directory = ''")
        except BaseException as error:
            # Or the file would stay locked. What a failed checkpoint leaves out is in the log.
            self._instance.close()
            if not isinstance(error, duckdb.Error):
                raise
        else:
            _idle.append(self._instance)


def create(path: Path) -> None:
    OpenFile(path, is_writable=True).close()


def _instance_for(path: Path) -> Connection:
    try:
        instance = _idle.pop()
    except IndexError:
        instance = duckdb.connect(config=_SETTINGS)
    return instance.execute("set temp_directory = ?", [f"{path}.tmp"])


def _stamp_of(path: Path) -> object:
    """What any change of the database changes, or None if one might go unseen."""
    try:
        file = path.stat()
    except OSError:
        return None  # attaching says why
    step = 0 if file.st_mtime_ns % 10**9 else _COARSEST_STEP_SECONDS
    is_settled = time.time() - max(file.st_mtime, file.st_ctime) > step + _SETTLED_SECONDS
    if not is_settled or Path(f"{path}.wal").exists():
        return None
    return file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
