"""The inbox: webhook events, from their acknowledgement until they are loaded."""

import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime

from msgspec import Struct, field, structs

from netroas.support import clock
from netroas.warehouse.engines.base import Statements

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 5, 3600
_WAITING = """
    select * from sidecar.inbox where source = $source and retry_at <= $due
    order by attempts, id limit $most
"""


def _now() -> float:
    return clock.now().timestamp()


class Entry(Struct, kw_only=True):
    id: str = field(default_factory=lambda: f"{time.time_ns():020}-{secrets.token_hex(4)}")
    source: str
    source_type: str
    received_at: float = field(default_factory=_now)
    content: str
    error: str | None = None
    attempts: int = 0
    retry_at: float = 0

    @property
    def arrival(self) -> datetime:
        return datetime.fromtimestamp(self.received_at, UTC)


def add(sidecar: Statements, entries: Iterable[Entry]) -> None:
    with sidecar.at_once():
        for entry in entries:
            sidecar.insert("sidecar.inbox", **structs.asdict(entry))


def sources(sidecar: Statements) -> dict[str, str]:
    """Those that have events waiting, with their types."""
    return dict(sidecar.tuples("select distinct source, source_type from sidecar.inbox"))


def waiting(sidecar: Statements, source: str, most: int, *, is_patient: bool) -> list[Entry]:
    """Those that have failed before come last, and for a patient caller only when they are due."""
    due = _now() + (0 if is_patient else _LAST_RETRY_SECONDS)
    return [Entry(**row) for row in sidecar.rows(_WAITING, source=source, due=due, most=most)]


def remove(sidecar: Statements, entries: Iterable[Entry]) -> None:
    with sidecar.at_once():
        for entry in entries:
            sidecar.run("delete from sidecar.inbox where id = $id", id=entry.id)


def postpone(sidecar: Statements, entries: Iterable[Entry]) -> None:
    for entry in entries:
        wait = min(_FIRST_RETRY_SECONDS * 2**entry.attempts, _LAST_RETRY_SECONDS)
        sidecar.run(
            "update sidecar.inbox set attempts = attempts + 1, retry_at = $at where id = $id",
            id=entry.id,
            at=_now() + wait,
        )
