"""What a sync is doing. It notes this as it goes, as it would log it, for another thread to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from threading import Event

from msgspec import Struct, field

from netroas.support.context import set_to


class Wait(Struct, frozen=True):
    until: datetime
    # What the platform did wrong. Without it, the wait is for its limit on calls.
    fault: str | None = None


class Activity(Struct):
    stop: Event = field(default_factory=Event)
    # The days, or the file, in hand.
    days: tuple[date, date] | None = None
    file: str | None = None
    # When the request that has no reply yet was sent.
    asked_at: datetime | None = None
    wait: Wait | None = None


_followed: ContextVar[Activity | None] = ContextVar("activity", default=None)


@contextmanager
def following(activity: Activity) -> Iterator[None]:
    with set_to(_followed, activity):
        yield


def current_activity() -> Activity:
    """Where nobody follows the sync, its notes are lost."""
    return _followed.get() or Activity()
