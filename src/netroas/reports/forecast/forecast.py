"""`forecast`: where each campaign's net revenue will end up, and what to do about it."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal, localcontext
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from netroas.models.outlook import Change
from netroas.reports.declaring import Place, Report
from netroas.reports.forecast.moment import Moment, latest_moment, money
from netroas.reports.forecast.verdict import TOTAL, Prospect, Reason, Verdicts
from netroas.reports.money.figures import ad_cost, added_up, figures
from netroas.reports.money.roas import identity, summed
from netroas.reports.scope import Body, Scope, notice
from netroas.reports.warnings import warnings_about_money
from netroas.support.money import EXACT, cents, ratio, spelled
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row

_FORECAST = (
    *("expected_net_revenue", "low", "high"),
    *("expected_net_roas", "low_roas", "high_roas", "break_even_roas"),
)


class Forecast(TypedDict):
    spend: Decimal
    orders: int
    net_revenue: Decimal
    renewal_revenue: Decimal
    pending: Decimal
    net_roas: float | None
    expected_net_revenue: Decimal | None
    low: Decimal | None
    high: Decimal | None
    expected_net_roas: float | None
    low_roas: float | None
    high_roas: float | None
    break_even_roas: float | None
    verdict: Literal["scale", "wait", "cut"]
    reason: Reason


class ForecastRow(Place, Forecast):
    pass


def build(scope: Scope) -> Body:
    found = [row for row in summed(scope) if _has_money(row)]
    sums, now = _keyed(found), latest_moment(scope.session)
    warnings = warnings_about_money(scope, found) + (now.warnings() if found else [])
    verdicts = Verdicts(scope, now)
    forecasts: dict[Any, Row] = defaultdict(lambda: dict.fromkeys(_FORECAST))
    prospects: dict[Any, Prospect] = {}
    if found and now.has_enough_history:
        forecasts, prospects = _forecasts(scope, now, sums, verdicts)
        if spend := _spend_ahead_of_sales(scope, now):
            message = t(
                "Sales are known up to {day}, and {amount} was spent after that. "
                "It lowers the ROAS, but is no reason for a cut.",
                day=now.time.astimezone(scope.config.zone).date(),
                amount=spelled(spend, scope.config.currency),
            )
            warnings.append(notice("spend_ahead_of_sales", message))

    def printed(key: Any) -> Row:
        standing = figures([sums[key]])
        fields = ("spend", "orders", "net_revenue", "renewal_revenue", "pending", "net_roas")
        with localcontext(EXACT):
            verdict = verdicts.of(key, sums[key], prospects.get(key))
        return {**{field: standing[field] for field in fields}, **forecasts[key], **verdict}

    rows = [{**identity(row, scope.by), **printed(row["row_key"] or "")} for row in found]
    return Body(rows, printed(TOTAL), warnings)


def _has_money(row: Row) -> bool:
    """A row of sign-ups or failed checkouts alone has nothing to forecast."""
    fields = ("orders", "gross_revenue", "pending", "lacks_rate")
    return row["spend"] is not None or any(row[field] for field in fields)


def _forecasts(
    scope: Scope, now: Moment, sums: dict[Any, Row], verdicts: Verdicts
) -> tuple[dict[Any, Row], dict[Any, Prospect]]:
    """Each row's figures, and its prospect without renewals."""
    changes, new_changes = _changes(scope, now)
    new_sums = (
        {key: verdicts.sums_without_renewals(key) for key in sums} if now.has_renewals else sums
    )
    forecasts, prospects = {}, {}
    with localcontext(EXACT):
        for key, own in sums.items():
            forecasts[key] = _figures(_prospect(own, changes.get(key, Change()), sums[TOTAL]), own)
            change = new_changes.get(key, Change())
            prospects[key] = _prospect(new_sums[key], change, new_sums[TOTAL])
    return forecasts, prospects


def _changes(scope: Scope, now: Moment) -> tuple[dict[Any, Change], dict[Any, Change]]:
    """How each row and the total will change, with renewals and without."""
    keys, row_of = now.levels[scope.by]
    groups = now.open_money(now.sales.selected_by(scope), row_of[now.sales.tracking])
    groupings = [groups.row, np.zeros_like(groups.row)]
    if groups.is_renewal.any():
        groupings += [np.where(groups.is_renewal, -1, each) for each in groupings]
    rows, total, *new = now.outlook.changes(groups, groupings)

    def keyed(rows: list[Change], total: list[Change]) -> dict[Any, Change]:
        return {**dict(zip(keys, rows, strict=False)), TOTAL: total[0] if total else Change()}

    return keyed(rows, total), keyed(*new or (rows, total))


def _prospect(sums: Row, change: Change, total: Row) -> Prospect:
    """What is yet to be paid bears the row's own costs or, if it has sold nothing, everyone's."""
    standing, paying = sums["net_revenue"], money(change.gross)
    net = standing + money(change.expected)
    like = sums if standing > 0 else total
    costs = _kept_costs(sums)
    if like["net_revenue"] > 0:
        costs += _kept_costs(like) * paying / like["gross_revenue"]
        costs += like["taxes"] * net / like["net_revenue"]
    return Prospect(
        net=net,
        low=max(standing + money(change.low), Decimal(0)),
        high=standing + money(change.high),
        gross=sums["gross_revenue"] + paying,
        orders=int(sums["orders"]) + change.payments,
        margin=net - costs,
    )


def _kept_costs(sums: Row) -> Decimal:
    """The costs of sales that a refund does not give back: all but taxes."""
    return Decimal(sums["net_revenue"] - sums["profit"] - ad_cost(sums) - sums["taxes"])


def _figures(prospect: Prospect, sums: Row) -> Row:
    spend = None if sums["lacks_rate"] else sums["spend"]
    # With no margin, no amount of revenue breaks even.
    to_break_even = ad_cost(sums) * prospect.net / prospect.margin if prospect.margin > 0 else None
    amounts = prospect.net, prospect.low, prospect.high
    values = (*map(cents, amounts), *(ratio(each, spend) for each in (*amounts, to_break_even)))
    return dict(zip(_FORECAST, values, strict=True))


def _spend_ahead_of_sales(scope: Scope, now: Moment) -> Decimal:
    """Of the days after the last of which any sale is known."""
    unknown = now.time.astimezone(scope.config.zone).date() + timedelta(days=1)
    if not (scope.first_day and scope.last_day) or scope.last_day < unknown:
        return Decimal(0)
    return Decimal(added_up(summed(scope, first_day=max(unknown, scope.first_day)))["spend"])


def _keyed(rows: list[Row]) -> dict[Any, Row]:
    nothing = added_up([])
    keyed = {row["row_key"] or "": added_up([row]) for row in rows}
    return defaultdict(lambda: nothing, {**keyed, TOTAL: added_up(rows)})


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("campaign", "adset", "ad", "channel"), ForecastRow),
    total=Forecast,
    columns="name spend net_revenue expected_net_revenue low high expected_net_roas "
    "break_even_roas verdict reason",
)
