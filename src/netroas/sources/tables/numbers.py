"""Numbers as they are spelt, with or without a currency sign."""

from functools import cache

import polars as pl

from netroas.records import MAX_MONEY
from netroas.sources.tables.reading import DecimalMark
from netroas.sources.tables.words import each_distinct

EXACT = pl.Decimal(30, 10)

_SIGNS = {
    "R$": "BRL",
    "US$": "USD",
    "U$": "USD",
    "€": "EUR",
    "£": "GBP",
    "₹": "INR",
    "A$": "AUD",
    "AU$": "AUD",
    "C$": "CAD",
    "CA$": "CAD",
    "MX$": "MXN",
    "NZ$": "NZD",
    "REAL": "BRL",
    "REAIS": "BRL",
}
# Several currencies share these, so they say nothing about which one it is.
SHARED_SIGNS = ("$", "¥")
_SIGN = r"[A-Za-z]{0,2}\$|[A-Za-z]{3}|[€£¥₹]"
_PLAIN = r"^-?[0-9.,]+$"


def currency_of(text: str) -> str | None:
    """The code that a sign or a code stands for."""
    code = text.strip().upper()
    return _SIGNS.get(code) or (code if _is_currency(code) else None)


@cache
def _is_currency(code: str) -> bool:
    if code in _SIGNS.values():  # spares most imports the loading of Babel's data
        return True
    from babel.numbers import is_currency

    return is_currency(code)


def without_sign(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each number by itself, and the currency that its sign names. Other words stay in place."""
    if texts.str.contains(_PLAIN).all():
        return texts, texts.clear(len(texts))
    signs = texts.str.extract(_SIGN, 0)
    currencies = each_distinct(signs, currency_of)
    bare = (
        texts.str.replace(r"^\((.*)\)$|^(.*[0-9])-$", "-$1$2")
        .str.replace("−", "-", literal=True)
        .str.replace(rf"^([+-]?)\s*(?:{_SIGN})\s*|\s*(?:{_SIGN})$", "$1")
        .str.replace(r"^([+-])\s+", "$1")
    )
    is_known = signs.is_null() | currencies.is_not_null() | signs.is_in(SHARED_SIGNS)
    # Accounting formats write zero as `R$ -`.
    return bare.replace("-", "0").zip_with(is_known, texts), currencies


def is_spelt_with(bare: pl.Series, mark: DecimalMark) -> pl.Series:
    group = "," if mark == "." else r"\."
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:[\s'’][0-9]{{3}})+)"
    if mark == ".":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # as India groups them
    fraction = f"[{mark}][0-9]+"
    return bare.str.contains(
        rf"^[+-]?(?:(?:{whole})(?:{fraction})?|{fraction})(?:[eE][+-][0-9]{{1,2}})?$"
    )


def parse(bare: pl.Series, mark: DecimalMark) -> pl.Series:
    """Exact values, empty where the text is no number or too large to be money."""
    if not bare.str.contains(rf"^[0-9]+(?:[{mark}][0-9]+)?$").all():
        groups = r"[,\s'’]" if mark == "." else r"[.\s'’]"
        bare = only(bare, is_spelt_with(bare, mark)).str.replace_all(groups, "")
    if mark == ",":
        bare = bare.str.replace(",", ".", literal=True)
    values = bare.cast(EXACT, strict=False)
    return only(values, values.abs() <= MAX_MONEY)


def is_grouped_count(texts: pl.Series) -> pl.Series:
    """A count has no fraction, so `1.247` and `1,247` are both above a thousand."""
    return texts.str.contains(r"^[1-9][0-9]{0,2}[.,][0-9]{3}$")


def only(values: pl.Series, keep: pl.Series) -> pl.Series:
    """`values` where `keep` is true, and empty elsewhere."""
    return values.zip_with(keep.fill_null(False), values.clear(len(values)))
