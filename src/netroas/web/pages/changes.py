"""Changes: why a period's figures moved, down to the story of one payment."""

from datetime import timedelta

from fastapi import APIRouter, Response

from netroas.support import clock
from netroas.support.errors import UsageError
from netroas.web.pages.request import CurrentPage

router = APIRouter()


@router.get("/changes")
def changes(page: CurrentPage, since: str = "") -> Response:
    page.filter_only_by()
    report = page.report("roas", "channel")
    since = since or str(clock.today(page.zone) - timedelta(days=1))
    explained = page.project.explain(since, first_day=report["from"], last_day=report["to"])
    return page.render("changes.html", report=report, explained=explained)


@router.get("/payment")
def payment(page: CurrentPage, id: str) -> Response:
    try:
        return page.render("payment.html", id=id, traced=page.project.trace(id))
    except UsageError:  # if the settings are at fault, drawing the page meets that too
        return page.render("payment.html", 404, id=id, traced=None)
