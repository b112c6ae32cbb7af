"""`[costs]` as rows, each with the days for which it holds."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from netroas.records.channels import channel_of
from netroas.settings.models import Costs
from netroas.support.money import EXACT


class _Subject(NamedTuple):
    kind: str
    target: str | None = None
    source: str | None = None
    method: str | None = None


def cost_rows(costs: Costs) -> Iterator[dict[str, object]]:
    """An entry holds from its day until the next one of its kind for the same target."""
    ends: dict[_Subject, date] = {}
    for subject, value, since in sorted(_entries(costs), key=lambda entry: entry[2], reverse=True):
        until, ends[subject] = ends.get(subject, date.max), since
        yield {**subject._asdict(), "value": round(value, 12), "since": since, "until": until}


def count_unused(costs: Costs) -> int:
    """The entries that hold on no day, since another has the same target and first day."""
    return sum(row["since"] == row["until"] for row in cost_rows(costs))


def _entries(costs: Costs) -> Iterator[tuple[_Subject, Decimal, date]]:
    yield from ((_Subject("sales_tax"), tax.rate, tax.since) for tax in costs.sales_tax)
    for cost in costs.product:
        kind, target = ("sku", cost.sku) if cost.sku else ("product", cost.product)
        if cost.per_order is not None:
            yield _Subject(kind, target), cost.per_order, cost.since
        if cost.per_unit is not None:
            yield _Subject(f"{kind}_unit", target), cost.per_unit, cost.since
    for each in costs.shipping:
        yield _Subject("shipping", each.product, each.source), each.per_order, each.since
    for fee in costs.fee:
        yield _Subject("fee_rate", None, fee.source, fee.method), fee.rate, fee.since
        yield _Subject("fixed_fee", None, fee.source, fee.method), fee.fixed, fee.since
    for tax in costs.ad_tax:
        # The tax is inside the invoice, so it is this share of the spend.
        share = EXACT.divide(tax.rate, 1 - tax.rate)
        kind = "source_ad_tax" if tax.source else "ad_tax"
        yield _Subject(kind, tax.source or channel_of(tax.channel)), share, tax.since
