"""A file's decimal mark and date order, decided from all its values.

Values that can be read in one way only decide. Where there are none, and it matters, `--locale`
decides, then the platform's habit or the header's language. Nothing is guessed.
"""

from collections import Counter
from typing import Generic, TypeVar

import polars as pl
from msgspec import Struct

from netroas.sources.tables import numbers
from netroas.sources.tables.fields import Cells
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import COUNTS, PERIODS
from netroas.sources.tables.reading import DateOrder, DecimalMark
from netroas.support.errors import FileRefusedError, UsageError

T = TypeVar("T", DecimalMark, DateOrder)

_SHORT_DATE = r"^(?:[^0-9,]+,\s*)?[0-9]{1,2}[./-][0-9]{1,2}[./-][0-9]{2}"
_PAST_TWELVE = "(?:1[3-9]|2[0-9]|3[01])"
_MONTH = "(?:0?[1-9]|1[0-2])"
_SAME_EITHER_WAY = "|".join(f"0?{n}[./-]0?{n}" for n in range(1, 13))
# Rates and prices in the columns that are not loaded, such as `6,76%`.
_OTHER_NUMBER = r"^(?:R?\$ ?)?[0-9]+[{}](?:[0-9]{{2}}%?|[0-9]%)$"


class Habits(Struct, frozen=True):
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None


def habits_of(locale: str | None) -> Habits:
    if locale is None:
        return Habits()
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        known = Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise UsageError(
            'The locale "{locale}" is unknown. Use one such as pt-BR or en-US.', locale=locale
        ) from None
    pattern = known.date_formats["short"].pattern
    return Habits(
        "," if get_decimal_symbol(known) == "," else ".",
        "dmy" if pattern.index("d") < pattern.index("M") else "mdy",
    )


class _Question(Generic[T]):
    def __init__(self) -> None:
        self.votes: Counter[T] = Counter()
        # Weaker: from columns that someone may have added in another spelling.
        self.hints: Counter[T] = Counter()
        # The row, column and value of the first cell that can be read both ways.
        self.doubt: tuple[int, str, str] | None = None

    def note(self, is_doubtful: pl.Series, rows: pl.Series, column: str, texts: pl.Series) -> None:
        if self.doubt is None and is_doubtful.any():
            self.doubt = rows.filter(is_doubtful)[0], column, texts.filter(is_doubtful)[0]

    def answer(self, stated: T | None, usual: T | None, default: T) -> T:
        votes, hints = +self.votes, +self.hints
        if len(votes) == 1:
            return next(iter(votes))
        if stated and (votes or self.doubt):
            return stated
        if votes and not self.doubt:  # the others become bad rows
            return votes.most_common()[0][0]
        if not self.doubt:
            return default
        if not votes and (found := next(iter(hints)) if len(hints) == 1 else usual):
            return found
        row, column, value = self.doubt
        raise FileRefusedError(
            'Row {row}, column "{column}": "{value}" can be read in two ways, and the rest of '
            "the file does not settle it. Add --locale pt-BR (1.234,56 and day first) or "
            "--locale en-US (1,234.56 and month first).",
            row=row,
            column=column,
            value=value,
            options=("locale",),
        )


class Spelling:
    """Gathers the evidence, chunk by chunk."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._mark: _Question[DecimalMark] = _Question()
        self._order: _Question[DateOrder] = _Question()

    def see(self, cells: Cells, rows: pl.Series) -> None:
        for field in self._header.index:
            if self._header.layout.is_number(field):
                self._see_numbers(cells.text(field), rows, self._header.name(field))
            elif field in PERIODS or self._header.layout.is_time(field):
                self._see_dates(cells.text(field), rows, self._header.name(field))
        if self._mark.doubt and not +self._mark.votes:
            self._see_other_numbers(cells)

    def decide(self, stated: Habits, separator: str) -> tuple[DecimalMark, DateOrder]:
        layout, is_english = self._header.layout, self._header.language == "en"
        # Plain files have English names in any country, so those say nothing.
        order = layout.date_order or (None if is_english else "dmy")
        return (
            self._mark.answer(stated.decimal_mark, self._usual_mark(separator), "."),
            self._order.answer(stated.date_order, order, "dmy"),
        )

    def _usual_mark(self, separator: str) -> DecimalMark | None:
        layout, language = self._header.layout, self._header.language
        has_comma = self._mark.doubt is not None and "," in self._mark.doubt[2]
        if layout.kind == "rates":  # three decimals are as likely as thousands
            if has_comma:
                return "," if language == "pt" else None
            # Where a dot marks thousands, spreadsheets part cells with a semicolon.
            return "." if separator == "," else None
        if layout.platform and language == "en":
            return None if separator == ";" else "."  # a semicolon: saved again, who knows where
        if layout.decimal_mark:
            return layout.decimal_mark if separator == "," and not has_comma else None
        return "," if language == "pt" else None

    def _see_numbers(self, texts: pl.Series, rows: pl.Series, column: str) -> None:
        bare, _ = numbers.without_sign(texts)
        dot, comma = numbers.is_spelt_with(bare, "."), numbers.is_spelt_with(bare, ",")
        self._mark.votes.update({".": int((dot & ~comma).sum()), ",": int((comma & ~dot).sum())})
        if (is_both := dot & comma).any():
            self._mark.note(is_both & bare.str.contains("[.,]"), rows, column, texts)

    def _see_other_numbers(self, cells: Cells) -> None:
        hints = self._mark.hints
        for index in set(range(len(self._header.cells))) - set(self._header.index.values()):
            for mark in (".", ","):
                hints[mark] += int(cells.at(index).str.contains(_OTHER_NUMBER.format(mark)).sum())
        for field in COUNTS:
            grouped = cells.text(field).filter(numbers.is_grouped_count(cells.text(field)))
            hints["."] += int(grouped.str.contains(",", literal=True).sum())
            hints[","] += int(grouped.str.contains(".", literal=True).sum())

    def _see_dates(self, texts: pl.Series, rows: pl.Series, column: str) -> None:
        is_short = texts.str.contains(_SHORT_DATE)
        if not is_short.any():
            return

        def starts(pattern: str) -> pl.Series:
            return texts.str.contains(rf"^[^0-9]*(?:{pattern})[./-]")

        day_first = starts(f"{_PAST_TWELVE}[./-]{_MONTH}")
        month_first = starts(f"{_MONTH}[./-]{_PAST_TWELVE}")
        self._order.votes.update({"dmy": int(day_first.sum()), "mdy": int(month_first.sum())})
        if self._order.doubt is None:
            is_doubtful = starts(f"{_MONTH}[./-]{_MONTH}") & ~starts(_SAME_EITHER_WAY)
            self._order.note(is_doubtful, rows, column, texts)
