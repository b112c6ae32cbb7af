"""What the reports on the site share: each goes by its own sources, and by their days."""

from collections.abc import Callable
from typing import Literal

from netroas.reports.health.maturity import Coverage
from netroas.reports.scope import Notice, Scope, notice
from netroas.support.clock import each_day
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row

_SOURCE_TYPES = {"traffic": "ga4", "search": "search_console"}


class SiteSources:
    """Moves the scope's default days to those of `silver.<kind>`."""

    def __init__(self, scope: Scope, kind: Literal["traffic", "search"]) -> None:
        self._scope, self._kind = scope, kind
        own = [source for source in scope.sources if source.type == _SOURCE_TYPES[kind]]
        own = [s for s in own if s.name in scope.query.filters.get("source", ())] or own
        # Those that the filter names, or all.
        self.sources = [source.name for source in own]
        self._first_stored, last_stored = scope.session.tuples(
            f"select min(day), max(day) from silver.{kind} "
            "where source = any(cast($sources as text[]))",
            sources=self.sources,
        )[0]
        scope.default_to(self._first_stored, last_stored)
        self._coverage = Coverage(scope.session, scope.config, own, provides=(kind,))
        self.maturity = self._coverage.maturity(scope.first_day, scope.last_day)

    def days(self, sums: list[Row], figures: Callable[[list[Row]], Row]) -> list[Row]:
        """A row for every day, with data or without."""
        first, last = self._scope.first_day, self._scope.last_day
        by_day = {row["day"]: [row] for row in sums}
        return [
            {
                "id": day.isoformat(),
                "name": day.isoformat(),
                "maturity": self._coverage.maturity(day, day),
                **figures(by_day.get(day, [])),
            }
            for day in (each_day(first, last) if first and last and self.sources else ())
        ]

    def warnings(self) -> list[Notice]:
        if not self.sources:
            message = t(
                "This report needs a {type} source. `netroas source {type}` prints the block to "
                "add to netroas.toml; then run `netroas sync`.",
                type=_SOURCE_TYPES[self._kind],
            )
            return [notice("no_source", message)]
        asked, stored = self._scope.first_day, self._first_stored
        if asked and stored and asked < stored:
            text = t("The site's figures begin only on {day}, after this period does.", day=stored)
            return [notice("site_begins_later", text)]
        return []
