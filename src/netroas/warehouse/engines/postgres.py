"""PostgreSQL 15 and later: snapshots for readers, and advisory locks for writers and runs."""

import re
import sys
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit
from zlib import crc32

import psycopg
import sqlparse

from netroas.support.errors import WarehouseError
from netroas.support.secrets import hide, mask
from netroas.warehouse.engines.base import (
    LOCK_TIMEOUT_SECONDS,
    STREAM_ROWS,
    AlreadyRunningError,
    Engine,
    Idle,
    Row,
    Session,
    Statements,
    sql_file,
)
from netroas.warehouse.engines.faults import TooLargeError
from netroas.warehouse.engines.patience import BusyError, Holder, patience
from netroas.warehouse.engines.postgres_link import Connection, Link, link_to

if TYPE_CHECKING:
    import polars as pl

# The first halves of this product's advisory lock keys.
_WRITE_LOCK, _SOURCE_LOCK, _SIDECAR_LOCK = 0x6E720001, 0x6E720002, 0x6E720003
_COPY_ROWS = 10_000
# $name, but not the quotes $$ and $name$.
_PARAMETER = re.compile(r"(?<![\w$])\$([A-Za-z_]\w*)\b(?!\$)")
_LOCK_HOLDER = """
    select pid, coalesce(xact_start, now()) from pg_locks left join pg_stat_activity using (pid)
    where locktype = 'advisory' and granted and classid = $1 and objid = $2
        and database = (select oid from pg_database where datname = current_database())
"""
# Every write ends by touching one row, whose transaction id then stands for all the data.
_NEW_STATE = "update control.migrations set version = 1 where version = 1 returning 1"
_STATE = """
    select cast(xmin as text), tableoid, pg_postmaster_start_time()
    from control.migrations where version = 1
"""
_NEWEST_FIRST = """
    select name from unnest(cast($names as text[])) as name
    order by cast(to_regproc(name) as oid) desc
"""
# A function must declare the shape of its rows, which a view can work out.
_SELECTION = """
    create view {name}_row as select selected.*
    from (select null::date as from_day, null::date as to_day, null::jsonb as filters) as given,
        lateral ({query}) as selected;
    create function {name}(from_day date, to_day date, filters jsonb) returns setof {name}_row
    language sql stable parallel safe as $${query}$$
"""


class PostgresSession(Session):
    dialect = "postgres"
    # The server bounds its own memory, and would scan the whole tables again for each part.
    fold_size = sys.maxsize
    sum_parts = 6
    has_indexes = True

    def __init__(self, connection: Connection, engine: "Postgres", state: Hashable = None) -> None:
        super().__init__(state)
        self._connection = connection
        self._engine, self.location = engine, engine.location

    def at_once(self) -> AbstractContextManager[object]:
        return self._connection.pipeline()

    def stream(self, query: str, /, **params: Any) -> Iterator[list[tuple[Any, ...]]]:
        # Without a cursor on the server, the whole result would come at once.
        self.run(f"declare streamed no scroll cursor for {query}", **params)
        while rows := self.tuples(f"fetch {STREAM_ROWS} from streamed"):
            yield rows
        self.run("close streamed")

    def stage(self, table: str, columns: str, frame: "pl.DataFrame") -> None:
        # A table that is only dropped keeps its file until the commit, and so would each batch's.
        if self.value("select to_regclass($table)", table=f"pg_temp.{table}"):
            self.run(f"truncate {table}")
        super().stage(table, columns, frame)

    def _copy(self, table: str, frame: "pl.DataFrame") -> None:
        command = f"copy {table} ({', '.join(frame.columns)}) from stdin (format csv)"
        with self._connection.cursor().copy(command) as copy:
            for part in frame.iter_slices(_COPY_ROWS):
                text = BytesIO()
                part.write_csv(text, include_header=False)
                copy.write(text.getbuffer())

    def adapt_to_growth(self) -> None:
        for (command,) in self.tuples(sql_file(__file__, "postgres_upkeep")):
            self._connection.execute(command)

    @contextmanager
    def expecting_many_rows(self) -> Iterator[None]:
        self.run("set local enable_nestloop = off")
        yield
        self.run("set local enable_nestloop = on")

    def has_table(self, schema: str, table: str) -> bool:
        found = "select 1 from pg_tables where schemaname = $schema and tablename = $table"
        return bool(self.value(found, schema=schema, table=table))

    def _look_at(self, commit: int) -> None:
        self._connection.execute(f"set local netroas.as_of = {commit:d}")

    def is_abandoned(self, source: str, run_id: int) -> bool:
        # Outside this snapshot, and the lock first: a run that ends frees it after saying so.
        with self._engine.connect() as fresh:
            if fresh.execute(_LOCK_HOLDER, _source_lock(source)).fetchone():
                return False
            state = fresh.execute("select state from control.runs where id = $1", [run_id])
            return state.fetchone() in (("running",), ("dead",))

    def define_constant(self, name: str, literal: str, kind: str) -> None:
        self.run(
            f"create or replace function control.{name}() returns {kind} "
            f"language sql immutable parallel safe return {literal}"
        )

    def replace_views(self, views: dict[str, str], selections: dict[str, str], idle: Idle) -> None:
        # The stored ones need not read each other as these do.
        for (name,) in self.tuples(_NEWEST_FIRST, names=list(selections)):
            self.run(f"drop function if exists {name}; drop view if exists {name}_row")
        # A view follows what it reads through a rename, so `gold` holds until it is replaced.
        inner = [name for name in views if not name.startswith("gold.")]
        found = (self.value("select cast(to_regclass($name) as oid)", name=name) for name in inner)
        retired = {name: oid for name, oid in zip(inner, found, strict=True) if oid}
        for name, oid in retired.items():
            self.run(f"alter view {name} rename to retired_{oid}")
        for name, query in views.items():
            self.run(f"create or replace view {name} as\n{query}")
        for name, oid in reversed(retired.items()):
            # It stays if a user's own view reads it.
            with (
                suppress(psycopg.errors.DependentObjectsStillExist),
                self._connection.transaction(),
            ):
                self.run(f"drop view {name.partition('.')[0]}.retired_{oid}")
        for name, query in selections.items():
            self._connection.execute(_SELECTION.format(name=name, query=query))

    def _execute(self, script: str, params: Row) -> Any:
        cursor = self._connection.cursor()
        for statement, names in _statements(script):
            cursor.execute(statement, [params[name] for name in names] or None)
        return cursor


