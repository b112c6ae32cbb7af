"""Commands that set a project up."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from netroas.cli.common import app
from netroas.support.translation import speaking, t


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    timezone: Annotated[str | None, typer.Option(help="Default: America/Sao_Paulo.")] = None,
    currency: Annotated[str | None, typer.Option(help="Default: BRL.")] = None,
    language: Annotated[
        str | None, typer.Option(help="pt-BR or en. Default: the system's.")
    ] = None,
) -> None:
    """Write a commented project. Never overwrites one."""
    from netroas.project import Project

    def chosen(given: str | None, question: str, default: str) -> str:
        is_asked = given is None and sys.stdin.isatty() and sys.stdout.isatty()
        return str(typer.prompt(question, default)) if is_asked else given or default

    project = Project.init(
        folder or context.obj or os.environ.get("NETROAS_PROJECT") or ".",
        language=chosen(language, "Language / idioma (pt-BR, en)", system_language()),
        timezone=chosen(timezone, "Time zone / fuso horário", "America/Sao_Paulo"),
        currency=chosen(currency, "Currency / moeda", "BRL"),
    )
    with speaking(project.language):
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


def system_language() -> str:
    locale = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    return "pt-BR" if locale.startswith("pt") else "en"
