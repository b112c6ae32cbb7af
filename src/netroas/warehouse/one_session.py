"""One session for all the reports of a page, which then agree with each other, and come sooner."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import get_ident

from netroas.support.context import set_to
from netroas.warehouse.engines.base import Engine, Session


class _Sharing:
    def __init__(self) -> None:
        self.thread = get_ident()
        # By their database, the sessions that wait to be used again, and what ends each.
        self.idle: dict[object, tuple[Session, ExitStack]] = {}


_current: ContextVar[_Sharing | None] = ContextVar("sharing", default=None)


@contextmanager
def in_one_session() -> Iterator[None]:
    """Reads share a snapshot, and what they ask is remembered until the next write.

    Not for what waits on the network, since a DuckDB file stays open to the end.
    """
    with set_to(_current, _Sharing()):
        try:
            yield
        finally:
            end_idle_sessions()


@contextmanager
def reading(engine: Engine) -> Iterator[Session]:
    with ExitStack() as ending:
        if not (sharing := _own()):
            yield ending.enter_context(engine.reading())
            return
        if idle := sharing.idle.pop(engine.location, None):
            session = idle[0]
            ending.push(idle[1])
        else:
            session = ending.enter_context(engine.reading())
            session.remembers_all = True
        yield session
        if session.is_as_new and engine.location not in sharing.idle:
            sharing.idle[engine.location] = session, ending.pop_all()


def end_idle_sessions() -> None:
    """Before a write, which they would hold up, and then not see."""
    while (sharing := _own()) and sharing.idle:
        _, (_, ending) = sharing.idle.popitem()
        ending.close()


def _own() -> _Sharing | None:
    """A thread that has only inherited the context has no part in it."""
    sharing = _current.get()
    return sharing if sharing and sharing.thread == get_ident() else None