class Postgres(Engine):
    def __init__(self, url: str, held: Link | None = None) -> None:
        self.location = self._url = url
        self._held = held
        hide(unquote(urlsplit(url).password or ""))

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._transaction() as connection:
            connection.execute("set transaction isolation level repeatable read")
            state = _ask_if_migrated(connection, _STATE)
            yield PostgresSession(connection, self, state and (self._url, *state))

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._transaction() as connection:
            connection.execute("select pg_advisory_xact_lock($1, 0)", [_WRITE_LOCK])
            yield PostgresSession(connection, self)
            _ask_if_migrated(connection, _NEW_STATE)

    @contextmanager
    def sidecar(self) -> Iterator[Statements]:
        with self._transaction() as connection:
            session = PostgresSession(connection, self)
            session.run("set local synchronous_commit = on")
            if not session.value("select to_regclass($table)", table=_newest_sidecar_table()):
                connection.execute("select pg_advisory_xact_lock($1, 0)", [_SIDECAR_LOCK])
                session.run(f"create schema if not exists sidecar;{sql_file(__file__, 'sidecar')}")
            yield session

    @contextmanager
    def connected(self) -> Iterator[Engine]:
        with _clear_errors(), link_to(self._url) as link:
            yield Postgres(self._url, link)

    @contextmanager
    def holding(self, source: str) -> Iterator[Engine]:
        # The run writes through the connection that holds its lock: losing one loses the other.
        with _clear_errors(), link_to(self._url) as link, link.keeping_backend() as kept:
            connection = kept.connection
            taken = connection.execute("select pg_try_advisory_lock($1, $2)", _source_lock(source))
            if taken.fetchone() != (True,):
                raise AlreadyRunningError
            try:
                yield Postgres(self._url, kept)
            finally:
                # Closing frees it too, but only a moment later.
                if not connection.closed:
                    connection.execute("select pg_advisory_unlock_all()")

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For single statements that need none of our settings."""
        with _clear_errors(), link_to(self._url) as link:
            yield link.connection

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        opened = nullcontext(self._held) if self._held else link_to(self._url)
        with _clear_errors(), opened as link, link.transaction():
            try:
                if (seconds := patience()) != LOCK_TIMEOUT_SECONDS:
                    link.connection.execute(f"set local lock_timeout = {int(seconds * 1000) or 1}")
                yield link.connection
            except psycopg.errors.LockNotAvailable:
                with self.connect() as fresh:
                    holder = fresh.execute(_LOCK_HOLDER, [_WRITE_LOCK, 0]).fetchone()
                raise BusyError(
                    Holder(holder[0], holder[1].astimezone(UTC)) if holder else None
                ) from None


def _ask_if_migrated(connection: Connection, query: str) -> tuple[Any, ...] | None:
    is_new = connection.execute("select to_regclass('control.migrations')").fetchone() == (None,)
    return None if is_new else connection.execute(query).fetchone()


@cache
def _newest_sidecar_table() -> str:
    return str(re.findall(r"exists (sidecar\.\w+)", sql_file(__file__, "sidecar"))[-1])


@cache
def _statements(script: str) -> list[tuple[str, list[str]]]:
    """Each with its parameters numbered, and their names in that order."""
    found = []
    for text in sqlparse.split(script) if ";" in script.rstrip(";\n") else [script]:
        if re.search(r"(?m)^\s*(create (temp )?table \S+ \(|alter table)", text):
            # Text sorts by its bytes, as on DuckDB, whatever the server's locale.
            text = re.sub(r"(?<=\w) text\b", ' text collate "C"', text)
        found.append(_numbered(text))
    return found


def _numbered(text: str) -> tuple[str, list[str]]:
    names = list(dict.fromkeys(_PARAMETER.findall(text)))
    return _PARAMETER.sub(lambda name: f"${names.index(name[1]) + 1}", text), names


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.NumericValueOutOfRange:
        raise TooLargeError from None
    except psycopg.Error as error:
        raise WarehouseError(f"PostgreSQL: {mask(' '.join(str(error).split()))}") from None


def _source_lock(source: str) -> list[int]:
    return [_SOURCE_LOCK, crc32(source.encode()) >> 1]
