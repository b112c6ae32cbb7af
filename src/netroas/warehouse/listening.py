"""When a source's webhooks were last heard, and how long a silence is usual for it."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median_high

from msgspec import Struct

from netroas.warehouse.engines.base import Session, sql_file

_TIMES_THE_USUAL = 3
_SHORTEST_SILENCE = timedelta(hours=2)
# Until a source has been heard on this many days, its quiet nights and weekends are unknown.
_DAYS_TO_LEARN, _SILENCE_WHILE_LEARNING = 7, timedelta(days=2)


class Listening(Struct, frozen=True):
    last_at: datetime
    patience: timedelta

    def is_silent_at(self, time: datetime) -> bool:
        return time - self.last_at > self.patience


def listening(session: Session, source: str, stale_after: timedelta | None) -> Listening | None:
    """Nothing before the first sale."""
    hours = session.lasting_rows(sql_file(__file__), source=source)
    if not hours:
        return None
    longest: dict[date, timedelta] = defaultdict(timedelta)
    for earlier, later in pairwise(hours):
        day = later["first_at"].date()
        longest[day] = max(longest[day], later["first_at"] - earlier["last_at"])
    # The median, so that one outage does not excuse the next.
    usual = median_high(longest.values() or [timedelta(0)])
    least = _SHORTEST_SILENCE if len(longest) >= _DAYS_TO_LEARN else _SILENCE_WHILE_LEARNING
    return Listening(hours[-1]["last_at"], stale_after or max(usual * _TIMES_THE_USUAL, least))
