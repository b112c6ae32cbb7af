"""The days, weeks or months that are a report's rows."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby

from netroas.support.clock import each_day

# More empty rows on end come of a mistyped year, and would bury the others.
_MOST_EMPTY = 4000


def period_of(day: date, grain: str) -> date:
    """The first day of the day, week (from Monday) or month that `day` is in."""
    if grain == "week":
        return day - timedelta(days=day.weekday())
    return day.replace(day=1) if grain == "month" else day


def periods(first: date, last: date, grain: str, filled: Iterable[date]) -> dict[date, list[date]]:
    """Each one's days, under its first. `filled` are the days that have data."""
    days: dict[date, list[date]] = defaultdict(list)
    for day in each_day(first, last):
        days[period_of(day, grain)].append(day)
    with_data = {period_of(day, grain) for day in filled}
    stretches = [list(stretch) for _, stretch in groupby(days, with_data.__contains__)]
    return {
        start: days[start]
        for stretch in stretches
        if stretch[0] in with_data or len(stretch) <= _MOST_EMPTY
        for start in stretch
    }
