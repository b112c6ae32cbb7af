"""How settled a period's figures are, from the windows that were really read."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from netroas.reports.health.readings import readings
from netroas.reports.health.sources import Health
from netroas.settings.models import Config
from netroas.support import clock
from netroas.warehouse.engines.base import Row, Session

Maturity = Literal["incomplete", "maturing", "final"]
_LEVELS: tuple[Maturity, ...] = ("incomplete", "maturing", "final")

# For a source that only files feed, and that netroas.toml does not mention.
_FINAL_AFTER = {"spend": timedelta(days=28), "sales": timedelta(days=120)}


class _Reads:
    """The days of one kind that one source has read since they ended, as ranges."""

    def __init__(self, windows: list[Row], final_after: timedelta) -> None:
        self.complete = _ranges(windows, timedelta(0))
        self.final = _ranges(windows, final_after)

    def level(self, first: date, last: date) -> int:
        return sum(
            any(start <= first and last <= end for start, end in ranges)
            for ranges in (self.complete, self.final)
        )


class Coverage:
    def __init__(
        self,
        session: Session,
        config: Config,
        sources: list[Health],
        provides: Sequence[str] = ("sales", "spend"),
    ) -> None:
        self._reads: dict[str, list[_Reads]] = defaultdict(list)
        self._awaited: list[_Reads] = []
        for reading in readings(session, sources):
            settings = config.sources.get(reading.source.name)
            default = _FINAL_AFTER.get(reading.provides, timedelta(0))
            reads = _Reads(reading.windows, settings.final_after if settings else default)
            self._reads[reading.source.name].append(reads)
            if reading.provides in provides and reading.is_awaited:
                self._awaited.append(reads)

    def maturity(self, first: date | None, last: date | None) -> Maturity:
        if first is None or last is None:
            return "incomplete"
        return _LEVELS[min((reads.level(first, last) for reads in self._awaited), default=0)]

    def has_read(self, source: str, day: date) -> bool:
        return any(reads.level(day, day) for reads in self._reads[source])

    def complete_through(self, source: str) -> date | None:
        return _through([reads.complete for reads in self._reads[source]])

    def final_through(self, source: str) -> date | None:
        return _through([reads.final for reads in self._reads[source]])


def _ranges(windows: list[Row], wait: timedelta) -> list[tuple[date, date]]:
    """The unbroken ranges of days that were read at least `wait` after their end."""
    merged: list[tuple[date, date]] = []
    for window in sorted(windows, key=lambda window: window["first_day"]):
        read_at = min(window["read_at"], clock.now()) - wait
        last_ended = read_at.astimezone(ZoneInfo(window["timezone"])).date() - timedelta(days=1)
        first, last = window["first_day"], min(window["last_day"], last_ended)
        if merged and (first - merged[-1][1]).days <= 1:
            merged[-1] = (merged[-1][0], max(merged[-1][1], last))
        elif first <= last:
            merged.append((first, last))
    return merged


def _through(kinds: list[list[tuple[date, date]]]) -> date | None:
    """The last day before the first gap."""
    return min(ranges[0][1] for ranges in kinds) if kinds and all(kinds) else None
