"""`traffic`: the site's visits beside the ads' clicks and the orders, so each checks the others."""

from decimal import Decimal, localcontext

from msgspec.structs import replace
from typing_extensions import TypedDict

from netroas.records.channels import AD_CHANNELS, UNPAID_MEDIUMS
from netroas.reports.declaring import Place, Report
from netroas.reports.health.maturity import Maturity
from netroas.reports.money.roas import identity
from netroas.reports.scope import Body, Scope
from netroas.reports.site.common import SiteSources
from netroas.reports.warnings import warnings_about_money
from netroas.support.money import EXACT, cents, ratio
from netroas.warehouse.engines.base import Row

_COUNTS = (
    *("clicks", "sessions", "paid_sessions", "engaged_sessions", "orders", "analytics_purchases"),
)
# Any other medium, such as an ad set's name, leaves it to the campaign to say if a visit was paid.
_PAID_MEDIUMS = ("cpc", "ppc", "cpm", "cpv", "cpa", "display", "retargeting", "ads", "pago")


class Traffic(TypedDict):
    maturity: Maturity
    spend: Decimal
    clicks: int
    sessions: int
    paid_sessions: int
    engaged_sessions: int
    orders: int
    analytics_purchases: int
    sessions_per_click: float | None


class TrafficRow(Place, Traffic):
    pass


def build(scope: Scope) -> Body:
    site = SiteSources(scope, "traffic")
    if not site.sources:
        return Body([], {"maturity": site.maturity, **_figures([])}, site.warnings())
    _leave_out_of_filter(scope, site.sources)
    sums = scope.rows(
        __file__,
        properties=site.sources,
        ad_channels=list(AD_CHANNELS),
        paid_mediums=list(_PAID_MEDIUMS),
        unpaid_mediums=list(UNPAID_MEDIUMS),
    )
    if scope.by == "day":
        rows = [{**row, "channel": None} for row in site.days(sums, _figures)]
    else:
        rows = [
            {**identity(row, scope.by), "maturity": site.maturity, **_figures([row])}
            for row in sorted(sums, key=_largest_first)
        ]
    total = {"maturity": site.maturity, **_figures(sums)}
    return Body(rows, total, [*site.warnings(), *warnings_about_money(scope, sums)])


def _leave_out_of_filter(scope: Scope, properties: list[str]) -> None:
    """Naming a property picks its visits, and must not hide the spend and the orders."""
    filters = dict(scope.query.filters)
    if others := [name for name in filters.pop("source", ()) if name not in properties]:
        filters["source"] = others
    scope.query = replace(scope.query, filters=filters)


def _figures(sums: list[Row]) -> Row:
    counts = {field: int(sum(row[field] for row in sums)) for field in _COUNTS}
    with localcontext(EXACT):
        spend = sum(row["spend"] for row in sums)
    per_click = ratio(counts["paid_sessions"], counts["clicks"])
    return {"spend": cents(spend), **counts, "sessions_per_click": per_click}


def _largest_first(row: Row) -> tuple[object, ...]:
    return row["row_key"] is None, -row["spend"], -row["sessions"], row["row_key"] or ""


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("campaign", "channel", "day"), TrafficRow),
    total=Traffic,
    columns="name spend clicks paid_sessions sessions_per_click sessions orders "
    "analytics_purchases maturity",
    filters=("source", "channel", "campaign"),
)
