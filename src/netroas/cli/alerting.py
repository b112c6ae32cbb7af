"""Commands that show what would reach the phone, and send it."""

from typing import Annotated, Any

import typer

from netroas.cli import tables
from netroas.cli.common import Format, FormatOption, app, open_project, show
from netroas.support.translation import t

SendOption = Annotated[bool, typer.Option("--send", help="Also send what was not yet sent.")]


@app.command()
def alerts(send: SendOption = False, form: FormatOption = Format.TABLE) -> None:
    """Show the rows that fit an alert rule now."""
    show(open_project().alerts(send=send), form, _print_alerts)


@app.command()
def digest(
    day: Annotated[
        str | None, typer.Option("--day", metavar="DAY", help="Default: yesterday.")
    ] = None,
    send: SendOption = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show a day's summary."""
    show(open_project().digest(day, send=send), form, lambda result: print(result["text"]))


def _print_alerts(result: dict[str, Any]) -> None:
    lines = [f"{tables.printable(each['rule'])}: {each['message']}" for each in result["alerts"]]
    print("\n".join(lines) or t("No rule fits now."))
