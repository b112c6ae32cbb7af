"""`[costs]` as rows, each with the days for which it holds."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from netroas.records.channels import channel_of
from netroas.settings.models import Costs
from netroas.support.money import EXACT


def cost_rows(costs: Costs) -> Iterator[dict[str, object]]:
    """An entry holds from its day until the next one of its kind for the same target."""
    ends: dict[tuple[str, str | None], date] = {}
    for kind, target, value, since in sorted(
        _entries(costs), key=lambda entry: entry[3], reverse=True
    ):
        until, ends[kind, target] = ends.get((kind, target), date.max), since
        yield {
            "kind": kind,
            "target": target,
            "value": round(value, 12),
            "since": since,
            "until": until,
        }


def count_unused(costs: Costs) -> int:
    """The entries that hold on no day, since another has the same target and first day."""
    return sum(row["since"] == row["until"] for row in cost_rows(costs))


def _entries(costs: Costs) -> Iterator[tuple[str, str | None, Decimal, date]]:
    yield from (("sales_tax", None, tax.rate, tax.since) for tax in costs.sales_tax)
    yield from (
        ("product", cost.product, cost.per_order, cost.since)
        for cost in costs.product
        if cost.per_order is not None and not cost.sku
    )
    for tax in costs.ad_tax:
        # The tax is inside the invoice, so it is this share of the spend.
        share = EXACT.divide(tax.rate, 1 - tax.rate)
        kind = "source_ad_tax" if tax.source else "ad_tax"
        yield kind, tax.source or channel_of(tax.channel), share, tax.since
