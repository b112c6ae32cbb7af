"""Answers that this process remembers, each under the state of the data that gave it.

None is ever found stale, since a write makes another state. Old ones only make room for new.
"""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

# The names of its columns, and its rows.
Answer = tuple[list[str], list[tuple[Any, ...]]]

# For all projects together: some 30 MB.
_MOST_CELLS = 300_000
_CELLS_OF_A_KEY = 30


def _cells(answer: Answer) -> int:
    columns, rows = answer
    return _CELLS_OF_A_KEY + len(columns) * (1 + len(rows))


@cached(LRUCache(_MOST_CELLS, _cells), key=lambda key, ask: key, lock=Lock())
def remembered(key: Hashable, ask: Callable[[], Answer]) -> Answer:
    return ask()
