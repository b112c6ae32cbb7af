"""The small interface behind which DuckDB and PostgreSQL run the same SQL text."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from netroas.support.errors import NetroasError
from netroas.warehouse.engines.memory import Answer, remembered

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]
# The views that the project has no use for, each with the view whose rows it passes on, if any.
Idle = dict[str, str | None]

# How long to wait for another process's write. A load of ten million rows takes minutes.
LOCK_TIMEOUT_SECONDS = 900
STREAM_ROWS = 20_000
# The commit that a session looks at, unless it is told another.
LATEST = 2147483646


class AlreadyRunningError(NetroasError):
    """Another run holds this source."""


class Statements(ABC):
    """One transaction. SQL names its parameters as `$name`; those that it lacks are ignored."""

    def run(self, script: str, /, **params: Any) -> None:
        """Run one statement or several."""
        self._execute(script, params)

    def rows(self, query: str, /, **params: Any) -> list[Row]:
        return _as_rows(self._query(query, params))

    def tuples(self, query: str, /, **params: Any) -> list[tuple[Any, ...]]:
        return self._query(query, params)[1]

    def row(self, query: str, /, **params: Any) -> Row | None:
        return next(iter(self.rows(query, **params)), None)

    def value(self, query: str, /, **params: Any) -> Any:
        """The first column of the first row, if there is one."""
        rows = self.tuples(query, **params)
        return rows[0][0] if rows else None

    def insert(self, table: str, /, **values: Any) -> None:
        marks = ", ".join(f"${column}" for column in values)
        self.run(f"insert into {table} ({', '.join(values)}) values ({marks})", **values)

    def at_once(self) -> AbstractContextManager[object]:
        """Within it, statements go to a server without waiting for each other's answers."""
        return nullcontext()

    @abstractmethod
    def _execute(self, script: str, params: Row) -> Any:
        """Gives the DB-API cursor of the last statement."""

    def _query(self, query: str, params: Row) -> Answer:
        cursor = self._execute(query, params)
        return [column[0] for column in cursor.description], cursor.fetchall()


