"""One request for a page: its language, the period and filters in its URL, and its template."""

import re
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, get_args
from zoneinfo import ZoneInfo

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from netroas.commands import Result
from netroas.reports.making import Build
from netroas.reports.options import SALE_FILTERS, parse_days, parse_filters
from netroas.reports.scope import Query
from netroas.settings.reading import rules_in
from netroas.support.callers import current_caller
from netroas.support.display import label, spell, value_name
from netroas.support.translation import Language, current_language, plural, t
from netroas.web import assets
from netroas.web.pages import spelling
from netroas.web.pages.selection import Selection
from netroas.web.state import CurrentProject, state_of
from netroas.web.urls import cookie_path, is_in_agency, project_url, route_path, under, url

# What a reader takes along from page to page.
SELECTION = ("period", "from", "to", "filter")
# The choice within one of many projects comes before the one for the whole server.
_OWN_LANGUAGE, _SERVER_LANGUAGE = "netroas_project_language", "netroas_language"
YEAR_SECONDS = 365 * 24 * 3600

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(t=t, label=label, spell=spell, days=spelling.days, asset=assets.url_of)
_templates.globals.update(url=url, project_url=project_url, is_in_agency=is_in_agency)
_templates.globals.update(has_role=lambda role: current_caller().is_at_least(role))
_templates.globals.update(filter_fields=SALE_FILTERS, plural=plural, value_name=value_name)
_templates.filters.update(
    figure=spelling.figure,
    money=spelling.money,
    number=spelling.number,
    percent=spelling.percent,
    day=spelling.day,
    sampled=spelling.sampled,
    ago=spelling.ago,
    rules_in=rules_in,
    name_of=spelling.name_of,
    with_code=spelling.with_code,
)


class BarePage:
    """All that needs no project."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.selection = Selection(request.query_params)
        self.query = self.selection.query

    @property
    def carried(self) -> dict[str, list[str]]:
        return {key: self.query.getlist(key) for key in SELECTION}

    @property
    def portfolio_link(self) -> str:
        """With the period. A filter means nothing to another project."""
        with under(""):
            return self.link("/", filter=None)

    def link(self, path: str, **changes: object) -> str:
        """To another page, with the period and the filters."""
        return url(path, **self.carried | changes)

    def here(self, path: str | None = None, **changes: object) -> str:
        """This address with some parameters changed, from its first page of rows."""
        query = {key: self.query.getlist(key) for key in self.query if key not in ("page", "lang")}
        return url(path or route_path(self.request.scope), **query | changes)


class PageRequest(BarePage):
    def __init__(self, request: Request, project: CurrentProject) -> None:
        super().__init__(request)
        self.project, self.server = project, state_of(request)
        self.filters = self.query.getlist("filter")
        self.unused_filters: list[str] = []
        self.zone = ZoneInfo(project.timezone)

    @cached_property
    def period(self) -> str | None:
        """A preset or "all". None where the URL names days."""
        if self.query.get("from") or self.query.get("to"):
            return None
        if named := self.query.get("period"):
            return named
        # A project of older files should not open on an empty month.
        return "30d" if self.project.report(period="30d", by="channel")["rows"] else "all"

    @cached_property
    def days(self) -> tuple[date | None, date | None]:
        """The first and the last. None where the URL leaves it open."""
        period = None if self.period == "all" else self.period
        first, last = (self.query.get(end) or None for end in ("from", "to"))
        return parse_days(first, last, period, self.zone)

    @property
    def download(self) -> str | None:
        """The kind of file that is asked for in place of the page."""
        return form if (form := self.query.get("download")) in ("csv", "xlsx") else None

    def shown(self, name: str, usual: int) -> int:
        """How many items of a list to show: "Show more" puts that in the URL, under its name."""
        asked = self.query.get(name, "")[:9]
        return max(int(asked), usual) if asked.isdecimal() else usual

    def report(self, name: str, by: str | None = None, **options: Any) -> Result:
        """For the URL's period and filters, unless `options` say otherwise."""
        if not {"period", "first_day"} & options.keys():
            options["first_day"], options["last_day"] = self.days
        return self.project.report(name, by=by, **{"filters": self.filters, **options})

    def report_built(self, name: str, by: str, build: Build) -> Result:
        """As `report`, with more or less in it than the command gives."""
        first, last = self.days
        query = Query(first_day=first, last_day=last, by=by, filters=parse_filters(self.filters))
        return self.project.report_built(name, query, build)

    def filter_only_by(self, *fields: str) -> None:
        """The other filters stay in the URL for the next page, and this one says so."""
        self.unused_filters = [f for f in self.filters if f.partition("=")[0] not in fields]
        self.filters = [text for text in self.filters if text not in self.unused_filters]

    def filter_name(self, text: str) -> str:
        """A filter in words: the URL holds a campaign's key, and people know it by its name."""
        field, _, value = (part.strip() for part in text.partition("="))
        if field in ("campaign", "adset", "ad") and value:
            value = self.project.name_of_place(field, value)
        return f"{label(field)}: {value_name(field, value) if field in SALE_FILTERS else value}"

    def render(self, template: str, code: int = 200, /, **context: Any) -> Response:
        status = context.pop("status", None) or self.project.status()
        return render_bare(self.request, template, code, page=self, status=status, **context)

    def render_part(self, template: str, /, **context: Any) -> Response:
        return render_bare(self.request, f"parts/{template}", page=self, **context)


CurrentPage = Annotated[PageRequest, Depends()]


def render_bare(request: Request, template: str, code: int = 200, /, **context: Any) -> Response:
    """Adds nothing of the project, so it works before signing in, and with broken settings."""
    language = current_language()
    context["me"] = request.scope.get("caller")
    response = HTMLResponse(_templates.get_template(template).render(context, lang=language), code)
    if "lang" in request.query_params:
        name = _OWN_LANGUAGE if is_in_agency() else _SERVER_LANGUAGE
        response.set_cookie(name, language, YEAR_SECONDS, path=cookie_path(), httponly=True)
    return response


def chosen_language(request: Request) -> Language | None:
    kept = request.cookies.get(_OWN_LANGUAGE) or request.cookies.get(_SERVER_LANGUAGE)
    chosen = request.query_params.get("lang") or kept
    return next((language for language in get_args(Language) if language == chosen), None)


def local(address: str) -> str:
    """An address from a link must not lead on to another site."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else url("/")
