"""DuckDB: one file, which one process may write or several read."""

import re
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import duckdb
from filelock import Timeout

from netroas.support.errors import SettingsError
from netroas.warehouse.engines import duck_file
from netroas.warehouse.engines.base import (
    Engine,
    Idle,
    Row,
    Session,
    Statements,
)
from netroas.warehouse.engines.duck_file import Connection, OpenFile
from netroas.warehouse.engines.duck_locks import Locks
from netroas.warehouse.engines.duck_sharing import shared_file
from netroas.warehouse.engines.faults import file_fault
from netroas.warehouse.engines.sqlite import sidecar_in

if TYPE_CHECKING:
    import polars as pl

# A line that changes no result, and would only slow DuckDB.
_HINT = re.compile(r"(?m)^.* -- for PostgreSQL$")


class DuckSession(Session):
    dialect = "duckdb"
    fold_size = 250_000  # which bounds memory
    _parsed: ClassVar[dict[str, list[duckdb.Statement]]] = {}

    def __init__(
        self, locks: Locks, file: OpenFile, connection: Connection, state: Hashable = None
    ) -> None:
        super().__init__(state)
        self._locks, self._file, self._connection = locks, file, connection
        self.location = file.path

    def arrays(self, query: str, types: dict[str, str], /, **params: Any) -> dict[str, Any]:
        import numpy as np

        found = self._execute(query, params).fetchnumpy()
        return {
            name: np.ma.filled(found.pop(name).astype(kind, copy=False), np.nan)
            for name, kind in types.items()
        }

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

    def _look_at(self, commit: int) -> None:
        self._connection.execute(f"set variable as_of = {commit:d}")

    def is_abandoned(self, source: str, run_id: int) -> bool:
        # Outside this snapshot, and the lock first: a run that ends frees it after saying so.
        with closing(self._locks.named(f"source-{source}")) as lock:
            try:
                lock.acquire_read(blocking=False)
            except Timeout:
                return False
        with self._file.connect() as fresh:
            state = fresh.execute("select state from control.runs where id = ?", [run_id])
            return state.fetchone() in (("running",), ("dead",))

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
            self._parsed[script] = self._connection.extract_statements(_HINT.sub("", script))
        for statement in self._parsed[script]:
            # This is `analyze`. Only PostgreSQL's planner needs telling what a new table holds.
            if statement.type != duckdb.StatementType.VACUUM:
                used = {name: params[name] for name in statement.named_parameters}
                self._connection.execute(statement, used)
        return self._connection


class Duck(Engine):
    def __init__(self, path: Path) -> None:
        self.location = self._path = path
        self._shared = shared_file(path)
        self._locks = self._shared.locks

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if not self._path.exists() or Path(f"{self._path}.wal").exists():
            self._require_usable_log()
        with self._clear_errors(), self._shared.reading(self._prepare) as snapshot:
            yield DuckSession(self._locks, *snapshot)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        self._require_usable_log()
        with self._clear_errors(), self._shared.writing(self._prepare) as transaction:
            yield DuckSession(self._locks, *transaction)

    def sidecar(self) -> AbstractContextManager[Statements]:
        return sidecar_in(Path(f"{self._path}.sidecar"))

    @contextmanager
    def holding(self, source: str) -> Iterator[Engine]:
        with self._locks.holding(f"source-{source}"):
            yield self

    def _require_usable_log(self) -> None:
        """DuckDB takes what follows a ? for a URL's query, and seeks its log in another folder."""
        folder = self._path.parent
        if "?" in str(folder.relative_to(folder.anchor)):
            raise SettingsError(
                "DuckDB cannot write to a path with a ? in it. Rename {folder}.", folder=folder
            )

    def _prepare(self) -> None:
        if not self._path.exists():
            self._create()

    def _create(self) -> None:
        # Under another name first: a process killed here must not leave half a header behind.
        fresh = self._locks.folder / "new.duckdb"
        fresh.unlink(missing_ok=True)
        duck_file.create(fresh)
        fresh.rename(self._path)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise file_fault(self._path, error) from error


class _ArrowStream:
    """Hands over a frame's memory as it is. Given the frame itself, DuckDB asks for PyArrow."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)
