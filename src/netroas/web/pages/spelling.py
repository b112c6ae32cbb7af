"""Figures and days as pages show them. What is unknown is a dash, never a zero."""

import re
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from babel.dates import format_interval, format_skeleton, format_timedelta
from babel.numbers import format_currency, format_decimal, format_percent
from markupsafe import Markup, escape

from netroas.support import clock
from netroas.support.display import NOTHING, spell
from netroas.support.translation import current_language

Number = Decimal | float | int


def money(amount: Number | None, currency: str, *, signed: bool = False) -> str:
    if amount is None:
        return NOTHING
    return _signed(format_currency(amount, currency, locale=_locale()), amount, signed)


def number(value: Number | None, *, signed: bool = False) -> str:
    if value is None:
        return NOTHING
    pattern = "#,##0" if isinstance(value, int) else "#,##0.00"
    return _signed(format_decimal(value, pattern, _locale()), value, signed)


def percent(share: Number | None, *, signed: bool = False) -> str:
    if share is None:
        return NOTHING
    return _signed(format_percent(share, "#,##0.0%", _locale()), share, signed)


def day(value: date | str | None, skeleton: str = "yMMMd") -> str:
    if value is None:
        return NOTHING
    return format_skeleton(skeleton, date.fromisoformat(str(value)), locale=_locale())


def days(first: date | str | None, last: date | str | None) -> str:
    if first is None or last is None or first == last:
        return day(first or last)
    start, end = (date.fromisoformat(str(each)) for each in (first, last))
    return format_interval(start, end, "yMMMd", locale=_locale())


def moment(time: str | None, zone: str) -> str:
    """On the clock that the file was written by, so that it can be held against the file."""
    return spell(time and datetime.fromisoformat(time), ZoneInfo(zone))


def ago(time: datetime) -> str:
    return format_timedelta(time - clock.now(), threshold=1, add_direction=True, locale=_locale())


def with_code(message: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _signed(text: str, value: Number, signed: bool) -> str:
    return ("−" if value < 0 else "+" if signed and value > 0 else "") + text.removeprefix("-")


def _locale() -> str:
    return current_language().replace("-", "_")
