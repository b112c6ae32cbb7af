"""Overview: did yesterday make money, what to act on, and how the period went."""

from datetime import date, timedelta
from decimal import Decimal

from fastapi import APIRouter, Response
from msgspec import Struct

from netroas.commands import Result
from netroas.records import FIRST_YEAR
from netroas.support.display import label
from netroas.support.money import ratio
from netroas.support.translation import t
from netroas.web.pages import spelling
from netroas.web.pages.bridge import bridge
from netroas.web.pages.campaigns import drill_links
from netroas.web.pages.request import CurrentPage, PageRequest

_HELD_BACK = ("untracked_sales", "open_leads")
_ACTIONS_SHOWN = 4
_LAST_WEEK = {"period": "7d", "from": None, "to": None}

router = APIRouter()


class Comparison(Struct):
    """The period's complete days, against the same days of the period before."""

    now: Result
    before: Result

    def difference(self, field: str) -> Decimal | float | None:
        now, before = self.now["total"][field], self.before["total"][field]
        return None if now is None or before is None else round(now - before, 2)

    def growth(self, field: str) -> float | None:
        now, before = self.now["total"][field], self.before["total"][field]
        return ratio(now - before, before)


@router.get("/")
def overview(page: CurrentPage) -> Response:
    channels = page.report("roas", "channel")
    first, last = channels["from"], channels["to"]
    length = (last - first).days + 1 if first else 0
    report = page.report("roas", "day" if length <= 92 else "week" if length <= 730 else "month")
    return page.render(
        "overview.html",
        report=report,
        channels=channels["rows"],
        yesterday=page.report("roas", "channel", period="yesterday"),
        is_one_sided=not page.filters and page.period != "today" and _is_one_sided(report),
        comparison=_comparison(page, report),
        bridge=bridge(report["total"]),
        chart=_chart(report),
    )


@router.get("/parts/actions")
def actions(page: CurrentPage) -> Response:
    forecast = page.report("forecast", "campaign", period="7d")
    rows = forecast["rows"]
    links = drill_links(page, forecast, rows, **_LAST_WEEK)
    decided = [pair for pair in zip(rows, links, strict=True) if pair[0]["verdict"] != "wait"]
    # These look like losers, and someone would cut them by hand.
    held = [pair for pair in zip(rows, links, strict=True) if pair[0]["reason"] in _HELD_BACK]
    decided.sort(key=lambda pair: (pair[0]["verdict"] != "cut", -pair[0]["spend"]))
    return page.render_part(
        "actions.html",
        forecast=forecast,
        decided=decided[:_ACTIONS_SHOWN],
        more=len(decided[_ACTIONS_SHOWN:]),
        held=held[:_ACTIONS_SHOWN],
        losing=[] if decided or held else _losing_most(page),
    )


def _losing_most(page: PageRequest) -> list[tuple[Result, str]]:
    """Where to look while the forecast has no verdict."""
    report = page.report("roas", "campaign", period="7d")
    rows = [
        row for row in report["rows"] if (row["profit"] or 0) < 0 and (row["id"] or row["name"])
    ]
    rows = sorted(rows, key=lambda row: row["profit"])[:_ACTIONS_SHOWN]
    return list(zip(rows, drill_links(page, report, rows, **_LAST_WEEK), strict=True))


def _is_one_sided(report: Result) -> bool:
    """After the first of two files, the profit looks like any other."""
    total = report["total"]
    has_sales = bool(total["gross_revenue"] or total["pending"])
    return total["profit"] is not None and bool(total["spend"]) != has_sales


def _comparison(page: PageRequest, report: Result) -> Comparison | None:
    """None unless both sides were read in full: half a day against a whole one is no drop."""
    first, last = report["from"], report["to"]
    if page.period == "all" or not report["rows"]:
        return None
    starts = (date.fromisoformat(r["id"]) for r in report["rows"] if r["maturity"] == "incomplete")
    through = next(starts, last + timedelta(days=1)) - timedelta(days=1)
    if through < first:
        return None
    shift = last - first + timedelta(days=1)
    if (first - shift).year < FIRST_YEAR:
        return None
    before = page.report("roas", "channel", first_day=first - shift, last_day=through - shift)
    if not before["rows"] or before["total"]["maturity"] == "incomplete":
        return None
    if through < last:
        report = page.report("roas", "channel", first_day=first, last_day=through)
    return Comparison(report, before)


def _chart(report: Result) -> Result:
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
        "labels": [spelling.day(row["id"], skeleton) for row in rows],
        "series": [series("spend", "line", "ink"), series("net_revenue", "bar", "series-1")],
        "incomplete": [row["maturity"] == "incomplete" for row in rows],
        "notes": [
            t("Incomplete: more is still to come.")
            if row["maturity"] == "incomplete"
            else f"{label('profit')}: {spelling.money(row['profit'], currency)}"
            for row in rows
        ],
    }
