"""Changes: why a period's figures moved, down to the story of one payment."""

from datetime import timedelta

from fastapi import APIRouter, Response

from netroas.support import clock
from netroas.support.errors import UsageError
from netroas.web.pages.request import AskedPage

router = APIRouter()


@router.get("/changes")
def changes(visit: AskedPage, since: str = "") -> Response:
    visit.filter_only_by()
    report = visit.report("roas", "channel")
    since = since or str(clock.today(visit.zone) - timedelta(days=1))
    explained = visit.project.explain(since, first_day=report["from"], last_day=report["to"])
    return visit.page("changes.html", report=report, explained=explained)


@router.get("/payment")
def payment(visit: AskedPage, id: str) -> Response:
    try:
        return visit.page("payment.html", id=id, traced=visit.project.trace(id))
    except UsageError:
        return visit.page("payment.html", 404, id=id, traced=None)
