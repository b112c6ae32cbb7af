"""A page's table as a file: its rows, in its order, with its columns and in its language."""

from collections.abc import Mapping, Sequence
from datetime import date

from fastapi import Response

from netroas.commands import Result
from netroas.reports.export import Percentage, Sheet, write_csv, write_xlsx
from netroas.support.display import CODES, SHARES, label
from netroas.support.translation import current_language, t
from netroas.web.attachments import attachment
from netroas.web.pages.spelling import name_of


def download(
    form: str,
    report: Result,
    rows: Sequence[Result],
    fields: Sequence[str],
    headings: Mapping[str, str] | None = None,
) -> Response:
    """`headings` are for the fields whose heading is not their label."""
    by = report["by"]

    def sheet(rows: Sequence[Result], fields: Sequence[str]) -> Sheet:
        named = {"name": label(by), **(headings or {})}
        header = [named.get(field) or label(field) for field in fields]
        return Sheet(header, [[_cell(row, field, by) for field in fields] for row in rows])

    if form == "csv":
        return attachment(report, form, write_csv(sheet(rows, fields), current_language()))
    about, total = ("from", "to", "currency", "timezone"), report["total"]
    figures = [field for field in dict.fromkeys(("maturity", *fields)) if field in total]
    sheets = {
        label(by): sheet(rows, fields),
        t("Total"): sheet([report | total], [*about, *figures]),
        t("Warnings"): sheet(report["warnings"], ["message"]),
    }
    return attachment(report, form, write_xlsx(sheets))


def _cell(row: Result, field: str, by: str) -> object:
    if field == "name":
        return date.fromisoformat(row["id"]) if by == "day" else name_of(row, by)
    if (value := row.get(field)) is None:
        return None
    return label(value) if field in CODES else Percentage(value) if field in SHARES else value
