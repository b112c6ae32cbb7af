"""Figures are summed exactly, and rounded half up only here, each by itself."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

from netroas.support.display import current_locale
from netroas.support.translation import current_language

# The default precision of 28 digits would round a large converted sum.
EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
_CENT, _BASIS_POINT = Decimal("0.01"), Decimal("0.0001")


def exact_sum(amounts: Iterable[Decimal | int]) -> Decimal:
    return reduce(EXACT.add, amounts, Decimal(0))


def cents(amount: Decimal | int) -> Decimal:
    # Adding zero turns -0.00 into 0.00.
    return EXACT.add(EXACT.quantize(Decimal(amount), _CENT), 0)


def ratio(part: Decimal | int | None, whole: Decimal | int | None) -> float | None:
    if part is None or not whole:
        return None
    return float(EXACT.quantize(EXACT.divide(part, whole), _BASIS_POINT))


def per(amount: Decimal | int, count: Decimal | int | None) -> Decimal | None:
    """Money for each of `count` things."""
    return cents(EXACT.divide(amount, count)) if count else None


def spelled(amount: Decimal, currency: str) -> str:
    """For a message. In Portuguese a dot parts the thousands, so it cannot mark the cents."""
    if current_language() == "en":
        return f"{currency} {cents(amount)}"
    from babel.numbers import format_currency

    return format_currency(cents(amount), currency, locale=current_locale())
