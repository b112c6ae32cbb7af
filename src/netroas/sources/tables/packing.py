"""A look inside an xlsx archive before it is opened, since a small one can take all the memory."""

import re
from typing import IO
from zipfile import BadZipFile, ZipFile

from netroas.sources.tables.grid import MAX_CELL_LENGTH
from netroas.support.errors import FileRefusedError

MAX_UNPACKED_BYTES = 2**30
MAX_SHEET_CELLS = 30_000_000
# Past so many cells, a sheet may have no more than these for each one that is filled.
_SMALL_SHEET_CELLS, _CELLS_PER_FILLED = 1_000_000, 50

# More than the longest cell takes, however its characters are escaped.
_BLOCK = 2**20
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)([0-9]{1,12})["'][^>/]*>(?!</)""")
# A cell need not give its place: it then follows the one before, in its row.
_BARE_ROW = re.compile(rb"""\sr=["']([0-9]{1,12})["'][^>]*>\s*<(?:\w+:)?c(?![^>]*\sr=)[\s>/]""")
_CELL = re.compile(rb"<(?:\w+:)?c[\s>/]")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<[\w:]+>([0-9]{1,10})<""")
# A formula that was saved without its value. One that gives an empty text has the type `str`.
_BARE_FORMULA = re.compile(rb"""<c (?![^>]*"str")[^>]*><f[^>]*>[^<]*</f>(?:</c>|<v ?/>|<v></v>)""")


def inspect_archive(file: IO[bytes]) -> bool:
    """Checks the limits, and tells whether any cell has lost its value and will read as blank."""
    with ZipFile(file) as archive:
        if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
            raise BadZipFile
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large()
        shared_sizes: list[int] = []
        has_lost_values = False
        for member in sorted(archive.infolist(), key=lambda each: not _is_shared(each.filename)):
            with archive.open(member) as part:
                has_lost_values |= _inspect_part(part, shared_sizes)
            if _is_shared(member.filename):
                shared_sizes = list(map(len, re.split(rb"</(?:\w+:)?si>", archive.read(member))))
    return has_lost_values


def too_large() -> FileRefusedError:
    return FileRefusedError(
        "This workbook is past the limits of {size} MB unpacked, {cells} million cells in a "
        "sheet or {length} characters in a cell. Delete stray cells far from the table, or "
        "save the sheet as CSV.",
        size=MAX_UNPACKED_BYTES // 2**20,
        cells=MAX_SHEET_CELLS // 10**6,
        length=MAX_CELL_LENGTH,
    )


def _is_shared(name: str) -> bool:
    return name.lower().endswith("sharedstrings.xml")


def _inspect_part(part: IO[bytes], shared_sizes: list[int]) -> bool:
    height, width, filled, shared_bytes, rest, has_lost_values = 0, 0, 0, 0, b"", False
    while block := part.read(_BLOCK):
        is_one_text = len(block) == _BLOCK and b"<" not in block and part.name.endswith(".xml")
        block = rest + block
        if found := _FILLED_CELL.findall(block):
            columns, rows = (set(half) for half in zip(*found, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, columns))
        filled += len(found)
        if b"<c>" in block or b"<c/>" in block or block.count(b"</c>") > len(found) + 1:
            filled += block.count(b"</v>") + block.count(b"</is>")
            unplaced = block.split(b"row>")
            height = max(height, len(unplaced), *map(int, _BARE_ROW.findall(block)))
            width = max(width, *(len(_CELL.findall(row)) for row in unplaced))
        places = map(int, _SHARED_TEXT.findall(block))
        shared_bytes += sum(shared_sizes[place] for place in places if place < len(shared_sizes))
        # A sheet is held as a full rectangle, in which each cell has its own copy of a text.
        if is_one_text or height * width > MAX_SHEET_CELLS or shared_bytes > MAX_UNPACKED_BYTES:
            raise too_large()
        has_lost_values |= b' t="e"' in block or (
            b"</f>" in block and bool(_BARE_FORMULA.search(block))
        )
        rest = block[-200:]
    if height * width > max(_SMALL_SHEET_CELLS, filled * _CELLS_PER_FILLED):
        raise FileRefusedError(
            "A sheet of this workbook reaches row {row} and column {column}, and is nearly all "
            "empty. Delete stray cells far from the table, or save the sheet as CSV.",
            row=height,
            column=width,
        )
    return has_lost_values


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))
