"""What takes long to work out from a whole history, kept in the process until the next commit."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from netroas.warehouse.engines.base import Session

Kept = TypeVar("Kept")

_MOST_DATABASES = 16
# All that the views depend on. The time tells a commit from its namesake in a restored database.
_STATE = """
    select name, edition, id, committed_at, control.as_of(), current_date from control.editions
    left join (select * from control.commits order by id desc limit 1) as latest on true
    order by name
"""


def kept(
    session: Session,
    make: Callable[..., Kept],
    *arguments: object,
    still_holds: Callable[[Kept], bool] = lambda made: True,
) -> Kept:
    """`make(session, *arguments)`, whose last result is shared and must not be changed."""
    state = session.tuples(_STATE), arguments
    locks, results = _shelf_of(session.location)
    # Readers who come together wait for one result, rather than each make their own.
    with locks.setdefault(make, Lock()):
        if make not in results or results[make][0] != state or not still_holds(results[make][1]):
            results.pop(make, None)
            results[make] = state, make(session, *arguments)
        made: Kept = results[make][1]
        return made


@lru_cache(maxsize=_MOST_DATABASES)
def _shelf_of(location: Path | str) -> tuple[dict[object, Lock], dict[object, tuple[object, Any]]]:
    return {}, {}
