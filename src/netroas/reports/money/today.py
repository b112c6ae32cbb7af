"""The day so far: its sales by hour against yesterday's, and how fresh each side is."""

from datetime import date, datetime, timedelta
from decimal import Decimal

from msgspec import Struct

from netroas.reports.health.readings import Reading, readings
from netroas.reports.scope import Query, Scope
from netroas.sources.webhooks import takes_webhooks
from netroas.support import clock
from netroas.support.identities import discreet
from netroas.support.money import cents, exact_sum
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row

_DAY = timedelta(days=1)
_LATEST = 5


class Freshness(Struct):
    # The oldest of the sources' last readings of today. None if no source has read it.
    read_at: datetime | None
    unread: list[str]


class Today(Struct, kw_only=True):
    orders: int
    sold: Decimal
    # What yesterday had sold by the time of day up to which today's sales are read, if it is known.
    sold_before: Decimal | None
    # Gross revenue in each hour, from 0 to 23.
    hours: list[Decimal]
    hours_before: list[Decimal]
    sales: Freshness
    spend: Freshness
    latest: list[Row]


def today(warehouse: Warehouse, filters: dict[str, list[str]]) -> Today:
    config = warehouse.config
    day = clock.today(config.zone)
    with warehouse.reading() as session:
        query = Query(first_day=day - _DAY, last_day=day, filters=filters)
        scope = Scope(session, config, query, "hour")
        awaited = [each for each in readings(session, scope.sources) if each.is_awaited]
        sales, spend = (_freshness(scope, awaited, kind, day) for kind in ("sales", "spend"))
        cutoff = (sales.read_at or clock.now()).astimezone(config.zone) - _DAY
        sums = scope.rows(__file__, cutoff=cutoff)
        latest = scope.rows(__file__, "latest_sales", most=_LATEST)
    own, before = ([row for row in sums if row["day"] == each] for each in (day, day - _DAY))
    is_new = any(each.first_heard and each.first_day in (day, day - _DAY) for each in awaited)
    has_hours = before and all(row["hour"] is not None for row in before)
    is_comparable = sales.read_at and has_hours and not is_new
    return Today(
        orders=sum(row["orders"] for row in own),
        sold=_sum(own, "gross_revenue"),
        sold_before=_sum(before, "by_cutoff") if is_comparable else None,
        hours=_by_hour(own),
        hours_before=_by_hour(before),
        sales=sales,
        spend=spend,
        latest=discreet(latest),
    )


def _freshness(scope: Scope, awaited: list[Reading], provides: str, day: date) -> Freshness:
    def read_at(reading: Reading) -> datetime | None:
        time = reading.time_of_reading(day)
        settings = scope.config.sources.get(reading.source.name)
        # Between its syncs, webhooks keep it up to date.
        return clock.now() if time and settings and takes_webhooks(settings) else time

    times = {each.source.name: read_at(each) for each in awaited if each.provides == provides}
    unread = [name for name, time in times.items() if time is None]
    return Freshness(min(filter(None, times.values()), default=None), unread)


def _by_hour(rows: list[Row]) -> list[Decimal]:
    return [_sum([row for row in rows if row["hour"] == n], "gross_revenue") for n in range(24)]


def _sum(rows: list[Row], field: str) -> Decimal:
    return cents(exact_sum(row[field] for row in rows))
