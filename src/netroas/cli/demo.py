"""The command that shows the product with nothing set up."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from netroas.cli import tables
from netroas.cli.common import (
    Format,
    FormatOption,
    LanguageOption,
    PortOption,
    app,
    invocation,
    show,
    system_language,
)
from netroas.support.display import spell
from netroas.support.translation import t


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Default: netroas-demo.")
    ] = None,
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Stop after the report.")] = False,
    language: LanguageOption = None,
    port: PortOption = 8000,
    form: FormatOption = Format.TABLE,
) -> None:
    """Build a fictional shop, print its last 30 days, and serve its dashboard."""
    from netroas.project import Project

    # $NETROAS_PROJECT is passed over: it names someone's real project.
    folder = Path(folder or invocation.project or "netroas-demo")
    invocation.speak(language := language or system_language())
    project = Project.demo(folder, language=language)
    show(project.report("roas", period="30d"), form, _report_and_its_lesson)
    sys.stdout.flush()
    hint = t(
        "All of it is fictional, and came from the files in {folder}. Try next:",
        folder=folder / "exports",
    )
    command = f"netroas --project {shlex.quote(str(folder))} report tracking"
    print(f"\n{hint}\n  {command}", file=sys.stderr)
    if not no_serve:
        project.serve(port=port)


def _report_and_its_lesson(report: dict[str, Any]) -> None:
    tables.report(report)
    # A campaign that is a few hours old can show any ROAS.
    sizeable = [row for row in report["rows"] if row["spend"] * 50 > report["total"]["spend"]]
    best = max(sizeable, key=lambda row: row["platform_roas"] or 0)
    if best["profit"] < 0:
        lesson = t(
            '"{name}" looks best in the ad panel, with a ROAS of {claimed}. After unpaid Pix and '
            "boletos, refunds and chargebacks it is {net}, and the campaign lost R$ {loss}.",
            name=best["name"],
            claimed=spell(best["platform_roas"]),
            net=spell(best["net_roas"]),
            loss=spell(-best["profit"]),
        )
        print(f"\n{lesson}")
