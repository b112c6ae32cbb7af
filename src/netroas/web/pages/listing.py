"""A report's rows as a table shows them: searched, sorted and paged by the URL."""

from collections.abc import Sequence
from typing import Any

from starlette.datastructures import QueryParams

from netroas.commands import Result
from netroas.web.pages.selection import plain
from netroas.web.pages.spelling import name_of

_PAGE_ROWS = 100
_SEARCHED = ("name", "id", "campaign", "adset")


class Listing:
    """`found` are all the rows that the search leaves, and `rows` this page of them."""

    def __init__(self, report: Result, fields: Sequence[str], query: QueryParams) -> None:
        self.search = query.get("q", "").strip()
        sort = query.get("sort", "")
        self.sort = sort if sort.removeprefix("-") in fields else ""
        found: list[Result] = report["rows"]
        if wanted := plain(self.search):
            found = [row for row in found if _fits(row, report["by"], wanted)]
        if field := self.sort.removeprefix("-"):
            # An unknown figure is neither the best nor the worst.
            known = [row for row in found if row[field] is not None]
            known.sort(key=lambda row: _rank(row[field]), reverse=self.sort.startswith("-"))
            found = known + [row for row in found if row[field] is None]
        self.found = found
        self.pages = max(1, -(-len(found) // _PAGE_ROWS))
        page = query.get("page", "")[:9]
        self.page = min(max(int(page), 1), self.pages) if page.isdecimal() else 1
        self.rows = found[(self.page - 1) * _PAGE_ROWS :][:_PAGE_ROWS]


def _fits(row: Result, by: str, wanted: str) -> bool:
    texts = (name_of(row, by), *(row.get(field) for field in _SEARCHED))
    return any(wanted in plain(text) for text in texts if text)


def _rank(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Hour 2 comes before hour 10.
    return value.zfill(2) if value.isdecimal() else plain(value)
