"""Numbered migrations. `NNNN_name.sql` runs on both engines, then `NNNN_name.<engine>.sql`."""

from pathlib import Path

from netroas import clock
from netroas.errors import UsageError
from netroas.warehouse.engine import Session

MIGRATIONS = sorted(
    path for path in (Path(__file__).parent / "migrations").glob("*.sql") if "." not in path.stem
)


def is_current(session: Session) -> bool:
    return _version(session) == len(MIGRATIONS)


def migrate(session: Session) -> None:
    version = _version(session)
    if not version:
        session.run("create schema control")
        session.run("create table control.migrations (version integer, applied_at timestamptz)")
    for number, path in enumerate(MIGRATIONS[version:], start=version + 1):
        for script in (path, path.with_suffix(f".{session.dialect}.sql")):
            if script.exists():
                session.run(script.read_text("utf-8"))
        session.insert("control.migrations", version=number, applied_at=clock.now())


def editions(session: Session) -> dict[str, str]:
    return {
        row["name"]: row["edition"]
        for row in session.lasting_rows("select * from control.editions")
    }


def note_edition(session: Session, name: str, edition: str) -> None:
    session.run("delete from control.editions where name = :name", name=name)
    session.insert("control.editions", name=name, edition=edition)


def _version(session: Session) -> int:
    if not session.has_table("control", "migrations"):
        return 0
    (latest,) = session.lasting_rows("select max(version) as version from control.migrations")
    version: int = latest["version"]
    if version > len(MIGRATIONS):
        raise UsageError(
            f"The database was written by a newer netroas: its schema is version {version}, and "
            f"this one knows up to {len(MIGRATIONS)}. Upgrade netroas."
        )
    return version
