"""Customers: what they are worth, who comes back, and who to talk to. Always of all time."""

from decimal import Decimal
from math import ceil

from fastapi import APIRouter, Response

from netroas.commands import Result
from netroas.reports.declaring import report_named
from netroas.reports.export import Percentage
from netroas.support.display import label
from netroas.support.errors import unknown
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import VIEWER
from netroas.web.pages import spelling
from netroas.web.pages.downloads import download
from netroas.web.pages.request import CurrentPage

# A shape for each curve, so that colour is not all that tells them apart.
_MARKERS = ("circle", "triangle", "rect", "rectRot")
_WEEKS = 53
_AMOUNTS = ("cac", "ltv_30", "ltv_90", "ltv_180", "ltv_365", "ltv")
_OF_A_CUSTOMER = ("customer", "source", "segment", "recency_days", "frequency", "monetary", *"rfm")
_LTV_ROWS = 24
_COHORTS = 18
_HOTTEST = 4

router = APIRouter(dependencies=[VIEWER])


@router.get("/customers")
def customers(page: CurrentPage, by: str = "channel") -> Response:
    if by not in report_named("ltv").rows:
        raise unknown("by", by, report_named("ltv").rows)
    return page.render("customers.html")


@router.get("/parts/ltv")
@in_one_session()
def ltv(page: CurrentPage, by: str = "channel") -> Response:
    report = page.report("ltv", by, period=None)
    rows = report["rows"][::-1] if by == "cohort" else report["rows"]
    if page.download:
        fields = ("name", "customers", *_AMOUNTS, "payback_days")
        return download(page.download, report, rows, fields)
    drawn = [row for row in rows if row["curve"] and row["cac"] and row["customers"]]
    drawn = sorted(drawn, key=lambda row: -row["customers"])[: len(_MARKERS)]
    return page.render_part(
        "ltv.html",
        report=report,
        rows=rows[: page.shown("ltv", _LTV_ROWS)],
        amounts=_AMOUNTS,
        chart=_curves(report, drawn),
    )


@router.get("/parts/cohorts")
@in_one_session()
def cohorts(page: CurrentPage) -> Response:
    report = page.report("cohorts", period=None)
    if page.download:
        ages = [str(age) for age in range(1, len(report["total"]["retention"]))]
        fields = ("name", "customers", *ages, "partial_age")
        table = [row | _shares_by_age(row) for row in report["rows"]]
        return download(page.download, report, table, fields, {"name": label("cohort")})
    rows = report["rows"][-page.shown("cohorts", _COHORTS) :]
    # Age 0 is everyone, and would wash out all the others.
    most = max((share or 0 for row in rows for share in row["retention"][1:]), default=0)

    def heat(share: float | None) -> int:
        return ceil(share / most * _HOTTEST) if share else 0

    return page.render_part("cohorts.html", report=report, rows=rows, heat=heat)


@router.get("/parts/rfm")
@in_one_session()
def rfm(page: CurrentPage, segment: str = "") -> Response:
    """Its downloads list the customers, of one `segment` or of all."""
    # As in the other parts, a filter picks people by their first purchase.
    filters = [f"won_by={text}" for text in page.filters]
    if page.download:
        filters += [f"segment={segment}"] if segment else []
        report = page.report("rfm", "customer", period=None, filters=filters)
        named = report | {"by": segment.strip() or "customer"}
        return download(page.download, named, report["rows"], _OF_A_CUSTOMER)
    return page.render_part("rfm.html", report=page.report("rfm", period=None, filters=filters))


def _shares_by_age(row: Result) -> Result:
    shares = enumerate(row["retention"])
    return {str(age): Percentage(share) for age, share in shares if share is not None}


def _curves(report: Result, rows: list[Result]) -> Result:
    """Each row's net revenue per customer by age, and a dashed line at what a customer cost."""
    rows = rows or [row for row in [report["total"]] if row["customers"] and row["curve"]]
    weeks = min(max((len(row["curve"]) for row in rows), default=0), _WEEKS)

    def line(name: str, values: list[Decimal], place: int, *, dashed: bool) -> Result:
        return {
            "name": name,
            "kind": "line",
            "colour": f"series-{place}",
            "marker": _MARKERS[place - 1],
            "dashed": dashed,
            "values": [str(value) for value in values],
            "texts": [spelling.money(value, report["currency"]) for value in values],
        }

    series = []
    for place, row in enumerate(rows, start=1):
        name = t("Total") if row is report["total"] else spelling.name_of(row, report["by"])
        series.append(line(name, row["curve"][:weeks], place, dashed=False))
        if row["cac"]:
            series.append(line(f"{name} (CAC)", [row["cac"]] * weeks, place, dashed=True))
    return {"labels": [t("Day {age}", age=week * 7) for week in range(weeks)], "series": series}
