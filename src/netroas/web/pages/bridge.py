"""The steps from what the ad panel claims down to profit, laid out as a waterfall."""

from decimal import Decimal

from msgspec import Struct

from netroas.commands import Result
from netroas.support.display import label
from netroas.support.translation import t


class Step(Struct):
    name: str
    amount: Decimal | None
    # A level stands on zero. Any other step leads from the one before.
    is_level: bool = False
    # Of its bar, in hundredths of the width.
    start: float = 0
    width: float = 0


def bridge(total: Result, profit_name: str) -> list[Step]:
    def level(field: str) -> Step:
        return Step(label(field), total[field], is_level=True)

    def costs(*fields: str) -> list[Step]:
        return [Step(label(field), -total[field]) for field in fields if total[field]]

    steps = [
        *_from_the_claim(total),
        level("gross_revenue"),
        *costs("refunds", "chargebacks"),
        level("net_revenue"),
        *costs("fees", "taxes", "product_cost", "shipping_cost", "spend", "ad_tax"),
        Step(profit_name, total["profit"], is_level=True),
    ]
    _lay_out(steps)
    return steps


def _from_the_claim(total: Result) -> list[Step]:
    claimed, pending = total["platform_revenue"], total["pending"]
    if claimed is None:
        return []
    # No panel says which sales it counts, so the rest of the gap can only be a remainder.
    rest = total["gross_revenue"] - claimed + pending
    name = t("Never paid, and other gaps") if rest < 0 else t("Sales that no panel claims")
    gaps = [Step(t("Not paid yet"), -pending), Step(name, rest)]
    return [Step(t("The ad panels claim"), claimed, is_level=True), *(g for g in gaps if g.amount)]


def _lay_out(steps: list[Step]) -> None:
    spans, reached = [], 0.0
    for step in steps:
        start = 0.0 if step.is_level else reached
        reached = start + float(step.amount or 0)
        spans.append(sorted((start, reached)))
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    scale = 100 / (high - low or 1)
    for step, (left, right) in zip(steps, spans, strict=True):
        step.start, step.width = round((left - low) * scale, 2), round((right - left) * scale, 2)
