"""A result as JSON, and a report as CSV or xlsx. Names come from strangers, and stay text."""

import csv
import json
from datetime import date
from decimal import Decimal
from io import BytesIO, StringIO
from typing import Any

from netroas.reports.declaring import report_named
from netroas.support.errors import UsageError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_XLSX_ROWS = 1_048_576


def to_json(result: dict[str, Any], *, indent: int | None = None) -> str:
    return json.dumps(result, default=_json_value, ensure_ascii=False, indent=indent)


def to_csv(report: dict[str, Any]) -> str:
    """The rows alone: a total among them would be summed with them."""
    fields, rows = _flattened(report)
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(fields)
    writer.writerows([_csv_value(row.get(field)) for field in fields] for row in rows)
    return text.getvalue()


def to_xlsx(report: dict[str, Any]) -> bytes:
    """The rows on the first sheet, and the total and the warnings on sheets of their own."""
    import xlsxwriter

    fields, rows = _flattened(report)
    if len(rows) >= _XLSX_ROWS:
        raise UsageError("A sheet cannot hold {rows} rows. Use --format csv.", rows=len(rows))
    about = {key: report[key] for key in ("from", "to", "currency", "timezone")}
    total = {**about, **_flat(report["total"])}
    sheets = {
        report["report"]: (fields, rows),
        "total": (list(total), [total]),
        "warnings": (["code", "message"], report["warnings"]),
    }
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        styles = {
            Decimal: book.add_format({"num_format": "#,##0.00"}),
            float: book.add_format({"num_format": "0.0000"}),
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
        }
        bold = book.add_format({"bold": True})
        for name, (header, lines) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, header, bold)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header), 18)
            for y, line in enumerate(lines, start=1):
                for x, value in enumerate(map(line.get, header)):
                    write = sheet.write_string if isinstance(value, str) else sheet.write
                    write(y, x, value, styles.get(type(value)))
    return content.getvalue()


def _json_value(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _csv_value(value: object) -> object:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _flattened(report: dict[str, Any]) -> tuple[list[str], list[dict[str, Any]]]:
    rows = [_flat(row) for row in report["rows"]]
    fields = dict.fromkeys(field for row in rows for field in row)
    return list(fields or report_named(report["report"]).columns.split()), rows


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
