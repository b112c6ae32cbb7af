"""A period's complete days, against the same days of the period before."""

from datetime import date, timedelta
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from netroas.records import FIRST_YEAR
from netroas.reports.health.maturity import Coverage
from netroas.reports.money import roas
from netroas.reports.money.figures import figures
from netroas.reports.periods import period_of
from netroas.reports.scope import Body, Scope
from netroas.support.clock import each_day
from netroas.support.money import ratio
from netroas.warehouse.commit import ALL_DAYS
from netroas.warehouse.engines.base import Row

Days = tuple[date, date]

_DAY = timedelta(days=1)


class Comparison(Struct):
    """Each side has its `from` and `to`, and the fields of a `roas` total."""

    now: Row
    before: Row

    def difference(self, field: str) -> Decimal | float | None:
        now, before = self.now[field], self.before[field]
        return None if now is None or before is None else round(now - before, 2)

    def growth(self, field: str) -> float | None:
        return ratio(self.now[field] - self.before[field], self.before[field])


def compared(
    daily: list[Row], period: Days, coverage: Coverage, grain: str = "day"
) -> Comparison | None:
    """None unless both sides were read in full: half a day against a whole one is no drop."""
    first, last = period
    short = (day for day in each_day(*period) if coverage.maturity(day, day) == "incomplete")
    through = next((period_of(day, grain) for day in short), last + _DAY) - _DAY
    shift = last - first + _DAY
    if through < first or (first - shift).year < FIRST_YEAR:
        return None
    earlier = first - shift, through - shift
    if not within(daily, earlier) or coverage.maturity(*earlier) == "incomplete":
        return None

    def side(days: Days) -> Row:
        total = figures(within(daily, days))
        return {"from": days[0], "to": days[1], "maturity": coverage.maturity(*days), **total}

    return Comparison(side((first, through)), side(earlier))


def roas_with_comparison(scope: Scope) -> Body:
    """`roas` by what suits the period's length, with its `channels` and its `comparison`.

    All are from one statement, which takes longer to plan than to run.
    """
    first, last = scope.first_day, scope.last_day
    if not (first and last):
        return replace(roas.build(scope), extra={"channels": [], "comparison": None})
    length = (last - first).days + 1
    scope.by = "day" if length <= 92 else "week" if length <= 730 else "month"
    daily = roas.summed(scope, by="daily_channel", first_day=start_before(first, last))
    own = within(daily, (first, last))
    comparison = compared(daily, (first, last), scope.coverage, scope.by)
    extra = {"by": scope.by, "channels": roas.channel_rows(own), "comparison": comparison}
    return replace(roas.body_of(scope, own), extra=extra)


def start_before(first: date, last: date) -> date:
    """The first day of the period before this one."""
    return max(first - (last - first) - _DAY, ALL_DAYS[0])


def within(daily: list[Row], days: Days) -> list[Row]:
    return [row for row in daily if days[0] <= row["day"] <= days[1]]
