"""Figures and names as a phone shows them."""

from collections.abc import Sequence
from decimal import Decimal

from netroas.support.display import SHARES, label, spell
from netroas.support.money import spelled
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row


def figures(row: Row, fields: Sequence[str], currency: str) -> str:
    return " · ".join(f"{label(field)} {figure(row, field, currency)}" for field in fields)


def figure(row: Row, field: str, currency: str) -> str:
    value = row[field]
    if field in SHARES and value is not None:
        return f"{spell(value * 100)}%"
    return spelled(value, currency) if isinstance(value, Decimal) else spell(value)


def one_line(text: str, most: int = 80) -> str:
    """A name must not pose as further lines. A long one keeps its end, where copies differ."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if len(line) <= most else f"{line[: most * 2 // 3]}…{line[1 - most // 3 :]}"


def at_most(count: int, lines: Sequence[str]) -> list[str]:
    more = [t("And {count} more", count=len(lines) - count)] if lines[count:] else []
    return [*lines[:count], *more]
