"""Whether to scale a row, cut it or wait, and why. A doubt that could flip it makes it wait."""

from collections import defaultdict
from collections.abc import Hashable
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal

from msgspec import Struct
from scipy.special import gammainc, gammaincc

from netroas.reports.forecast.moment import Moment
from netroas.reports.forecast.unseen import LEVELS, Path, Unseen, path_of
from netroas.reports.money.doubts import doubled_sales, doubled_spend
from netroas.reports.money.figures import ad_cost
from netroas.reports.money.gaps import covered_days
from netroas.reports.scope import Scope
from netroas.sources import bank_among
from netroas.support.money import exact_sum
from netroas.warehouse.engines.base import Row

Reason = Literal[
    "above_break_even",
    "below_break_even",
    "near_break_even",
    "few_orders",
    "untracked_sales",
    "open_leads",
    "spend_gap",
    "sales_gap",
    "double_counting",
    "spend_ahead_of_sales",
    "source_trouble",
    "missing_rate",
    "no_spend",
    "not_placed",
    "too_little_history",
]
# Rows are found by their keys, which are text, and "" for what has no place.
TOTAL = ("total",)
_VERDICTS = {"above_break_even": "scale", "below_break_even": "cut"}
# Under _FEW orders, luck must explain the result less often than _LUCK.
_FEW, _FEWEST_TO_SCALE, _LUCK = 30, 5, 0.05
_DEPTHS = {**{level: depth for depth, level in enumerate(LEVELS)}, "creative": 3}


class Prospect(Struct):
    """A row as it is expected to end."""

    net: Decimal
    low: Decimal
    high: Decimal
    gross: Decimal
    orders: float
    # What is left of `net` to pay for the ads.
    margin: Decimal

    def part(self, share: Decimal) -> "Prospect":
        net, low, high, gross = (v * share for v in (self.net, self.low, self.high, self.gross))
        return Prospect(net, low, high, gross, self.orders * float(share), self.margin * share)

    def kept(self, net: Decimal) -> Decimal:
        return net * self.margin / self.net if self.margin > 0 else Decimal(0)


