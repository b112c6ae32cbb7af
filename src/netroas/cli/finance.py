"""The statement as a table, and the commands that close and reopen its months."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from netroas.cli import tables
from netroas.cli.common import Format, FormatOption, app, open_project, show
from netroas.support.display import label, spell
from netroas.support.translation import t

_PERIODS_ACROSS = 4

MonthArgument = Annotated[str, typer.Argument(metavar="MONTH", help="Such as 2026-05.")]


@app.command()
def close(month: MonthArgument, form: FormatOption = Format.TABLE) -> None:
    """Freeze an ended month of the statement. What moves it later is an adjustment."""
    show(open_project().close(month), form, _print_closed)


@app.command()
def reopen(month: MonthArgument, form: FormatOption = Format.TABLE) -> None:
    """Let a closed month follow its data again."""
    show(open_project().reopen(month), form, lambda _: print(t("{month} is open.", month=month)))


def statement(result: dict[str, Any], fields: Sequence[str]) -> None:
    """Lines down and periods across, a few at a time, and then what the adjustments came from."""
    width = 7 if result["by"] == "month" else 10
    periods = [*((row["id"][:width], row) for row in result["rows"]), ("Total", result["total"])]
    for start in range(0, len(periods), _PERIODS_ACROSS):
        some = dict(periods[start : start + _PERIODS_ACROSS])
        rows = [
            {"line": label(line), **{name: _shown(row[line]) for name, row in some.items()}}
            for line in fields[1:]
        ]
        tables.table(rows, ["line", *some], verbatim=some)
        print()
    if origins := result["origins"]:
        print(t("Where the adjustments came from"))
        rows = [{**each, "id": each["id"][:width], "line": label(each["line"])} for each in origins]
        fields = ("id", "month", "line", "name", "amount")
        tables.table(rows, fields, headings={"id": "counted_in"})


def _shown(value: object) -> object:
    """An open period is no fault, as `False` is in other tables."""
    return spell(value) if isinstance(value, bool) else value


def _print_closed(result: dict[str, Any]) -> None:
    profit = result["operating_profit"]
    print(
        t(
            "{month} is closed. Its operating profit is {sale} by day of sale, and {event} by day "
            "of payment or refund.",
            month=result["month"],
            sale=spell(profit["sale"]),
            event=spell(profit["event"]),
        )
    )
    tables.warnings(result)
