"""`ltv`: what a customer has been worth so far, beside what it cost to win one."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal, localcontext
from itertools import accumulate, chain

from typing_extensions import TypedDict

from netroas.reports.customers.common import end_at_last_money, lived_to, warnings_about_customers
from netroas.reports.declaring import Place, Report
from netroas.reports.money.gaps import ANY_CHANNEL, covered_days
from netroas.reports.money.roas import identity
from netroas.reports.scope import Body, Notice, Scope, notice
from netroas.reports.warnings import warnings_about_spend
from netroas.support.money import EXACT, cents, exact_sum, per
from netroas.support.translation import plural
from netroas.warehouse.engines.base import Row, sql_file

_SPANS = (30, 90, 180, 365)


class Ltv(TypedDict):
    customers: int
    spend: Decimal
    cac: Decimal | None
    ltv: Decimal | None
    ltv_30: Decimal | None
    ltv_90: Decimal | None
    ltv_180: Decimal | None
    ltv_365: Decimal | None
    payback_days: int | None
    curve: list[Decimal | None]
    cac_customers: int  # those won on days whose spend is loaded


class LtvCohort(Ltv):
    cohort: str


class LtvPlace(Place, Ltv):
    pass


def build(scope: Scope) -> Body:
    end_at_last_money(scope)
    spent = scope.rows(__file__, "acquisition")
    earned = scope.rows(__file__, lived_to=lived_to(scope), **_days_with_spend(scope, spent))
    sides: dict[tuple[str | None, date | None], tuple[list[Row], list[Row]]]
    sides = defaultdict(lambda: ([], []))
    for side, sums in enumerate((earned, spent)):
        for row in sums:
            sides[row["row_key"], row["cohort"]][side].append(row)

    names = {
        row["row_key"]: row for row in scope.session.rows(sql_file(__file__, "campaign_names"))
    }
    rows = [
        {**_identity(key, cohort, scope.by, names), **_figures(*own)}
        for (key, cohort), own in sorted(sides.items(), key=lambda item: _in_order(*item[0]))
    ]
    if scope.by != "cohort":
        rows.sort(key=lambda row: (row["id"] is None, -row["customers"]))

    warnings = warnings_about_customers(scope, earned + spent)
    warnings += warnings_about_spend(scope, spent, "month" if scope.by == "cohort" else scope.by)
    total = _figures(earned, spent)
    return Body(rows, total, warnings + _left_out_of_cac(total))


def _days_with_spend(scope: Scope, spent: list[Row]) -> Row:
    """Each channel beside each day whose spend is loaded, as two lists."""
    first, last = scope.first_day, scope.last_day
    covered = covered_days(scope, first, last)[1] if first and last else {}
    for row in spent:
        for channel in (ANY_CHANNEL, row["channel"] or ANY_CHANNEL):
            covered.setdefault(channel, set()).update(row["days"])
    # A channel with no such day in the period is still one whose customers cost something.
    pairs = [(channel, day) for channel, days in covered.items() for day in days or [date.min]]
    return {
        "channels": [channel for channel, _ in pairs],
        "days": [day for _, day in pairs],
    }


def _left_out_of_cac(total: Row) -> list[Notice]:
    left_out = total["customers"] - total["cac_customers"]
    if not (left_out and total["spend"]):
        return []
    message = plural(
        "CAC and payback leave out {count} customer of {all}, who was won on a day whose spend "
        "is not loaded.",
        "CAC and payback leave out {count} customers of {all}, who were won on days whose spend "
        "is not loaded.",
        left_out,
        all=total["customers"],
    )
    return [notice("partial_cac", message)]


def _in_order(key: str | None, cohort: date | None) -> tuple[str, date]:
    return key or "", cohort or date.min


def _identity(key: str | None, cohort: date | None, by: str, campaigns: dict[str, Row]) -> Row:
    if by == "cohort":
        return {"cohort": f"{cohort:%Y-%m}"}
    if key and by == "campaign":
        return identity(campaigns[key], by)
    return dict.fromkeys(("id", "name", "channel"), key)


def _figures(earned: list[Row], spent: list[Row]) -> Row:
    customers = sum(row["customers"] for row in earned)
    spend = exact_sum(row["spend"] for row in spent)
    # No spend may be spend that was never loaded, so it is not a CAC of zero.
    has_cost = spend > 0 and not any(row["lacks_rate"] for row in spent)
    costed = [row for row in earned if row["has_known_cost"]]
    cac_customers = sum(row["customers"] for row in costed)
    so_far = _running_total(earned)
    by_costed = so_far if len(costed) == len(earned) else _running_total(costed)
    paid_back = (age for age, paid in enumerate(by_costed) if paid >= spend)
    # A point every seven days, and a last one for the week that has begun.
    weekly = [so_far[min(age, len(so_far) - 1)] for age in range(0, len(so_far) + 6, 7) if so_far]
    return {
        "customers": customers,
        "spend": cents(spend),
        "cac": per(spend, cac_customers) if has_cost else None,
        "ltv": per(so_far[-1], customers) if so_far else None,
        **{f"ltv_{days}": _average_at(days, earned) for days in _SPANS},
        "payback_days": next(paid_back, None) if has_cost else None,
        "curve": [per(revenue, customers) for revenue in weekly],
        "cac_customers": cac_customers,
    }


def _average_at(days: int, earned: list[Row]) -> Decimal | None:
    lived = [row for row in earned if row["reached"] >= days]
    if any(row["lacks_rate"] and row["lacks_rate_from"] <= days for row in lived):
        return None
    revenue = exact_sum(paid for age, paid in _payments(lived) if age <= days)
    return per(revenue, sum(row["customers"] for row in lived))


def _running_total(earned: list[Row]) -> list[Decimal]:
    """All that had been paid by each age in days, up to that of the oldest customer."""
    if any(row["lacks_rate"] for row in earned):
        return []
    by_age = [Decimal(0)] * (max((row["oldest"] for row in earned), default=-1) + 1)
    with localcontext(EXACT):
        for age, paid in _payments(earned):
            by_age[age] += paid
        return list(accumulate(by_age))


def _payments(earned: list[Row]) -> Iterator[tuple[int, Decimal]]:
    return chain.from_iterable(zip(row["ages"], row["revenues"], strict=True) for row in earned)


REPORT = Report(
    build=build,
    rows={"cohort": LtvCohort, "channel": LtvPlace, "campaign": LtvPlace},
    total=Ltv,
    columns="cohort name customers cac ltv ltv_30 ltv_90 ltv_180 ltv_365 payback_days",
)
