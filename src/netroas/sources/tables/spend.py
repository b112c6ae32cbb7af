"""Rows of spend as records."""

from datetime import date

import polars as pl

from netroas.records.channels import channel_of, paid_channel_of
from netroas.sources.tables import dates
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import COUNTS, LEVELS, Layout
from netroas.sources.tables.numbers import EXACT
from netroas.sources.tables.reading import SEPARATOR
from netroas.sources.tables.roles import TOTAL_LABEL, TOTAL_WORD
from netroas.sources.tables.words import each_distinct
from netroas.support.display import spell
from netroas.support.errors import FileRefusedError

MAX_SPREAD_DAYS = 20 * 366
MAX_SPREAD_LINES = 2_000_000

_FRACTIONAL = ("spend", "platform_purchases", "platform_revenue")
# No campaign is called just one of these, while many are called `Total Fitness`.
_LABEL_AS_NAME = (
    rf"(?i)^(?:{TOTAL_WORD}(?: geral| general)?:?|total (?:of|de):? [0-9.,]+ \w+"
    # `Total of 5 results`, in whichever order a translation has it.
    r"|total\b.*\bresult(?:s|ados?)?\b\W*[0-9.,]+|total:? [0-9.,]+ result\S*"
    r"|[0-9.,]+ result\S* (?:\w+ )?total"
    r"|total ?: *(?:account|conta|cuenta|campaigns?|campanhas?|campañas?|ad groups|"
    r"grupos de an[uú]ncios|search|pesquisa|buscar|performance max|display|shopping|v[ií]deo))$"
)
_LABEL_BESIDE_NAME = rf"(?i)\s{TOTAL_WORD}$|^{TOTAL_WORD}(?: ?:| -| d[aeo] )"
_LABEL_CELL = (
    rf"(?i)(?:^|{SEPARATOR})\s*{TOTAL_WORD}(?: geral| general| of| de)?"
    rf"(?: ?:| [0-9]|\s*(?:{SEPARATOR}|$))"
)


class SpendLayout(Layout):
    kind = "spend"

    def is_total(self, cells: Cells) -> pl.Series:
        period = cells.header.period
        is_named, is_labelled = self.is_named(cells), self.has_total_label(cells)
        if period is None:
            return ~is_named if self.levels(cells) else is_labelled
        # A campaign's subtotal has its label in the day's place, or beside the campaign's name.
        is_beside_name = cells.text("campaign").str.contains(_LABEL_BESIDE_NAME)
        is_subtotal = cells.text(period).str.contains(TOTAL_LABEL).fill_null(is_beside_name)
        return (~is_named & (is_undated(cells, period) | is_labelled)) | is_subtotal

    def levels(self, cells: Cells) -> list[str]:
        """The fields that name what a row is about."""
        levels = [field for field in LEVELS if field in cells]
        return levels or [field for field in ("account",) if field in cells]

    def is_named(self, cells: Cells) -> pl.Series:
        is_named = cells.nothing.is_not_null()
        for field in self.levels(cells):
            is_named |= (~self.is_label(cells, field)).fill_null(False)
        return is_named

    def is_label(self, cells: Cells, field: str) -> pl.Series:
        """Whether what stands in a name's place is a total's label. Empty where nothing does."""
        return cells.text(field).str.contains(_LABEL_AS_NAME)

    def has_total_label(self, cells: Cells) -> pl.Series:
        return has_total_label(cells)

    def read(self, fields: Fields) -> pl.DataFrame:
        reading = fields.reading
        first, last = periods(fields)
        amounts = {name: fields.number(name) for name in _FRACTIONAL}
        # Platforms leave the cell blank where nothing was delivered; a person may have forgotten.
        spend = amounts["spend"].fill_null(0) if reading.platform else amounts["spend"]
        channels = each_distinct(fields.text("channel"), paid_channel_of)
        frame = pl.DataFrame(
            {
                "row": fields.rows,
                "day": first,
                "last": last,
                **amounts,
                "spend": fields.require(spend, "spend"),
                "currency": fields.currency("currency", "spend"),
                **{
                    name: fields.id(name) if "_id" in name else fields.name(name) for name in LEVELS
                },
                **{name: fields.count(name) for name in COUNTS},
            }
        ).with_columns(
            timezone=pl.lit(reading.timezone),
            channel=pl.lit(channel_of(reading.platform)) if reading.platform else channels,
        )
        return _spread(frame.filter(fields.is_good))


def has_total_label(cells: Cells) -> pl.Series:
    return cells.payloads.str.contains(_LABEL_CELL)


def is_undated(cells: Cells, field: str) -> pl.Series:
    return ~cells.matches(field, "[0-9]") | cells.text(field).str.contains(TOTAL_LABEL)


def periods(fields: Fields) -> tuple[pl.Series, pl.Series]:
    """The first and the last day of each row."""
    reading, field = fields.reading, fields.header.period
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
        "its period ends before it starts, lies outside the report's, or is over 20 years "
        "long. Check the dates, and --from and --to.",
    )
    return first, last


def longest_spread(days: pl.Series) -> int:
    """Of the rows that cover so many `days` each. Refuses a file that they would swell."""
    if (lines := int(days.filter(days > 1).sum())) > MAX_SPREAD_LINES:
        raise FileRefusedError(
            "Spread over their days, these rows would make {lines} lines of spend, past the limit "
            "of {most} million. Check the file's period, or export it by day or in shorter "
            "periods.",
            lines=spell(lines),
            most=MAX_SPREAD_LINES // 10**6,
            options=("from", "to"),
        )
    return max(days.unique(), default=1)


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
