"""SQLite, for the sidecar of a DuckDB project."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from netroas.warehouse.engines.base import Row, Statements, sql_file
from netroas.warehouse.engines.faults import file_fault

_BUSY_SECONDS = 4  # Shopify waits five for its answer


class _SqliteStatements(Statements):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def _execute(self, script: str, params: Row) -> sqlite3.Cursor:
        return self._connection.execute(script, params)


@contextmanager
def sidecar_in(path: Path) -> Iterator[Statements]:
    try:
        if not path.exists():  # closing a file that is in use would drop SQLite's locks on it
            path.touch(0o600)
        with closing(sqlite3.connect(":memory:", timeout=_BUSY_SECONDS)) as connection:
            connection.execute("attach ? as sidecar", [str(path)])
            # No write-ahead log, in which a forgotten person's event would linger.
            connection.executescript(
                "pragma sidecar.synchronous = extra; pragma sidecar.secure_delete = on;"
                + sql_file(__file__, "sidecar")
            )
            with connection:
                yield _SqliteStatements(connection)
    except (OSError, sqlite3.Error) as error:
        raise file_fault(path, error) from error
