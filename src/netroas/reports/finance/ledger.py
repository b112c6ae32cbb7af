"""The statement's entries: live in open months, frozen in closed ones, and the adjustments.

A run of closed months hands on to the open month after it whatever they would say now, less what
they do say. What they say includes the adjustments that they were closed with, so each change is
counted once, in whatever order months are closed and reopened.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.reports.finance import live
from netroas.reports.scope import Scope
from netroas.settings.expenses import daily_expenses
from netroas.support import clock
from netroas.support.money import EXACT
from netroas.warehouse import closings
from netroas.warehouse.closings import Entry


class Ledger:
    """Of the days from `first` to `last`. An end that is left open takes in every entry."""

    def __init__(self, scope: Scope, basis: str, first: date | None, last: date | None) -> None:
        session, config = scope.session, scope.config
        self.closed = closings.closed_months(session, config.currency)
        first = first or date(FIRST_YEAR, 1, 1)
        start, end = self._start_of_run_before(first), last or date(LAST_YEAR, 1, 1)
        self.sums = live.sums(scope, basis, start, end)
        # A monthly expense may have no end of its own, and a sale's mistyped year gives it none.
        due_by = last or max(clock.today(config.zone), first)
        expenses = daily_expenses(config.costs.expense, start, due_by)
        now = [
            *live.entries(self.sums),
            *(Entry(day, "expenses", name, amount) for day, name, amount in expenses),
        ]
        frozen = closings.frozen(session, config.currency, basis, start, end)
        found = (
            *(entry for entry in now if not self.is_closed(entry.day)),
            *frozen,
            *self._adjustments((entry for entry in now if self.is_closed(entry.day)), frozen),
        )
        self.entries = [entry for entry in found if first <= entry.day <= end]

    def is_closed(self, day: date) -> bool:
        return day.replace(day=1) in self.closed

    def _start_of_run_before(self, day: date) -> date:
        """Adjustments fall on a month's first day, and need the closed months before it."""
        while self.is_closed(day - timedelta(days=1)):
            day = (day - timedelta(days=1)).replace(day=1)
        return day

    def _adjustments(self, now: Iterable[Entry], frozen: Iterable[Entry]) -> Iterator[Entry]:
        moved: dict[tuple[date, str, str, date], Decimal] = defaultdict(Decimal)
        for entries, apply in ((now, EXACT.add), (frozen, EXACT.subtract)):
            for day, line, name, amount, origin in entries:
                key = self._next_open(day), line, name, origin or day.replace(day=1)
                moved[key] = apply(moved[key], amount)
        for (day, line, name, origin), amount in moved.items():
            if amount and line not in live.GUESSED.values():
                yield Entry(day, line, name, amount, origin)

    def _next_open(self, day: date) -> date:
        while self.is_closed(day):
            day = clock.next_month(day)
        return day
