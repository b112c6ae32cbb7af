"""Reading a paged list to its end, or failing."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from netroas.sources.base import Json
from netroas.sources.http.payloads import dig
from netroas.support.errors import PassingError, SourceError

MAX_PAGES = 10_000
# A page may be empty and still lead on, but not this many in a row.
MAX_IDLE_PAGES = 100
READINGS = 4

Fetch = Callable[[Any], Any]
Following = Callable[[Any, Any], Hashable | None]


def rows_in(page: Any, path: str) -> list[Json]:
    """A page's records. One that is no object is wrapped, for `normalise` to reject."""
    if not isinstance(rows := dig(page, path), list):
        raise PassingError("The platform sent a page with no list of {key}. Sync again.", key=path)
    return [row if isinstance(row, dict) else {"malformed": row} for row in rows]


def pages(
    fetch: Fetch, following: Following, *, rows: str, first: Any = None
) -> Iterator[tuple[int, Any]]:
    """Each page with its number. `following(page, cursor)` gives the next cursor, or `None`.

    Paging that never ends is an error: a cursor or a page that comes again, new cursors that lead
    to no new `rows`, or too many pages.
    """
    cursor, seen, previous, idle = first, {first}, None, 0
    for number in range(1, MAX_PAGES + 1):
        page = fetch(cursor)
        yield number, page
        cursor = following(page, cursor)
        if cursor is None:
            return
        idle = idle + 1 if dig(page, rows) == dig(previous, rows) else 0
        if cursor in seen or page == previous or idle >= MAX_IDLE_PAGES:
            raise SourceError("The platform's paging goes in circles, at page {n}.", n=number)
        seen.add(cursor)
        previous = page
    raise SourceError("The platform's paging had not ended by page {n}.", n=MAX_PAGES)


def listed(
    fetch: Fetch, following: Following, *, rows: str, total: str | None = None, first: Any = None
) -> Iterator[tuple[int, Json]]:
    """Each record of a paged list, with its page's number.

    A record that leaves the list pulls an unread one onto a page already read. So a list whose
    `total` shrinks is read again from the top.
    """
    for _ in range(READINGS):
        size_before = 0
        for number, page in pages(fetch, following, rows=rows, first=first):
            yield from ((number, row) for row in rows_in(page, rows))
            if total and isinstance(size := dig(page, total), int):
                if size < size_before:
                    break
                size_before = size
        else:
            return
    raise PassingError("The platform's list kept changing while it was read. Sync again.")