class Verdicts:
    """Looks into a doubt only when a verdict hangs on it."""

    def __init__(self, scope: Scope, now: Moment) -> None:
        self._scope, self._now = scope, now
        self._today = now.time.astimezone(scope.config.zone).date()
        self._filtered = [_DEPTHS[name] for name in scope.query.filters if name in _DEPTHS]
        self._depth = max([_DEPTHS[scope.by], *self._filtered])
        self._unseen = Unseen(scope, self._depth, self._today)

    def of(self, key: Hashable, sums: Row, prospect: Prospect | None) -> Row:
        """`prospect` leaves renewals out. There is none with too little history."""
        reason = self._reason(key, sums, prospect)
        return {"verdict": _VERDICTS.get(reason, "wait"), "reason": reason}

    def sums_without_renewals(self, key: Hashable) -> Row:
        fields = ("spend", "ad_tax", "orders", "gross_revenue", "net_revenue", "taxes", "profit")
        return {field: exact_sum(row[field] for row in self._days[key]) for field in fields}

    def _reason(self, key: Hashable, sums: Row, prospect: Prospect | None) -> Reason:
        # A late bank hides no sale, and a rate that is missing has its own reason.
        bank = bank_among(self._scope.config.sources)
        if any(source.trouble for source in self._scope.sources if source.name != bank):
            return "source_trouble"
        if not key:
            return "not_placed"
        if sums["lacks_rate"]:
            return "missing_rate"
        if sums["spend"] <= 0:
            return "no_spend"
        if prospect is None:
            is_unsold = self._unseen.leads(self._paths(key)).is_infinite()
            return "open_leads" if is_unsold else "too_little_history"
        cost = ad_cost(sums)
        reason = self._weigh(prospect, cost)
        if reason == "above_break_even":
            return self._against_scaling(key, prospect, cost) or reason
        if reason == "below_break_even":
            return self._against_cutting(key, prospect, cost) or reason
        return reason

    def _weigh(self, prospect: Prospect, cost: Decimal) -> Reason:
        """What the figures say, taken as they are."""
        # Were it just breaking even, its orders would be a Poisson count, of about this worth each.
        worth = float(prospect.gross + self._now.usual_payment) / (prospect.orders + 1)
        worth *= float(prospect.margin / prospect.gross) if prospect.margin > 0 else 1
        got, is_many = max(float(prospect.margin), 0) / worth, prospect.orders >= _FEW
        if prospect.kept(prospect.low) > cost:
            is_clear = is_many or gammainc(got, float(cost) / worth) < _LUCK
            is_enough = prospect.orders >= _FEWEST_TO_SCALE
            return "above_break_even" if is_clear and is_enough else "few_orders"
        if prospect.kept(prospect.high) < cost:
            is_clear = is_many or gammaincc(got + 1, float(cost) / worth) < _LUCK
            return "below_break_even" if is_clear else "few_orders"
        return "near_break_even"

    def _against_scaling(self, key: Hashable, prospect: Prospect, cost: Decimal) -> Reason | None:
        rows, (_, spent) = self._days[key], self._covered
        # Sales that no ad brought have no channel whose spend could be missing.
        uncovered = (
            row for row in rows if row["day"] not in spent.get(row["channel"] or "", spent[""])
        )
        sold = exact_sum(row["gross_revenue"] + row["pending"] for row in rows)
        outside = exact_sum(row["gross_revenue"] + row["pending"] for row in uncovered)
        prospect = prospect.part(1 - outside / sold) if outside else prospect
        if self._weigh(prospect, cost) != "above_break_even":
            return "spend_gap"
        prospect = prospect.part(1 - self._twice(self._doubled_sales, prospect.gross))
        return "double_counting" if self._weigh(prospect, cost) != "above_break_even" else None

    def _against_cutting(self, key: Hashable, prospect: Prospect, cost: Decimal) -> Reason | None:
        rows, (sold, _) = self._days[key], self._covered
        early = exact_sum(ad_cost(row) for row in rows if row["day"] > self._today)
        unsold = exact_sum(
            ad_cost(row) for row in rows if row["day"] <= self._today and row["day"] not in sold
        )
        twice = (cost - early - unsold) * self._twice(self._doubled_spend, cost)
        doubts: dict[Reason, Decimal] = {
            "spend_ahead_of_sales": early,
            "sales_gap": unsold,
            "double_counting": twice,
        }
        for reason, amount in doubts.items():
            cost -= amount
            if self._weigh(prospect, cost) != "below_break_even":
                return reason
        short, paths = cost - prospect.kept(prospect.net), self._paths(key)
        if (leads := self._unseen.leads(paths)) >= short:
            return "open_leads"
        # A total holds the unplaced sales already, but for those that a filter has taken out.
        depth = max(self._filtered, default=None) if key == TOTAL else self._depth
        sales = 0 if depth is None else self._unseen.sales(paths, depth)
        if leads + sales >= short:
            return "open_leads" if leads > sales else "untracked_sales"
        return None

    def _twice(self, pairs: list[Row], amount: Decimal) -> Decimal:
        """The most of `amount` that can be copies."""
        most = Decimal(len(pairs)) / (len(pairs) + 1)
        if not amount or any(row["currency"] != self._scope.config.currency for row in pairs):
            return most
        return min(exact_sum(row["amount"] for row in pairs) / amount, most)

    def _paths(self, key: Hashable) -> set[Path]:
        return {path_of(row, self._depth) for row in self._days[key]}

    @cached_property
    def _days(self) -> dict[Hashable, list[Row]]:
        first = self._scope.first_day or date.min
        if self._scope.query.filters:
            days = {"since": first, "exact_from": first}
            rows = self._scope.rows(__file__, "daily_places", depth=self._depth, **days)
        else:
            rows = [row for row in self._unseen.rows if row["day"] >= first]
        by_key: dict[Hashable, list[Row]] = defaultdict(list, {TOTAL: rows})
        for row in rows:
            by_key[row[LEVELS[self._scope.by]]].append(row)
        return by_key

    @cached_property
    def _covered(self) -> tuple[set[date], dict[str, set[date]]]:
        """As `covered_days`, and the days that have a sale or spend outside their file's span."""
        scope = self._scope
        sold, spent = covered_days(scope, scope.first_day or date.min, scope.last_day or date.max)
        for row in self._days[TOTAL]:
            if row["has_sales"]:
                sold.add(row["day"])
            if row["spend"]:
                spent[""].add(row["day"])
                spent[row["channel"] or ""].add(row["day"])
        return sold, spent

    @cached_property
    def _doubled_sales(self) -> list[Row]:
        return doubled_sales(self._scope)

    @cached_property
    def _doubled_spend(self) -> list[Row]:
        return doubled_spend(self._scope)
