"""What every command shares: the app, its options, and opening the project."""

import logging
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netroas.support.translation import speaking

if TYPE_CHECKING:
    from netroas.project import Project

app = typer.Typer(
    help="Did this campaign make money? Ad spend joined with what the gateways really kept.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
FromOption = Annotated[str | None, typer.Option("--from", metavar="DAY", help="The first day.")]
ToOption = Annotated[str | None, typer.Option("--to", metavar="DAY", help="The last day.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"netroas {version('netroas')}")
        raise typer.Exit


@app.callback()
def _shared_options(
    context: typer.Context,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The project: else $NETROAS_PROJECT, else this folder."),
    ] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Log more, and show tracebacks.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    context.obj = project
    logger = logging.getLogger("netroas")
    logger.setLevel(logging.DEBUG if debug else logging.INFO)
    logger.handlers = [logging.StreamHandler()]


def open_project(context: typer.Context) -> "Project":
    """The command's project, in whose language the rest of the command speaks."""
    from netroas.project import Project

    project = Project(context.obj)
    context.with_resource(speaking(project.language))
    return project


def show(
    result: dict[str, Any], form: str, as_table: Callable[[dict[str, Any]], None], ok: bool = True
) -> None:
    """Print a result, and exit with 1 unless it is `ok`."""
    if form == "json":
        from netroas.reports.export import to_json

        print(to_json(result, indent=2))
    else:
        as_table(result)
    if not ok:
        raise typer.Exit(1)
