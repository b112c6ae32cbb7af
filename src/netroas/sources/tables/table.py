"""Opening a file: every decision that needs all of it is taken here, before any row is loaded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import polars as pl

from netroas.records.frames import in_batches
from netroas.sources.tables import grid, spend, times, totals
from netroas.sources.tables.doubts import Doubt
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.locate import locate
from netroas.sources.tables.numbers import currency_of
from netroas.sources.tables.options import check_options, stated_range
from netroas.sources.tables.reading import AMENDMENT, Reading, ReadOptions, Span
from netroas.sources.tables.scan import SPAN_TIMES, scan
from netroas.sources.tables.spelling import habits_of
from netroas.sources.tables.spool import Spool
from netroas.sources.tables.workbook import POINT
from netroas.support.errors import FileRefusedError
from netroas.support.translation import t

_PREVIEW_ROWS = 5


class Table:
    """An open file. Made by `opened`."""

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        layouts: Sequence[Layout],
        spool: Spool,
        zone: str,
        currency: str,
    ) -> None:
        self.name = path.name
        self.warnings: list[str] = []
        self.digest, source, found = locate(path, options, layouts)
        self.header = header = found.header
        self._spool, self._is_sheet = spool, source.is_sheet
        self._is_total = pl.col("is_total")
        self._amendments: pl.DataFrame | None = None
        spelling = scan(source, found, spool, self.warnings)
        mark, order = spelling.decide(
            habits_of(options.locale), "," if source.is_sheet else source.name
        )
        layout = header.layout
        unit = header.unit({"spend": "spend", "unit_costs": "unit_cost"}.get(layout.kind, "amount"))
        self.reading = Reading(
            layout=layout.name,
            kind=layout.kind,
            has_payments=layout.has_payments,
            platform=layout.platform,
            header=header.cells,
            columns=dict(sorted(options.columns.items())),
            decimal_mark=mark,
            date_order=order,
            timezone="UTC"
            if header.unit("created_at") == "UTC"
            else options.timezone or layout.timezone or zone,
            currency=currency_of(unit or "") or currency_of(options.currency or "") or currency,
            revision=layout.revision if layout.revision > 1 else msgspec.UNSET,
        )
        self._count()
        self._stated = stated_range(self.name, found, options, has_rows=self.row_count > 0)
        if layout.kind == "spend" and header.period not in ("day", "start"):
            first, last = self._stated
            self.reading = msgspec.structs.replace(self.reading, first_day=first, last_day=last)
        layout.review(self)
        self._longest_row = 1
        if layout.kind == "spend":
            first_days, last_days = self._periods
            self._longest_row = spend.longest_spread((last_days - first_days).dt.total_days() + 1)
        self._warn_of_doubts()
        # An amended total is no detail that the other totals take in.
        details = (self._fields(chunk.filter(~self._is_total)) for chunk in self._chunks())
        if warning := totals.compare(self.totals(), details):
            self.warnings.append(warning)

    def details(self) -> Iterator[Fields]:
        """The rows that are to be stored, a chunk at a time."""
        return map(self._fields, self._details())

    def all_rows(self) -> Iterator[Fields]:
        """Details and totals, a chunk at a time."""
        return map(self._fields, self._chunks())

    def gather(self, columns: Callable[[Fields], dict[str, pl.Series]]) -> pl.DataFrame:
        """A few columns of all the good rows at once, beside their `row`."""
        return pl.concat(
            pl.DataFrame({"row": fields.rows, **columns(fields)}).filter(fields.is_good)
            for fields in (self.details() if self.row_count else [self._no_rows()])
        )

    def totals(self) -> Fields:
        return self._fields(self._totals)

    def mark_totals(self, is_total: pl.Expr) -> None:
        """Takes further rows for totals, by their `row` and `payload`."""
        self._is_total |= is_total
        self._count()

    def amend(self, amended: pl.DataFrame) -> None:
        """Stores each `row` with these texts for its fields, in place of its own cells.

        An empty text blanks a field, and null leaves it alone. A total is stored once amended.
        """
        if amended.is_empty():
            return
        texts = (
            pl.lit(f"{AMENDMENT}{name}=") + pl.col(name) for name in amended.drop("row").columns
        )
        self._amendments = amended.select("row", amendment=pl.concat_str(texts, ignore_nulls=True))
        self.row_count += self._totals.join(amended, on="row", how="semi").height

    @cached_property
    def span(self) -> Span | None:
        own, latest = self._dates
        days = [*own, *filter(None, self._stated)]
        return Span(min(days), max(days), latest) if days else None

    @property
    def last_dated(self) -> date | None:
        """The last day that a row itself names."""
        days, latest = self._dates
        zone = ZoneInfo(self.reading.timezone)
        return latest.astimezone(zone).date() if latest else max(days, default=None)

    @cached_property
    def _dates(self) -> tuple[list[date], datetime | None]:
        """Days of the rows, the first and last among them, and their latest time."""
        reading, zone = self.reading, ZoneInfo(self.reading.timezone)
        if reading.kind in ("spend", "rates"):
            return _ends(pl.concat(self._periods)), None
        days, moments = list[date](), list[datetime]()
        for chunk in self._details() if reading.kind in ("sales", "leads") else ():
            created, updated = (
                _ends(times.parse(chunk[name], reading.date_order, reading.timezone))
                for name in SPAN_TIMES
            )
            days += [time.astimezone(zone).date() for time in created]
            moments += created + updated
        return days, max(moments, default=None)

    @cached_property
    def _periods(self) -> list[pl.Series]:
        """The first day of each row of spend or rates, and the last."""
        days = self.gather(lambda rows: dict(zip(("from", "to"), spend.periods(rows), strict=True)))
        return days.drop("row").get_columns()

    def batches(self, size: int) -> Iterator[pl.DataFrame]:
        """The detail rows, as `row`, `key` and `payload`, at most `size` at a time."""
        size = max(1, size // self._longest_row)  # a row becomes a record for each of its days
        return in_batches(
            (chunk.select("row", "key", "payload") for chunk in self._details()), size
        )

    def preview(self) -> dict[str, Any]:
        reading, header = self.reading, self.header
        sample: list[dict[str, Any]] = []
        for chunk in self._details():
            meaning = self._fields(chunk.head(_PREVIEW_ROWS)).normalised()
            records = meaning.frames[reading.kind].head(_PREVIEW_ROWS).to_dicts()
            for record in sorted(records + meaning.problems.to_dicts(), key=lambda r: r["row"]):
                sample.append({k: _shown(v) for k, v in record.items() if v is not None})
            break
        return {
            "file": self.name,
            "layout": header.layout.label,
            "kind": reading.kind,
            "rows": self.row_count,
            "columns": {field: header.name(field) for field in header.index},
            "ignored_columns": header.ignored,
            "decimal_mark": reading.decimal_mark,
            "date_order": reading.date_order,
            "timezone": reading.timezone,
            "currency": reading.currency,
            "from": self.span and self.span.first_day.isoformat(),
            "to": self.span and self.span.last_day.isoformat(),
            "sample": sample,
        }

    def _warn_of_doubts(self) -> None:
        find = self.header.layout.doubts
        doubts = {reason: Doubt(self.warnings, reason) for reason in find(self._no_rows())}
        for chunk in self._details() if doubts else ():
            for reason, is_doubtful in find(self._fields(chunk)).items():
                if is_doubtful.any():
                    sales = self._fields(chunk.filter(is_doubtful)).normalised().frames["sales"]
                    doubts[reason].add(*sales.select("payment_id", "amount", "currency").rows())

    def _no_rows(self) -> Fields:
        return self._fields(self._totals.clear())

    def _count(self) -> None:
        self.row_count = 0
        found = [pl.DataFrame(schema={"row": pl.Int64, "payload": pl.String})]
        for chunk in self._chunks():
            found.append(chunk.filter("is_total").select("row", "payload"))
            self.row_count += len(chunk.filter(~self._is_total).select("row"))
        self._totals = pl.concat(found)

    def _fields(self, rows: pl.DataFrame) -> Fields:
        return Fields(self.header, self.reading, rows)

    def _chunks(self) -> Iterator[pl.DataFrame]:
        texts = pl.col(pl.String).str.replace_all(POINT, self.reading.decimal_mark, literal=True)
        for chunk in self._spool:
            yield chunk.with_columns(texts) if self._is_sheet else chunk

    def _details(self) -> Iterator[pl.DataFrame]:
        for chunk in self._chunks():
            if self._amendments is None:
                details = chunk.filter(~self._is_total)
            else:
                details = (
                    chunk.join(self._amendments, on="row", how="left", maintain_order="left")
                    .filter(~self._is_total | pl.col("amendment").is_not_null())
                    .with_columns(payload=pl.col("payload") + pl.col("amendment").fill_null(""))
                )
            if len(details):
                yield details


@contextmanager
def opened(
    path: Path, options: ReadOptions, layouts: Sequence[Layout], zone: str, currency: str
) -> Iterator[Table]:
    check_options(options, layouts)
    with TemporaryFile() as file:
        try:
            table = Table(path, options, layouts, Spool(file), zone, currency)
        except (FileRefusedError, UnicodeError) as error:
            refusal = error if isinstance(error, FileRefusedError) else grid.not_text()
            raise FileRefusedError(f"{path.name}: {refusal}", options=refusal.options) from None
        except OSError as error:
            said = t(
                "It cannot be read ({detail}). Check the path.", detail=error.strerror or error
            )
            raise FileRefusedError(f"{path.name}: {said}") from None
        yield table


def _ends(values: pl.Series) -> list[Any]:
    return [] if values.null_count() == len(values) else [values.min(), values.max()]


def _shown(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:.2f}" if value == round(value, 2) else f"{value.normalize():f}"
    return value
