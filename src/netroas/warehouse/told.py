"""The record of what people were told. A subject is any text that names one piece of news."""

from collections.abc import Collection
from datetime import datetime, timedelta

from netroas.support import clock
from netroas.warehouse.engines.base import Session

# Longer than anything stays news.
_KEPT = timedelta(days=7)


def subjects(session: Session, kind: str, since: datetime | None = None) -> set[str]:
    query = "select subject from control.told where kind = $kind and told_at > $since"
    rows = session.tuples(query, kind=kind, since=since or clock.now() - _KEPT)
    return {subject for (subject,) in rows}


def note(session: Session, kind: str, new: Collection[str]) -> None:
    import polars as pl

    now = clock.now()
    session.run("delete from control.told where told_at <= $time", time=now - _KEPT)
    frame = pl.DataFrame({"subject": list(new)}, {"subject": pl.String})
    session.append("control.told", frame.with_columns(kind=pl.lit(kind), told_at=pl.lit(now)))


def take_back(session: Session, kind: str, unsent: Collection[str]) -> None:
    session.run(
        "delete from control.told "
        "where kind = $kind and subject in (select unnest(cast($unsent as text[])))",
        kind=kind,
        unsent=list(unsent),
    )
