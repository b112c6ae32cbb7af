"""The user's options: whether they make sense, and the range of days that they help to state."""

import io
from collections.abc import Sequence
from datetime import date
from zoneinfo import ZoneInfo

import polars as pl

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.sources.tables import dates
from netroas.sources.tables.header import Found, range_line
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.numbers import currency_of
from netroas.sources.tables.reading import DateOrder, ReadOptions
from netroas.sources.tables.spelling import habits_of
from netroas.support.errors import FileRefusedError, UsageError


def check_options(options: ReadOptions, layouts: Sequence[Layout]) -> None:
    habits_of(options.locale)
    if options.layout not in (None, "leads"):
        raise UsageError("--layout takes only leads. Every other layout is told by its header.")
    if options.encoding is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), options.encoding)
        except (LookupError, ValueError):
            raise UsageError(
                'The encoding "{name}" is unknown. Use one such as utf-8.', name=options.encoding
            ) from None
    if options.timezone is not None:
        try:
            pl.Series(dtype=pl.Datetime).dt.replace_time_zone(ZoneInfo(options.timezone).key)
        except (KeyError, ValueError, OSError, pl.exceptions.PolarsError):
            raise UsageError(
                'The time zone "{name}" is unknown. Use one such as America/Sao_Paulo.',
                name=options.timezone,
            ) from None
    if options.currency is not None and not currency_of(options.currency):
        raise UsageError(
            'The currency "{name}" is unknown. Use a code such as BRL.', name=options.currency
        )
    days = [day for day in (options.first_day, options.last_day) if day]
    if days != sorted(days) or not all(FIRST_YEAR <= day.year < LAST_YEAR for day in days):
        raise UsageError("--from must not be after --to, and both must be in likely years.")
    for field in options.columns:
        if not any(field in layout.columns for layout in layouts):
            plain = (layout for layout in layouts if not (layout.platform or layout.signs))
            known = sorted({name for layout in plain for name in layout.columns})
            raise UsageError(
                '--column knows no field "{field}". Use one of: {fields}.',
                field=field,
                fields=", ".join(known),
            )


def stated_range(
    name: str, found: Found, options: ReadOptions, *, has_rows: bool
) -> tuple[date | None, date | None]:
    """The days that a file is said to cover: by its line of dates, the options, or its name."""
    first, last = options.first_day, options.last_day
    layout, period = found.header.layout, found.header.period
    if layout.kind != "spend":
        return first, last
    order = habits_of(options.locale).date_order
    order = order or (None if found.header.language == "en" else "dmy")
    line = range_line(found.title) if layout.has_title else None
    if line and (titled := _range_in(f"{line} - {line}", order)):  # doubled, for a single day
        return titled
    if period not in ("day", "start"):
        # What the user called a report may be out of date, so the options go before it.
        texts = [name] if line else [*found.title, name]
        named = next(filter(None, (_range_in(text, order) for text in texts)), (None, None))
        first, last = first or named[0], last or named[1]
    if not period and has_rows and not (first and last):
        raise FileRefusedError(
            "Nothing in this file says which days it covers. State them with --from and --to, "
            'name the column of days with --column day="HEADER", or export it by day.',
            options=("from", "to"),
        )
    return first, last


def _range_in(text: str, order: DateOrder | None) -> dates.Range | None:
    """The range, if the text can be read as only one."""
    readings = {each: dates.range_in(text, each) for each in ("dmy", "mdy")}
    possible = {found for found in readings.values() if found}
    return possible.pop() if len(possible) == 1 else readings.get(order or "")
