"""Traffic: visits beside clicks and orders, and organic search."""

from fastapi import APIRouter, Response

from netroas.reports.declaring import report_named
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import VIEWER
from netroas.web.pages.downloads import download
from netroas.web.pages.listing import Listing
from netroas.web.pages.request import CurrentPage, PageRequest

router = APIRouter(dependencies=[VIEWER])


@router.get("/traffic")
@in_one_session()
def traffic(page: CurrentPage, by: str | None = None) -> Response:
    page.filter_only_by("source", "channel", "campaign")
    return _render(page, "traffic", by)


@router.get("/search")
@in_one_session()
def search(page: CurrentPage, by: str | None = None) -> Response:
    page.filter_only_by()
    return _render(page, "search", by)


def _render(page: PageRequest, name: str, by: str | None) -> Response:
    report = page.report(name, by)
    fields = [field for field in report_named(name).columns.split() if field != "maturity"]
    listing = Listing(report, fields, page.query)
    if page.download:
        about = {"campaign": ["channel"], "day": ["maturity"]}.get(report["by"], [])
        return download(page.download, report, listing.found, ["name", *about, *fields[1:]])
    return page.render(
        "traffic.html",
        report=report,
        fields=fields,
        levels=report_named(name).rows,
        listing=listing,
    )
