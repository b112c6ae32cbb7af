"""Files in a folder, such as one where exports are saved or synchronised."""

from collections.abc import Iterator
from glob import iglob
from pathlib import Path

from netroas.sources.base import TableSettings, TableSource
from netroas.support.errors import InvalidValueError, SourceError

# Lock files of Excel and LibreOffice, unfinished downloads, and what Windows leaves in folders.
NOT_TABLES = ("~$*", ".~lock.*", "*.crdownload", "*.part", "*.tmp", "desktop.ini", "Thumbs.db")


class FolderSettings(TableSettings, kw_only=True, frozen=True):
    path: str

    def __post_init__(self) -> None:
        if not self.path.strip():
            raise InvalidValueError('path is empty. Write it like "exports/*.csv"')


class Folder(TableSource[FolderSettings]):
    settings_type = FolderSettings
    example = """\
path = "exports/*.csv"  # a folder or a pattern, from the project's folder; ** goes into subfolders
# locale = "pt-BR"      # how numbers and dates are spelt, if the files leave that open
"""

    def files(self) -> Iterator[Path]:
        folder, pattern = self.context.folder, Path(self.settings.path).expanduser()
        reachable = self.context.secrets.reachable
        place = reachable(folder / pattern)
        if place.is_file():
            matches = [place]
        else:
            root, wanted = (place, "*") if place.is_dir() else (folder, str(pattern))
            # Unlike Path.glob, this takes an absolute pattern, and passes over hidden files.
            matches = [root / name for name in iglob(wanted, root_dir=root, recursive=True)]  # noqa: PTH207
        files = (path for path in map(reachable, matches) if path.is_file())
        tables = [path for path in files if not any(map(path.match, NOT_TABLES))]
        if not tables:
            raise SourceError("No file matches {path}. Put one there, or correct path.", path=place)
        yield from sorted(tables, key=lambda table: (table.stat().st_mtime_ns, table))
