"""Campaigns: the roas table, down to the ad, with each row's forecast and the untracked sales."""

import json
from collections import Counter
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from netroas.commands import Result
from netroas.reports.declaring import report_named
from netroas.support.errors import unknown
from netroas.web.pages.listing import Listing
from netroas.web.pages.request import CurrentPage, PageRequest, local

_LEVELS = ("campaign", "adset", "ad", "channel", "account", "product", "method")
_FIELDS = (
    *("name", "spend", "orders", "net_revenue", "profit"),
    *("platform_roas", "net_roas", "break_even_roas"),
)
_IDENTITY = ("id", "name", "channel", "spend", "net_revenue")
# The filter that picks a row of each level, and the level under it.
_DRILLS = {
    "campaign": ("campaign", "adset"),
    "adset": ("adset", "ad"),
    "channel": ("channel", "campaign"),
    "account": ("source", "campaign"),
    "product": ("product", "campaign"),
}

router = APIRouter()


@router.get("/campaigns")
def campaigns(page: CurrentPage, by: str = "campaign") -> Response:
    if by not in _LEVELS:
        raise unknown("by", by, _LEVELS)
    report = page.report("roas", by)
    listing = Listing(report["rows"], _FIELDS, page.query)
    return page.render(
        "campaigns.html",
        report=report,
        listing=listing,
        links=drill_links(page, report, listing.rows),
        names=Counter(row["name"] for row in report["rows"]),
        levels=_LEVELS,
        fields=_FIELDS,
        has_forecast=by in report_named("forecast").rows,
        slot_of=_slot_of,
        tracking=page.report("tracking"),
    )


@router.get("/parts/forecast")
def forecast(page: CurrentPage, by: str = "campaign") -> Response:
    return page.render_part("forecast.html", forecast=page.report("forecast", by), slot_of=_slot_of)


@router.get("/filter")
def add_filter(back: str, field: str, value: str) -> Response:
    """A form can only send a filter's two halves apart."""
    added = urlencode({"filter": f"{field}={value}"})
    return RedirectResponse(f"{local(back)}{'&' if '?' in back else '?'}{added}", 303)


def drill_links(
    page: PageRequest, report: Result, rows: list[Result], **days: str | None
) -> list[str]:
    """For each of `rows`, the address of what it is made of, or an empty text."""
    if report["by"] not in _DRILLS:
        return [""] * len(rows)
    field, below = _DRILLS[report["by"]]
    others = [text for text in page.filters if not text.startswith(f"{field}=")]
    bearers = Counter(row["id"] or row["name"] for row in report["rows"])

    def link(row: Result) -> str:
        key = row["id"] or row["name"]
        filters = [*others, f"{field}={key}"]
        if bearers[key] > 1 and row["channel"]:
            filters = [text for text in filters if not text.startswith("channel=")]
            filters.append(f"channel={row['channel']}")
        return page.link("/campaigns", by=below, filter=filters, **days) if key else ""

    return [link(row) for row in rows]


def _slot_of(row: Result) -> str:
    """With the figures, so that a forecast never lands beside other ones than it is about."""
    return json.dumps([str(row.get(field)) for field in _IDENTITY])
