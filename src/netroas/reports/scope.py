"""What one report looks at: a snapshot, a period, and the sales and spend that pass its filters."""

import re
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypedDict

from msgspec import Struct

from netroas.config import Config
from netroas.reports.catalogue import FILTERS
from netroas.reports.costs import cost_parameters
from netroas.warehouse.engine import Row, Session, sql_file
from netroas.warehouse.health import Health, health_of_sources


class Query(Struct, kw_only=True):
    first_day: date | None = None
    last_day: date | None = None
    by: str | None = None
    filters: dict[str, list[str]] = {}
    as_of: datetime | None = None
    horizon: int | None = None


class Notice(TypedDict):
    code: str
    message: str


def notice(code: str, message: str) -> Notice:
    return {"code": code, "message": message}


class Body(Struct):
    rows: list[Row]
    total: Row
    warnings: list[Notice] = []
    # Further top-level fields.
    extra: Row = {}


class Scope:
    def __init__(self, session: Session, config: Config, query: Query, by: str) -> None:
        self.session, self.config, self.query, self.by = session, config, query, by
        if query.as_of:
            latest = "select coalesce(max(id), 0) from control.commits where committed_at <= :time"
            session.look_at(session.value(latest, time=query.as_of))
        self.first_day, self.last_day = query.first_day, query.last_day
        if not (self.first_day and self.last_day):
            self.default_to(*self.stored_days)

    def default_to(self, first: date | None, last: date | None) -> None:
        """Take these for the days that were not asked for."""
        asked = self.query
        self.first_day = asked.first_day or min(filter(None, (first, asked.last_day)), default=None)
        self.last_day = asked.last_day or max(filter(None, (last, asked.first_day)), default=None)

    @cached_property
    def stored_days(self) -> tuple[date | None, date | None]:
        first, last = self.session.tuples(sql_file(__file__, "stored_days"))[0]
        return first, last

    @cached_property
    def sources(self) -> list[Health]:
        return health_of_sources(self.session, self.config)

    def rows(self, *names: str, **params: Any) -> list[Row]:
        """Run `sql/<name>.sql`, which may read the `sales` and `spend` of `selection.sql`.

        Of several files, each takes the place of the last line of the one before.
        """
        query = with_selection(*(sql_file(__file__, name) for name in names))
        return self.session.rows(query, **{**self.parameters, **params})

    @property
    def parameters(self) -> Row:
        return {
            "first_day": self.first_day,
            "last_day": self.last_day,
            "by": self.by,
            **{f"{field}s": self.query.filters.get(field) for field in FILTERS},
            "gateways": self._gateways,
            **cost_parameters(self.config.costs),
        }

    @cached_property
    def _gateways(self) -> list[str]:
        """The filter's sources that have sales of their own, not just sales that they brought."""
        has_sales = "select 1 from silver.known_sales where source = :source limit 1"
        named = self.query.filters.get("source", [])
        return [source for source in named if self.session.value(has_sales, source=source)]


def with_selection(*parts: str) -> str:
    """One query of `selection.sql` and these. It needs a scope's `parameters`."""
    query = sql_file(__file__, "selection")
    for part in parts:
        text = re.sub(r"\A(--.*\n)*(with\b)?", _continue_with, part)
        query = query.rpartition("select")[0] + text
    return query


def _continue_with(start: re.Match[str]) -> str:
    return "," if start[2] else ""
