"""What the reports on the site share: each goes by its own sources, and by their days."""

from collections.abc import Callable, Sequence
from typing import Literal

from netroas.reports.health.maturity import Coverage
from netroas.reports.periods import periods
from netroas.reports.scope import Notice, Scope, notice
from netroas.support.clock import each_day
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row

_SOURCE_TYPES = {"traffic": "ga4", "search": "search_console"}


class SiteSources:
    """Moves the scope's default days to those of `silver.<kind>`.

    `counts` are the figures that these sources give, and `beside` what else the report shows.
    """

    def __init__(
        self,
        scope: Scope,
        kind: Literal["traffic", "search"],
        counts: Sequence[str],
        beside: Sequence[str] = (),
    ) -> None:
        self._scope, self._kind, self._counts = scope, kind, counts
        others = [source for source in scope.sources if source.type != _SOURCE_TYPES[kind]]
        own = [source for source in scope.sources if source.type == _SOURCE_TYPES[kind]]
        own = [s for s in own if s.name in scope.query.filters.get("source", ())] or own
        # Those that the filter names, or all.
        self.sources = [source.name for source in own]
        query = f"select distinct day from silver.{kind} where source = any(cast($own as text[]))"
        stored = {day for (day,) in scope.session.tuples(query, own=self.sources)}
        self._first_stored = min(stored, default=None)
        scope.default_to(self._first_stored, max(stored, default=None))
        first, last = scope.first_day, scope.last_day
        self._days = list(each_day(first, last)) if first and last and own else []
        self._coverage = Coverage(scope.session, scope.config, own + others, (kind, *beside))
        self.maturity = self._coverage.maturity(first, last) if own else "incomplete"
        awaited = [source for source in own if source.is_watched] or own
        self.read_days = [
            day for day in self._days if all(self._coverage.has_read(s.name, day) for s in awaited)
        ]
        self._known_days = stored.intersection(self._days).union(self.read_days)

    def whole(self, figures: Row) -> Row:
        """The figures of the whole period, with its maturity."""
        is_known = bool(self._known_days or not self._days)
        return {"maturity": self.maturity, **self._if_known(figures, is_known)}

    def days(self, sums: list[Row], figures: Callable[[list[Row]], Row]) -> list[Row]:
        """A row for every day, with data or without."""
        by_day = {row["day"]: [row] for row in sums}
        days = periods(self._days[0], self._days[-1], "day", by_day) if self._days else {}
        return [
            {
                "id": day.isoformat(),
                "name": day.isoformat(),
                "maturity": self._coverage.maturity(day, day),
                **self._if_known(figures(by_day.get(day, [])), day in self._known_days),
            }
            for day in days
        ]

    def _if_known(self, figures: Row, is_known: bool) -> Row:
        """Nothing read is not the same as nobody came."""
        return figures if is_known else figures | dict.fromkeys(self._counts)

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
