"""Overview: did yesterday make money, what to act on, and how the period went."""

from calendar import monthrange
from datetime import date, timedelta

from fastapi import APIRouter, Response
from msgspec import Struct

from netroas.commands import Result
from netroas.reports.money.comparison import roas_with_comparison
from netroas.support.display import label
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import VIEWER
from netroas.web.pages import spelling, today
from netroas.web.pages.bridge import bridge
from netroas.web.pages.campaigns import drill_links
from netroas.web.pages.request import CurrentPage, PageRequest

_HELD_BACK = ("untracked_sales", "open_leads")
_ACTIONS_SHOWN = 4
_LAST_WEEK = {"period": "7d", "from": None, "to": None}

router = APIRouter(dependencies=[VIEWER])
router.include_router(today.router)


class Bar(Struct):
    """A day, week or month of the chart, as far as it lies within the period."""

    row: Result
    first: date
    last: date
    # Why its figures fall short of a whole one's, if they do.
    shortfall: str


@router.get("/")
@in_one_session()
def overview(page: CurrentPage) -> Response:
    report = page.report_built("roas", "day", roas_with_comparison)
    yesterday = page.report("roas", "channel", period="yesterday")
    bars = [_bar(report, row) for row in report["rows"]]
    lacks_spend = _is_lopsided(page, report) and not report["total"]["spend"]
    profit_name = t("Profit before ads") if lacks_spend else label("profit")
    return page.render(
        "overview.html",
        report=report,
        has_today=today.is_worth_showing(page),
        channels=report["channels"],
        yesterday=yesterday,
        is_lopsided=_is_lopsided(page, yesterday),
        is_one_sided=not page.filters and page.period != "today" and _is_one_sided(report),
        profit_name=profit_name,
        comparison=report["comparison"],
        bridge=bridge(report["total"], profit_name),
        bars=bars,
        chart=_chart(report, bars),
    )


@router.get("/parts/actions")
@in_one_session()
def actions(page: CurrentPage) -> Response:
    forecast = page.report("forecast", "campaign", period="7d")
    is_lopsided = _warns(forecast, "spend_not_filtered")
    rows = [] if is_lopsided else forecast["rows"]
    links = drill_links(page, forecast, rows, **_LAST_WEEK)
    decided = [pair for pair in zip(rows, links, strict=True) if pair[0]["verdict"] != "wait"]
    # These look like losers, and someone would cut them by hand.
    held = [pair for pair in zip(rows, links, strict=True) if pair[0]["reason"] in _HELD_BACK]
    decided.sort(key=lambda pair: (pair[0]["verdict"] != "cut", -pair[0]["spend"]))
    losing = [] if decided or held or is_lopsided else _losing_most(page)
    lists = {"decided": decided, "held": held, "losing": losing}
    return page.render_part(
        "actions.html",
        forecast=forecast,
        is_lopsided=is_lopsided,
        more=sum(len(pairs[_ACTIONS_SHOWN:]) for pairs in lists.values()),
        **{name: pairs[:_ACTIONS_SHOWN] for name, pairs in lists.items()},
    )


def _losing_most(page: PageRequest) -> list[tuple[Result, str]]:
    """Where to look while the forecast has no verdict."""
    report = page.report("roas", "campaign", period="7d")
    rows = [
        row for row in report["rows"] if (row["profit"] or 0) < 0 and (row["id"] or row["name"])
    ]
    rows.sort(key=lambda row: row["profit"])
    return list(zip(rows, drill_links(page, report, rows, **_LAST_WEEK), strict=True))


def _is_one_sided(report: Result) -> bool:
    """After the first of two files, the profit looks like any other."""
    total = report["total"]
    has_sales = bool(total["gross_revenue"] or total["pending"])
    return total["profit"] is not None and bool(total["spend"]) != has_sales


def _warns(report: Result, *codes: str) -> bool:
    return any(warning["code"] in codes for warning in report["warnings"])


def _is_lopsided(page: PageRequest, report: Result) -> bool:
    """Some spend or some sales are left out, so the sign of the profit is no verdict."""
    if _warns(report, "spend_not_filtered", "spend_gap", "sales_gap"):
        return True
    if page.filters and not report["total"]["spend"]:
        # A channel such as e-mail rightly has none.
        days = {"first_day": report["from"], "last_day": report["to"]}
        report = page.report("roas", "channel", filters=[], **days)
    return not report["total"]["spend"]


def _bar(report: Result, row: Result) -> Bar:
    start = date.fromisoformat(row["id"])
    whole = {"day": 1, "week": 7, "month": monthrange(start.year, start.month)[1]}[report["by"]]
    first, last = max(start, report["from"]), min(start + timedelta(whole - 1), report["to"])
    count = (last - first).days + 1
    shortfall = t("Only {count} of {whole} days", count=count, whole=whole) if count < whole else ""
    return Bar(
        row, first, last, label("incomplete") if row["maturity"] == "incomplete" else shortfall
    )


def _chart(report: Result, bars: list[Bar]) -> Result:
    rows, currency = report["rows"], report["currency"]
    skeleton = "yMMM" if report["by"] == "month" else "Md"

    def series(field: str, kind: str, colour: str) -> Result:
        return {
            "name": label(field),
            "kind": kind,
            "colour": colour,
            # Nothing read is not the same as nothing spent.
            "values": [
                str(row[field]) if row[field] or row["maturity"] != "incomplete" else None
                for row in rows
            ],
            "texts": [spelling.money(row[field], currency) for row in rows],
        }

    return {
        "labels": [spelling.day(bar.first, skeleton) for bar in bars],
        "series": [series("spend", "line", "ink"), series("net_revenue", "bar", "series-1")],
        "incomplete": [bool(bar.shortfall) for bar in bars],
        "notes": [
            t("Incomplete: more is still to come.")
            if bar.row["maturity"] == "incomplete"
            else bar.shortfall
            or f"{label('profit')}: {spelling.money(bar.row['profit'], currency)}"
            for bar in bars
        ],
    }
