"""Who is signed in. Only digests are kept, so a copy of the database signs nobody in."""

from datetime import timedelta

from netroas.support import clock
from netroas.warehouse.engines.base import Statements


def begin(sidecar: Statements, digest: str, length: timedelta) -> None:
    now = clock.now()
    sidecar.run("delete from sidecar.sessions where expires_at <= $now", now=now.timestamp())
    sidecar.insert("sidecar.sessions", digest=digest, expires_at=(now + length).timestamp())


def is_open(sidecar: Statements, digest: str) -> bool:
    found = "select 1 from sidecar.sessions where digest = $digest and expires_at > $now"
    return bool(sidecar.value(found, digest=digest, now=clock.now().timestamp()))


def end(sidecar: Statements, digest: str) -> None:
    sidecar.run("delete from sidecar.sessions where digest = $digest", digest=digest)
