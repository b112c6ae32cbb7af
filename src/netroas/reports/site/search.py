"""`search`: how often organic search showed the site, how high, and how often it was clicked."""

from typing_extensions import TypedDict

from netroas.reports.declaring import Report
from netroas.reports.health.maturity import Maturity
from netroas.reports.scope import Body, Scope
from netroas.reports.site.common import SiteSources
from netroas.reports.warnings import warnings_about_zones
from netroas.support.errors import unknown
from netroas.support.money import ratio
from netroas.warehouse.engines.base import Row


class Search(TypedDict):
    maturity: Maturity
    clicks: int | None
    impressions: int | None
    ctr: float | None
    position: float | None


class SearchRow(Search):
    id: str | None
    name: str | None


def build(scope: Scope) -> Body:
    site = SiteSources(scope, "search", ("clicks", "impressions"))
    for name in scope.query.filters.get("source", ()) if site.sources else ():
        if name not in site.sources:
            raise unknown("search_console source", name, site.sources)
    sums = scope.rows(__file__, sites=site.sources)
    days = [row for row in sums if row["day"]]
    total = _figures(days)
    if scope.by == "day":
        rows = site.days(days, _figures)
    else:
        listed = sorted((row for row in sums if not row["day"]), key=_largest_first)
        named = [(row["name"], _figures([row])) for row in listed]
        # Pages have no such rest: one search can show several, so they need not add up at all.
        if scope.by == "query" and (rest := _anonymised(total, listed)):
            named.append((None, rest))
        rows = [{"id": name, "name": name, **site.whole(figures)} for name, figures in named]
    zones = warnings_about_zones(scope, {zone for day in days for zone in day["timezones"]})
    return Body(rows, site.whole(total), [*site.warnings(), *zones])


def _figures(sums: list[Row]) -> Row:
    clicks, impressions, positions = (
        sum(row[field] for row in sums) for field in ("clicks", "impressions", "positions")
    )
    return {
        "clicks": int(clicks),
        "impressions": int(impressions),
        "ctr": ratio(clicks, impressions),
        "position": ratio(positions, impressions),
    }


def _anonymised(total: Row, queries: list[Row]) -> Row | None:
    """What the site has beyond the queries that Google names."""
    named = _figures(queries)
    rest = {field: total[field] - named[field] for field in ("clicks", "impressions")}
    # A position worked out from a small difference of averages would be mostly noise.
    return _figures([{**rest, "positions": 0}]) | {"position": None} if any(rest.values()) else None


def _largest_first(row: Row) -> tuple[object, ...]:
    return -row["clicks"], -row["impressions"], row["name"]


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("query", "page", "day"), SearchRow),
    total=Search,
    columns="name clicks impressions ctr position maturity",
    filters=("source",),
    reads_sales=False,
)
