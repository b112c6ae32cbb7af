"""Figures and days as pages show them. What is unknown is a dash, never a zero."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any, get_type_hints
from zoneinfo import ZoneInfo

from babel.dates import format_interval, format_skeleton, format_timedelta
from babel.numbers import format_currency, format_decimal, format_percent
from markupsafe import Markup, escape

from netroas.records import Payment, Rate, Spend
from netroas.records.goods import UnitCost
from netroas.support import clock
from netroas.support.display import NOTHING, SHARES, current_locale, spell, value_name
from netroas.support.translation import t

Number = Decimal | float | int

_FIELD_TYPES = {
    name: hint
    for each in (Payment, Spend, Rate, UnitCost)
    for name, hint in get_type_hints(each).items()
}


def money(amount: Number | None, currency: str, *, signed: bool = False) -> str:
    if amount is None:
        return NOTHING
    return _signed(format_currency(amount, currency, locale=current_locale()), amount, signed)


def number(value: Number | None, *, signed: bool = False) -> str:
    return _signed(spell(value), value or 0, signed)


def percent(share: Number | None, *, signed: bool = False) -> str:
    if share is None:
        return NOTHING
    return _signed(format_percent(share, "#,##0.0%", current_locale()), share, signed)


def figure(row: Mapping[str, Any], field: str, currency: str) -> str:
    """Any figure of a row, as its kind is spelled."""
    value = row[field]
    if field in SHARES:
        return percent(value)
    return money(value, currency) if isinstance(value, Decimal) else number(value)


def day(value: date | str | None, skeleton: str = "yMMMd") -> str:
    if value is None:
        return NOTHING
    return format_skeleton(skeleton, date.fromisoformat(str(value)), locale=current_locale())


def days(first: date | str | None, last: date | str | None) -> str:
    if first is None or last is None or first == last:
        return day(first or last)
    start, end = (date.fromisoformat(str(each)) for each in (first, last))
    return format_interval(start, end, "yMMMd", locale=current_locale())


def name_of(row: Mapping[str, Any], by: str) -> str:
    """What a report's row is called."""
    if "cohort" in row:
        return day(f"{row['cohort']}-01", "yMMM")
    if by == "day":
        return day(row["id"])
    nameless = t("(hidden by Google)") if by == "query" else t("(not placed)")
    return (row["name"] and value_name(by, row["name"])) or row["id"] or nameless


def sampled(value: str | int | None, field: str, zone: str) -> str:
    """A preview's cell, to be held against the file: on its clock, and with all its decimals."""
    if not isinstance(value, str):
        return NOTHING if value is None else str(value)
    if field.endswith("_at"):
        return spell(datetime.fromisoformat(value), ZoneInfo(zone))
    kind = _FIELD_TYPES.get(field)
    if kind in (Decimal, Decimal | None):
        return format_decimal(value, "#,##0.00", current_locale(), decimal_quantization=False)
    return spell(date.fromisoformat(value)) if kind in (date, date | None) else value


def ago(time: datetime) -> str:
    since = time - clock.now()
    return format_timedelta(since, threshold=1, add_direction=True, locale=current_locale())


def with_code(message: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _signed(text: str, value: Number, signed: bool) -> str:
    return ("−" if value < 0 else "+" if signed and value > 0 else "") + text.removeprefix("-")
