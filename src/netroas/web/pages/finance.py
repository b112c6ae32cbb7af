"""Finance: a year of the statement, what is behind each amount, and closing its months."""

from datetime import date
from itertools import dropwhile
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from netroas.commands import Result
from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.reports.export import Sheet, write_csv, write_xlsx
from netroas.reports.finance.closing import parse_month
from netroas.reports.finance.live import AD_COSTS
from netroas.reports.finance.statement import LINES, OWN_LINES, Basis
from netroas.support import clock
from netroas.support.display import label, spell
from netroas.support.errors import SettingsError, UsageError
from netroas.support.translation import current_language, t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import EDITOR, VIEWER
from netroas.web.attachments import attachment
from netroas.web.pages import spelling
from netroas.web.pages.request import CurrentPage, PageRequest

_PAYMENTS_SHOWN = 20

Year = Annotated[int | None, Query(ge=FIRST_YEAR, lt=LAST_YEAR)]
Month = Annotated[str, Form()]

router = APIRouter(prefix="/finance", dependencies=[VIEWER])


@router.get("")
@in_one_session()
def finance(page: CurrentPage, year: Year = None, basis: Basis = "sale") -> Response:
    return _statement(page, year, basis)


@router.post("", dependencies=[EDITOR])
def close_or_reopen(
    page: CurrentPage, close: Month = "", reopen: Month = "", basis: Basis = "sale"
) -> Response:
    year = parse_month(close or reopen).year
    try:
        page.project.close(close) if close else page.project.reopen(reopen)
    except SettingsError:
        raise
    except UsageError as error:
        return _statement(page, year, basis, refusal=str(error))
    return RedirectResponse(page.link("/finance", year=year, basis=basis), 303)


@router.get("/behind")
@in_one_session()
def behind(page: CurrentPage, month: str, line: str, basis: Basis = "sale") -> Response:
    if line not in OWN_LINES:
        raise HTTPException(404)
    first = parse_month(month)
    report = _report(page, first, _last_day(page, clock.end_of_month(first), first), basis)
    has_payments = line not in (*AD_COSTS, "expenses")
    payments = page.project.payments_behind(first, basis, line) if has_payments else []
    return page.render(
        "behind.html",
        report=report,
        line=line,
        payments=payments[: page.shown("items", _PAYMENTS_SHOWN)],
        count=len(payments),
        bases=_bases(),
    )


def _statement(page: PageRequest, year: int | None, basis: str, refusal: str = "") -> Response:
    page.filter_only_by()
    admin, today = page.project, clock.today(page.zone)
    stored = list(filter(None, admin.stored_days()))
    latest = max(stored, default=today)
    year = year or min(latest, today).year
    first = date(year, 1, 1)
    report = _report(page, first, _last_day(page, date(year, 12, 31), max(first, latest)), basis)
    months = list(
        dropwhile(lambda row: not any(row[f] for f in (*LINES, "closed")), report["rows"])
    )
    if page.download:
        return _download(page.download, report, months)
    expenses = admin.config.costs.expense
    known = [today, first, *stored, *filter(None, (each.since or each.day for each in expenses))]
    return page.render(
        "finance.html",
        409 if refusal else 200,
        report=report,
        months=months[::-1],
        lines=LINES,
        own_lines=OWN_LINES,
        years=range(max(known).year, min(known).year - 1, -1),
        this_month=today.replace(day=1).isoformat(),
        has_expenses=bool(expenses),
        bases=_bases(),
        changes_since=_changes_since,
        refusal=refusal,
    )


def _last_day(page: PageRequest, end: date, at_least: date) -> date:
    """The expenses of days to come are not yet owed."""
    return min(end, max(clock.today(page.zone), at_least))


def _report(page: PageRequest, first: date, last: date, basis: str) -> Result:
    return page.project.report("statement", first_day=first, last_day=last, basis=basis)


def _changes_since(origin: Result) -> dict[str, object]:
    """What the Changes page needs to list what moved in a month after it was closed."""
    first = parse_month(origin["month"])
    return {
        "from": first,
        "to": clock.end_of_month(first),
        "since": origin["closed_at"].isoformat(),
    }


def _bases() -> dict[str, tuple[str, str]]:
    return {
        "sale": (
            t("By day of sale"),
            t("A refund corrects the day of its sale, as on the other pages."),
        ),
        "event": (
            t("By day of payment"),
            t("A sale counts on the day it was paid, and a refund on the day it happened."),
        ),
    }


def _download(form: str, report: Result, months: list[Result]) -> Response:
    """As an accountant reads it: lines down, and months across."""
    named = {row["id"]: spelling.day(row["id"], "yMMM") for row in report["rows"]}
    columns = [*months, report["total"]]
    statement = Sheet(
        [report["currency"], *(named[row["id"]] for row in months), t("Total")],
        [
            *([label(line), *(column[line] for column in columns)] for line in LINES),
            [label("closed"), *(spell(column["closed"]) for column in columns)],
        ],
    )
    about = report | {"by": report["basis"]}
    if form == "csv":
        return attachment(about, form, write_csv(statement, current_language()))

    def cells(part: Result) -> list[object]:
        return [named[part["id"]], label(part["line"]), part["name"], part["amount"]]

    header = [label("month"), label("line"), label("name"), label("amount")]
    facts = [[label(field), report[field]] for field in ("from", "to", "currency", "timezone")]
    sheets = {
        t("Statement"): statement,
        t("Details"): Sheet(header, [cells(part) for part in report["parts"]]),
        label("adjustments"): Sheet(
            [*header, t("From the month")],
            [
                [*cells(each), spelling.day(f"{each['month']}-01", "yMMM")]
                for each in report["origins"]
            ],
        ),
        t("About"): Sheet(
            [label("basis"), ". ".join(_bases()[report["basis"]])],
            [*facts, *([t("Warning"), each["message"]] for each in report["warnings"])],
        ),
    }
    return attachment(about, form, write_xlsx(sheets))
