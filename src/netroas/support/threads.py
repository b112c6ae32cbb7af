"""Two steps of a load side by side. Polars, the databases and sockets all free the interpreter."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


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
