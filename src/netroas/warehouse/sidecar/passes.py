"""Sessions, tokens and one-time links. Only digests are kept, so a copy lets nobody in."""

from datetime import timedelta
from typing import Literal

from msgspec import Struct

from netroas.support import clock
from netroas.warehouse.engines.base import Statements

Kind = Literal["session", "token", "link"]

LIFETIMES: dict[Kind, timedelta] = {
    "session": timedelta(days=30),
    "token": timedelta(days=365),
    "link": timedelta(days=7),
}
_VALID = "select * from sidecar.passes where expires_at > $now"


class Pass(Struct):
    digest: str
    kind: Kind
    email: str | None
    name: str
    made_by: str | None
    made_at: float
    expires_at: float


def add(
    sidecar: Statements,
    kind: Kind,
    digest: str,
    email: str | None,
    *,
    name: str = "",
    made_by: str | None = None,
) -> None:
    now = clock.now()
    sidecar.run("delete from sidecar.passes where expires_at <= $now", now=now.timestamp())
    sidecar.insert(
        "sidecar.passes",
        digest=digest,
        kind=kind,
        email=email,
        name=name,
        made_by=made_by,
        made_at=now.timestamp(),
        expires_at=(now + LIFETIMES[kind]).timestamp(),
    )


def find(sidecar: Statements, kind: Kind, digest: str) -> Pass | None:
    query = f"{_VALID} and kind = $kind and digest = $digest"
    row = sidecar.row(query, kind=kind, digest=digest, now=clock.now().timestamp())
    return Pass(**row) if row else None


def valid(sidecar: Statements) -> list[Pass]:
    rows = sidecar.rows(f"{_VALID} order by made_at", now=clock.now().timestamp())
    return [Pass(**row) for row in rows]


def end(sidecar: Statements, digest: str) -> None:
    sidecar.run("delete from sidecar.passes where digest = $digest", digest=digest)


def end_all(sidecar: Statements, email: str, *kinds: Kind) -> None:
    for kind in kinds:
        ended = "delete from sidecar.passes where email = $email and kind = $kind"
        sidecar.run(ended, email=email, kind=kind)
