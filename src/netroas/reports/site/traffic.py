"""`traffic`: the site's visits beside the ads' clicks and the orders, so each checks the others."""

from decimal import Decimal, localcontext

from msgspec.structs import replace
from typing_extensions import TypedDict

from netroas.records.channels import AD_CHANNELS, UNPAID_MEDIUMS
from netroas.reports.declaring import Place, Report
from netroas.reports.health.maturity import Maturity
from netroas.reports.money.roas import identity
from netroas.reports.scope import Body, Notice, Scope, notice
from netroas.reports.site.common import SiteSources
from netroas.reports.warnings import warnings_about_money
from netroas.support.display import spell
from netroas.support.money import EXACT, cents, ratio
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row

_COUNTS = (
    *("clicks", "sessions", "paid_sessions", "engaged_sessions", "orders", "analytics_purchases"),
)
_SITE_COUNTS = ("sessions", "paid_sessions", "engaged_sessions", "analytics_purchases")
# Any other medium, such as an ad set's name, leaves it to the campaign to say if a visit was paid.
_PAID_MEDIUMS = ("cpc", "ppc", "cpm", "cpv", "cpa", "display", "retargeting", "ads", "pago")


class Traffic(TypedDict):
    maturity: Maturity
    spend: Decimal
    clicks: int
    sessions: int | None
    paid_sessions: int | None
    engaged_sessions: int | None
    orders: int
    analytics_purchases: int | None
    sessions_per_click: float | None


class TrafficRow(Place, Traffic):
    pass


def build(scope: Scope) -> Body:
    site = SiteSources(scope, "traffic", _SITE_COUNTS, beside=("spend", "sales"))
    if not site.sources:
        return Body([], site.whole(_figures([])), site.warnings())
    _leave_out_of_filter(scope, site.sources)
    sums = scope.rows(
        __file__,
        properties=site.sources,
        read_days=site.read_days,
        ad_channels=list(AD_CHANNELS),
        paid_mediums=list(_PAID_MEDIUMS),
        unpaid_mediums=list(UNPAID_MEDIUMS),
    )
    if scope.by == "day":
        rows = [{**row, "channel": None} for row in site.days(sums, _figures)]
    else:
        rows = [
            {**identity(row, scope.by), **site.whole(_figures([row]))}
            for row in sorted(sums, key=_largest_first)
        ]
    warnings = [*site.warnings(), *_about_unread_days(sums), *warnings_about_money(scope, sums)]
    return Body(rows, site.whole(_figures(sums)), warnings)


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
    per_click = ratio(
        *(sum(row[field] for row in sums) for field in ("read_sessions", "read_clicks"))
    )
    return {"spend": cents(spend), **counts, "sessions_per_click": per_click}


def _about_unread_days(sums: list[Row]) -> list[Notice]:
    clicks = int(sum(row["clicks"] - row["read_clicks"] for row in sums))
    sessions = int(sum(row["paid_sessions"] - row["read_sessions"] for row in sums))
    if not (clicks or sessions):
        return []
    message = t(
        "Sessions per click leaves out {clicks} clicks and {sessions} paid sessions, of days on "
        "which the site or the ads were not fully read.",
        clicks=spell(clicks),
        sessions=spell(sessions),
    )
    return [notice("unread_days", message)]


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
