"""Commands that set a project up, and serve it."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from netroas.cli.common import (
    Format,
    FormatOption,
    LanguageOption,
    PortOption,
    app,
    invocation,
    open_project,
    show,
    system_language,
)
from netroas.cli.tables import warn
from netroas.settings.locating import project_folder
from netroas.support.errors import UsageError
from netroas.support.translation import t


@app.command()
def start(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000, or the next free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the address.")] = False,
) -> None:
    """Make a project if there is none, keep it synced, and open it in the browser."""
    from netroas.project import Project

    folder, language = project_folder(folder or invocation.project), system_language()
    invocation.speak(language)
    Project.start(folder, port=port, browser=not no_browser, language=language)


@app.command()
def init(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    timezone: Annotated[str | None, typer.Option(help="Default: America/Sao_Paulo.")] = None,
    currency: Annotated[str | None, typer.Option(help="Default: BRL.")] = None,
    language: LanguageOption = None,
) -> None:
    """Write a commented project. Never overwrites one."""
    from netroas.project import Project

    def chosen(given: str | None, question: str, default: str) -> str:
        is_asked = given is None and sys.stdin.isatty() and sys.stdout.isatty()
        return str(typer.prompt(question, default)) if is_asked else given or default

    language = chosen(language, "Language / idioma (pt-BR, en)", system_language())
    invocation.speak(language)
    project = Project.init(
        project_folder(folder or invocation.project),
        language=language,
        timezone=chosen(timezone, "Time zone / fuso horário", "America/Sao_Paulo"),
        currency=chosen(currency, "Currency / moeda", "BRL"),
    )
    print(t("The project is in {folder}. From there, run:", folder=project.folder))
    print("  netroas import FILE...\n  netroas report roas")


@app.command()
def source(
    source_type: Annotated[str, typer.Argument(metavar="TYPE", help="Such as meta_ads or stripe.")],
    name: Annotated[str | None, typer.Option(help="Default: the platform's.")] = None,
) -> None:
    """Print the netroas.toml block for a type of source."""
    from netroas.settings.starter import source_block

    print(f"\n{source_block(source_type, name)}", end="")


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs a sign-in.")] = "127.0.0.1",
    port: PortOption = 8000,
    schedule: Annotated[bool, typer.Option("--schedule", help="Also run the syncs.")] = False,
    hooks_port: Annotated[
        int | None, typer.Option(help="A second port, for webhooks and nothing else.")
    ] = None,
    projects: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Serve every project in its subfolders.")
    ] = None,
) -> None:
    """Serve the dashboard, the API and the webhooks, until Ctrl+C."""
    from netroas.project import Project

    if projects and invocation.project:
        raise UsageError("Give --project or --projects, but not both.")
    run = partial(Project.serve_projects, projects) if projects else open_project().serve
    run(host=host, port=port, schedule=schedule, hooks_port=hooks_port)


@app.command()
def backup(
    target: Annotated[Path, typer.Argument(metavar="NEW_DIR")],
    projects: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Every project in it, and its people.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Copy the project to a new folder, even while it is being served."""
    from netroas.project import Project

    def tell(result: dict[str, Any]) -> None:
        for row in result["projects"]:
            name = row["project"]
            if row["error"]:
                warn(
                    t("{name} is not whole: {error}", name=name, error=row["error"]), is_error=True
                )
            elif row["needs_pg_dump"]:
                warn(t("The data of {name} is in PostgreSQL: run pg_dump too.", name=name))
        print(t("The backup is in {folder}.", folder=target))

    result = Project.backup(projects or project_folder(invocation.project), target)
    show(result, form, tell, result["ok"])
