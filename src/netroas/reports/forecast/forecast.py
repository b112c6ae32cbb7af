"""`forecast`: where each campaign's net revenue will end up, and what to do about it."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal, localcontext
from typing import Any, Literal, get_args

from msgspec import Struct
from scipy.special import gammainc, gammaincc
from typing_extensions import TypedDict

from netroas.models.outlook import Change
from netroas.records import OrderKind
from netroas.reports.declaring import Place, Report
from netroas.reports.forecast.timelines import Grouping, Moment, lay_out, money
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
# Under _FEW orders, luck must explain the result less often than _LUCK.
_FEW, _FEWEST_TO_SCALE, _LUCK = 30, 5, 0.05
# Rows are found by their keys, which are text, and "" for what has no place.
_TOTAL = ("total",)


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


class ForecastRow(Place, Forecast):
    pass


class Prospect(Struct):
    """A row as it is expected to end."""

    net: Decimal
    low: Decimal
    high: Decimal
    gross: Decimal
    orders: float
    # What is left of `net` to pay for the ads.
    margin: Decimal


def build(scope: Scope) -> Body:
    found = summed(scope)
    sums, now = _keyed(found), lay_out(scope)
    warnings = warnings_about_money(scope, found) + (now.warnings() if found else [])
    forecasts: dict[Any, Row] = defaultdict(lambda: {**dict.fromkeys(_FORECAST), "verdict": "wait"})
    if found and now.has_enough_history:
        early = _spend_ahead_of_sales(scope, now)
        forecasts |= _forecasts(scope, now, sums, early)
        if spend := early[_TOTAL]["spend"]:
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
        return {**{field: standing[field] for field in fields}, **forecasts[key]}

    rows = [{**identity(row, scope.by), **printed(row["row_key"] or "")} for row in found]
    return Body(rows, printed(_TOTAL), warnings)


def _forecasts(
    scope: Scope, now: Moment, sums: dict[Any, Row], early: dict[Any, Row]
) -> dict[Any, Row]:
    groupings: list[Grouping] = [
        lambda row: row["row_key"],
        lambda row: _TOTAL,
        lambda row: None if row["is_renewal"] else row["row_key"],
        lambda row: None if row["is_renewal"] else _TOTAL,
    ]
    if now.has_renewals:
        rows, total, new_rows, new_total = now.forecast(groupings)
        kinds = scope.query.filters.get("kind") or get_args(OrderKind)
        new_only = scope.filters_json(kind=[kind for kind in kinds if kind != "renewal"])
        new_sums = _keyed(summed(scope, filters=new_only))
    else:
        rows, total = new_rows, new_total = now.forecast(groupings[:2])
        new_sums = sums
    changes, new_changes = rows | total, new_rows | new_total
    is_trusted = not any(source.trouble for source in scope.sources)
    forecasts = {}
    with localcontext(EXACT):
        for key, own in sums.items():
            verdict = "wait"
            if is_trusted and key and own["spend"] > 0 and not own["lacks_rate"]:
                new = _prospect(new_sums[key], new_changes.get(key, Change()), new_sums[_TOTAL])
                verdict = _verdict(new, ad_cost(own), ad_cost(early[key]), now.usual_payment)
            prospect = _prospect(own, changes.get(key, Change()), sums[_TOTAL])
            forecasts[key] = {**_figures(prospect, own), "verdict": verdict}
    return forecasts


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


def _verdict(prospect: Prospect, cost: Decimal, early_cost: Decimal, usual: Decimal) -> str:
    share = prospect.margin / prospect.net if prospect.margin > 0 else Decimal(0)
    # Were it just breaking even, its orders would be a Poisson count, of about this worth each.
    worth = float(prospect.gross + usual) / (prospect.orders + 1)
    worth *= float(prospect.margin / prospect.gross) if share else 1
    got, is_many = max(float(prospect.margin), 0) / worth, prospect.orders >= _FEW
    if prospect.low * share > cost and prospect.orders >= _FEWEST_TO_SCALE:
        return "scale" if is_many or gammainc(got, float(cost) / worth) < _LUCK else "wait"
    if prospect.high * share < (due := cost - early_cost):
        return "cut" if is_many or gammaincc(got + 1, float(due) / worth) < _LUCK else "wait"
    return "wait"


def _spend_ahead_of_sales(scope: Scope, now: Moment) -> dict[Any, Row]:
    """The sums of the days after the last of which any sale is known."""
    unknown = now.time.astimezone(scope.config.zone).date() + timedelta(days=1)
    if not (scope.first_day and scope.last_day) or scope.last_day < unknown:
        return _keyed([])
    return _keyed(summed(scope, first_day=max(unknown, scope.first_day)))


def _keyed(rows: list[Row]) -> dict[Any, Row]:
    nothing = added_up([])
    keyed = {row["row_key"] or "": added_up([row]) for row in rows}
    return defaultdict(lambda: nothing, {**keyed, _TOTAL: added_up(rows)})


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("campaign", "adset", "ad", "channel"), ForecastRow),
    total=Forecast,
    columns="name spend net_revenue expected_net_revenue low high expected_net_roas "
    "break_even_roas verdict",
)
