"""Reaching back in time, for the gateways that can only be asked by when a sale was created."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from netroas.sources.base import ApiSource, Window


def older(source: ApiSource[Any], window: Window, reach: timedelta | None = None) -> Window | None:
    """The time before an ordinary run's window, whose sales may have changed since.

    It goes back by `reach`, or else to the source's origin, and never past that.
    """
    starts = [source.origin] if source.origin else []
    if reach is not None or not starts:
        starts.append(window.end - (reach or source.settings.sweep))
    if window.is_sweep or max(starts) >= window.start:
        return None
    return Window(max(starts), window.start, window.zone)


def stretches(window: Window, days: int) -> Iterator[tuple[datetime, datetime]]:
    """The window, cut into starts and ends at most `days` apart."""
    start, step = window.start, timedelta(days=days)
    while start + step < window.end:
        yield start, start + step
        start += step
    yield start, window.end


def is_too_old(source: ApiSource[Any], window: Window, created_at: datetime | None) -> bool:
    """Whether a padded request brought a sale from before all that the user asked for."""
    return bool(source.origin and created_at and created_at < min(window.start, source.origin))
