"""What each row under the header is. Only details are loaded; totals are checked against them."""

import polars as pl

from netroas.sources.tables.fields import Cells
from netroas.sources.tables.reading import SEPARATOR

DETAIL, TOTAL, NOTE, NOTHING = range(4)

TOTAL_WORD = r"(?:(?:sub-? ?|grand |overall )?tota(?:l|ls|is|les)|soma|sum)"
TOTAL_LABEL = rf"(?i)(?:^|[\s{SEPARATOR}]){TOTAL_WORD}\b"
# A sentence by itself in the first cell. A row that was split at the wrong separator is none.
_NOTE = rf"^\s*(?:#|[^0-9,;\t|{SEPARATOR}]*\p{{L}}:? )[^,;\t|{SEPARATOR}]*,?[^,;\t|{SEPARATOR}]*"
_BLANK = rf"[\s{SEPARATOR}]*$"
# A column that details fill, and where a repeated header shows.
_ANCHORS = {
    "spend": "spend",
    "rates": "rate",
    "leads": "customer",
    "items": "quantity",
    "unit_costs": "unit_cost",
}


def roles(cells: Cells) -> pl.Series:
    layout = cells.header.layout
    anchor = _ANCHORS.get(layout.kind) or ("status" if layout.has_payments else "created_at")
    cases = [(_is_header(cells, anchor) | layout.is_filler(cells), NOTHING)]
    if cells.text(anchor).has_nulls():
        cases += [
            (cells.payloads.str.contains(rf"^[\s{SEPARATOR}=_-]*$"), NOTHING),
            (cells.payloads.str.contains(_NOTE + _BLANK), NOTE),
        ]
    cases += [(layout.is_total(cells), TOTAL)]
    found = pl.coalesce(*(pl.when(is_so).then(role) for is_so, role in cases), DETAIL)
    return pl.select(found).to_series()


def _is_header(cells: Cells, anchor: str) -> pl.Series:
    """The same header again. One with its columns in another order must stay, as a bad row."""
    is_header = cells.nothing.is_null()
    for field in (anchor, *cells.header.index):
        if is_header.any():
            is_same = cells.text(field).str.to_lowercase() == cells.header.name(field).lower()
            is_header &= is_same.fill_null(False)
    return is_header
