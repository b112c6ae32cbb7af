"""Times and days. Every time inside the product carries its zone."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo

PERIODS = ("today", "yesterday", "7d", "30d", "this-month", "last-month")


def now() -> datetime:
    return datetime.now(UTC)


def today(zone: tzinfo) -> date:
    return now().astimezone(zone).date()


def latest_today() -> date:
    """Any later day has begun in no zone, so nothing can have happened on it."""
    return (now() + timedelta(hours=14)).date()


def start_of(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def end_of(day: date, zone: tzinfo) -> datetime:
    """The first moment that is no longer `day`."""
    return start_of(day + timedelta(days=1), zone)


def noon_of(day: date, zone: tzinfo) -> datetime:
    """Stands in for a date that has no time: noon stays on its day in any nearby zone."""
    return datetime.combine(day, time(12), zone).astimezone(UTC)


def each_day(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days=n) for n in range((last - first).days + 1))


def next_month(day: date) -> date:
    """Its first day."""
    return (day.replace(day=1) + timedelta(days=31)).replace(day=1)


def end_of_month(day: date) -> date:
    return next_month(day) - timedelta(days=1)
