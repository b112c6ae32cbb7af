"""What a file holds and no figure takes in: rows left out, and columns not read."""

import re
from collections import Counter

import polars as pl

from netroas.sources.tables.fields import Cells
from netroas.sources.tables.header import Header
from netroas.sources.tables.words import fold, folded, unaccented
from netroas.support.translation import t

_DEDUCTION = re.compile(
    r"\b(?:fees?|taxas?|tarifas?|tasas?|mdr|comiss?(?:ao|oes|ions?|iones)|commissions?|refund\w*|"
    r"reembols\w+|estorn\w+|devol\w+|charge ?backs?|charged back|contestad[oa]s?)\b"
)
_NET = re.compile(r"\b(?:net|neto|liquid[oa])\b")
# What the buyer pays, what is no money, and what only describes a deduction.
_SOMETHING_ELSE = re.compile(
    r"%|\b(?:rate|cambio|conversao|aprovacao|percent\w*|shipping|delivery|entrega|frete|envio|"
    r"id|date|data|fecha|at|em|days|dias|prazo|count|quantidade|qtd)\b"
)
_SOME_MONEY = r"^[^\p{L}0-9]*(?:\p{L}{0,3}\$?)[^\p{L}0-9]*[0.,]*[1-9][0-9.,\s]*\D{0,4}$"


class Omissions:
    """Gathers them, chunk by chunk."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._left_out: Counter[str] = Counter()
        self._suspects = _suspects(header) if header.layout.kind == "sales" else []
        self._with_money: set[int] = set()

    def see(self, cells: Cells, is_detail: pl.Series) -> None:
        for reason, is_left_out in self._header.layout.left_out(cells).items():
            is_left_out = is_left_out.fill_null(False)
            self._left_out[reason] += int((is_left_out & is_detail).sum())
            is_detail = is_detail & ~is_left_out
        for index in set(self._suspects) - self._with_money:
            if (cells.at(index).str.contains(_SOME_MONEY) & is_detail).any():
                self._with_money.add(index)

    def warnings(self) -> list[str]:
        found = []
        if left_out := +self._left_out:
            reasons = "; ".join(f"{reason} ({count})" for reason, count in left_out.items())
            found.append(t("Rows that were left out: {reasons}.", reasons=reasons))
        if self._with_money:
            names = (f'"{self._header.cells[index]}"' for index in sorted(self._with_money))
            found.append(
                t(
                    "These columns look like fees, refunds or a net, and were not read: {columns}. "
                    'Name one with --column fee="HEADER", or commission or refunded_amount.',
                    columns=", ".join(names),
                )
            )
        return found


def _suspects(header: Header) -> list[int]:
    known = {*folded(header.layout.unneeded), *(fold(header.name(f)) for f in header.index)}
    lacks_fees = not header.layout.platform and "fee" not in header
    found = []
    for index, cell in enumerate(header.cells):
        words = unaccented(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", cell))
        if fold(cell) not in known and (
            _DEDUCTION.search(words) or (lacks_fees and _NET.search(words))
        ):
            found += [] if _SOMETHING_ELSE.search(words) else [index]
    return found
