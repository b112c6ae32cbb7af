"""`tracking`: why sales have no campaign, and what to do about it."""

from decimal import Decimal
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from netroas.reports.declaring import Report
from netroas.reports.scope import Body, Scope
from netroas.reports.warnings import warnings_about_rates
from netroas.support.money import cents
from netroas.support.translation import t


class Tracking(TypedDict):
    orders: int
    net_revenue: Decimal


class TrackingRow(Tracking):
    reason: Literal["no_tracking", "unfilled_macro", "ambiguous_name", "no_match"]
    value: NotRequired[str | None]
    examples: list[str]
    fix: str


def build(scope: Scope) -> Body:
    found = scope.rows(__file__)
    advice = fixes()
    rows = [
        {
            "reason": row["reason"],
            **({"value": row["value"]} if scope.by == "value" else {}),
            "orders": row["orders"],
            "net_revenue": cents(row["net_revenue"]),
            "examples": row["examples"] or [],
            "fix": advice[row["reason"]],
        }
        for row in found
    ]
    total = {
        "orders": sum(row["orders"] for row in found),
        "net_revenue": cents(sum(row["net_revenue"] for row in found)),
    }
    has_rate_problem = any(row["has_rate_problem"] for row in found)
    return Body(rows, total, warnings_about_rates(scope) if has_rate_problem else [])


def fixes() -> dict[str, str]:
    return {
        "no_tracking": t(
            "The sale came with no campaign. Add the UTM template to every ad, and see that the "
            "sales page passes the UTMs on to the checkout."
        ),
        "unfilled_macro": t(
            "The ad platform did not fill in a macro. Check its spelling, and put the template in "
            "the ad's URL parameters, not in a link that people copy or share."
        ),
        "ambiguous_name": t(
            "Several campaigns have this name. Put the id in the UTM, as name|id, and export the "
            "spend with ids."
        ),
        "no_match": t(
            "No campaign of that channel has this name. If it is an ad, load its spend or put its "
            "id in the UTM, as name|id. E-mail and organic sales belong here."
        ),
    }


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("reason", "value"), TrackingRow),
    total=Tracking,
    columns="reason value orders net_revenue examples fix",
)
