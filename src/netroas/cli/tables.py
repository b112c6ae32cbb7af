"""Results as tables for people. Users' text is never read as markup or as control codes."""

import re
import sys
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from netroas.support.display import CODES, SHARES, label, spell, value_name
from netroas.support.translation import t

Result = dict[str, Any]

_STYLES = {
    "ok": "green",
    "scale": "green",
    "failed": "red",
    "dead": "red",
    "cut": "red",
    "stale": "yellow",
}
# Left out, in this order, until a table fits the terminal. A figure is never cut short.
_DISPENSABLE = (
    "adset",
    "pending",
    "orders",
    "break_even_roas",
    "platform_roas",
    "watermark",
    "examples",
    "expected_net_revenue",
)
_NARROWEST_TEXT = 20
_PARENTS = {"adset": ("campaign",), "ad": ("campaign", "adset")}


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text)


def warn(message: str, *, is_error: bool = False) -> None:
    print(f"{t('Error') if is_error else t('Warning')}: {printable(message)}", file=sys.stderr)


def warnings(result: Result) -> None:
    sys.stdout.flush()
    for warning in result["warnings"]:
        warn(warning["message"])


def table(
    rows: Sequence[Result],
    fields: Sequence[str],
    *,
    total: Result | None = None,
    headings: dict[str, str] | None = None,
    verbatim: Collection[str] = (),
) -> None:
    """The `verbatim` fields are their own headings."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    everything = [*rows, *([total] if total else [])]
    heads = {field: label((headings or {}).get(field, field)) for field in fields}
    heads |= {field: field for field in verbatim}
    cells = {field: [_cell(row, field) for row in everything] for field in fields}
    is_number = {
        field: any(type(row.get(field)) in (int, float, Decimal) for row in everything)
        for field in fields
    }

    def narrowest(field: str) -> int:
        widest = max((len(text) for text, _ in cells[field]), default=0)
        words = max(map(len, heads[field].split()))
        return max(words, widest if is_number[field] else min(widest, _NARROWEST_TEXT))

    console = Console(highlight=False)
    width = console.width if console.is_terminal else 200
    widths = {field: narrowest(field) for field in fields}
    for field in _DISPENSABLE:
        if sum(widths.values()) + 2 * len(widths) > width:
            widths.pop(field, None)
    console.width = max(width, sum(widths.values()) + 2 * len(widths))

    drawn = Table(box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1), pad_edge=False, show_edge=False)
    for field, least in widths.items():
        if is_number[field]:
            drawn.add_column(heads[field], justify="right", width=least)
        else:
            drawn.add_column(heads[field], overflow="fold", min_width=least)
    for number in range(len(everything)):
        if number == len(rows):
            drawn.add_row()
        style = "bold" if number == len(rows) else None
        drawn.add_row(*(Text(*cells[field][number]) for field in widths), style=style)
    console.print(drawn)


def _cell(row: Result, field: str) -> tuple[str, str]:
    value = row.get(field, "")
    if field in CODES and value:
        return label(value), _STYLES.get(value, "")
    if field == "id":
        return str(value or spell(None)), ""
    if field in SHARES and value:
        return f"{spell(value * 100)}%", ""
    is_loss = value is False or (field == "profit" and value and value < 0)
    return printable(spell(value)), "red" if is_loss else ""


def report(result: Result) -> None:
    from netroas.cli.customers import DRAWINGS
    from netroas.cli.finance import statement
    from netroas.reports.declaring import report_named

    name, by, total = result["report"], result["by"], result["total"]
    if name == "tracking" and result["from"] and not result["rows"]:
        print(t("No sale of this period lacks a campaign."))
    elif not result["rows"]:
        print(
            t("Nothing to show for this period. Load data with `netroas import` or `netroas sync`.")
        )
    else:
        period = t("{first} to {last}", first=spell(result["from"]), last=spell(result["to"]))
        about = [name, period, result["currency"], *filter(None, [result.get("basis")])]
        fields = [
            field for field in report_named(name).columns.split() if field in result["rows"][0]
        ]
        if name == "roas":
            fields[1:1] = _PARENTS.get(by, ())
        if "maturity" in fields and by not in ("day", "week", "month"):
            fields.remove("maturity")
            about.append(label(total["maturity"]).lower())
        print(" · ".join(about), end="\n\n")
        rows = [{**row, "name": _name(row, by)} if "name" in row else row for row in result["rows"]]
        if name == "statement":
            statement(result, fields)
        elif name in DRAWINGS:
            DRAWINGS[name]({**result, "rows": rows}, fields)
        else:
            table(rows, fields, total={**total, fields[0]: "Total"}, headings={"name": by})
        if name == "tracking":
            _proposed_rules(result["rows"])
    warnings(result)


def _proposed_rules(rows: Sequence[Result]) -> None:
    """As TOML, comments and all, and never wrapped, so that it can be pasted whole."""
    rules = {row["rule"]: row["rule_net_revenue"] for row in rows if row.get("rule")}
    if rules:
        print(f"\n# {t('Check each, and paste it at the end of netroas.toml.')}")
    for rule, amount in rules.items():
        print(f"\n# {t('This would place {amount}.', amount=spell(amount))}\n{rule}")


def _name(row: Result, by: str) -> object:
    if by in ("day", "week"):
        return date.fromisoformat(row["id"])
    nameless = t("(anonymised)") if by == "query" else t("(not placed)")
    return (row["name"] and value_name(by, row["name"])) or row.get("id") or nameless


def runs(result: Result) -> None:
    rows = result["runs"]
    for run in rows:
        if run.get("understood"):
            _preview(run["understood"])
        if "days" in run and not run["error"]:
            _contents(run)
    if rows:
        fields = ("id", "source", "file", "state", "rows_read", "rows_written", "rows_rejected")
        extra = ("started_at", "undone") if "undone" in rows[0] else ()
        table(
            rows, [field for field in (*fields, *extra) if field in rows[0]], headings={"id": "run"}
        )
    if any("understood" in run or "days" in run for run in rows):
        print(t("This was a dry run: nothing was stored."))


def _preview(understood: Result) -> None:
    for field, value in understood.items():
        if isinstance(value, dict):
            value = [f"{name} ← {header}" for name, header in value.items()]
        if isinstance(value, list) and value and isinstance(value[0], dict):
            for row in value:
                cells = (f"{name}={cell}" for name, cell in row.items() if cell is not None)
                print("  " + printable(", ".join(cells)))
        else:
            print(f"{label(field)}: {printable(spell(value))}")
    print()


def _contents(run: Result) -> None:
    sections = {
        "days": t("{source}, day by day. Compare with its own panel:", source=run["source"]),
        "net_mismatches": t("Payments whose amount less fees is not the gateway's net:"),
        "left_out": t("Left out:"),
    }
    if not (run["days"] or run["warnings"]):
        print(
            t("{source} has nothing in these days. Try --since.", source=run["source"]), end="\n\n"
        )
    for name, title in sections.items():
        if rows := run[name]:
            print(printable(title))
            # Here a reason is a sentence, not a code.
            rows = [{("why" if k == "reason" else k): v for k, v in row.items()} for row in rows]
            table(rows, list(dict.fromkeys(field for row in rows for field in row)))
            print()


def status(result: Result) -> None:
    sources = result["sources"]
    if not sources:
        print(t("No sources yet. Load data with `netroas import` or `netroas sync`."))
    else:
        rows = [{**s, "last_run": s["last_run"] and s["last_run"]["started_at"]} for s in sources]
        fields = ("name", "type", "state", "complete_through", "final_through", "last_run")
        table(rows, fields, headings={"name": "source"})
    if result.get("runs"):
        print()
        runs(result)
    sys.stdout.flush()
    for source in sources:
        if source["problem"]:
            warn(source["problem"])


def checks(result: Result) -> None:
    table(result["checks"], ("name", "ok", "rows_checked", "detail"), headings={"name": "check"})
