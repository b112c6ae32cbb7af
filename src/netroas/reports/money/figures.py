"""From exact sums to the printed figures of `roas`. Every ratio is taken here."""

from collections.abc import Iterable
from decimal import Decimal, localcontext

from typing_extensions import TypedDict

from netroas.reports.health.maturity import Maturity
from netroas.support.money import EXACT, cents, exact_sum, per, ratio
from netroas.warehouse.engines.base import Row


class Roas(TypedDict):
    maturity: Maturity
    spend: Decimal
    orders: int
    gross_revenue: Decimal
    refunds: Decimal
    chargebacks: Decimal
    net_revenue: Decimal
    renewal_revenue: Decimal
    pending: Decimal
    disputed: Decimal
    fees: Decimal
    taxes: Decimal
    product_cost: Decimal
    ad_tax: Decimal
    profit: Decimal | None
    gross_roas: float | None
    net_roas: float | None
    break_even_roas: float | None
    impressions: int
    clicks: int
    cpa: Decimal | None
    cpc: Decimal | None
    ctr: float | None
    platform_revenue: Decimal | None
    platform_roas: float | None
    checkouts: int
    approval_rate: float | None
    aov: Decimal | None
    refund_rate: float | None
    margin: float | None
    cpm: Decimal | None
    leads: int
    cpl: Decimal | None
    units: int
    shipping_cost: Decimal


_KINDS = Roas.__annotations__
# What roas.sql sums, and is zero where there is nothing to sum.
_SUMS = ("profit", *(field for field, kind in _KINDS.items() if kind in (Decimal, int)))


def added_up(sums: Iterable[Row]) -> Row:
    rows = list(sums)
    claims = [row["platform_revenue"] for row in rows if row["platform_revenue"] is not None]
    return {
        **{field: exact_sum(row[field] or 0 for row in rows) for field in (*_SUMS, "approvals")},
        "platform_revenue": exact_sum(claims) if claims else None,
        "lacks_rate": any(row["lacks_rate"] for row in rows),
    }


def ad_cost(sums: Row) -> Decimal:
    return exact_sum((sums["spend"], sums["ad_tax"]))


def figures(rows: Iterable[Row]) -> Row:
    sums = added_up(rows)
    spend, net, claimed = sums["spend"], sums["net_revenue"], sums["platform_revenue"]
    with localcontext(EXACT):
        margin = sums["profit"] + ad_cost(sums)
        # With no margin, no amount of revenue breaks even.
        break_even = ratio(ad_cost(sums) * net, spend * margin) if margin > 0 else None
    need_every_rate = {
        "profit": cents(sums["profit"]),
        "gross_roas": ratio(sums["gross_revenue"], spend),
        "net_roas": ratio(net, spend),
        "break_even_roas": break_even,
        "cpa": per(spend, sums["orders"]),
        "cpc": per(spend, sums["clicks"]),
        "platform_roas": ratio(claimed, spend),
        "aov": per(sums["gross_revenue"], sums["orders"]),
        "refund_rate": ratio(sums["gross_revenue"] - net, sums["gross_revenue"]),
        "margin": ratio(sums["profit"], net),
        "cpm": per(spend * 1000, sums["impressions"]),
        "cpl": per(spend, sums["leads"]),
    }
    printed = {
        **{field: (int if _KINDS[field] is int else cents)(sums[field]) for field in _SUMS},
        "approval_rate": ratio(sums["approvals"], sums["checkouts"]),
        "ctr": ratio(sums["clicks"], sums["impressions"]),
        "platform_revenue": None if claimed is None else cents(claimed),
        **(dict.fromkeys(need_every_rate) if sums["lacks_rate"] else need_every_rate),
    }
    return {field: printed[field] for field in _KINDS if field in printed}
