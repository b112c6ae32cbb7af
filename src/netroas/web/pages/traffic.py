"""Traffic: visits beside clicks and orders, and organic search."""

from fastapi import APIRouter, Response

from netroas.reports.declaring import report_named
from netroas.web.pages.listing import Listing
from netroas.web.pages.request import AskedPage, PageRequest

router = APIRouter()


@router.get("/traffic")
def traffic(visit: AskedPage, by: str | None = None) -> Response:
    visit.filter_only_by("source", "channel", "campaign")
    return _page(visit, "traffic", by)


@router.get("/search")
def search(visit: AskedPage, by: str | None = None) -> Response:
    visit.filter_only_by()
    return _page(visit, "search", by)


def _page(visit: PageRequest, name: str, by: str | None) -> Response:
    report = visit.report(name, by)
    fields = [field for field in report_named(name).columns.split() if field != "maturity"]
    return visit.page(
        "traffic.html",
        report=report,
        fields=fields,
        levels=report_named(name).rows,
        listing=Listing(report["rows"], fields, visit.query),
    )
