"""DuckDB: one file, which one process may write or several read.

Connections are short, and wait their turn behind two locks. Whoever waits for the second holds the
first, so that a stream of writes cannot starve the readers, nor the reverse.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import duckdb
from filelock import FileLock, ReadWriteLock, Timeout

from netroas.support import clock
from netroas.support.errors import SettingsError, WarehouseError
from netroas.warehouse.engines.base import (
    LOCK_TIMEOUT_SECONDS,
    AlreadyRunningError,
    Answers,
    Engine,
    Idle,
    Row,
    Session,
    Statements,
)
from netroas.warehouse.engines.duck_reader import read_only
from netroas.warehouse.engines.sqlite import sidecar_in

if TYPE_CHECKING:
    import polars as pl

_WRITER_SETTINGS: dict[str, Any] = {
    # Pinned, so that a library upgrade does not change the file's format.
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": "false",
    # Loads work in batches and spill past this, so it bounds their memory whatever the size.
    "memory_limit": "400MB",
}


class DuckSession(Session):
    dialect = "duckdb"
    fold_size = 250_000  # which bounds memory
    _parsed: ClassVar[dict[str, list[duckdb.Statement]]] = {}

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, engine: "Duck", answers: Answers | None = None
    ) -> None:
        connection.execute("set enable_progress_bar = false; set timezone = 'UTC'")
        self._connection = connection
        self._engine = engine
        self._answers = answers

    def lasting_rows(self, query: str, /, **params: Any) -> list[Row]:
        if self._answers is None:
            return self.rows(query, **params)
        key = query, *params.items()
        if key not in self._answers:
            self._answers[key] = self.rows(query, **params)
        return [dict(row) for row in self._answers[key]]

    def _copy(self, table: str, frame: "pl.DataFrame") -> None:
        stream = _ArrowStream(frame)
        self._connection.register("appended", stream)
        self._connection.execute(f"insert into {table} by name select * from appended")
        self._connection.unregister("appended")
        # DuckDB keeps what was registered until the transaction ends.
        del stream.frame

    def has_table(self, schema: str, table: str) -> bool:
        found = "select 1 from duckdb_tables() where schema_name = $schema and table_name = $table"
        return bool(self.lasting_rows(found, schema=schema, table=table))

    def look_at(self, commit: int) -> None:
        self._answers = None  # they are about the present
        self._connection.execute(f"set variable as_of = {commit:d}")

    def is_abandoned(self, source: str, run_id: int) -> bool:
        # The run cannot finish meanwhile, since this session keeps every writer out.
        with closing(self._engine.lock(f"source-{source}")) as lock:
            try:
                with lock.read_lock(blocking=False):
                    return True
            except Timeout:
                return False

    def define_constant(self, name: str, literal: str, kind: str) -> None:
        self.run(f"create or replace macro control.{name}() as cast({literal} as {kind})")

    def replace_views(self, views: dict[str, str], selections: dict[str, str], idle: Idle) -> None:
        self.adapt_views(views, idle)
        for name, query in selections.items():
            self.run(f"create or replace macro {name}(from_day, to_day, filters) as table\n{query}")

    def adapt_views(self, views: dict[str, str], idle: Idle) -> None:
        # DuckDB works through all of a view's text before it sees that a constant empties it.
        for name, query in views.items():
            text = self._stand_in(query, idle[name]) if name in idle else query
            self.run(f"create or replace view {name} as\n{text}")

    def _stand_in(self, query: str, base: str | None) -> str:
        """The same columns, all null but for those of `base`, which come first."""
        own = self.tuples(f"describe {query}")[len(self.columns(base)) if base else 0 :]
        nulls = ", ".join(f"cast(null as {kind}) as {name}" for name, kind, *_ in own)
        return f"select *, {nulls} from {base}" if base else f"select {nulls} where false"

    def _execute(self, script: str, params: Row) -> Any:
        if script not in self._parsed:
            self._parsed[script] = self._connection.extract_statements(script)
        for statement in self._parsed[script]:
            # This is `analyze`. Only PostgreSQL's planner needs telling what a new table holds.
            if statement.type != duckdb.StatementType.VACUUM:
                used = {name: params[name] for name in statement.named_parameters}
                self._connection.execute(statement, used)
        return self._connection


class Duck(Engine):
    def __init__(self, path: Path) -> None:
        self.location = self._path = path
        self._locks = path.parent / ".netroas"

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._turn(write=False), read_only(self._path) as (connection, answers):
            yield DuckSession(connection, self, answers)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._turn(write=True), _writable(self._path) as connection:
            connection.begin()
            yield DuckSession(connection, self)
            connection.commit()

    def sidecar(self) -> AbstractContextManager[Statements]:
        return sidecar_in(Path(f"{self._path}.sidecar"))

    @contextmanager
    def holding(self, source: str) -> Iterator[Engine]:
        with closing(self.lock(f"source-{source}")) as lock:
            try:
                # Long enough to outlast a `status` that is only looking.
                lock.acquire_write(timeout=0.3)
            except Timeout:
                raise AlreadyRunningError from None
            yield self

    def lock(self, name: str) -> ReadWriteLock:
        self._locks.mkdir(exist_ok=True)
        return ReadWriteLock(self._locks / f"{name}.lock", is_singleton=False)

    @contextmanager
    def _turn(self, *, write: bool) -> Iterator[None]:
        if write or not self._path.exists() or Path(f"{self._path}.wal").exists():
            self._require_usable_log()
        holder = self._locks / "last-writer"
        with self._clear_errors(), ExitStack() as held:
            try:
                lock = held.enter_context(closing(self.lock("database")))
                turnstile = FileLock(self._locks / "turnstile.lock", poll_interval=0.005)
                with turnstile.acquire(LOCK_TIMEOUT_SECONDS):
                    if not self._path.exists():
                        self._create()
                    (lock.acquire_write if write else lock.acquire_read)(LOCK_TIMEOUT_SECONDS)
                if write:
                    holder.write_text(f"PID {os.getpid()}, {clock.now():%F %T} UTC")
            except Timeout:
                last = holder.read_text() if holder.exists() else "-"
                raise WarehouseError(
                    "The database stayed busy for {seconds} s. The last writer: {writer}.",
                    seconds=LOCK_TIMEOUT_SECONDS,
                    writer=last,
                ) from None
            except (OSError, sqlite3.Error) as error:  # filelock keeps its locks in SQLite files
                raise WarehouseError(f"{self._locks}: {error}") from error
            yield

    def _require_usable_log(self) -> None:
        """DuckDB takes what follows a ? for a URL's query, and seeks its log in another folder."""
        folder = self._path.parent
        if "?" in str(folder.relative_to(folder.anchor)):
            raise SettingsError(
                "DuckDB cannot write to a path with a ? in it. Rename {folder}.", folder=folder
            )

    def _create(self) -> None:
        # Under another name first: a process killed here must not leave half a header behind.
        fresh = self._locks / "new.duckdb"
        fresh.unlink(missing_ok=True)
        _writable(fresh).close()
        fresh.rename(self._path)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise WarehouseError(f"{self._path}: {error}") from error


def _writable(path: Path) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(path, config=_WRITER_SETTINGS)


class _ArrowStream:
    """Hands over a frame's memory as it is. Given the frame itself, DuckDB asks for PyArrow."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)
