"""A result as JSON, and a report as CSV or xlsx. Names come from strangers, and stay text."""

import csv
import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from io import BytesIO, StringIO
from typing import Any

from msgspec import Struct

from netroas.reports.declaring import report_named
from netroas.support.errors import UsageError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_XLSX_ROWS = 1_048_576
_BOM = "\ufeff"  # without it, Excel does not read UTF-8


class Sheet(Struct):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class Percentage(float):
    """A share that a sheet shows as a percentage."""


def to_json(result: dict[str, Any], *, indent: int | None = None) -> str:
    return json.dumps(result, default=_json_value, ensure_ascii=False, indent=indent)


def to_csv(report: dict[str, Any], locale: str | None = None) -> str:
    """The rows alone: a total among them would be summed with them."""
    return write_csv(_sheet_of_rows(report), locale)


def to_xlsx(report: dict[str, Any]) -> bytes:
    """The rows on the first sheet, and the total and the warnings on sheets of their own."""
    about = {key: report[key] for key in ("from", "to", "currency", "timezone")}
    sheets = {
        report["report"]: _sheet_of_rows(report),
        "total": _sheet([about | report["total"]]),
        "warnings": _sheet(report["warnings"], ["code", "message"]),
    }
    return write_xlsx(sheets)


def write_csv(sheet: Sheet, locale: str | None) -> str:
    """With a locale, as its spreadsheets expect. With none, for programs."""
    from netroas.sources.tables.spelling import habits_of

    mark = habits_of(locale).decimal_mark
    text = StringIO()
    writer = csv.writer(text, delimiter=";" if mark == "," else ",", lineterminator="\n")
    writer.writerow(sheet.header)
    writer.writerows([_csv_value(value, mark) for value in row] for row in sheet.rows)
    return (_BOM if mark else "") + text.getvalue()


def write_xlsx(sheets: Mapping[str, Sheet]) -> bytes:
    import xlsxwriter

    if (rows := max(len(sheet.rows) for sheet in sheets.values())) >= _XLSX_ROWS:
        raise UsageError("A sheet cannot hold {rows} rows. Use --format csv.", rows=rows)
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        styles = {
            Decimal: book.add_format({"num_format": "#,##0.00"}),
            float: book.add_format({"num_format": "0.0000"}),
            Percentage: book.add_format({"num_format": "0.0%"}),
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
        }
        bold = book.add_format({"bold": True})
        for name, sheet in sheets.items():
            tab = book.add_worksheet(name)
            tab.write_row(0, 0, sheet.header, bold)
            tab.freeze_panes(1, 0)
            tab.set_column(0, len(sheet.header), 18)
            for y, row in enumerate(sheet.rows, start=1):
                for x, value in enumerate(row):
                    write = tab.write_string if isinstance(value, str) else tab.write
                    write(y, x, value, styles.get(type(value)))
    return content.getvalue()


def _json_value(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _csv_value(value: object, decimal_mark: str | None) -> object:
    if isinstance(value, str):
        if decimal_mark:
            # A spreadsheet of another locale splits the text at its own separator, quotes or not.
            separator = "," if decimal_mark == "," else ";"
            value = re.sub(f'(?<={separator})(?="?[=+@-])', "'", value)
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    if decimal_mark and isinstance(value, Decimal | float):
        text = f"{value:.2%}" if isinstance(value, Percentage) else f"{Decimal(str(value)):f}"
        return text.replace(".", decimal_mark)
    return value


def _sheet_of_rows(report: dict[str, Any]) -> Sheet:
    return _sheet(report["rows"], report_named(report["report"]).columns.split())


def _sheet(rows: list[dict[str, Any]], header_if_empty: Sequence[str] = ()) -> Sheet:
    flat = [_flat(row) for row in rows]
    header = [*dict.fromkeys(field for row in flat for field in row)] or header_if_empty
    return Sheet(header, [[row.get(field) for field in header] for row in flat])


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    """A list of texts becomes one cell, and a list by age a column per age."""
    flat = {}
    for field, value in row.items():
        if not isinstance(value, list):
            flat[field] = value
        elif all(isinstance(item, str) for item in value):
            flat[field] = "; ".join(value)
        else:
            flat |= {f"{field}_{age}": item for age, item in enumerate(value)}
    return flat
