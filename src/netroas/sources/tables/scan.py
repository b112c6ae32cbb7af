"""The one pass over a file's own bytes: its rows are sorted by role, and set aside."""

from collections.abc import Iterator

import polars as pl

from netroas.sources.tables import grid, roles
from netroas.sources.tables.fields import Cells
from netroas.sources.tables.grid import Grid
from netroas.sources.tables.header import Found
from netroas.sources.tables.omissions import Omissions
from netroas.sources.tables.reading import SEPARATOR
from netroas.sources.tables.spelling import Spelling
from netroas.sources.tables.spool import Spool
from netroas.support.errors import FileRefusedError
from netroas.support.threads import one_ahead
from netroas.support.translation import t

SPAN_TIMES = ("created_at", "updated_at")


def scan(source: Grid, found: Found, spool: Spool, warnings: list[str]) -> Spelling:
    """Fills `spool` with details and totals: `row`, `key`, `payload`, `is_total` and two times."""
    header, spelling = found.header, Spelling(found.header)
    omissions = Omissions(header)
    last_row, last_widths, notes = found.row, [len(header.cells)], list[int]()
    for cells, rows in one_ahead(_under_header(source, found)):
        last_row = rows[-1]
        role = roles.roles(cells)
        notes = notes or rows.filter(role == roles.NOTE).head(1).to_list()
        widths = cells.lists.list.len().filter(role == roles.DETAIL)
        last_widths = [*last_widths, *widths.tail(2)][-2:] if role[-1] == roles.DETAIL else [0]
        if not (is_kept := role <= roles.TOTAL).all():
            cells, rows = Cells(header, cells.payloads.filter(is_kept)), rows.filter(is_kept)
        spelling.see(cells, rows)
        omissions.see(cells, role.filter(is_kept) == roles.DETAIL)
        columns = {"row": rows, "key": header.layout.key(cells), "payload": cells.payloads}
        columns["is_total"] = role.filter(is_kept) == roles.TOTAL
        times = header.layout.sale_times(cells), cells.text("updated_at")
        spool.add(pl.DataFrame(columns | dict(zip(SPAN_TIMES, times, strict=True))))
    if not source.has_final_break and last_widths[-1] < min(last_widths[0], len(header.cells)):
        raise FileRefusedError(
            "The file ends in the middle of row {row}, so it is cut short. "
            "Download it again, or complete that row.",
            row=last_row,
        )
    if source.has_lost_values:
        warnings.append(
            t(
                "Cells with an error such as #N/A, or a formula without its value, were read as "
                "blank. Check that none held money."
            )
        )
    if notes:
        warnings.append(t("Row {row} holds only a note, and was passed over.", row=notes[0]))
    warnings += omissions.warnings()
    return spelling


def _under_header(source: Grid, found: Found) -> Iterator[tuple[Cells, pl.Series]]:
    """Each chunk's cells, and the numbers of its rows."""
    header, done = found.header, 0
    for payloads in header.layout.whole_rows(header, source.chunks()):
        rows = pl.int_range(done + 1, done + len(payloads) + 1, eager=True)
        above = max(0, found.row - done)
        done += len(payloads)
        _check_limits(payloads, rows)
        if above < len(payloads):
            yield Cells(header, payloads.slice(above)), rows.slice(above)


def _check_limits(payloads: pl.Series, rows: pl.Series) -> None:
    is_long = payloads.str.len_bytes() >= grid.MAX_COLUMNS
    if not is_long.any():
        return
    cells = payloads.filter(is_long).str.split(SEPARATOR)
    longest = cells.list.eval(pl.element().str.len_chars()).list.max()
    is_past = (cells.list.len() > grid.MAX_COLUMNS) | (longest > grid.MAX_CELL_LENGTH)
    is_past |= payloads.filter(is_long).str.len_chars() > grid.MAX_ROW_LENGTH
    if is_past.any():
        raise grid.too_long(rows.filter(is_long).filter(is_past)[0])
