"""The record of runs, and of what each source has read."""

from datetime import date, datetime
from typing import Any, Literal, cast

from typing_extensions import TypedDict

from netroas.support import clock
from netroas.support.errors import NetroasError, PassingError, WarehouseError
from netroas.support.retelling import retold
from netroas.support.secrets import mask
from netroas.support.translation import t
from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import Row, Session, bounded, sql_file


class Run(TypedDict):
    id: int | None  # none for a run that could not be recorded
    source: str
    state: Literal["running", "ok", "failed", "dead", "stopped"]
    started_at: datetime
    finished_at: datetime | None
    rows_read: int
    rows_written: int
    rows_rejected: int
    error: str | None
    retryable: bool | None  # for a failed run: whether trying again may help
    warnings: list[str]


def new_run(source: str) -> Run:
    return Run(
        id=None,
        source=source,
        state="running",
        started_at=clock.now(),
        finished_at=None,
        rows_read=0,
        rows_written=0,
        rows_rejected=0,
        error=None,
        retryable=None,
        warnings=[],
    )


def as_run(row: Row) -> Run:
    """The public part of a row of control.runs."""
    told = {
        "error": row["error"] and retold(row["error"]),
        "warnings": retold(row["warnings"] or "").splitlines(),
    }
    return cast(Run, {key: row[key] for key in Run.__annotations__} | told)


def finish(run: Run, error: Exception | None = None) -> Run:
    run["state"], run["finished_at"] = "ok", clock.now()
    if error:
        known = isinstance(error, NetroasError)
        message = str(error) if known else t("Unexpected: {error}", error=repr(error))
        run["state"], run["error"] = "failed", mask(message).replace("\0", "")
        run["retryable"] = isinstance(error, PassingError | WarehouseError)
    return run


def start(session: Session, run: Run, kind: str, **details: Any) -> int:
    """Record a run, and give it its id."""
    number: int = session.value("select coalesce(max(id), 0) + 1 from control.runs")
    run["id"] = number
    session.insert("control.runs", kind=kind, **_columns(session, run), **details)
    return number


def save(session: Session, run: Run) -> None:
    _update(session, "control.runs", "id", _columns(session, run))


def require_running(session: Session, run: Run) -> None:
    """The last fence: a run that another has taken over from may commit nothing."""
    if session.value("select state from control.runs where id = $id", id=run["id"]) != "running":
        raise WarehouseError("This run lost its lock, and another has taken over.")


def running_sync(session: Session, source: str) -> Run | None:
    query = "select * from control.runs where source = $source and state = 'running'"
    row = session.row(query, source=source)
    return as_run(row) if row else None


def mark_dead(session: Session, source: str) -> None:
    """For the holder of a source's lock: any other run that seems to go on has died."""
    update = "update control.runs set state = 'dead' where source = $source and state = 'running'"
    session.run(update, source=source)


def find(session: Session, run_id: int) -> Row | None:
    return session.row("select * from control.runs where id = $run", run=bounded(run_id))


def of_files(session: Session) -> list[Row]:
    return session.rows("select * from control.runs where file_digest is not null order by id")


def latest_digest(session: Session, source: str, name: str) -> str | None:
    latest: str | None = session.value(
        "select file_digest from control.runs where source = $source and file_name = $name "
        "and file_digest is not null order by id desc limit 1",
        source=source,
        name=name,
    )
    return latest


def of_file(session: Session, source: str, digest: str) -> list[Row]:
    """The standing imports of this very file. A misread one may have gone to any source."""
    return session.rows(
        "select * from control.runs where file_digest = $digest and (source = $source or "
        "is_outdated) and id in (select id from control.standing_runs) order by id",
        source=source,
        digest=digest,
    )


def sources_with_file(session: Session, digest: str) -> list[str]:
    query = (
        "select distinct source from control.runs where file_digest = $digest "
        "and id in (select id from control.standing_runs) order by source"
    )
    return [source for (source,) in session.tuples(query, digest=digest)]


def source_types(session: Session, digest: str, platform: str | None) -> dict[str, str]:
    """Of the sources that hold anything but this file, taken for another platform's."""
    query = sql_file(__file__, "source_types")
    return dict(session.tuples(query, digest=digest, platform=platform or "files"))


def mark_outdated(session: Session, run_id: int) -> None:
    _update(session, "control.runs", "id", {"id": run_id, "is_outdated": True})


def start_over(session: Session, source: str) -> None:
    """Have the next sync read all of a source again. Until then, its earlier ones are in doubt."""
    doubt = "update control.runs set is_outdated = true where source = $source and kind = 'sync'"
    session.run(doubt, source=source)
    update_source(session, source, read_to=None)


def sources(session: Session) -> list[Row]:
    return session.rows("select * from control.sources order by name")


def register_source(session: Session, name: str, source_type: str) -> Row:
    """The stored state of a source, which is created if it is new."""
    query = "select * from control.sources where name = $name"
    if not session.row(query, name=name):
        session.insert("control.sources", name=name, type=source_type)
    return session.rows(query, name=name)[0]


def update_source(session: Session, name: str, **state: Any) -> None:
    _update(session, "control.sources", "name", {"name": name, **state})


def note_window(
    commit: Commit, run: Run, provides: str, days: tuple[date, date], zone: str, read_at: datetime
) -> None:
    commit.session.insert(
        "control.windows",
        source=run["source"],
        run_id=run["id"],
        provides=provides,
        first_day=days[0],
        last_day=days[1],
        timezone=zone,
        read_at=read_at,
        known_from=commit.id,
    )


def _columns(session: Session, run: Run) -> Row:
    # Here, so that reports do not wait for Polars.
    from netroas.warehouse.history.forgotten import Forgotten

    lines = (" ".join(warning.split()) for warning in run["warnings"])
    texts = {"error": run["error"], "warnings": "\n".join(lines) or None}
    # A message may quote a cell.
    masked = {name: Forgotten.stored(session).mask(text) for name, text in texts.items() if text}
    return {**run, **texts, **masked}


def _update(session: Session, table: str, key: str, values: Row) -> None:
    changes = ", ".join(f"{column} = ${column}" for column in values if column != key)
    session.run(f"update {table} set {changes} where {key} = ${key}", **values)
