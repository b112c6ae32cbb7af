"""A connection to PostgreSQL, direct or through a pooler such as PgBouncer.

Between transactions a pooler may lend our backend to anyone, with whatever is left in it. So there,
settings and temporary tables end with their transaction, and the holder of a lock is never between
transactions: `commit and chain` begins the next at once. Should it die, the pooler finds it in one,
and closes the backend.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import psycopg

from netroas.warehouse.engines.base import LOCK_TIMEOUT_SECONDS

Connection = psycopg.Connection[tuple[Any, ...]]

_SETTINGS = {
    "timezone": "UTC",
    # `control` comes first for its any_value.
    "search_path": "control, pg_catalog",
    "lock_timeout": f"{LOCK_TIMEOUT_SECONDS}s",
    "jit": "off",
    "default_statistics_target": "10",
    "random_page_cost": "1.1",
    # At the default, sorting a whole history looks cheaper on one core, and takes twice as long.
    "parallel_tuple_cost": "0.01",
    "work_mem": "64MB",
    "temp_buffers": "128MB",
    # A load's pages go to disk as it writes them, or a webhook's commit would wait for them all.
    "backend_flush_after": "1MB",
    # A killed client, or a lost host, must lose its locks soon, even in the middle of a query.
    "client_connection_check_interval": "100ms",
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
}
# A pooler greets its client with a process id of its own making, and then this sets nothing.
_SET_IF_DIRECT = """
    select set_config(name, value, false)
    from unnest($1::text[], $2::text[]) as settings (name, value)
    where pg_backend_pid() = $3
"""
_POOLED_SETTINGS = {
    **_SETTINGS,
    "transaction_isolation": "read committed",  # or a chain would pass on a reader's
    "idle_in_transaction_session_timeout": "0",
}
del _POOLED_SETTINGS["temp_buffers"]  # which the first temporary table of any client has fixed
# Unlike a query, `set` takes no snapshot, so a lock's holder does not keep vacuum waiting.
_SET_LOCAL = "; ".join(
    "set local {} = '{}'".format(name, value.replace(", ", "', '"))
    for name, value in _POOLED_SETTINGS.items()
)
_CLEAR = "close all; discard temp"


class Link:
    """The backend is ours for as long as the connection lasts."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def transaction(self) -> AbstractContextManager[object]:
        return self.connection.transaction()

    def keeping_backend(self) -> AbstractContextManager["Link"]:
        """Gives a link whose session locks last from one transaction to the next."""
        return nullcontext(self)


class _PooledLink(Link):
    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection.transaction():
            self.connection.execute(_SET_LOCAL)
            yield
            self.connection.execute(_CLEAR)

    @contextmanager
    def keeping_backend(self) -> Iterator[Link]:
        self.connection.execute(f"begin; {_SET_LOCAL}")  # which closing the connection ends
        yield _ChainedLink(self.connection)


class _ChainedLink(Link):
    _is_in_use = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._is_in_use:
            with self.connection.transaction():  # a savepoint, as on the other links
                yield
            return
        self._is_in_use = True
        try:
            self._chain("rollback")  # what is open was only there to keep the backend
            yield
            self._chain(f"{_CLEAR}; commit")
        except BaseException:
            self._roll_back()
            raise
        finally:
            self._is_in_use = False

    def _roll_back(self) -> None:
        try:
            self._chain("rollback")
        except psycopg.Error:
            # The chain is broken, so the next backend might not be the one with the lock.
            self.connection.close()

    def _chain(self, end: str) -> None:
        self.connection.execute(f"{end} and chain; {_SET_LOCAL}")


@contextmanager
def link_to(url: str) -> Iterator[Link]:
    with psycopg.connect(
        url,
        autocommit=True,
        cursor_factory=psycopg.RawCursor,
        prepare_threshold=None,
        application_name="netroas",
        connect_timeout=15,
        keepalives_idle=30,
    ) as connection:
        values = [list(_SETTINGS), list(_SETTINGS.values()), connection.info.backend_pid]
        is_direct = connection.execute(_SET_IF_DIRECT, values).fetchone()
        yield Link(connection) if is_direct else _PooledLink(connection)
