"""Reading a central bank, as far back as the stored money needs."""

from datetime import date
from typing import Any

from msgspec import structs

from netroas.pipeline.api import ApiLoad
from netroas.pipeline.plan import DEFAULT_HISTORY
from netroas.sources.base import RateSource
from netroas.support import clock
from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import Row
from netroas.warehouse.folds import bank_rates, spend
from netroas.warehouse.runs import Run


class RatesLoad(ApiLoad):
    _source: RateSource[Any]

    def load(self, stored: Row, *, since: date | None, sweep: bool, today: bool) -> None:
        source = self._source
        with self._warehouse.reading() as session:
            self._needs = bank_rates.first_days_needed(session)
            source.held_days = bank_rates.held_days(session, self._name)
        if source.settings.since is None:
            # Money of a weekend or a holiday takes the rate of the business day before.
            needed = [day - source.longest_break for day in self._needs.values()]
            usual = stored["first_day"] or clock.today(source.zone) - DEFAULT_HISTORY
            first_day = max(min([usual, *needed]), source.first_day)
            source.settings = structs.replace(source.settings, since=first_day)
        if not source.held_days:  # as when the project's currency has changed
            stored = {**stored, "first_day": None}
        super().load(stored, since=since, sweep=sweep, today=today)

    def _settle(self, commit: Commit, run: Run) -> None:
        run["rows_written"] += spend.refold_rates(commit, also=self._needs)
