"""What an engine's error means to the user, where there is a way out."""

import os
import re
from pathlib import Path

from netroas.support.errors import WarehouseError

# Neither DuckDB nor SQLite has a class or a code for just these.
_OVERFLOW = re.compile(r"(?i)^(?:Out of Range|Conversion) Error: .*(?:overflow|decimal|range)")
_UNWRITABLE = re.compile(r"(?i)permission denied|access is denied|read-only file|readonly database")
_DAMAGED = re.compile(
    r"(?i)not a valid DuckDB|could not read (?:enough|all) bytes|corrupt|^serialization error"
    r"|file is not a database|image is malformed"
)


class TooLargeError(WarehouseError):
    def __init__(self) -> None:
        super().__init__(
            "The figures are too large to work out. A sale, a day's spend on one ad and an "
            "order's costs must each stay under a trillion, and all money, once converted, "
            "under 100 trillion. Look for a mistyped amount, rate, quantity or cost, and correct "
            "it or undo its import."
        )


def file_fault(path: Path, error: Exception) -> WarehouseError:
    """`path` is in the project's folder."""
    if _OVERFLOW.search(str(error)):
        return TooLargeError()
    if _UNWRITABLE.search(str(error)) or not _is_writable(path):
        return WarehouseError(
            "netroas cannot write in {folder}, which it must even for a report. Give this user "
            "write permission on that folder and all in it, or work on a copy of it somewhere "
            "else.",
            folder=path.parent,
        )
    if _DAMAGED.search(str(error)):
        return WarehouseError(
            "{path} is cut short or damaged. Put a backup in its place. With none, move it out of "
            "the folder: netroas makes a new one, and you can import and sync again.",
            path=path,
        )
    return WarehouseError(f"{path}: {error}")


def _is_writable(path: Path) -> bool:
    return all(os.access(each, os.W_OK) for each in (path, path.parent) if each.exists())
