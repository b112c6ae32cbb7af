"""What one report looks at: a snapshot, a period, and the sales and spend that pass its filters."""

import json
import re
from datetime import date, datetime
from functools import cached_property
from typing import Any

from msgspec import Struct
from typing_extensions import TypedDict

from netroas.reports.health.maturity import Coverage
from netroas.reports.health.sources import Health, health_of_sources
from netroas.settings.models import Config
from netroas.support.translation import t
from netroas.warehouse.engines.base import LATEST, Row, Session, sql_file

_SELECTION = re.compile(r"silver\.(selected|summed|summed_sold)\(")


class Query(Struct, kw_only=True):
    first_day: date | None = None
    last_day: date | None = None
    by: str | None = None
    filters: dict[str, list[str]] = {}
    as_of: datetime | None = None
    horizon: int | None = None
    basis: str | None = None


class Notice(TypedDict):
    code: str
    message: str


def notice(code: str, text: str, /, **values: object) -> Notice:
    return {"code": code, "message": t(text, **values)}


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
            latest = "select coalesce(max(id), 0) from control.commits where committed_at <= $time"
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
        (days,) = self.session.lasting_rows(sql_file(__file__, "stored_days"))
        return days["first_day"], days["last_day"]

    @cached_property
    def sources(self) -> list[Health]:
        return health_of_sources(self.session, self.config)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.session, self.config, self.sources)

    def rows(self, beside: str, name: str | None = None, /, **params: Any) -> list[Row]:
        """Run a SQL file, as `sql_file` finds it, with this scope's parameters and these.

        One that reads `silver.summed` gets the payments instead, where the sums cannot answer.
        """
        if self.session.looks_at != LATEST or self.by in ("method", "hour") or self._parts_orders:
            return self.payment_rows(beside, name, **params)
        return self._run(sql_file(beside, name), params)

    def payment_rows(self, beside: str, name: str | None = None, /, **params: Any) -> list[Row]:
        """As `rows`, and never from the sums."""
        return self._run(_SELECTION.sub("silver.selected(", sql_file(beside, name)), params)

    def item_rows(self, beside: str, name: str | None = None, /, **params: Any) -> list[Row]:
        """As `rows`, but an order's items part its money where the report tells products apart."""
        if not self._parts_orders:
            return self.rows(beside, name, **params)
        return self._run(_SELECTION.sub("silver.selected_items(", sql_file(beside, name)), params)

    @cached_property
    def _parts_orders(self) -> bool:
        tells_products = self.by in ("product", "sku") or "product" in self.query.filters
        return tells_products and self.session.value("select control.has_items()")

    def _run(self, query: str, params: Row) -> list[Row]:
        own = {"first_day": self.first_day, "last_day": self.last_day, "by": self.by}
        own |= {"filters": self.filters_json(), "zone": self.config.timezone}
        return self.session.rows(query, **{**own, **params})

    def has_sales(self, source: str) -> bool:
        query = "select 1 from silver.known_sales where source = $source limit 1"
        return bool(self.session.lasting_rows(query, source=source))

    def filters_json(self, **changes: list[str]) -> str:
        """As `silver.selected` takes them."""
        filters = self.query.filters | changes
        for field in ("won_by", "segment"):  # these pick people, not sales
            filters.pop(field, None)
        if "source" in filters:
            # A source that has sales of its own does not also stand for those that it brought.
            filters["account"] = [name for name in filters["source"] if not self.has_sales(name)]
        return json.dumps(filters)
