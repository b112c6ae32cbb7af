"""Commands that load data, or take it back."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from netroas.cli import tables
from netroas.cli.common import Format, FormatOption, FromOption, ToOption, app, open_project, show
from netroas.support.errors import UsageError
from netroas.support.translation import t


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    source: Annotated[str | None, typer.Option(help="The source that they belong to.")] = None,
    dry_run: Annotated[bool, _flag("--dry-run", "Show how a file is understood.")] = False,
    skip_bad_rows: Annotated[bool, _flag("--skip-bad-rows", "Keep bad rows as rejected.")] = False,
    replace: Annotated[bool, _flag("--replace", "Drop other spend on the file's days.")] = False,
    keep: Annotated[bool, _flag("--keep", "Keep other spend on the file's days.")] = False,
    locale: Annotated[str | None, typer.Option(help="Its spelling, such as pt-BR.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The zone of its days and times.")] = None,
    currency: Annotated[str | None, typer.Option(help="Its currency, if it has none.")] = None,
    first_day: FromOption = None,
    last_day: ToOption = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=HEADER", help="Map an unknown header.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="If not UTF or Windows-1252.")] = None,
    layout: Annotated[
        str | None, typer.Option(help="leads, for sign-ups with columns like those of sales.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Load exports of ad platforms and gateways, or plain files. Each loads whole or not at all."""
    if replace and keep:
        raise UsageError("Give --replace or --keep, but not both.")
    if not all("=" in pair for pair in column or ()):
        raise UsageError('--column takes FIELD=HEADER, such as amount="Total pago".')
    project = open_project()
    with _progress_bar() as progress:
        result = project.import_files(
            *files,
            source=source,
            overlap="replace" if replace else "keep" if keep else None,
            skip_bad_rows=skip_bad_rows,
            dry_run=dry_run,
            locale=locale,
            timezone=timezone,
            currency=currency,
            first_day=first_day,
            last_day=last_day,
            columns=dict(pair.split("=", 1) for pair in column or ()),
            encoding=encoding,
            layout=layout,
            progress=progress,
        )
    _show_runs(result, form)


@app.command()
def undo(run_id: int, form: FormatOption = Format.TABLE) -> None:
    """Take one import back. `status --runs 20` lists the runs."""
    result = open_project().undo(run_id)
    show(result, form, lambda _: print(t("Run {run} is undone.", run=run_id)))


@app.command()
def sync(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...")] = None,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="Read again from here.")] = None,
    sweep: Annotated[bool, _flag("--sweep", "Read the long window now.")] = False,
    today: Annotated[bool, _flag("--today", "Of an ad account, read only today.")] = False,
    dry_run: Annotated[
        bool, _flag("--dry-run", "Show the last few days, and store nothing.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Load from the sources in netroas.toml."""
    result = open_project().sync(
        *sources or (), since=since, sweep=sweep, today=today, dry_run=dry_run
    )
    if not result["runs"]:
        tables.warn(t("There is no source to sync. `netroas source TYPE` shows how to add one."))
    _show_runs(result, form)


def _show_runs(result: dict[str, Any], form: Format) -> None:
    for run in result["runs"]:
        for warning in run["warnings"]:
            tables.warn(f"{run.get('file') or run['source']}: {warning}")
        # A sync has logged its own.
        if run["error"] and ("file" in run or form == "table"):
            about = "" if "file" in run else f"{run['source']}: "
            tables.warn(about + run["error"], is_error=True)
    show(result, form, tables.runs, ok=not any(run["error"] for run in result["runs"]))


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield _log_progress
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(t("Reading"), total=None)
        yield lambda name, done, total: bar.update(
            task, description=escape(tables.printable(name)), completed=done, total=total
        )


def _log_progress(name: str, done: int, total: int) -> None:
    if 0 < done < total:
        print(f"{tables.printable(name)}: {done / total:.0%}", file=sys.stderr)
