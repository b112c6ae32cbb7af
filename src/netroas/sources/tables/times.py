"""Times as they are spelt. Nearly every one is distinct, so they are read a column at a time."""

import re

import polars as pl

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.records.frames import TIME
from netroas.sources.tables.dates import EXCEL_EPOCH, day_of
from netroas.sources.tables.reading import DateOrder
from netroas.sources.tables.words import each_distinct

_ANY = (
    r"(?is)^(?<day>.*?)(?:(?:T|[\s,]+(?:(?:às|as|at|-)\s+)?)"
    r"(?<hour>[0-9]{1,2})[:h](?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,](?<part>[0-9]+))?)?"
    r"\s*(?:(?<half>[ap])\.?\s?m\.?)?(?<offset>.*))?$"
)
_OFFSET = re.compile(r"(?:z|utc|gmt)?\s*(?:([+-])([01]?[0-9]):?([0-5][0-9])?)?")
_CLOCK = "[0-9]{2}:[0-5][0-9]:[0-5][0-9]"
# The spellings of big files, all as wide as this, are read several times faster than `_ANY` is.
_WIDTH = len("2026-01-31 23:59:59")
_COMMON = {
    rf"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}T{_CLOCK}": "%Y-%m-%dT%H:%M:%S",
    rf"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}} {_CLOCK}": "%Y-%m-%d %H:%M:%S",
    rf"^[0-9]{{2}}/[0-9]{{2}}/[0-9]{{4}} {_CLOCK}": "%{0}/%{1}/%Y %H:%M:%S",
}
_LOCAL = pl.Datetime("us")
_NO_OFFSET = 10**6


def parse(texts: pl.Series, order: DateOrder, zone: str) -> pl.Series:
    """Times in UTC, empty where the text is none. A date alone is noon of that day in `zone`."""
    if texts.null_count() == len(texts):
        return pl.Series(texts.name, dtype=TIME).clear(len(texts))
    local, offsets = _common(texts, order) or _any(texts, order)
    minutes = each_distinct(offsets.fill_null(""), _minutes, pl.Int64)
    time, offset = pl.col("time"), pl.col("offset")
    utc = (time - pl.duration(minutes=offset)).dt.replace_time_zone("UTC")
    frame = pl.DataFrame({"time": local, "offset": minutes})
    if (minutes == _NO_OFFSET).any():
        utc = pl.when(offset == _NO_OFFSET).then(_in_zone(frame["time"], zone)).otherwise(utc)
    is_likely = time.is_between(
        pl.datetime(FIRST_YEAR, 1, 1), pl.datetime(LAST_YEAR, 1, 1), closed="left"
    )
    return frame.select(pl.when(is_likely).then(utc)).to_series()


def _common(texts: pl.Series, order: DateOrder) -> tuple[pl.Series, pl.Series] | None:
    first = texts.drop_nulls().head(1)
    for start, spelling in _COMMON.items():
        pattern = start + r"(?:Z| ?[+-][0-9:]+)?$"
        if first.str.contains(pattern).all() and texts.str.contains(pattern).all():
            local = texts.str.head(_WIDTH).str.strptime(
                _LOCAL, spelling.format(*order), strict=False, cache=False
            )
            return local, texts.str.slice(_WIDTH)
    return None


def _any(texts: pl.Series, order: DateOrder) -> tuple[pl.Series, pl.Series]:
    parts = texts.str.extract_groups(_ANY).struct.unnest()
    days = each_distinct(parts["day"], lambda text: day_of(text, order), pl.Date)
    hour, minute, second = (pl.col(name).cast(pl.Int64) for name in ("hour", "minute", "second"))
    half = pl.col("half").str.to_lowercase()
    is_valid = (hour <= pl.when(half.is_null()).then(23).otherwise(12)) & (minute < 60)
    clock = pl.duration(
        hours=pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p")),
        minutes=minute,
        seconds=second.fill_null(0),
        microseconds=pl.col("part").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0),
    )
    number = pl.col("day").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_excel = hour.is_null() & pl.col("day").str.contains(r"^[0-9]{5}[.,][0-9]*[1-9][0-9]*$")
    is_unix = hour.is_null() & pl.col("day").str.contains(r"^1[0-9]{9}(?:[0-9]{3})?$")
    excel_seconds = (pl.when(is_excel).then(number) * 86_400).round().cast(pl.Int64)
    unix = pl.when(is_unix).then(pl.col("day")).str.pad_end(13, "0").cast(pl.Int64)
    midnight = pl.lit(days).cast(_LOCAL)
    found = parts.select(
        local=pl.when(is_excel)
        .then(pl.lit(EXCEL_EPOCH).cast(_LOCAL) + pl.duration(seconds=excel_seconds))
        .when(is_unix)
        .then((unix * 1000).cast(_LOCAL))
        .when(hour.is_null())
        .then(midnight + pl.duration(hours=12))
        .when(is_valid & (second.fill_null(0) < 60))
        .then(midnight + clock),
        offset=pl.when(is_unix).then(pl.lit("Z")).otherwise("offset"),
    )
    return found["local"], found["offset"]


def _minutes(offset: str) -> int | None:
    text = offset.strip().lower().replace("brt", "-03")
    if not text:
        return _NO_OFFSET
    if not (match := _OFFSET.fullmatch(text)):
        return None
    minutes = int(match[2] or 0) * 60 + int(match[3] or 0)
    return -minutes if match[1] == "-" else minutes


def _in_zone(local: pl.Series, zone: str) -> pl.Series:
    def placed(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    times = placed(local)
    if times.null_count() > local.null_count():
        # The clocks skipped these. An hour towards noon exists, and is on the same day.
        step = pl.select(pl.duration(hours=pl.when(local.dt.hour() < 12).then(1).otherwise(-1)))
        times = times.fill_null(placed(local + step.to_series()))
    return times.dt.convert_time_zone("UTC")
