"""`backup`: a copy of a project, or of a folder of them, that is whole though a server runs."""

import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from netroas.commands import Result
from netroas.people.store import PEOPLE_FILE
from netroas.settings.locating import FILE_NAME, projects_in
from netroas.settings.reading import load_config
from netroas.support.errors import NetroasError, UsageError
from netroas.support.secrets import SealedSecrets, Secrets
from netroas.warehouse.database import DUCKDB_FILE
from netroas.warehouse.engines.copying import copy_duckdb, copy_sqlite

_NOT_PLAIN_FILES = shutil.ignore_patterns(".netroas", f"{DUCKDB_FILE}*")


def back_up(folder: Path, target: Path) -> Result:
    is_project = (folder / FILE_NAME).exists()
    projects = {} if is_project else projects_in(folder)
    if not (is_project or projects):
        raise UsageError("There is no project in {folder}.", folder=folder)
    if target.exists() or any(map(target.is_relative_to, (folder, *projects.values()))):
        raise UsageError("Name a folder that does not exist yet, outside {folder}.", folder=folder)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Under another name first, so that one that was cut short does not pass for a backup.
    with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
        copy = Path(scratch, "copy")
        copy.mkdir()
        if is_project:
            rows = [_copy_project(folder.name, Secrets(folder), copy)]
        else:
            copy_sqlite(folder / PEOPLE_FILE, copy)
            with suppress(FileNotFoundError):
                shutil.copy2(folder / ".env", copy)
            rows = [
                _copy_project(name, SealedSecrets(path, name), copy / name)
                for name, path in projects.items()
            ]
        copy.chmod(0o700)
        copy.rename(target)
    return {"ok": not any(row["error"] for row in rows), "projects": rows}


def _copy_project(name: str, secrets: Secrets, copy: Path) -> Result:
    """One that fails does not cost the others their backup."""
    folder, fault, is_on_postgres = secrets.folder, None, False
    with suppress(NetroasError, OSError):
        is_on_postgres = bool(secrets.find(load_config(folder).database_env))
    try:
        shutil.copytree(folder, copy, True, _NOT_PLAIN_FILES, dirs_exist_ok=True)
        copy_duckdb(folder / DUCKDB_FILE, copy)
    except (NetroasError, OSError) as error:
        fault = str(error)
    return {"project": name, "needs_pg_dump": is_on_postgres, "error": fault}
