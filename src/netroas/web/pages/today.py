"""The Overview's Today, which its page asks for again every few seconds."""

from fastapi import APIRouter, Response

from netroas.commands import Result
from netroas.reports.options import parse_filters
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import VIEWER
from netroas.web.pages.request import CurrentPage, PageRequest

router = APIRouter(dependencies=[VIEWER])


def is_worth_showing(page: PageRequest) -> bool:
    """Files seldom hold today."""
    sources = page.project.config.sources.values()
    return any(source.enabled for source in sources) or bool(_report(page)["rows"])


@router.get("/parts/today")
@in_one_session()
def today(page: CurrentPage) -> Response:
    so_far = page.project.today(parse_filters(page.filters))
    return page.render_part("today.html", report=_report(page), today=so_far)


def _report(page: PageRequest) -> Result:
    return page.report("roas", "channel", period="today")
