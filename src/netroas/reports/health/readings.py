"""What each source has read of sales, spend or visits, and when."""

from collections import defaultdict
from datetime import date, datetime

from msgspec import Struct

from netroas.reports.health.sources import Health
from netroas.settings.models import Config
from netroas.sources import source_class
from netroas.sources.webhooks import has_only_webhooks
from netroas.support import clock
from netroas.warehouse.engines.base import Row, Session, sql_file


class Reading(Struct, kw_only=True):
    source: Health
    provides: str
    windows: list[Row]
    # Only webhooks feed it, so it has all that there is on a day with no event too.
    is_listening: bool

    @property
    def is_awaited(self) -> bool:
        return self.source.is_watched or self.source.is_by_hand

    @property
    def first_day(self) -> date | None:
        return min((window["first_day"] for window in self.windows), default=None)

    def time_of_reading(self, day: date) -> datetime | None:
        """When it last read that day, or any after it."""
        if self.is_listening and self.windows:
            return clock.now()
        return max((w["read_at"] for w in self.windows if w["last_day"] >= day), default=None)


def readings(session: Session, config: Config, sources: list[Health]) -> list[Reading]:
    windows: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for window in session.lasting_rows(sql_file(__file__, "windows")):
        windows[window["source"]][window["provides"]].append(window)
    found = []
    for source in sources:
        settings, kinds = config.sources.get(source.name), windows[source.name]
        if source.is_watched and not kinds:
            # It has read nothing yet, and is waited for all the same.
            kinds[getattr(source_class(source.type), "provides", "sales")] = []
        is_listening = bool(settings and source.is_watched and has_only_webhooks(settings))
        found += [
            Reading(source=source, provides=kind, windows=own, is_listening=is_listening)
            for kind, own in kinds.items()
        ]
    return found
