"""`tracking`: why sales have no campaign, and what to do about it."""

from collections import defaultdict
from decimal import Decimal
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from netroas.reports.declaring import Report
from netroas.reports.scope import Body, Notice, Scope, notice
from netroas.reports.warnings import warnings_about_rates
from netroas.support.money import cents, exact_sum, spelled
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import Row

# The largest values. Each is held against every campaign's name.
_MOST_PROPOSALS = 500
_EXAMPLES = 3


class Tracking(TypedDict):
    orders: int
    net_revenue: Decimal


class TrackingRow(Tracking):
    reason: Literal["no_tracking", "unfilled_macro", "ambiguous_name", "no_match"]
    value: NotRequired[str | None]
    examples: list[str]
    fix: str
    rule: NotRequired[str | None]
    rule_net_revenue: NotRequired[Decimal | None]


def build(scope: Scope) -> Body:
    body, unplaced = without_advice(scope), []
    if body.rows and (scope.by == "value" or scope.session.value("select control.has_leads()")):
        window = int(scope.config.attribution.lead_window.total_seconds())
        unplaced = scope.rows(__file__, "unplaced", lead_window=window)
    if body.rows and scope.by == "value":
        _propose(scope, body.rows, unplaced)
    body.warnings += _about_the_window(scope, unplaced) + _about_rules(scope)
    return body


def without_advice(scope: Scope) -> Body:
    """On rules and the lead window, which takes a look at each unplaced payment."""
    found = scope.item_rows(__file__)
    groups: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
    for row in found:
        groups[row["reason"], row["value"] if scope.by == "value" else None].append(row)
    advice = fixes()
    rows = [
        {
            "reason": reason,
            **({"value": value} if scope.by == "value" else {}),
            **_total(own),
            "examples": [row["value"] for row in own if row["value"] is not None][:_EXAMPLES],
            "fix": advice[reason],
        }
        for (reason, value), own in sorted(groups.items(), key=lambda group: _rank(group[1]))
    ]
    has_rate_problem = any(row["has_rate_problem"] for row in found)
    return Body(rows, _total(found), warnings_about_rates(scope) if has_rate_problem else [])


def _total(rows: list[Row]) -> Row:
    worth = exact_sum(row["net_revenue"] for row in rows)
    return {"orders": sum(row["orders"] for row in rows), "net_revenue": cents(worth)}


def _rank(rows: list[Row]) -> tuple[Decimal, str]:
    return -exact_sum(row["net_revenue"] for row in rows), rows[0]["reason"]


def _propose(scope: Scope, rows: list[Row], unplaced: list[Row]) -> None:
    # Here, so that other reports do not wait for Polars.
    from netroas.reports.money.proposals import Proposals

    proposals = Proposals(scope, unplaced)
    for place, row in enumerate(rows):
        found = proposals.of(row["value"]) if row["value"] and place < _MOST_PROPOSALS else None
        row["rule"] = found.rule if found else None
        row["rule_net_revenue"] = cents(found.net_revenue) if found else None


def _about_the_window(scope: Scope, unplaced: list[Row]) -> list[Notice]:
    late = [group for group in unplaced if group["lead_days"] is not None]
    orders, worth = (sum(group[field] for group in late) for field in ("orders", "net_revenue"))
    if not (orders or worth):
        return []
    message = plural(
        'With lead_window = "{days}d" under [attribution], older leads would place {amount} more '
        "({count} order). Contact lists keep a returning person's first date.",
        'With lead_window = "{days}d" under [attribution], older leads would place {amount} more '
        "({count} orders). Contact lists keep a returning person's first date.",
        orders,
        days=max(group["lead_days"] for group in late),
        amount=spelled(Decimal(worth), scope.config.currency),
    )
    return [notice("short_lead_window", message)]


def _about_rules(scope: Scope) -> list[Notice]:
    rules, warnings = scope.config.attribution.rule, []
    for rule, found in zip(
        rules, scope.rows(__file__, "rule_places") if rules else (), strict=False
    ):
        named = {level: getattr(rule, level) for level in ("campaign", "adset", "ad")}
        if lost := [f'{level} = "{n}"' for level, n in named.items() if n and not found[level]]:
            message = t(
                "Attribution rule {number} has {names}, which no spend has, or more than one "
                "place does. Give its id, or load its spend.",
                number=found["rule"],
                names=", ".join(lost),
            )
            warnings.append(notice("unmatched_rule", message))
    return warnings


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
    # Whatever was in the buyer's link, which may well be their name or phone number.
    personal=("value", "examples", "rule"),
)
