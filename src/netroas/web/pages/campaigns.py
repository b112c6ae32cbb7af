"""Campaigns: the roas table, down to the ad, with each row's forecast and the untracked sales."""

import json
from collections import Counter
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from netroas.commands import Result
from netroas.reports.declaring import report_named
from netroas.reports.money.tracking import without_advice
from netroas.reports.options import parse_filters
from netroas.support.errors import unknown
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import VIEWER
from netroas.web.pages.downloads import download
from netroas.web.pages.listing import Listing
from netroas.web.pages.request import YEAR_SECONDS, CurrentPage, PageRequest, local
from netroas.web.pages.selection import UNMATCHED, filters_meant
from netroas.web.urls import url

_LEVELS = (
    *("campaign", "adset", "ad", "creative", "channel", "account"),
    *("product", "sku", "method", "hour", "weekday", "evidence"),
)
# What can be shown, in the table's order: along the funnel, then the money, then the returns.
COLUMNS = (
    *("spend", "impressions", "cpm", "clicks", "ctr", "cpc", "leads", "cpl"),
    *("checkouts", "approval_rate", "orders", "units", "cpa", "aov"),
    *("gross_revenue", "refunds", "chargebacks", "refund_rate", "net_revenue", "renewal_revenue"),
    *("pending", "disputed", "fees", "taxes", "product_cost", "shipping_cost", "ad_tax"),
    *("profit", "margin"),
    *("platform_revenue", "platform_roas", "gross_roas", "net_roas", "break_even_roas"),
)
_USUAL_COLUMNS = (
    *("spend", "orders", "net_revenue", "profit"),
    *("platform_roas", "net_roas", "break_even_roas"),
)
# What the table says under a row's name, and in its last column.
_ABOUT = ("channel", "campaign", "adset")
_FORECAST = ("expected_net_roas", "low_roas", "high_roas", "verdict", "reason")
_COLUMNS_COOKIE = "netroas_columns"
_IDENTITY = ("id", "name", "channel", "spend", "net_revenue")
# The filter that picks a row of each level, and the level under it.
_DRILLS = {
    "campaign": ("campaign", "adset"),
    "adset": ("adset", "ad"),
    "creative": ("creative", "ad"),
    "evidence": ("evidence", "campaign"),
    "channel": ("channel", "campaign"),
    "account": ("source", "campaign"),
    "product": ("product", "campaign"),
}

router = APIRouter(dependencies=[VIEWER])


@router.get("/campaigns")
@in_one_session()
def campaigns(page: CurrentPage, by: str = "campaign") -> Response:
    if by not in _LEVELS:
        raise unknown("by", by, _LEVELS)
    report = page.report("roas", by)
    chosen = page.request.cookies.get(_COLUMNS_COOKIE, "").split(".")
    columns = [field for field in COLUMNS if field in chosen] or list(_USUAL_COLUMNS)
    listing = Listing(report, ["name", *columns], page.query)
    has_forecast = by in report_named("forecast").rows
    if page.download:
        rows = _with_forecasts(page, by, listing.found) if has_forecast else listing.found
        about = [field for field in _ABOUT if field != by and any(row[field] for row in rows)]
        ids = ["id"] if by in ("campaign", "adset", "ad") else []
        fields = ["name", *ids, *about, *columns, *(_FORECAST if has_forecast else ())]
        return download(page.download, report, rows, fields)
    return page.render(
        "campaigns.html",
        report=report,
        listing=listing,
        links=drill_links(page, report, listing.rows),
        names=Counter((row["name"], row["campaign"], row["adset"]) for row in report["rows"]),
        levels=_LEVELS,
        columns=columns,
        all_columns=COLUMNS,
        are_usual=tuple(columns) == _USUAL_COLUMNS,
        has_forecast=has_forecast,
        slot_of=_slot_of,
        is_drilled="campaign" in parse_filters(page.filters),
    )


@router.get("/parts/forecast")
@in_one_session()
def forecast(page: CurrentPage, by: str = "campaign") -> Response:
    return page.render_part("forecast.html", forecast=page.report("forecast", by), slot_of=_slot_of)


@router.get("/parts/untracked")
@in_one_session()
def untracked(page: CurrentPage) -> Response:
    tracking = page.report_built("tracking", "reason", without_advice)
    return page.render_part("untracked.html", tracking=tracking, currency=tracking["currency"])


@router.get("/filter")
def add_filter(page: CurrentPage, back: str, field: str, value: str = "") -> Response:
    """A form can only send a filter's two halves apart."""
    meant = filters_meant(page.project, field, value)
    added = urlencode({"filter": meant} if meant else {UNMATCHED: f"{field}={value}"}, doseq=True)
    return RedirectResponse(f"{local(back)}{'&' if '?' in back else '?'}{added}", 303)


@router.get("/columns")
def choose_columns(page: CurrentPage, back: str = "") -> Response:
    """Remembers the ticked columns. With none, the usual ones come back."""
    ticked = [] if "reset" in page.query else page.query.getlist("column")
    response = RedirectResponse(local(back or url("/campaigns")), 303)
    chosen = ".".join(field for field in COLUMNS if field in ticked)
    response.set_cookie(_COLUMNS_COOKIE, chosen, YEAR_SECONDS if chosen else 0, httponly=True)
    return response


def drill_links(
    page: PageRequest, report: Result, rows: list[Result], **days: str | None
) -> list[str]:
    """For each of `rows`, the address of what it is made of, or an empty text."""
    if report["by"] not in _DRILLS:
        return [""] * len(rows)
    field, below = _DRILLS[report["by"]]
    others = [text for text in page.filters if not text.startswith(f"{field}=")]
    keys = _keys_of_namesakes(page, report)

    def link(row: Result) -> str:
        key = row.get("key") or keys.get(_slot_of(row)) or row["id"] or row["name"]
        filters = [*others, f"{field}={key}"]
        return page.link("/campaigns", by=below, filter=filters, **days) if key else ""

    return [link(row) for row in rows]


def _with_forecasts(page: PageRequest, by: str, rows: list[Result]) -> list[Result]:
    forecasts = {_slot_of(row): row for row in page.report("forecast", by)["rows"]}
    return [forecasts.get(_slot_of(row), {}) | row for row in rows]


def _keys_of_namesakes(page: PageRequest, report: Result) -> dict[str, str]:
    """Only a key tells them apart, and only roas has keys."""
    rows = report["rows"]
    if report["report"] == "roas" or len({row["id"] or row["name"] for row in rows}) == len(rows):
        return {}
    roas = page.report("roas", report["by"], first_day=report["from"], last_day=report["to"])
    return {_slot_of(row): row["key"] for row in roas["rows"]}


def _slot_of(row: Result) -> str:
    """With the figures, so that a forecast never lands beside other ones than it is about."""
    return json.dumps([str(row.get(field)) for field in _IDENTITY])
