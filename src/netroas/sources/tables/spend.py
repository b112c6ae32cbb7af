"""Rows of spend, and of exchange rates, as records."""

from datetime import date

import polars as pl

from netroas.i18n import t
from netroas.normalise.channels import channel_of
from netroas.sources.tables import dates
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.header import Header
from netroas.sources.tables.layouts import COUNTS, LEVELS
from netroas.sources.tables.numbers import EXACT
from netroas.sources.tables.words import each_distinct

MAX_SPREAD_DAYS = 20 * 366

_MAX_RATE = 10**9
_FRACTIONAL = ("spend", "platform_purchases", "platform_revenue")


def read(fields: Fields) -> pl.DataFrame:
    reading = fields.reading
    first, last = periods(fields)
    amounts = {name: fields.number(name) for name in _FRACTIONAL}
    # Platforms leave the cell blank where nothing was delivered; a person may have forgotten it.
    spend = amounts["spend"].fill_null(0) if reading.platform else amounts["spend"]
    channels = each_distinct(fields.text("channel"), channel_of)
    frame = pl.DataFrame(
        {
            "row": fields.rows,
            "day": first,
            "last": last,
            **amounts,
            "spend": fields.require(spend, "spend"),
            "currency": fields.currency("currency", "spend"),
            **{name: fields.id(name) if "_id" in name else fields.name(name) for name in LEVELS},
            **{name: fields.count(name) for name in COUNTS},
        }
    ).with_columns(
        timezone=pl.lit(reading.timezone),
        channel=pl.lit(channel_of(reading.platform)) if reading.platform else channels,
    )
    if reading.layout == "meta_ads" and "campaign" in fields:
        fields.reject(
            fields.text("campaign").is_null()
            & fields.text("campaign_id").is_null()
            & (frame["adset"].is_not_null() | frame["ad"].is_not_null()),
            "campaign",
            lambda: t('a formatted report leaves names out. Use its "Raw Data Report" sheet.'),
        )
    return _spread(frame.filter(fields.is_good))


def read_rates(fields: Fields) -> pl.DataFrame:
    order = fields.reading.date_order
    days = each_distinct(fields.text("day"), lambda text: dates.day_of(text, order), pl.Date)
    frame = pl.DataFrame(
        {
            "row": fields.rows,
            "day": fields.require(fields.dated(days, "day"), "day"),
            "currency": fields.require(fields.code("currency"), "currency"),
            "rate": fields.require(fields.number("rate"), "rate"),
        }
    )
    fields.reject(
        (frame["rate"] == 0) | (frame["rate"] >= _MAX_RATE),
        "rate",
        lambda: t("a rate is what one unit is worth in the project's currency, above zero."),
    )
    return frame.filter(fields.is_good)


def period_field(header: Header) -> str | None:
    """The column that gives each row its days, if any does."""
    fields = ("day", "week", "month", *(("start",) if "end" in header else ()))
    return next((field for field in fields if field in header), None)


def periods(fields: Fields) -> tuple[pl.Series, pl.Series]:
    """The first and the last day of each row."""
    reading, field = fields.reading, period_field(fields.header)
    first, last = (
        pl.repeat(day, len(fields.rows), dtype=pl.Date, eager=True)
        for day in (reading.first_day, reading.last_day)
    )
    if field != "day" and "start" in fields and "end" in fields:
        first, last = _days(fields, "start", 0), _days(fields, "end", 1)
    if field == "day":
        first, last = _days(fields, field, 0), _days(fields, field, 1)
    elif field in ("week", "month"):
        # The report's range may cut its first and last week or month.
        first = pl.select(pl.max_horizontal(first, _days(fields, field, 0))).to_series()
        last = pl.select(pl.min_horizontal(last, _days(fields, field, 1))).to_series()
    fields.reject(
        ~(last - first).dt.total_days().is_between(0, MAX_SPREAD_DAYS),
        field or "spend",
        lambda: t(
            "its period ends before it starts, lies outside the report's, or is over 20 years "
            "long. Check the dates, and --from and --to."
        ),
    )
    return first, last


def _days(fields: Fields, field: str, end: int) -> pl.Series:
    def day(text: str) -> date | None:
        period = dates.period_of(text, field, fields.reading.date_order)
        return period[end] if period else None

    days = each_distinct(fields.text(field), day, pl.Date)
    return fields.require(fields.dated(days, field), field)


def _spread(frame: pl.DataFrame) -> pl.DataFrame:
    """A row for each day, with shares that add up exactly."""
    if (frame["day"] == frame["last"]).all():
        return frame
    days, place = pl.col("days"), pl.col("place")

    def share(whole: pl.Expr) -> pl.Expr:
        return whole // days + (place < whole % days).cast(pl.Int64)

    def share_in_cents(name: str) -> pl.Expr:
        # Whole cents, so that printed days add up too. What is finer stays on the first day.
        cents = (pl.col(name) * 100).floor().cast(pl.Int64)
        finer = pl.col(name) - cents.cast(EXACT) / 100
        return share(cents).cast(EXACT) / 100 + pl.when(place == 0).then(finer).otherwise(0)

    return (
        frame.with_columns(days=(pl.col("last") - pl.col("day")).dt.total_days() + 1)
        .with_columns(place=pl.int_ranges(days))
        .explode("place")
        .with_columns(
            day=pl.col("day") + pl.duration(days=place),
            spread_from=pl.when(days > 1).then("day"),
            spread_to=pl.when(days > 1).then("last"),
            **{name: share(pl.col(name)) for name in COUNTS},
            **{name: share_in_cents(name) for name in _FRACTIONAL},
        )
    )
