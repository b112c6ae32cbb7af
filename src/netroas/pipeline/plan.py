"""Which windows a run reads, and what each proves once it is stored. Pure."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct

from netroas.sources.base import ApiSource, Window
from netroas.support import clock

# What a source without `since` loads on its first run.
DEFAULT_HISTORY = timedelta(days=90)
SWEEP_EVERY = timedelta(hours=24)


class Position(Struct, kw_only=True):
    """The columns of control.sources that say how far a source has got."""

    watermark: datetime | None = None
    first_day: date | None = None
    read_to: datetime | None = None
    feed_read_to: datetime | None = None
    swept_at: datetime | None = None


class Step(Struct, kw_only=True):
    window: Window
    is_feed: bool = False
    # Stored in the same transaction as the window's last records.
    position: dict[str, Any]
    # The days that are then known whole, as they stand now.
    covers: tuple[date, date] | None


class Plan:
    def __init__(
        self, source: ApiSource[Any], stored: Position, now: datetime, history_from: date | None
    ) -> None:
        self._source, self._now = source, now
        # Sales fall on the project's days, and everything else on the account's.
        self.zone: ZoneInfo = source.zone if source.finds_changes == "days" else source.context.zone
        self._today = now.astimezone(self.zone).date()
        self.since = source.settings.since or stored.first_day or self._today - DEFAULT_HISTORY
        self._earliest = history_from or date.min
        self._first_day = max(self.since, self._earliest)
        self._origin = clock.start_of(self._first_day, self.zone)
        self._at = stored
        self.starts_over = (
            stored.first_day is None
            or self._first_day < stored.first_day
            or (stored.feed_read_to is not None and stored.feed_read_to < now - source.feed_reach)
        )

    def steps(
        self, *, since: date | None = None, sweep: bool = False, today: bool = False
    ) -> Iterator[Step]:
        """`today` asks for no other day of spend, unless one is owed."""
        at, now, settings = self._at, self._now, self._source.settings
        has_feed = self._source.finds_changes == "events"
        # Days that are out of reach or unwanted now are read if they ever come back.
        at.first_day = self._first_day
        if self.starts_over:
            at.read_to, at.swept_at = None, now
            at.feed_read_to = now if has_feed else None
        is_due = at.swept_at is None or now - at.swept_at >= SWEEP_EVERY
        sweep = sweep or (is_due and since is None)

        start = max(self._origin, (at.read_to or self._origin) - settings.lookback)
        if since is not None:
            start = clock.start_of(max(since, self._earliest), self.zone)
        if sweep:
            # Counted from the last sweep, so that every day is read once it is `sweep` old.
            start = min(start, max(self._origin, min(at.swept_at or now, now) - settings.sweep))
        is_wide = sweep or since is not None or self.starts_over

        midnight = clock.start_of(self._today, self.zone)
        has_yesterday = at.read_to is not None and at.read_to >= midnight >= self._origin
        if today and self._source.provides == "spend" and has_yesterday and not is_wide:
            # The position stays, so the next ordinary run is as it would have been.
            yield self._step(Window(midnight, now, self.zone), (self._today, self._today))
            return
        if at.feed_read_to is not None and not self.starts_over:
            is_backfilled = at.read_to is not None and at.read_to >= at.feed_read_to
            yield self._follow_feed(at.feed_read_to, is_backfilled)
            if is_backfilled and not is_wide:
                return
        yield from self._scan(start, is_wide, sweep)

    def _follow_feed(self, read_to: datetime, is_backfilled: bool) -> Step:
        source, now = self._source, self._now
        start = max(read_to - source.settings.lookback, now - source.feed_reach)
        self._at.feed_read_to = now
        if is_backfilled:
            self._advance(now)
        covers = (self._first_day, self._today) if is_backfilled else None
        return self._step(Window(min(start, now), now, source.zone), covers, is_feed=True)

    def _scan(self, start: datetime, is_wide: bool, sweep: bool) -> Iterator[Step]:
        source, now = self._source, self._now
        by_update = source.finds_changes == "updated"
        has_no_gap = start <= max(self._at.read_to or self._origin, self._origin)
        scan_from = first = start.astimezone(self.zone).date()
        if not by_update:
            start = clock.start_of(first, self.zone)
        while start <= now:
            last = min(first + timedelta(days=source.window_days - 1), self._today)
            end = min(clock.end_of(last, self.zone), now)
            is_last = last == self._today
            if has_no_gap:
                self._advance(end)
            if is_last and sweep:
                self._at.swept_at = now
            covers: tuple[date, date] | None = (first, last)
            if by_update:
                # A sale of any day may still turn up in a later window, until the last is read.
                whole_from = min(self._first_day, scan_from) if has_no_gap else scan_from
                covers = (whole_from, last) if is_last else None
            if source.finds_changes == "days" and not is_last:
                end -= timedelta(microseconds=1)
            yield self._step(Window(start, end, source.zone, is_wide or not is_last), covers)
            first = last + timedelta(days=1)
            start = clock.start_of(first, self.zone)

    def _advance(self, to: datetime) -> None:
        at = self._at
        at.read_to = max(at.read_to or to, to)
        at.watermark = max(at.watermark or to, to)

    def _step(
        self, window: Window, covers: tuple[date, date] | None, is_feed: bool = False
    ) -> Step:
        position = {name: getattr(self._at, name) for name in Position.__struct_fields__}
        return Step(window=window, is_feed=is_feed, position=position, covers=covers)
