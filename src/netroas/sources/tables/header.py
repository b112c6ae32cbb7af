"""Finding the header among a file's first rows, and the layout that it belongs to."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from netroas.sources.tables import dates
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.numbers import SHARED_SIGNS, currency_of
from netroas.sources.tables.words import fold, folded, unaccented
from netroas.support.errors import FileRefusedError

_BRACKETS = re.compile(r"(.*?)\s*[(\[]([^()\[\]]+)[)\]]\s*", re.DOTALL)
_LANGUAGES: dict[Literal["es", "pt"], str] = {
    "es": "campana|coste|costo|importe|informe|fecha|moneda|nombre|clics|impresiones",
    "pt": "valor|pagamento|pedido|criad[oa]|data|dia|gastos?|campanha|custo|moeda|cotacao|cambio|"
    "situacao|transacao|venda|investimento|cliques|produto|cliente|atualizado|taxa|quantidade|qtde?",
}
_TITLE_CELLS = 5
_ALL_TIME = folded("All time|Todo o período|Todo el período|Todo el tiempo|Desde siempre")


class Header:
    """A row of column names, read as one layout."""

    def __init__(self, layout: Layout, cells: Sequence[str], chosen: Mapping[str, str]) -> None:
        self.layout, self.chosen = layout, chosen
        self.cells = tuple(cell.strip() for cell in cells)
        self._whole: dict[str, list[int]] = {}
        self._before_unit: dict[str, list[int]] = {}
        self._units: dict[int, str] = {}
        for index, cell in enumerate(self.cells):
            self._whole.setdefault(fold(cell), []).append(index)
            if match := _BRACKETS.fullmatch(cell):
                self._units[index] = match[2].upper()
                if layout.has_keys:
                    self._whole.setdefault(fold(match[2]), []).append(index)
                else:
                    self._before_unit.setdefault(fold(match[1]), []).append(index)
        # Every column that could be the field, best first.
        self.candidates: dict[str, list[int]] = {}
        named = {field: self._named(name) for field, name in chosen.items()}
        taken = {index for found in named.values() for index in found}
        for field, aliases in layout.columns.items():
            found = [i for alias in folded(aliases) for i in self._columns(alias, field)]
            # One column may well be both the order's id and the payment's.
            free = [i for i in found if i not in taken or field == "order_id"]
            if found := named.get(field, free):
                self.candidates[field] = list(dict.fromkeys(found))
        self.index = {field: found[0] for field, found in self.candidates.items()}
        for field, amount in layout.currency_before.items():
            if amount in self and field not in chosen:
                before = [i for i in self.candidates.get(field, ()) if i < self.index[amount]]
                self.index |= {field: max(before)} if before else {}

    def __contains__(self, field: str) -> bool:
        return field in self.index

    def name(self, field: str) -> str:
        return self.cells[self.index[field]] if field in self else field

    def unit(self, field: str) -> str | None:
        """What follows the name in brackets, as in `Amount spent (BRL)` or `Created (UTC)`."""
        return self._units.get(self.index.get(field, -1))

    def has(self, name: str) -> bool:
        return bool(self._columns(fold(name), "amount"))

    def first_of(self, names: str) -> str | None:
        return next((name for name in names.split("|") if name and self.has(name)), None)

    @property
    def period(self) -> str | None:
        """The field that gives each row of spend its days, if any does."""
        fields = ("day", "week", "month", *(("start",) if "end" in self else ()))
        return next((field for field in fields if field in self), None)

    @property
    def missing(self) -> list[str]:
        needs = (need.split("|") for need in self.layout.needs)
        return [fields[-1] for fields in needs if not any(field in self for field in fields)]

    @property
    def ignored(self) -> list[str]:
        used = set(self.index.values())
        return [cell for index, cell in enumerate(self.cells) if cell and index not in used]

    @property
    def language(self) -> Literal["en", "es", "pt"]:
        words = re.findall("[a-z]+", unaccented(" ".join(map(self.name, self.index))))
        for language, pattern in _LANGUAGES.items():
            if any(re.fullmatch(pattern, word) for word in words):
                return language
        return "en"

    def _named(self, name: str) -> list[int]:
        exact = [index for index, cell in enumerate(self.cells) if cell == name.strip()]
        return exact or self._whole.get(fold(name), [])

    def _columns(self, alias: str, field: str) -> list[int]:
        return self._whole.get(alias, []) + [
            index for index in self._before_unit.get(alias, ()) if self._fits(field, index)
        ]

    def _fits(self, field: str, index: int) -> bool:
        unit = self._units[index]
        if self.layout.is_amount(field):
            return unit in SHARED_SIGNS or currency_of(unit) is not None
        return self.layout.is_time(field) and unit == "UTC"


class Found(Struct):
    """The likeliest header of a grid, and the texts above it, the nearest first."""

    header: Header
    row: int
    title: list[str]
    is_complete: bool

    @property
    def rank(self) -> tuple[bool, int]:
        return self.is_complete, len(self.header.index)


def find_header(
    rows: Sequence[Sequence[str]], layouts: Sequence[Layout], chosen: Mapping[str, str]
) -> Found | None:
    """The first row that has all that some layout needs, or else the nearest miss."""
    best, title = None, list[str]()
    known = {word for layout in layouts for word in _first_letters(layout)}
    known |= {fold(name)[:3] for name in chosen.values()}
    for number, cells in enumerate(rows, start=1):
        filled = [cell.strip() for cell in cells if cell.strip()]
        names = {fold(cell[:100]) for cell in filled}
        for layout in layouts:
            layout.refuse_look_alike(names)
        is_likely = len(filled) > 1 and any(name[:3] in known for name in names)
        headers = (Header(each, cells, chosen) for each in layouts if is_likely)
        if possible := [header for header in headers if header.layout.fits(header, title)]:
            header = _best_layout(possible, chosen)
            found = Found(header, number, title, not header.missing)
            if found.is_complete:
                return found
            if (header.index or chosen) and (best is None or found.rank > best.rank):
                best = found
        title = filled[:_TITLE_CELLS] + title
    return best


def _first_letters(layout: Layout) -> set[str]:
    return {alias[:3] for aliases in layout.columns.values() for alias in folded(aliases)}


def _best_layout(possible: list[Header], chosen: Mapping[str, str]) -> Header:
    # An export that lacks a column is never read as a plain file, which would put it elsewhere.
    exports = [header for header in possible if header.layout.platform]
    return max(
        [header for header in exports if len(header.missing) < 2] or possible,
        key=lambda header: (
            all(field in header.layout.columns for field in chosen),
            not header.missing,
            not header.missing and header.layout.has_payments,
            header.layout.kind == "leads" and bool(header.layout.signs),
            len(header.index),
        ),
    )


def range_line(title: list[str]) -> str | None:
    """The line of a title that holds a report's days and nothing else."""
    for text in title:
        ends = re.split(r"\s[-–—]\s", text)
        is_dates = all(dates.day_of(end, "dmy") or dates.day_of(end, "mdy") for end in ends)
        if is_dates or fold(text) in _ALL_TIME:
            return text
    return None


def check_header(found: Found) -> None:
    """Refuses a header that cannot be read, or that would be read as what it is not."""
    header, layout = found.header, found.header.layout
    listed = ", ".join(cell for cell in header.cells if cell)[:400]
    for field, name in header.chosen.items():
        if field not in header:
            raise FileRefusedError(
                '--column {field}="{name}" does not fit this file. Its columns are: {columns}.',
                field=field,
                name=name,
                columns=listed,
                options=("column",),
            )
    if missing := header.missing:
        raise FileRefusedError(
            "Row {row} looks like a header of the layout {layout}, but has no column for "
            '{fields}. Add it, or name it with --column {field}="HEADER". '
            "Its columns are: {columns}.",
            row=found.row,
            layout=layout.label,
            fields=", ".join(missing),
            field=missing[0],
            columns=listed,
            options=("column",),
        )
    layout.check(header)
