"""What is known of a project before its settings are understood: its folder and its language."""

import os
import re
from pathlib import Path
from typing import get_args

from netroas.support.errors import unknown
from netroas.support.translation import Language, current_language

FILE_NAME = "netroas.toml"


def project_folder(given: str | os.PathLike[str] | None) -> Path:
    return Path(given or os.environ.get("NETROAS_PROJECT") or ".").resolve()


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
