"""The sheets of a workbook as grids of text. Formulas give the value that was saved with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from netroas.sources.tables import packing
from netroas.sources.tables.grid import HEAD_ROWS, RESERVED, Grid
from netroas.sources.tables.reading import SEPARATOR
from netroas.support.errors import FileRefusedError

# Stands for the decimal mark of a numeric cell, until the file's text cells have decided it.
POINT = "\x1d"

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CHUNK_ROWS = 20_000


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (_ZIP, _XLS)


def sheet_grids(path: Path) -> Iterator[Grid]:
    """Each visible sheet."""
    has_lost_values = False
    with path.open("rb") as file, _refusing_damage():
        if file.read(4) == _ZIP:
            has_lost_values = packing.inspect_archive(file)
        elif path.stat().st_size > packing.MAX_UNPACKED_BYTES:
            raise packing.too_large()
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
    sheets = workbook.sheets_metadata
    visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    # A pivot may be written twice, and the copy that has every name in every row may be hidden.
    if {"Formatted Report", "Raw Data Report"} <= set(workbook.sheet_names):
        visible = ["Raw Data Report"]
    for name in visible:
        with _refusing_damage():
            sheet = workbook.get_sheet_by_name(name)
            head = list(islice(_rows(sheet), HEAD_ROWS))
        chunks = partial(_chunks, sheet)
        yield Grid(name, head, chunks, is_sheet=True, has_lost_values=has_lost_values)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (FileRefusedError, MemoryError):
        raise
    except BaseException as error:
        # Damage shows as nearly any error, or as a panic, whose class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise FileRefusedError(
            "This workbook is cut short, damaged, locked with a password, or not xlsx or xls. "
            "Download it again, unpack it if it is an archive, or save it as xlsx or CSV."
        ) from None


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.start is not None:
        for cells in sheet.iter_rows():
            yield [_text(cell) for cell in cells]


def _chunks(sheet: CalamineSheet) -> Iterator[pl.Series]:
    rows = map(SEPARATOR.join, _rows(sheet))
    with _refusing_damage():
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            yield pl.Series("payload", chunk, dtype=pl.String)


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell if cell.isprintable() else RESERVED.sub("", cell)
    if isinstance(cell, float):
        # Spreadsheets keep 15 digits and put zeros for the rest: such an id must look as lost.
        if not abs(cell) < 2**53 or (abs(cell) >= 1e15 and cell % 10 == 0):
            return f"{cell:.14E}".replace(".", POINT)
        if cell.is_integer():
            return str(int(cell))
        return f"{Decimal(f'{cell:.15g}'):f}".replace(".", POINT)
    return cell.isoformat() if isinstance(cell, date) else str(cell)
