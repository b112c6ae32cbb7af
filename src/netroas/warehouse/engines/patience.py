"""How long a session waits for its turn, and what it says when it gives up."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from msgspec import Struct

from netroas.support.context import set_to
from netroas.support.errors import WarehouseError
from netroas.warehouse.engines.base import LOCK_TIMEOUT_SECONDS

_seconds: ContextVar[float] = ContextVar("patience", default=LOCK_TIMEOUT_SECONDS)


class Holder(Struct, frozen=True):
    """The process that is writing."""

    pid: int
    since: datetime
    # Such as "import", where it is the command line.
    command: str | None = None

    def __str__(self) -> str:
        return f"PID {self.pid}, {self.since:%F %T} UTC"


class BusyError(WarehouseError):
    """The turn did not come in time. With no `holder`, it is readers that are in the way."""

    def __init__(self, holder: Holder | None) -> None:
        super().__init__(
            "The database stayed busy for {seconds} s. The last writer: {writer}.",
            seconds=patience(),
            writer=str(holder or "-"),
        )
        self.holder = holder


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """Within this, a session that would have to wait longer raises `BusyError`."""
    with set_to(_seconds, seconds):
        yield


def patience() -> float:
    return _seconds.get()
