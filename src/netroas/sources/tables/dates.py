"""Days and ranges of days as they are spelt. A file has few distinct ones, so this is Python."""

import re
from calendar import monthrange
from datetime import date, timedelta
from functools import cache, lru_cache

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.sources.tables.reading import DateOrder
from netroas.sources.tables.words import unaccented

Range = tuple[date, date]

EXCEL_EPOCH = date(1899, 12, 30)

_GAP = r"(?:[\s_-]+del?[\s_-]+|[\s.,/_-]+)"
_DATE = re.compile(
    r"(?<![0-9])(?:"
    r"(?P<y1>\d{4})[./_-](?P<m1>\d\d?)[./_-](?P<d1>\d\d?)"
    r"|(?P<y2>\d{4})(?P<m2>\d\d)(?P<d2>\d\d)"
    r"|(?P<first>\d\d?)[./-](?P<second>\d\d?)[./-](?P<y3>\d{4}|\d\d)"
    rf"|(?P<d4>\d\d?)(?:o|st|nd|rd|th)?{_GAP}(?P<m4>[a-z]{{3,10}})\.?{_GAP}(?P<y4>\d{{4}}|\d\d)"
    rf"|(?<![a-z])(?P<m5>[a-z]{{3,10}}){_GAP}(?P<d5>\d\d?)(?:st|nd|rd|th)?{_GAP}(?P<y5>\d{{4}})"
    r")(?![0-9])",
    re.ASCII,
)
_WEEKDAY = re.compile(r"^[a-z-]+\.?,\s*")
_TIME = re.compile(r"(?:t|[\s,]+)\d\d?:\d\d.*$")
_MONTH = re.compile(rf"(\d{{4}})[/-](\d\d?)|([a-z]+|\d\d?)\.?{_GAP}(\d{{4}})", re.ASCII)


@lru_cache(maxsize=2**15)
def day_of(text: str, order: DateOrder) -> date | None:
    """The day that is written, whatever time follows it."""
    text = _TIME.sub("", _WEEKDAY.sub("", unaccented(text).strip()))
    if re.fullmatch(r"[0-9]{5}(?:[.,][0-9]+)?", text):
        return _likely(EXCEL_EPOCH + timedelta(days=int(text[:5])))
    match = _DATE.fullmatch(text)
    return _day(match, order) if match else None


def days_in(text: str, order: DateOrder) -> list[date]:
    """Every day that a title or a file's name holds."""
    text, found, at = unaccented(text), [], 0
    while match := _DATE.search(text, at):
        day = _day(match, order)
        at = match.end() if day else match.start() + 1
        found += [day] if day else []
    return found


def range_in(text: str, order: DateOrder) -> Range | None:
    days = days_in(text, order)[-2:]
    return (days[0], days[1]) if len(days) == 2 and days[0] <= days[1] else None


def period_of(text: str, unit: str, order: DateOrder) -> Range | None:
    """The days of a cell in a column of days, weeks or months. Any of them may hold a range."""
    first = day_of(text, order) or (_month_of(text) if unit == "month" else None)
    if first is None:
        return range_in(text, order)
    if unit == "month":
        return first, first.replace(day=monthrange(first.year, first.month)[1])
    return first, first + timedelta(days=6 if unit == "week" else 0)


def _month_of(text: str) -> date | None:
    match = _MONTH.fullmatch(unaccented(text))
    return _date(match[1] or match[4], match[2] or match[3], "1") if match else None


def _day(match: re.Match[str], order: DateOrder) -> date | None:
    parts = {name[0]: text for name, text in match.groupdict().items() if text}
    if match["first"]:
        parts[order[0]], parts[order[1]] = match["first"], match["second"]
    return _date(parts["y"], parts["m"], parts["d"])


def _date(year: str, month: str, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= FIRST_YEAR % 100 else 2000
    try:
        return _likely(date(number, int(month) if month.isdigit() else _months()[month], int(day)))
    except (KeyError, ValueError):
        return None


def _likely(day: date) -> date | None:
    return day if FIRST_YEAR <= day.year < LAST_YEAR else None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        unaccented(name).rstrip("."): number
        for language in ("en", "pt", "es")
        for names in (get_month_names(width, locale=language) for width in ("wide", "abbreviated"))
        for number, name in names.items()
    }
