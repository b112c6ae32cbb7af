"""The record of what people were told. A subject is any text that names one piece of news."""

from collections.abc import Collection
from datetime import datetime, timedelta

from netroas.support import clock
from netroas.warehouse.engines.base import Session

# Longer than anything stays news.
_KEPT = timedelta(days=7)
_AMONG = "subject in (select unnest(cast($subjects as text[])))"


def among(session: Session, subjects: Collection[str]) -> set[str]:
    query = f"select subject from control.told where {_AMONG}"
    return {subject for (subject,) in session.tuples(query, subjects=list(subjects))}


def count(session: Session, kind: str, since: datetime) -> int:
    query = "select count(*) from control.told where kind = $kind and told_at > $since"
    return int(session.value(query, kind=kind, since=since))


def note(session: Session, kind: str, subjects: Collection[str]) -> None:
    session.run(
        "delete from control.told where told_at <= $oldest;\n"
        "insert into control.told (subject, kind, told_at) "
        "select unnest(cast($subjects as text[])), $kind, $now",
        oldest=clock.now() - _KEPT,
        subjects=list(subjects),
        kind=kind,
        now=clock.now(),
    )


def take_back(session: Session, subjects: Collection[str]) -> None:
    session.run(f"delete from control.told where {_AMONG}", subjects=list(subjects))
