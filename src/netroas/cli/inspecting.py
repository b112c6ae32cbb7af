"""Commands that only read: reports, status and checks."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from netroas.cli import tables
from netroas.cli.common import Format, FormatOption, FromOption, ToOption, app, open_project, show
from netroas.reports.options import FILTERS
from netroas.support.clock import PERIODS
from netroas.support.errors import UsageError

PeriodOption = Annotated[str | None, typer.Option(help=f"Sets both days: {', '.join(PERIODS)}.")]


class _WithChoices(TyperCommand):
    """Imports the reports only if its help is asked for."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from netroas.reports.declaring import all_reports

        with formatter.section("Each report's --by, the default first"):
            formatter.write_dl([(name, ", ".join(own.rows)) for name, own in all_reports().items()])


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"


@app.command(cls=_WithChoices)
def report(
    name: Annotated[str, typer.Argument(metavar="[NAME]")] = "roas",
    first_day: FromOption = None,
    last_day: ToOption = None,
    period: PeriodOption = None,
    by: Annotated[str | None, typer.Option(help="What a row is.")] = None,
    filters: Annotated[
        list[str] | None,
        typer.Option("--filter", metavar="FIELD=VALUE", help=f"One of: {', '.join(FILTERS)}."),
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="The roas report as it was known then.")
    ] = None,
    horizon: Annotated[
        int | None, typer.Option(metavar="DAYS", help="How far predicted-ltv looks ahead.")
    ] = None,
    basis: Annotated[
        str | None,
        typer.Option(help="sale (default) or event: which day money falls on in the statement."),
    ] = None,
    form: Annotated[
        ReportFormat | None, typer.Option("--format", help="Default: by --output, else table.")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to a file.")] = None,
    locale: Annotated[
        str | None, typer.Option(help="Spell a CSV for this locale's spreadsheets, such as pt-BR.")
    ] = None,
) -> None:
    """Print a report. Both days are inclusive, and default to all that is stored."""
    from netroas.reports import export

    by_suffix = {f".{choice}": choice for choice in ReportFormat}
    form = form or by_suffix.get(output.suffix.lower() if output else "", ReportFormat.TABLE)
    if form == "xlsx" and not output:
        raise UsageError("--format xlsx needs --output FILE.")
    if form == "table" and output:
        raise UsageError("--output needs --format json, csv or xlsx.")
    result = open_project().report(
        name,
        first_day=first_day,
        last_day=last_day,
        period=period,
        by=by,
        filters=filters,
        as_of=as_of,
        horizon=horizon,
        basis=basis,
    )
    if form == "table":
        tables.report(result)
        return
    if form == "xlsx":
        content = export.to_xlsx(result)
    elif form == "csv":
        content = export.to_csv(result, locale).encode()
    else:
        content = f"{export.to_json(result, indent=2)}\n".encode()
    (output.write_bytes if output else sys.stdout.buffer.write)(content)
    if form != "json":
        tables.warnings(result)


@app.command()
def status(
    runs: Annotated[int, typer.Option(min=0, max=10_000, help="List this many latest runs.")] = 0,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show each source's state. Exits with 1 unless all are well."""
    result = open_project().status(runs=runs)
    show(result, form, tables.status, ok=result["ok"])


@app.command()
def check(form: FormatOption = Format.TABLE) -> None:
    """Check the stored data. Exits with 1 if a check fails."""
    result = open_project().check()
    show(result, form, tables.checks, ok=result["ok"])
