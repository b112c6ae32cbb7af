"""Work side by side. Polars, the databases and sockets all free the interpreter."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

from netroas.support.secrets import secrets_in_use

T = TypeVar("T")
U = TypeVar("U")


def start_thread(work: Callable[..., object], *arguments: object) -> Thread:
    """For the project in use, but not for whoever is asking: it outlasts their request."""
    secrets = secrets_in_use()

    def run() -> None:
        with secrets.in_use() if secrets else nullcontext():
            work(*arguments)

    thread = Thread(target=run, name="netroas", daemon=True)
    thread.start()
    return thread


def map_in_background(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, but `work` runs in a thread while the caller uses a result and makes an item.

    It has one item at a time, and none after it has failed.
    """
    with ThreadPoolExecutor(1) as thread:
        running: list[Future[U]] = []
        for item in items:
            done = [future.result() for future in running]
            running = [thread.submit(copy_context().run, work, item)]
            yield from done
        yield from (future.result() for future in running)


def in_background(work: Callable[..., T], *arguments: object) -> Future[T]:
    """Its thread does not hold up a process that was interrupted."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return outcome


@contextmanager
def alongside(work: Callable[..., T], *arguments: object) -> Iterator[Future[T]]:
    """The block ends only once `work` has too, unless it is interrupted."""
    outcome = in_background(work, *arguments)
    try:
        yield outcome
    except Exception:
        outcome.exception()
        raise
    outcome.result()


def one_ahead(items: Iterable[T]) -> Iterator[T]:
    """Each item is made while the caller uses the one before. None is no item."""
    remaining = iter(items)
    item = next(remaining, None)
    while item is not None:
        following = in_background(next, remaining, None)
        yield item
        item = following.result()
