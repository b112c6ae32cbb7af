"""`rfm`: customers by how lately, how often and how much they bought, and what to do about each."""

from datetime import date
from decimal import Decimal

from typing_extensions import TypedDict

from netroas.reports.customers.common import end_at_last_money, warnings_about_customers
from netroas.reports.declaring import Report
from netroas.reports.options import FILTERS, parse_won_by
from netroas.reports.scope import Body, Query, Scope
from netroas.support.money import cents, exact_sum, per, ratio
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row


class Rfm(TypedDict):
    customers: int
    recency_days: float | None
    frequency: float | None
    monetary: Decimal | None
    net_revenue: Decimal


class RfmSegment(Rfm):
    segment: str
    advice: str


class RfmCustomer(TypedDict):
    customer: str
    source: str | None
    recency_days: int
    frequency: int
    monetary: Decimal | None
    r: int
    f: int
    m: int
    segment: str


def build(scope: Scope) -> Body:
    end_at_last_money(scope)
    won_by = parse_won_by(scope.query.filters.get("won_by", []))
    first_purchases = Query(first_day=date.min, last_day=scope.last_day, filters=won_by)
    winners = Scope(scope.session, scope.config, first_purchases, scope.by)
    sums = scope.rows(
        __file__, won_by=winners.filters_json(), has_won_by=bool(won_by), ever=date.min
    )
    if segments := scope.query.filters.get("segment"):
        # Only now, since a score compares a customer with all the others.
        sums = [row for row in sums if row["segment"] in segments]
    if scope.by == "customer":
        rows = [_customer(row) for row in sums]
    else:
        by_segment = {row["segment"]: row for row in sums}
        rows = [
            {"segment": segment, **_averages([by_segment[segment]]), "advice": advice}
            for segment, advice in _advice().items()
            if segment in by_segment
        ]
    warnings = warnings_about_customers(
        scope, sums, is_whole=False, filters=scope.filters_json(**won_by)
    )
    return Body(rows, _averages(sums), warnings)


def _customer(row: Row) -> Row:
    return {
        **{field: row[field] for field in ("customer", "source", "recency_days", "frequency")},
        "monetary": None if row["lacks_rate"] else cents(row["net_revenue"]),
        **{field: row[field] for field in ("r", "f", "m", "segment")},
    }


def _averages(sums: list[Row]) -> Row:
    customers = sum(row["customers"] for row in sums)
    net_revenue = exact_sum(row["net_revenue"] for row in sums)
    return {
        "customers": customers,
        "recency_days": ratio(sum(row["recency_days"] for row in sums), customers),
        "frequency": ratio(sum(row["frequency"] for row in sums), customers),
        "monetary": None if any(row["lacks_rate"] for row in sums) else per(net_revenue, customers),
        "net_revenue": cents(net_revenue),
    }


def _advice() -> dict[str, str]:
    return {
        "champions": t("Offer them launches first, and build lookalike audiences from them."),
        "loyal": t("Offer a bundle or a subscription, and ask for referrals."),
        "big_spenders": t("They bought once, and big. Look after them, then offer the next step."),
        "newcomers": t("Help them use what they bought, and keep them out of acquisition ads."),
        "cooling": t("Give them a reason to buy again soon, such as an offer with a deadline."),
        "at_risk": t("Good customers who have gone quiet. Win them back with your best offer."),
        "lost": t("Try one e-mail, and spend no ad money on them."),
    }


REPORT = Report(
    build=build,
    rows={"segment": RfmSegment, "customer": RfmCustomer},
    total=Rfm,
    filters=FILTERS,
    columns="customer segment customers recency_days frequency monetary r f m net_revenue advice",
)