class Session(Statements):
    """A transaction on the warehouse."""

    dialect: ClassVar[str]
    # How many payments and orders are folded at once.
    fold_size: ClassVar[int]
    # Into how many parts a heavy sum must be cut for several cores to share it.
    sum_parts: ClassVar[int] = 1
    # Whether it finds a few rows without reading the others.
    has_indexes: ClassVar[bool] = False
    location: Path | str  # as its engine's

    def __init__(self, state: Hashable = None) -> None:
        """Sessions of one `state` see the same data. With none, nothing is remembered."""
        self._state = state
        self.looks_at = LATEST
        self._has_scratch = False
        # Whether every query lasts, for as long as it cannot be one of temporary tables.
        self.remembers_all = False

    @property
    def is_as_new(self) -> bool:
        return self.looks_at == LATEST and not self._has_scratch

    def run(self, script: str, /, **params: Any) -> None:
        self._has_scratch = True
        super().run(script, **params)

    def lasting_rows(self, query: str, /, **params: Any) -> list[Row]:
        """A few rows that only a write can change, and that are therefore remembered."""
        return _as_rows(self._lasting(query, params))

    def _query(self, query: str, params: Row) -> Answer:
        if self.remembers_all and not self._has_scratch:
            return self._lasting(query, params)
        return super()._query(query, params)

    def _lasting(self, query: str, params: Row) -> Answer:
        ask = partial(super()._query, query, params)
        if self._state is None:
            return ask()
        used = sorted((name, repr(value)) for name, value in params.items() if f"${name}" in query)
        columns, rows = remembered((self._state, self.looks_at, query, *used), ask)
        return [*columns], [*rows]

    def stream(self, query: str, /, **params: Any) -> Iterator[list[tuple[Any, ...]]]:
        """A large result, a part at a time. The session can do nothing else until the last."""
        cursor = self._execute(query, params)
        while rows := cursor.fetchmany(STREAM_ROWS):
            yield rows

    def arrays(self, query: str, types: dict[str, str], /, **params: Any) -> dict[str, Any]:
        """A large result, as a NumPy array of each column's type. Floats take NaN for null."""
        import numpy as np

        row = np.dtype(list(types.items()))
        parts = [np.empty(0, row), *(np.array(rows, row) for rows in self.stream(query, **params))]
        return {name: np.concatenate([part[name] for part in parts]) for name in types}

    def columns(self, table: str) -> list[str]:
        return self._query(f"select * from {table} limit 0", {})[0]

    def stage(self, table: str, columns: str, frame: "pl.DataFrame") -> None:
        """Make `frame` a temporary table, declared as `columns`."""
        self.run(f"drop table if exists {table};\ncreate temp table {table} ({columns})")
        self.append(table, frame)
        self.run(f"analyze {table}")

    def append(self, table: str, frame: "pl.DataFrame") -> None:
        """Bulk load, by column name. Columns that are empty throughout need not travel."""
        if frame.height:
            filled = (column.name for column in frame if column.null_count() < frame.height)
            self._copy(table, frame.select(filled))

    @abstractmethod
    def _copy(self, table: str, frame: "pl.DataFrame") -> None: ...

    def adapt_to_growth(self) -> None:
        """Index and measure the tables that have grown, or new rows join in quadratic time."""

    def expecting_many_rows(self) -> AbstractContextManager[object]:
        """For joins of this commit's rows, which the planner has not counted and takes for one."""
        return nullcontext()

    @abstractmethod
    def replace_views(self, views: dict[str, str], selections: dict[str, str], idle: Idle) -> None:
        """Each name and query, those that others read first. Users' grants and views stay.

        A selection is a function of `from_day`, `to_day` and `filters` that gives rows.
        """

    def adapt_views(self, views: dict[str, str], idle: Idle) -> None:
        """Make these again, if the planner is faster with a stand-in for each that is idle."""

    @abstractmethod
    def define_constant(self, name: str, literal: str, kind: str) -> None:
        """`control.<name>()`, which the planner folds away as it cannot a table's value."""

    @abstractmethod
    def has_table(self, schema: str, table: str) -> bool: ...

    def look_at(self, commit: int) -> None:
        """Have the views show what they showed once `commit` was made."""
        self._look_at(commit)
        self.looks_at = commit

    @abstractmethod
    def _look_at(self, commit: int) -> None: ...

    @abstractmethod
    def is_abandoned(self, source: str, run_id: int) -> bool:
        """Whether a run that this session sees as unfinished is held by no process."""


class Engine(ABC):
    # A file's path, or a server's URL.
    location: Path | str

    @abstractmethod
    def reading(self) -> AbstractContextManager[Session]:
        """A snapshot that no write can change."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Session]:
        """A transaction under the project-wide write lock: all of it, or none."""

    @abstractmethod
    def sidecar(self) -> AbstractContextManager[Statements]:
        """A transaction on the tables of `sidecar.sql`, which no load holds up."""

    def connected(self) -> AbstractContextManager["Engine"]:
        """An engine whose transactions share one connection, where there is a server."""
        return nullcontext(self)

    @abstractmethod
    def holding(self, source: str) -> AbstractContextManager["Engine"]:
        """Take a source's lock, which dies with the process, or raise `AlreadyRunningError`.

        The engine that this gives can commit only while the lock is held.
        """


def bounded(number: int) -> int:
    """A caller's count or id, as the nearest that every engine takes."""
    return min(max(number, 0), 2**31 - 1)


def _as_rows(answer: Answer) -> list[Row]:
    columns, rows = answer
    return [dict(zip(columns, row, strict=True)) for row in rows]


@cache
def sql_file(beside: str, name: str | None = None) -> str:
    """The text of `<name>.sql` beside the module whose `__file__` is given, or of its namesake."""
    module = Path(beside)
    return (module.parent / f"{name or module.stem}.sql").read_text("utf-8")
