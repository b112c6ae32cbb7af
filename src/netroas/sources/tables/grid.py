"""A file as numbered rows of text cells, with no opinion on what they mean."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import polars as pl
import xxhash
from msgspec import Struct

from netroas.sources.tables.reading import SEPARATOR
from netroas.support.errors import FileRefusedError

MAX_FILE_BYTES = 16 * 2**30
MAX_COLUMNS = 2_000
MAX_CELL_LENGTH = 100_000
MAX_ROW_LENGTH = 1_000_000
# The header must be among these first rows.
HEAD_ROWS = 100

# In order of trust: nearly any bytes pass for the last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK = 2**22
# A line is cut only well past the limit, so that a cut one is always refused.
_LONGEST_LINE = 4 * MAX_ROW_LENGTH
_STATED_SEPARATOR = re.compile(r'\A"?sep=([!#-/:-@^|~])', re.IGNORECASE)
# Characters that payloads keep for themselves, or that databases refuse.
RESERVED = re.compile("[\0\x1d\x1e\x1f]")


class Grid(Struct):
    """One way to read a file: a sheet of a workbook, or a text split at one separator."""

    name: str
    head: list[list[str]]
    # Every row from the first on, empty ones too, with its cells joined by `SEPARATOR`.
    chunks: Callable[[], Iterator[pl.Series]]
    is_sheet: bool = False
    has_lost_values: bool = False
    has_final_break: bool = True


def fingerprint(path: Path) -> tuple[str, bytes]:
    """The hash of a file, and a sample that shows its encoding: its first block beyond ASCII."""
    digest, sample = xxhash.xxh3_128(), b""
    with path.open("rb") as file:
        while block := file.read(2**16):
            if b"\0" not in block:  # UTF-16 must be cut at an even place, and UTF-8 at a line's end
                block += file.readline(_LONGEST_LINE)
            digest.update(block)
            if not sample or (sample.isascii() and not block.isascii()):
                sample = block
    return digest.hexdigest(), sample


def text_grids(path: Path, sample: bytes, encoding: str | None) -> list[Grid]:
    encoding = encoding or _encoding(sample)
    with path.open(encoding=encoding) as file:
        start = _read(file, 2**19)
    if "\0" in start[:16]:
        raise not_text()
    with path.open("rb") as raw:
        raw.seek(max(0, path.stat().st_size - 2))
        has_final_break = raw.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    return [
        Grid(
            separator,
            _head(start, separator),
            partial(_chunks, path, encoding, separator),
            has_final_break=has_final_break,
        )
        for separator in dict.fromkeys([*_STATED_SEPARATOR.findall(start), *",;\t|"])
    ]


def not_text() -> FileRefusedError:
    return FileRefusedError(
        "This is neither a workbook nor text in a known encoding. "
        "Save it as CSV (UTF-8) or xlsx, or name its encoding with --encoding.",
        options=("encoding",),
    )


def too_long(row: int) -> FileRefusedError:
    return FileRefusedError(
        "Row {row} is past the limits of {columns} columns, {length} characters in a cell or "
        "{total} in a row. Look for a quote that is never closed, or remove unneeded columns.",
        row=row,
        columns=MAX_COLUMNS,
        length=MAX_CELL_LENGTH,
        total=MAX_ROW_LENGTH,
    )


def _encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Not `best()`, which takes a lone € in UTF-8 for three letters of Windows-1252.
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")


def _read(file: TextIO, size: int) -> str:
    """Whole lines, of about `size` characters in all. Every kind of break arrives as a newline."""
    text = file.read(size) + file.readline(_LONGEST_LINE)
    # Files that were joined end to end have a byte order mark at each start.
    return text.replace("\ufeff", "")


def _head(text: str, separator: str) -> list[list[str]]:
    rows = []
    lines = io.StringIO(_requoted(text, separator))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in islice(reader, HEAD_ROWS):
            rows.append(cells)
    except csv.Error:  # a cell past the module's own limit
        if not rows:
            raise too_long(1) from None
    return rows


def _chunks(path: Path, encoding: str, separator: str) -> Iterator[pl.Series]:
    done = 0
    with path.open(encoding=encoding) as file:
        while text := _read(file, _BLOCK):
            if any(character in text for character in "\0\x1d\x1e\x1f"):
                text = RESERVED.sub("", text)
            rows = _rows(text, separator, file, done)
            done += len(rows)
            yield rows


def _rows(text: str, separator: str, rest: TextIO, done: int) -> pl.Series:
    """Reads on into `rest` if `text` ends inside a cell."""
    if '"' not in text:  # nothing to parse
        lines = text.removesuffix("\n").replace(separator, SEPARATOR).split("\n")
        return pl.Series("payload", lines, dtype=pl.String)
    lines = io.StringIO(_requoted(text, separator)).readlines()
    more = (RESERVED.sub("", line) for line in iter(lambda: rest.readline(_LONGEST_LINE), ""))
    reader = csv.reader(
        chain(lines, (_requoted(line, separator) for line in more)),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    rows: list[str] = []
    try:
        while reader.line_num < len(lines):
            rows.append(SEPARATOR.join(next(reader)))
    except csv.Error as error:
        row = done + len(rows) + 1
        if "limit" in str(error):
            raise too_long(row) from None
        raise FileRefusedError(
            "A quote in row {row} is not closed where its cell ends, so the file is cut short "
            "or damaged. Download it again, or mend that row.",
            row=row,
        ) from None
    return pl.Series("payload", rows, dtype=pl.String)


def _requoted(text: str, separator: str) -> str:
    """Mends the two faults of quoting that whole files have. Any other means a damaged one."""
    mark = re.escape(separator)
    if '" ' in text:  # padding after a closing quote
        text = re.sub(rf'(?m)" +(?={mark}|$)', '"', text)
    if '{"' in text or '["' in text:  # JSON whose own quotes are not doubled
        json = rf'(?m)(?<![^{mark}\n])"((?:\[?\{{|\[)"[^"{mark}\n].{{0,5000}}?[}}\]])"(?={mark}|$)'
        text = re.sub(json, lambda cell: '"{}"'.format(cell[1].replace('"', '""')), text)
    return text
