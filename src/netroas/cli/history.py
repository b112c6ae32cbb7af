"""Commands about what was known when, and their tables."""

from pathlib import Path
from typing import Annotated

import typer

from netroas.cli.common import Format, FormatOption, FromOption, ToOption, app, open_project, show
from netroas.cli.tables import Result, printable, table, warnings
from netroas.support.display import label, spell
from netroas.support.translation import t

_FIGURES = ("net_revenue", "spend", "profit")
# Of each cause, in a table. JSON lists more.
_LARGEST_SHOWN = 3
# Of a version, shown only where one has them.
_RARE = ("chargeback_amount", "fee", "gateway_net", "error")


@app.command()
def explain(
    since: Annotated[str, typer.Option(metavar="TIME", help="When the figures were taken.")],
    first_day: FromOption = None,
    last_day: ToOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show why a period's figures have moved, cause by cause."""
    result = open_project().explain(since, first_day=first_day, last_day=last_day)
    show(result, form, _explanation)


@app.command()
def trace(payment_id: str, form: FormatOption = Format.TABLE) -> None:
    """Show every version of a payment, or of an order's, and where each field came from."""
    show(open_project().trace(payment_id), form, _trace)


@app.command()
def replay(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Normalise the stored raw records again, with today's code and no network."""
    result = open_project().replay(*sources or (), dry_run=dry_run)
    show(result, form, lambda _: _replay(result, dry_run))


@app.command()
def diff(
    other: Annotated[Path, typer.Argument(metavar="OTHER_PROJECT_DIR")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare the whole output of two projects, read-only. Exits with 1 if they differ."""
    result = open_project().diff(other)
    headings = {"before": "this_project", "after": "the_other"}
    show(result, form, lambda _: _differences(result, headings), ok=not result["rows_different"])


@app.command()
def forget(
    customer: str,
    source: Annotated[
        str | None, typer.Option(help="Whose identifier it is, if it is no e-mail address.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Erase one person's data for good, raw records too. Money totals stay."""
    show(open_project().forget(customer, source=source), form, _forgotten)


def _explanation(result: Result) -> None:
    changes = result["changes"]
    rows = [
        {**result["then"], "what": t("As of {time}", time=spell(result["since"]))},
        *({**change, "what": label(change["cause"])} for change in changes),
    ]
    fields = ("what", "count", *_FIGURES, "net_roas")
    table(rows, fields, total={**result["now"], "what": t("Now")}, headings={"what": "cause"})
    largest = [
        {"cause": change["cause"], **item}
        for change in changes
        for item in change["largest"][:_LARGEST_SHOWN]
    ]
    print(f"\n{t('The largest of each cause:') if largest else t('Nothing has changed.')}")
    if largest:
        table(largest, ("cause", "source", "payment_id", "day", "campaign", *_FIGURES))
    warnings(result)


def _trace(result: Result) -> None:
    for payment in result["payments"]:
        about = [payment["payment_id"], payment["source"], label(payment["state"]).lower()]
        if payment["state"] == "counted":
            net = f"{label('net_revenue').lower()} {spell(payment['net_revenue'])}"
            about += [spell(payment["day"]), net]
        print(printable(" · ".join(about)), end="\n\n")
        versions = [{**version, "origin": _origin(version)} for version in payment["versions"]]
        fields = ("origin", "loaded_at", "state", "rank", "status", "amount", "refunded_amount")
        rare = [name for name in _RARE if any(v[name] for v in versions)]
        table(versions, (*fields, "updated_at", *rare))
        for note in payment["notes"]:
            print(f"\n{note}")
        if payment["fields"]:
            print()
            rows = [
                {**field, "value": spell(field["value"]), "origin": [*map(_origin, field["from"])]}
                for field in payment["fields"]
            ]
            table(rows, ("field", "value", "origin"))
        if payment["items"]:
            print()
            table(payment["items"], ("product", "sku", "quantity", "cost"))
        if (order := payment["order"]) and len(order["payments"]) > 1:
            print("\n" + printable(t("The payments of order {id}:", id=order["order_id"])))
            table(order["payments"], ("source", "payment_id", "status", "currency", "amount"))
        if found := payment["attribution"]:
            names = (found[level] or found[f"{level}_id"] for level in ("campaign", "adset", "ad"))
            path = " › ".join(filter(None, (found["channel"], *names))) or t("(not placed)")
            print(printable(f"\n{label('campaign')}: {path}\n{found['why']}"))
        print()


def _origin(origin: Result) -> str:
    place = origin["file"] or origin["page"] or origin["source"]
    row = f":{origin['row']}" if origin["row"] else ""
    return t("run {run}, {place}", run=origin["run"], place=f"{place}{row}")


def _replay(result: Result, is_dry_run: bool) -> None:
    changed, read = spell(result["records_changed"]), spell(result["records_read"])
    print(t("{changed} of {read} raw records read differently.", changed=changed, read=read))
    _differences(result, {})
    if is_dry_run:
        print(t("This was a dry run: nothing was stored."))
    warnings(result)


def _differences(result: Result, headings: dict[str, str]) -> None:
    rows = []
    for difference in result["differences"]:
        before, after = difference["before"], difference["after"]
        key = " ".join(filter(None, (difference["table"], *difference["key"].values())))
        if before and after:
            # As they are, since the difference may be less than a cent.
            values = [(field, _exact(before[field]), _exact(after[field])) for field in before]
        else:
            values = [(t("(the whole row)"), spell(before is not None), spell(after is not None))]
        rows += [{"row": key, "field": f, "before": old, "after": new} for f, old, new in values]
    if rows:
        table(rows, ("row", "field", "before", "after"), headings=headings)
        print()
    different, compared = spell(result["rows_different"]), spell(result["rows_compared"])
    print(t("{different} of {compared} rows differ.", different=different, compared=compared))


def _exact(value: object) -> str | None:
    return None if value is None else str(value)


def _forgotten(result: Result) -> None:
    erased = t(
        "Raw records erased: {records_erased}. Their payments: {payments}. Other records that lost "
        "the address: {records_masked}. Later loads will not bring this person back.",
        **result,
    )
    print(erased)
    warnings(result)
