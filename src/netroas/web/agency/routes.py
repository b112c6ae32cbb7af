"""What an agency has outside of its projects: the portfolio, as a page and for programs."""

from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from netroas.commands import Result
from netroas.reports.options import parse_days
from netroas.reports.parameters import PeriodParameters
from netroas.support.errors import UsageError
from netroas.web import api, schemas
from netroas.web.access import OWNER, VIEWER, caller_of
from netroas.web.agency.folder import Agency
from netroas.web.agency.portfolio import USUAL_PERIOD, Period
from netroas.web.pages.request import BarePage, render_bare
from netroas.web.urls import OutsideProjects, project_url

# The page fetches the rows that it had to leave out. A program would have to ask again.
_PAGE_SECONDS, _API_SECONDS = 1.8, 30


pages = APIRouter(route_class=OutsideProjects, include_in_schema=False)
for_programs = api.new_router(route_class=OutsideProjects, dependencies=[api.TOKEN, VIEWER])


class _Page(BarePage):
    @property
    def period(self) -> str | None:
        has_days = self.query.get("from") or self.query.get("to")
        return None if has_days else self.query.get("period") or USUAL_PERIOD


@for_programs.get(
    "/api/v1/portfolio", response_model=schemas.Portfolio, openapi_extra={"servers": [{"url": "/"}]}
)
async def portfolio(request: Request, asked: Annotated[PeriodParameters, Query()]) -> Response:
    """Each project's roas total, in its own currency. Those that need attention come first."""
    period = Period(asked.first_day, asked.last_day, asked.period)
    return api.as_json({"rows": await _rows(request, period, _API_SECONDS)})


@pages.get("/", dependencies=[VIEWER])
async def portfolio_page(request: Request) -> Response:
    return await _render(request)


@pages.post("/", dependencies=[OWNER])
async def add_client(request: Request, name: Annotated[str, Form()] = "") -> Response:
    try:
        added = await run_in_threadpool(_agency(request).add, name)
    except UsageError as error:
        return await _render(request, 400, typed=name, fault=str(error))
    return RedirectResponse(project_url(added, "/welcome"), 303)


async def _render(request: Request, code: int = 200, typed: str = "", fault: str = "") -> Response:
    page = _Page(request)
    first, last = (page.query.get(end) or None for end in ("from", "to"))
    period = Period(first, last, None if page.period == "all" else page.period)
    context: dict[str, Any] = {"page": page, "typed": typed, "fault": fault}
    context["rows"] = await _rows(request, period, _PAGE_SECONDS)
    return await run_in_threadpool(render_bare, request, "portfolio.html", code, **context)


async def _rows(request: Request, period: Period, seconds: float) -> list[Result]:
    # A wrong question is the caller's fault, and no project's.
    parse_days(period.first_day, period.last_day, period.period, ZoneInfo("UTC"))
    agency, caller = _agency(request), caller_of(request)
    seen = [client for name, client in agency.clients().items() if caller.may_see(name)]
    return await agency.portfolio.rows(seen, period, seconds)


def _agency(request: Request) -> Agency:
    agency: Agency = request.app.state.server
    return agency
