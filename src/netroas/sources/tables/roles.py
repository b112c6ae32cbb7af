"""What each row under the header is. Only details are loaded; totals are checked against them."""

import polars as pl

from netroas.sources.tables.fields import Cells
from netroas.sources.tables.layouts import LEVELS
from netroas.sources.tables.numbers import only
from netroas.sources.tables.reading import SEPARATOR
from netroas.sources.tables.spend import period_field
from netroas.sources.tables.words import each_distinct, fold, folded

DETAIL, TOTAL, NOTE, NOTHING = range(4)

_WORD = r"(?:(?:sub-? ?|grand |overall )?tota(?:l|ls|is|les)|soma|sum)"
_LABEL = rf"(?i)(?:^|[\s{SEPARATOR}]){_WORD}\b"
# No campaign is called just this, while many are called `Total Fitness`.
_BARE_LABEL = (
    rf"(?i)^(?:{_WORD}(?: geral| general)?:?|total (?:of|de):? [0-9.,]+ \w+"
    # TikTok's `Total of 5 results`, in whichever order a translation has it.
    r"|total\b.*\bresult(?:s|ados?)?\b\W*[0-9.,]+|total:? [0-9.,]+ result\S*"
    r"|[0-9.,]+ result\S* (?:\w+ )?total)$"
)
_GOOGLE_LABEL = "(?i)^total ?:"
# The same, in a report that has lost all else that marks it as Google's.
_GOOGLE_TOTAL = (
    "(?i)^total ?: *(?:account|conta|cuenta|campaigns?|campanhas?|campañas?|ad groups|"
    "grupos de an[uú]ncios|search|pesquisa|buscar|performance max|display|shopping|v[ií]deo)$"
)
_LABEL_CELL = (
    rf"(?i)(?:^|{SEPARATOR})\s*{_WORD}(?: geral| general| of| de)?"
    rf"(?: ?:| [0-9]|\s*(?:{SEPARATOR}|$))"
)
# A sentence by itself in the first cell. A row that was split at the wrong separator is none.
_NOTE = rf"^\s*(?:#|[^0-9,;\t|{SEPARATOR}]*\p{{L}}:? )[^,;\t|{SEPARATOR}]*,?[^,;\t|{SEPARATOR}]*"
_BLANK = rf"[\s{SEPARATOR}]*$"


def roles(cells: Cells) -> pl.Series:
    layout = cells.header.layout
    # A column that details fill, and where a repeated header shows.
    anchor = {"spend": "spend", "rates": "rate"}.get(layout.kind) or (
        "status" if layout.has_payments else "created_at"
    )
    cases = [(_is_header(cells, anchor) | _is_no_sale(cells), NOTHING)]
    if cells.text(anchor).has_nulls():
        cases += [
            (cells.payloads.str.contains(rf"^[\s{SEPARATOR}=_-]*$"), NOTHING),
            (cells.payloads.str.contains(_NOTE + _BLANK), NOTE),
        ]
    cases += [(_is_sales_total(cells) if layout.kind == "sales" else _is_total(cells), TOTAL)]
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


def _is_no_sale(cells: Cells) -> pl.Series:
    layout = cells.header.layout
    if layout.name == "shopify":  # an order's second and later items
        return cells.text("status").is_null() & cells.text("amount").is_null()
    if layout.name == "stripe":  # a checkout that was opened and never tried has no charge
        status = each_distinct(cells.text("status"), fold)
        return cells.key().is_null() & status.str.contains("^(?:requires|cancel|incomplete)")
    return each_distinct(cells.text("operation"), fold).is_in(folded(layout.no_sale))


def _is_sales_total(cells: Cells) -> pl.Series:
    key = "payment_id" if cells.header.layout.has_payments else "order_id"
    is_total = cells.nothing.is_null()
    for field in ("status", key, "created_at", "order_id", "customer", "product"):
        if is_total.any():
            is_total &= cells.text(field).str.contains(_LABEL).fill_null(True)
    return is_total


def _is_total(cells: Cells) -> pl.Series:
    layout, period = cells.header.layout, period_field(cells.header)
    levels = [field for field in LEVELS if field in cells]
    levels = levels or [field for field in ("account",) if field in cells]
    # Meta labels no total, but has `Total` as a type of budget.
    is_labelled = cells.payloads.str.contains(_LABEL_CELL) & (layout.name != "meta_ads")
    is_named = cells.nothing.is_not_null()
    for field in levels:
        is_named |= (~_is_label(cells, field)).fill_null(False)
    if layout.name == "meta_ads" and levels:  # its summary has dates, and no label
        return ~is_named
    if period is None:
        return ~is_named if levels else is_labelled
    days = cells.text(period)
    is_undated = ~days.str.contains("[0-9]").fill_null(False) | days.str.contains(_LABEL)
    if layout.kind == "rates":
        return is_undated & is_labelled
    # A campaign's subtotal has its label in the place of the day, or beside the campaign's name.
    is_subtotal = days.str.contains(_LABEL).fill_null(
        cells.text("campaign").str.contains(rf"(?i)\s{_WORD}$|^{_WORD}(?: ?:| -| d[aeo] )")
    )
    return (~is_named & (is_undated | is_labelled)) | is_subtotal


def _is_label(cells: Cells, field: str) -> pl.Series:
    is_label = cells.text(field).str.contains(_BARE_LABEL)
    if cells.header.layout.name != "google_ads":
        return is_label | cells.text(field).str.contains(_GOOGLE_TOTAL)
    # A total has no status, so a campaign that has one is a campaign whatever its name.
    has_status = (~cells.text("delivery").str.contains(_LABEL)).fill_null(False)
    is_label = (is_label | cells.text(field).str.contains(_GOOGLE_LABEL)) & ~has_status
    return only(is_label, cells.text(field).is_not_null())
