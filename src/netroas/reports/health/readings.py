"""What each source has read of sales, spend or visits, and when."""

from collections import defaultdict
from datetime import date, datetime

from msgspec import Struct

from netroas.reports.health.sources import Health
from netroas.sources import source_class
from netroas.support import clock
from netroas.warehouse.engines.base import Row, Session, sql_file

_COVER_NO_DAYS = {"items", "unit_costs", "rates"}


class Reading(Struct, kw_only=True):
    source: Health
    provides: str
    windows: list[Row]
    # Where only webhooks feed it. From then on it is up to date, on a day with no event too.
    first_heard: date | None

    @property
    def is_awaited(self) -> bool:
        return self.source.is_watched or self.source.is_by_hand

    @property
    def first_day(self) -> date | None:
        days = (self.first_heard, *(window["first_day"] for window in self.windows))
        return min(filter(None, days), default=None)

    def time_of_reading(self, day: date) -> datetime | None:
        """When it last read that day, or any after it."""
        if self.first_heard:
            return clock.now()
        return max((w["read_at"] for w in self.windows if w["last_day"] >= day), default=None)


def readings(session: Session, sources: list[Health]) -> list[Reading]:
    windows: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for window in session.lasting_rows(sql_file(__file__, "windows")):
        windows[window["source"]][window["provides"]].append(window)
    found = []
    for source in sources:
        kinds = windows[source.name]
        may_have_days = not source.file_kinds or source.file_kinds - _COVER_NO_DAYS
        if source.is_watched and may_have_days and not kinds:
            # It has read nothing yet, and is waited for all the same.
            kinds[getattr(source_class(source.type), "provides", "sales")] = []
        first_heard = _first_heard(session, source.name) if source.has_only_webhooks else None
        found += [
            Reading(source=source, provides=kind, windows=own, first_heard=first_heard)
            for kind, own in kinds.items()
        ]
    return found


def _first_heard(session: Session, source: str) -> date | None:
    (row,) = session.lasting_rows(sql_file(__file__, "first_heard"), source=source)
    day: date | None = row["day"]
    return day
