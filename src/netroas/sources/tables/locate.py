"""Where the table is: which sheet or separator, and which row is its header."""

import stat
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from netroas.sources.tables import grid
from netroas.sources.tables.grid import Grid
from netroas.sources.tables.header import Found, check_header, find_header
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.reading import ReadOptions
from netroas.sources.tables.workbook import is_workbook, sheet_grids
from netroas.support.errors import FileRefusedError


def locate(path: Path, options: ReadOptions, layouts: Sequence[Layout]) -> tuple[str, Grid, Found]:
    """The file's digest, the grid that holds its table, and the header."""
    _check_file(path)
    digest, sample = grid.fingerprint(path)
    is_book = is_workbook(path)
    grids = sheet_grids(path) if is_book else grid.text_grids(path, sample, options.encoding)
    tried = _headers(grids, layouts, options.columns)
    if not tried:
        raise FileRefusedError(
            "No header of a known layout or export is in the first {rows} rows. Name the "
            "columns as the plain layouts do (payment_id, status, amount...), "
            'or map them with --column FIELD="HEADER".',
            rows=grid.HEAD_ROWS,
            options=("column",),
        )
    source, found = _only_table(tried) or max(tried, key=lambda pair: pair[1].rank)
    check_header(found)
    return digest, source, found


def _check_file(path: Path) -> None:
    about = path.stat()
    if not stat.S_ISREG(about.st_mode):
        raise FileRefusedError("This is a folder or a pipe, not a file. Name a file.")
    if about.st_size > grid.MAX_FILE_BYTES:
        size = grid.MAX_FILE_BYTES // 2**30
        raise FileRefusedError(
            "This file is past the limit of {size} GB. Split it by period.", size=size
        )


def _headers(
    grids: Iterable[Grid], layouts: Sequence[Layout], chosen: Mapping[str, str]
) -> list[tuple[Grid, Found]]:
    tried, is_blank = [], True
    for each in grids:
        widths = [len(cells) for cells in each.head]
        if max(widths, default=0) > grid.MAX_COLUMNS:
            raise grid.too_long(widths.index(max(widths)) + 1)
        is_blank &= not any(cell.strip(",; \t") for cells in each.head for cell in cells)
        if found := find_header(each.head, layouts, chosen):
            tried.append((each, found))
            if found.is_complete and not each.is_sheet:
                break
    if is_blank:
        raise FileRefusedError("This file is empty. Export or download it again.")
    return tried


def _only_table(tried: list[tuple[Grid, Found]]) -> tuple[Grid, Found] | None:
    """Loading one of several tables would lose the others, and all of them may count twice."""
    tables = [
        (sheet, found)
        for sheet, found in tried
        if found.is_complete and any(map(any, sheet.head[found.row :]))
    ]
    if len(tables) > 1:
        raise FileRefusedError(
            "Several sheets hold a table: {sheets}. Save each as a file of its own, "
            "or hide those that should not be loaded.",
            sheets=", ".join(sheet.name for sheet, _ in tables),
        )
    return tables[0] if tables else None
