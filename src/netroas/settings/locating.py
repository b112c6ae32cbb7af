"""What is known of a project before its settings are understood: its folder and its language."""

import os
import re
from pathlib import Path
from typing import get_args

from netroas.support.errors import UsageError, unknown
from netroas.support.translation import Language, current_language

FILE_NAME = "netroas.toml"


def project_folder(given: str | os.PathLike[str] | None) -> Path:
    return Path(given or os.environ.get("NETROAS_PROJECT") or ".").resolve()


def folder_of_projects(given: str | os.PathLike[str]) -> Path:
    folder = Path(given).resolve()
    if not folder.is_dir():
        raise UsageError("There is no folder {folder}.", folder=folder)
    return folder


def projects_in(folder: Path) -> dict[str, Path]:
    """Each one's real place, by name. Hidden folders are none, nor is a link to one of the rest."""
    names: dict[Path, str] = {}
    for entry in sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name)):
        is_shown = entry.name.isprintable() and not entry.name.startswith(".")
        if is_shown and os.path.lexists(Path(entry, FILE_NAME)):
            names.setdefault(Path(entry).resolve(), entry.name)
    return dict(sorted((name, path) for path, name in names.items()))


def language_of(folder: Path) -> Language:
    """Read even from a file that is wrong, since that is when there is something to say."""
    try:
        text = (folder / FILE_NAME).read_text("utf-8-sig", errors="replace")
    except OSError:
        return current_language()
    return "pt-BR" if re.search(r"(?mi)^\s*language\s*=\W*pt", text) else "en"


def checked_language(name: str) -> Language:
    languages: tuple[Language, ...] = get_args(Language)
    if name not in languages:
        raise unknown("language", str(name), languages)
    return name
