"""`[[costs.expense]]`, day by day."""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from netroas.settings.models import Expense
from netroas.support.clock import each_day
from netroas.support.money import EXACT, cents


def daily_expenses(
    expenses: Sequence[Expense], first: date, last: date
) -> Iterator[tuple[date, str, Decimal]]:
    """Each day, name and amount. A monthly one holds until a later one of its name takes over."""
    for expense in expenses:
        if expense.day and expense.amount and first <= expense.day <= last:
            yield expense.day, expense.name, expense.amount
        if expense.since and expense.per_month:
            ends = [
                other.since - timedelta(days=1)
                for other in expenses
                if other.name == expense.name and other.since and other.since > expense.since
            ]
            for day in each_day(max(first, expense.since), min(last, expense.until or last, *ends)):
                yield day, expense.name, _share_of(expense.per_month, day)


def _share_of(per_month: Decimal, day: date) -> Decimal:
    """Whole cents. Rounding what is due so far, not each day's part, keeps the month exact."""
    days = monthrange(day.year, day.month)[1]
    before, through = (cents(EXACT.divide(per_month * n, days)) for n in (day.day - 1, day.day))
    return through - before
