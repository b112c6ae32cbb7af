"""The cells of a batch of rows as typed values, and what is wrong with each row."""

import re
from collections.abc import Mapping

import polars as pl

from netroas.records.frames import PROBLEMS, Kind, Normalised, conform
from netroas.sources.tables import dates, numbers, times
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import COUNTS
from netroas.sources.tables.numbers import only
from netroas.sources.tables.reading import AMENDMENT, SEPARATOR, Reading
from netroas.sources.tables.words import NOT_AVAILABLE, PLACEHOLDERS, each_distinct, fold, method_of
from netroas.support.translation import t

# What a spreadsheet or a data frame leaves of a long id.
LOST_DIGITS = r"^(?:[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+|[0-9]{17,}[.,]0+)$"
_DRESSED_ID = r"""^(?:="(.*)"|'([0-9]+)|([0-9]{1,16})[.,]00?)$"""
_LONGEST_QUOTE = 80


class Cells:
    """Rows split at their separator. A cell is trimmed, and empty where it says nothing."""

    def __init__(self, header: Header, payloads: pl.Series) -> None:
        self.header = header
        self.payloads = payloads
        self.nothing = payloads.clear(len(payloads))
        self._amendments = None
        if payloads.str.contains(AMENDMENT, literal=True).any():
            self._amendments = payloads.str.extract(f"(?s){AMENDMENT}.*", 0)
            payloads = payloads.str.replace(f"(?s){AMENDMENT}.*", "")
        self.lists = payloads.str.split(SEPARATOR)
        self._texts: dict[int, pl.Series] = {}

    def __contains__(self, field: str) -> bool:
        return field in self.header

    def at(self, index: int) -> pl.Series:
        if index not in self._texts:
            texts = self.lists.list.get(index, null_on_oob=True).str.strip_chars()
            is_money = index in (self.header.index.get("amount"), self.header.index.get("spend"))
            blanks = PLACEHOLDERS if is_money else PLACEHOLDERS + NOT_AVAILABLE
            is_blank = texts.is_in(blanks)
            self._texts[index] = only(texts, ~is_blank) if is_blank.any() else texts
        return self._texts[index]

    def text(self, field: str) -> pl.Series:
        texts = self.at(self.header.index[field]) if field in self else self.nothing
        if self._amendments is None:
            return texts
        amended = self._amendments.str.extract(f"{AMENDMENT}{field}=([^{AMENDMENT}]*)")
        return texts.zip_with(amended.is_null(), only(amended, amended != ""))

    def _is_empty(self, field: str) -> bool:
        """Most layouts have many more fields than a file has columns, and those cost nothing."""
        return self.text(field).null_count() == len(self.payloads)

    def name(self, field: str) -> pl.Series:
        """Text that names something, the same whichever system typed its accents and spaces."""
        texts = self.text(field)
        if self._is_empty(field) or not texts.str.contains("[^[:ascii:]]").any():
            return texts
        return texts.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)

    def any_text(self, field: str) -> pl.Series:
        """The first that is filled, of all the columns that could be the field."""
        texts = self.text(field)
        for index in self.header.candidates.get(field, [])[1:]:
            texts = texts.fill_null(self.at(index))
        return texts

    def folded(self, field: str) -> pl.Series:
        return each_distinct(self.text(field), fold)

    def says(self, field: str, *words: str) -> pl.Series:
        return self.folded(field).is_in([fold(word) for word in words]).fill_null(False)

    def matches(self, field: str, pattern: str) -> pl.Series:
        return self.text(field).str.contains(pattern).fill_null(False)

    def meaning(self, field: str, words: Mapping[str, str]) -> pl.Series:
        """What `words` says of each cell, however it is spelt. Empty for an unknown word."""
        meanings = {fold(word): meaning for word, meaning in words.items()}
        return each_distinct(self.text(field), lambda text: meanings.get(fold(text)))

    def method(self) -> pl.Series:
        return each_distinct(self.text("method"), method_of)


