"""What every command shares: the app, its options, and opening the project."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netroas.settings.locating import checked_language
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
LanguageOption = Annotated[str | None, typer.Option(help="pt-BR or en. Default: the system's.")]
PortOption = Annotated[int, typer.Option(help="0 takes a free one.")]


class _Invocation(ExitStack):
    """What holds from the start of a command until its error, if any, has been printed."""

    project: str | None = None

    def speak(self, language: str) -> None:
        self.enter_context(speaking(checked_language(language)))


invocation = _Invocation()


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"netroas {version('netroas')}")
        raise typer.Exit


@app.callback()
def _shared_options(
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The project: else $NETROAS_PROJECT, else this folder."),
    ] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Log more, and show tracebacks.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass  # for --help: `main` has taken --project and --debug, wherever they stood


def open_project() -> "Project":
    """The command's project, in whose language the rest of the command speaks."""
    from netroas.project import Project

    project = Project(invocation.project)
    invocation.speak(project.language)
    return project


def system_language() -> str:
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    return "pt-BR" if locale.startswith("pt") else "en"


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
