"""The demo: a fictional shop's exports, written into a project and imported like anyone's."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock

from netroas.demo.exports import SOURCES, write_export
from netroas.demo.history import History
from netroas.demo.shop import DAYS, ZONE
from netroas.settings.locating import FILE_NAME
from netroas.settings.reading import load_config, parse_config
from netroas.support import clock
from netroas.support.errors import NetroasError, UsageError
from netroas.support.secrets import Secrets
from netroas.support.translation import Language, t
from netroas.warehouse.database import DUCKDB_FILE, Warehouse, engine_of

# `init` names a project after its folder, and no folder's name has a slash.
NAME = "demo/horta-em-casa"
_STEPS = ("last-week", "today")
_EXPORTS = [f"{name}-{step}.csv" for step in _STEPS for name in SOURCES]
# What may be there before netroas.toml is. The second is left by macOS wherever someone looks.
_TRACES = (".netroas", ".DS_Store")
_OWN = (*_TRACES, FILE_NAME, "exports", *(f"exports/{name}" for name in (*_EXPORTS, ".DS_Store")))
_DATABASE = [DUCKDB_FILE + ending for ending in ("", ".wal", ".sidecar", ".sidecar-journal")]
_TABLES = """
    select table_schema || '.' || table_name from information_schema.tables
    where table_schema in ('bronze', 'silver', 'control') and table_type = 'BASE TABLE'
        and table_name not in ('migrations', 'editions', 'project', 'costs')
"""
_LOADED = "select source, file_name from control.runs where rows_written > 0 and not is_undone"

# Imports a file into a source, and gives its run.
Load = Callable[[Path, str], dict[str, Any]]


def build(folder: Path, language: Language, load: Load) -> None:
    template = (Path(__file__).parent / FILE_NAME).read_text("utf-8")
    first_day = clock.today(ZONE) - timedelta(days=DAYS)
    settings = template.format(name=NAME, language=language, first_day=first_day)
    config = parse_config(settings)
    _refuse_other_files(folder)
    # What an earlier demo stored is about to go, so it needs no replay.
    warehouse = Warehouse(engine_of(folder, config, Secrets(folder)), lambda: config)
    _refuse_other_data(warehouse)
    scratch = folder / ".netroas"
    scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(scratch / "demo.lock"):
        # First, and whole or not at all: it is how a second run knows the folder for its own.
        (scratch / FILE_NAME).write_text(settings, "utf-8")
        (scratch / FILE_NAME).replace(folder / FILE_NAME)
        (folder / "exports").mkdir(exist_ok=True)
        with warehouse.writing() as session:
            for (table,) in session.tuples(_TABLES):
                session.run(f"truncate {table}")
        _fill(folder / "exports", warehouse, load)


def _fill(folder: Path, warehouse: Warehouse, load: Load) -> None:
    now = clock.now().astimezone(ZONE)
    history = History(now.date())

    def export_and_load(step: str, first: date, time: datetime) -> None:
        for name, source in SOURCES.items():
            if (name, step) == ("costs", "today"):  # they have not changed
                continue
            path = folder / f"{name}-{step}.csv"
            write_export(path, name, history, first, time)
            if error := load(path, source)["error"]:
                raise NetroasError(error)

    week_ago = now - timedelta(days=7)
    export_and_load("last-week", date.min, week_ago)
    # Dated as if they had been loaded then, so that `explain` and `--as-of` can look back.
    with warehouse.writing() as session:
        session.run("update control.commits set committed_at = $at", at=week_ago)
        session.run("update control.runs set started_at = $at, finished_at = $at", at=week_ago)
    # Far enough back for the latest of chargebacks.
    export_and_load("today", now.date() - timedelta(days=90), now)


def _refuse_other_files(folder: Path) -> None:
    if not folder.exists():
        return
    own = (*_OWN, *_DATABASE) if _is_demo(folder) else _TRACES
    found = (*folder.glob("*"), *folder.glob("exports/*")) if folder.is_dir() else (folder,)
    others = sorted(p for p in found if p.relative_to(folder).as_posix() not in own)
    if others:
        raise UsageError(
            "{path} is not the demo's, so nothing was changed. "
            "Name a new or empty folder: netroas demo DIR",
            path=others[0],
        )


def _is_demo(folder: Path) -> bool:
    try:
        config = load_config(folder)
    except UsageError:
        return False
    return config.name == NAME and not config.sources


def _refuse_other_data(warehouse: Warehouse) -> None:
    way_out = t(
        "Run the demo in a new folder, with NETROAS_DATABASE unset or on an empty database."
    )
    try:
        with warehouse.reading_without_changes() as session:
            loaded = session.tuples(_LOADED) if session else []
    except UsageError as error:
        raise UsageError(f"{error} {way_out}") from None
    for source, file_name in loaded:
        if file_name not in _EXPORTS:
            message = t(
                "The database holds {data}, which is not the demo's, so nothing was changed.",
                data=file_name or source,
            )
            raise UsageError(f"{message} {way_out}")