def undressed(ids: pl.Series) -> pl.Series:
    """Ids without what spreadsheets add to them: `123.0`, `'123` and `="123"` are all `123`."""
    if not ids.str.contains(_DRESSED_ID).any():
        return ids
    return ids.str.replace(_DRESSED_ID, "$1$2$3").replace("", None)


class Fields(Cells):
    """Asking for a value also checks it. A row keeps the first problem that it is found to have."""

    def __init__(self, header: Header, reading: Reading, batch: pl.DataFrame) -> None:
        super().__init__(header, batch["payload"])
        self.reading = reading
        self.rows = batch["row"]
        self.is_good = self.nothing.is_null()
        self._problems: list[tuple[int, str]] = []
        self._signs: dict[str, pl.Series] = {}
        self._check_width()
        for is_left_out in header.layout.left_out(self).values():
            self.is_good &= ~is_left_out.fill_null(False)
        if not reading.platform and reading.kind != "leads":  # forms repeat their questions
            self._check_twins()

    def normalised(self) -> Normalised:
        kind, layout = self.reading.kind, self.header.layout
        frames: dict[Kind, pl.DataFrame] = {kind: conform(layout.read(self), kind)}
        if (items := layout.items(self, frames[kind])) is not None and items.height:
            frames["items"] = conform(items, "items")
        return Normalised(frames, pl.DataFrame(self._problems, PROBLEMS, orient="row").sort("row"))

    def reject(self, is_bad: pl.Series, field: str, reason: str) -> None:
        if not is_bad.any() or not (is_bad := is_bad.fill_null(False) & self.is_good).any():
            return
        column, why = self.header.name(field), t(reason)
        for row, value in zip(
            self.rows.filter(is_bad), self.text(field).filter(is_bad), strict=True
        ):
            shown = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", (value or "")[:_LONGEST_QUOTE])
            error = t('column "{column}" has "{value}": {why}', column=column, value=shown, why=why)
            self._problems.append((row, error))
        self.is_good &= ~is_bad

    def require(self, values: pl.Series, field: str) -> pl.Series:
        self.reject(values.is_null(), field, "it must be filled in.")
        return values

    def id(self, field: str) -> pl.Series:
        texts = self.text(field)
        if self._is_empty(field) or not texts.str.contains(f"{LOST_DIGITS}|{_DRESSED_ID}").any():
            return texts
        self.reject(
            texts.str.contains(LOST_DIGITS),
            field,
            "a spreadsheet has dropped digits of this id. "
            "Use the file as it was exported, or keep the column as text.",
        )
        return undressed(texts)

    def word(self, field: str, words: Mapping[str, str]) -> pl.Series:
        known = ", ".join(dict.fromkeys(words.values()))
        reason = t("this word is unknown. Use one of: {words}.", words=known)
        return self._checked(self.meaning(field, words), field, reason)

    def number(self, field: str, *, signed: bool = False) -> pl.Series:
        if field not in self and self._amendments is None:
            return self.nothing.cast(numbers.EXACT)
        bare, self._signs[field] = numbers.without_sign(self.text(field))
        if field in COUNTS:
            bare = bare.str.replace("[.,]00?$", "")
            bare = bare.str.replace("[.,]", "").zip_with(numbers.is_grouped_count(bare), bare)
        mark = self.reading.decimal_mark
        reason = t(
            "this is not a number as this file spells them, or is too large. "
            "Write it like {example}.",
            example=f"1234{mark}56",
        )
        values = self._checked(numbers.parse(bare, mark), field, reason)
        if not signed:
            self.reject(values < 0, field, "it cannot be negative. Correct it or remove the row.")
        return values

    def deductions(self, *fields: str) -> pl.Series:
        """These added up, whichever sign they are written with. Empty if all of them are."""
        parts = pl.DataFrame({name: self.number(name, signed=True).abs() for name in fields})
        is_said = pl.any_horizontal(pl.all().is_not_null())
        return parts.select(pl.when(is_said).then(pl.sum_horizontal(pl.all()))).to_series()

    def forget(self, field: str, is_unwanted: pl.Series) -> None:
        """Reads these cells as empty from now on."""
        self.restate(field, only(self.text(field), ~is_unwanted))

    def restate(self, field: str, texts: pl.Series) -> None:
        """Reads these in place of the field's cells from now on."""
        if field in self:
            self._texts[self.header.index[field]] = texts

    def count(self, field: str) -> pl.Series:
        values = self.number(field)
        self.reject(values != values.floor(), field, "it must be a whole number.")
        return values.cast(pl.Int64)

    def time(self, field: str) -> pl.Series:
        zone = "UTC" if self.header.unit(field) == "UTC" else self.reading.timezone
        return self.dated(times.parse(self.text(field), self.reading.date_order, zone), field)

    def day(self, field: str) -> pl.Series:
        order = self.reading.date_order
        days = each_distinct(self.text(field), lambda text: dates.day_of(text, order), pl.Date)
        return self.dated(days, field)

    def is_date_only(self, field: str) -> pl.Series:
        """True or empty. A clock has a colon or an h, and Excel's and Unix's times are numbers."""
        texts = self.text(field)
        is_so = ~texts.str.contains(r"[0-9][:h][0-9]|^[0-9]{5}[.,][0-9]*[1-9]|^1[0-9]{9}")
        return only(is_so, is_so)

    def dated(self, values: pl.Series, field: str) -> pl.Series:
        example = "31/01/2026" if self.reading.date_order == "dmy" else "01/31/2026"
        reason = t("this is not a date. Write it like 2026-01-31 or {example}.", example=example)
        return self._checked(values, field, reason)

    def code(self, field: str) -> pl.Series:
        codes = each_distinct(self.text(field), numbers.currency_of)
        return self._checked(
            codes, field, t("this is not a currency. Use a code such as BRL or USD.")
        )

    def currency(self, field: str, *amounts: str) -> pl.Series:
        """The currency of amounts already read: by its column, their sign, or the file."""
        codes = self.code(field)
        stated = [self._stated_currency(amount) for amount in amounts]
        for own in stated:
            codes = codes.fill_null(own)
        for amount, own in zip(amounts, stated, strict=True):
            self.reject(
                own != codes,
                amount,
                "its currency is not that of the rest of the row. Make them agree.",
            )
        return codes.fill_null(self.reading.currency)

    def _stated_currency(self, amount: str) -> pl.Series:
        signs, unit = self._signs.get(amount, self.nothing), self.header.unit(amount)
        code = numbers.currency_of(unit) if unit else None
        return signs.fill_null(code) if code else signs

    def _checked(self, values: pl.Series, field: str, reason: str) -> pl.Series:
        if values.null_count() > self.text(field).null_count():
            self.reject(values.is_null() & self.text(field).is_not_null(), field, reason)
        return values

    def _check_width(self) -> None:
        """A separator inside an unquoted cell moves every later cell to the next column."""
        width = len(self.header.cells)
        named = max(index for index, cell in enumerate(self.header.cells) if cell) + 1
        lengths = self.lists.list.len()
        if not (lengths > named).any():
            return

        reason = t(
            "the row has more cells than the header, so its columns may have shifted. "
            "Put quotes around values that hold the separator, such as a decimal comma."
        )

        def is_filled_from(index: int) -> pl.Series:
            return self.lists.list.slice(index).list.join("").str.strip_chars() != ""

        is_wide = (lengths > width) | is_filled_from(named)
        is_number = self.header.layout.is_number
        for field in (field for field in self.header.index if is_number(field) or field in COUNTS):
            cut = self.text(field).str.contains(r"^[^0-9]*[0-9]+(?:\.[0-9]{3})*$")
            following = self.at(self.header.index[field] + 1)
            self.reject(is_wide & cut & following.str.contains(r"^[0-9.]+$"), field, reason)
        last = max(self.header.index, key=lambda field: self.header.index[field])
        self.reject(is_filled_from(width), last, reason)

    def _check_twins(self) -> None:
        for field, (first, *others) in self.header.candidates.items():
            for other in others:
                if fold(self.header.cells[other]) == fold(self.header.cells[first]):
                    self.reject(
                        self.at(other).is_not_null() & self.at(first).ne_missing(self.at(other)),
                        field,
                        "another column of this name differs. Rename or remove one.",
                    )
