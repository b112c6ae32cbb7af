"""Where the table is: which sheet or separator, and which row is its header."""

import stat
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from netroas.sources.tables import grid
from netroas.sources.tables.grid import Grid
from netroas.sources.tables.header import Found, check_header, find_header
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.leads import has_sales_column
from netroas.sources.tables.reading import ReadOptions
from netroas.sources.tables.workbook import is_workbook, sheet_grids
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t


def locate(path: Path, options: ReadOptions, layouts: Sequence[Layout]) -> tuple[str, Grid, Found]:
    """The file's digest, the grid that holds its table, and the header."""
    _check_file(path)
    digest, sample = grid.fingerprint(path)
    is_book = is_workbook(path)
    grids = sheet_grids(path) if is_book else grid.text_grids(path, sample, options.encoding)
    grids = list(grids)
    others = [layout for layout in layouts if layout.turn == "first"]
    tried = [] if options.layout else _headers(grids, others, options.columns)
    if any(_is_as_asked(found) for _, found in tried):
        return digest, *_chosen(tried)
    is_export = any(found.header.layout.platform for _, found in tried)
    if not (options.layout or is_export):
        goods = _headers(grids, [each for each in layouts if each.turn == "goods"], options.columns)
        if any(_is_as_asked(found) for _, found in goods):
            return digest, *_chosen(goods)
        # Where it is neither, the nearer miss words the refusal.
        tried += [pair for pair in goods if not pair[1].is_complete]
    if any(found.is_complete for _, found in tried):
        return digest, *_chosen(tried)
    # An address and a date are in nearly every file of sales too, so leads come last.
    lists = _headers(grids, [each for each in layouts if each.turn == "leads"], options.columns)
    if options.layout:
        return digest, *_chosen(lists)
    likely = [found.header for _, found in lists if found.is_complete or found.header.layout.signs]
    if not likely or not options.columns.keys() <= likely[0].layout.columns.keys():
        return digest, *_chosen(tried)
    misses = [found.header for _, found in tried]
    cells = [cell for header in (*likely, *misses) for cell in header.cells]
    if not is_export and not has_sales_column(cells, likely[0].layout, others):
        return digest, *_chosen(lists)
    try:
        return digest, *_chosen(tried)
    except FileRefusedError as error:
        hint = t("If these are sign-ups and no sales, add --layout leads.")
        raise FileRefusedError(f"{error} {hint}", options=error.options) from None


def _is_as_asked(found: Found) -> bool:
    return found.is_complete and found.header.chosen.keys() <= found.header.layout.columns.keys()


def _chosen(tried: list[tuple[Grid, Found]]) -> tuple[Grid, Found]:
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
    return source, found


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
