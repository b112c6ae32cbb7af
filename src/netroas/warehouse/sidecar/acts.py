"""Who did what."""

import secrets
import time
from datetime import UTC, datetime

from netroas.support import clock
from netroas.support.callers import current_caller
from netroas.support.secrets import mask
from netroas.warehouse.engines.base import Row, Statements


def record(sidecar: Statements, act: str, subject: str) -> None:
    """As done by whoever is asking now."""
    caller = current_caller()
    sidecar.insert(
        "sidecar.acts",
        id=f"{time.time_ns():020}-{secrets.token_hex(4)}",
        done_at=clock.now().timestamp(),
        who=caller.email or caller.alias,
        via=caller.via,
        act=act,
        # A file's name may be bytes that are no text.
        subject=mask(subject).encode(errors="replace").decode(),
    )


def latest(sidecar: Statements, most: int, skipped: int = 0) -> list[Row]:
    query = "select * from sidecar.acts order by id desc limit $most offset $skipped"
    rows = sidecar.rows(query, most=most, skipped=skipped)
    return [row | {"done_at": datetime.fromtimestamp(row["done_at"], UTC)} for row in rows]
