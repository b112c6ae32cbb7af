"""Changes: why a period's figures moved, down to the story of one payment."""

from datetime import datetime, timedelta

from fastapi import APIRouter, Response

from netroas.commands import Result
from netroas.reports.history.explain import LISTED
from netroas.reports.history.trace import TOLD_FIELDS
from netroas.reports.options import parse_time
from netroas.support import clock
from netroas.support.errors import UsageError
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import EDITOR, VIEWER
from netroas.web.pages.request import CurrentPage, PageRequest

_RECENT_RUNS = 1000
# What a first version says besides its status and amount, that a later one may change.
_DEDUCTIONS = ("refunded_amount", "chargeback_amount", "fee", "commission")

router = APIRouter(dependencies=[VIEWER])


@router.get("/changes")
@in_one_session()
def changes(page: CurrentPage, since: str = "") -> Response:
    page.filter_only_by()
    # First, since `explain` leaves the page's session unfit for more.
    status = page.project.status(runs=_RECENT_RUNS)
    # A day that was not chosen stays open, since days may have vanished.
    first, last = page.days
    explained = page.project.explain(
        _moment(page, since), first_day=first, last_day=last, listed=page.shown("items", LISTED)
    )
    return page.render(
        "changes.html",
        status=status,
        explained=explained,
        imports=[run for run in status["runs"] if run["file"] and run["rows_written"]],
    )


@router.get("/payment", dependencies=[EDITOR])
@in_one_session()
def payment(page: CurrentPage, id: str = "") -> Response:
    """`id` is a payment's, or else an order's."""
    status = page.project.status()  # first, as for `explain`
    try:
        traced = page.project.trace(id)
    except UsageError:
        page.selection.refuse("id", id, t("Give its id as the gateway or the shop writes it."))
        return page.render("payment.html", 404, status=status, id=id, traced=None)
    return page.render(
        "payment.html", status=status, id=id, traced=traced, with_changes=_with_changes
    )


def _moment(page: PageRequest, since: str) -> datetime:
    """By default, the start of yesterday."""
    try:
        if since:
            return parse_time(since, "since", page.zone)
    except UsageError:
        page.selection.refuse_day("since", since)
    return clock.start_of(clock.today(page.zone) - timedelta(days=1), page.zone)


def _with_changes(versions: list[Result]) -> list[Result]:
    """Each version, with the (field, before, after) in which it differs from those read earlier."""
    told: Result = {}
    found = []
    for version in versions:
        given = {field: version[field] for field in TOLD_FIELDS if version[field] is not None}
        changed = [
            (field, told.get(field), value)
            for field, value in given.items()
            if (value != told.get(field) if told else field in _DEDUCTIONS and value)
        ]
        found.append(version | {"changes": changed})
        if version["state"] == "standing":
            told |= given
    return found
