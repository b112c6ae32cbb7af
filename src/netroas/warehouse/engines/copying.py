"""Copying database files that other processes are using."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from netroas.support.errors import WarehouseError
from netroas.support.files import PRIVATE
from netroas.warehouse.engines.duck_locks import Locks
from netroas.warehouse.engines.patience import patience


def copy_duckdb(path: Path, folder: Path) -> None:
    """With its log, which holds what was committed before a crash, and its sidecar."""
    # First: an event that is loaded in between is then in both, which doubles nothing.
    copy_sqlite(Path(f"{path}.sidecar"), folder)
    locks, deadline = Locks(path.parent / ".netroas"), time.monotonic() + patience()
    with locks.turn(deadline, lambda: None, write=False):
        for file in filter(Path.exists, (path, Path(f"{path}.wal"))):
            shutil.copy2(file, folder)


def copy_sqlite(path: Path, folder: Path) -> None:
    if not path.exists():
        return
    copy = folder / path.name
    copy.touch(PRIVATE)
    try:
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.Error as error:
        raise WarehouseError(f"{path}: {error}") from error
