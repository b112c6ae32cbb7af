"""What a row may have earned beyond its figures: sales that name no ad, and leads yet to buy."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from netroas.models import untracked
from netroas.models.untracked import Ad, Calendar, Series
from netroas.records.channels import AD_CHANNELS
from netroas.reports.money.gaps import covered_days
from netroas.reports.scope import Scope
from netroas.support.clock import each_day
from netroas.support.money import exact_sum
from netroas.warehouse.engines.base import Row, Session, sql_file
from netroas.warehouse.keeping import kept

# The column that holds the key of each level, from the widest.
LEVELS = {"channel": "channel", "campaign": "campaign_key", "adset": "adset_key", "ad": "ad_key"}
_WHOLE_PATH = itemgetter(*LEVELS.values())
# How far before the period to look for what is usual.
_LOOK_BACK = timedelta(days=60)
# With fewer, the leads have not yet been sold to.
_LEAST_BUYERS = 5
# How much of what is pending and unplaced is taken to be paid.
_PAID = Decimal("0.5")

# A key per level, as far as they are known.
Path = tuple[str | None, ...]


class Pool(NamedTuple):
    """Sales that stop short of the level, and say the same of their origin."""

    path: Path
    clue: str


class Unseen:
    """Looks at the whole shop, so that a filter does not hide what would save a row."""

    def __init__(self, scope: Scope, depth: int, today: date) -> None:
        self._scope, self._depth, self._today = scope, depth, today

    def leads(self, paths: set[Path]) -> Decimal:
        """What these places' leads could leave. It has no limit before any has been sold to."""
        return exact_sum(self._lead_margins.get(path, Decimal(0)) for path in paths)

    def sales(self, paths: set[Path], depth: int) -> Decimal:
        """The margin of the sales, unplaced at `depth`, that might well be these places' own."""
        shares: dict[Pool, float] = defaultdict(float)
        for path in paths:
            for pool, claim in self._claims.get(path, {}).items():
                if pool.path[depth] is None:
                    shares[pool] += claim
        return exact_sum(Decimal(min(s, 1)) * self._margins[pool] for pool, s in shares.items())

    @cached_property
    def _lead_margins(self) -> dict[Path, Decimal]:
        margins: dict[Path, Decimal] = defaultdict(Decimal)
        for place, margin in self._sign_ups().items():
            path = place[: self._depth + 1]
            if path[-1] is not None:
                margins[path] += margin
            elif _campaign_of(place):
                # A lead that names only the campaign is shared among its ads by their spend.
                spend = {p: self._spend[p] for p in self._ads_within(path) if p in self._spend}
                whole = sum(spend.values())
                for own, spent in spend.items():
                    margins[own] += margin * Decimal(spent / whole)
        return margins

    def _sign_ups(self) -> dict[Path, Decimal]:
        """What the period's open leads are worth, and what its others bought after it."""
        scope, margins = self._scope, defaultdict[Path, Decimal](Decimal)
        first, last = scope.first_day or date.min, scope.last_day or date.max
        window = scope.config.attribution.lead_window.days
        for row in kept(scope.session, _open_leads, self._today, window):
            if first <= row["day"] <= last < (row["bought_on"] or date.max):
                margins[path_of(row, len(LEVELS) - 1)] += row["margin"] + _worth_of_open_leads(row)
        return margins

    @cached_property
    def rows(self) -> list[Row]:
        """The whole shop's days and places, from some time before the period."""
        first = self._scope.first_day or date.min
        since = first - min(_LOOK_BACK, first - date.min)
        # With no filter, the verdicts take their own days from these.
        days = {"since": since, "exact_from": date.max if self._scope.query.filters else first}
        return self._scope.rows(__file__, "daily_places", filters="{}", depth=self._depth, **days)

    @cached_property
    def _days(self) -> dict[date, int]:
        days = [row["day"] for row in self.rows]
        return {day: n for n, day in enumerate(each_day(min(days), max(days)))}

    @cached_property
    def _calendar(self) -> Calendar:
        days, first = list(self._days), self._scope.first_day or date.min
        sold, spent = covered_days(self._scope, days[0], days[-1])
        sold |= {row["day"] for row in self.rows if row["has_sales"]}
        both = sold & set().union(*spent.values())
        masks = (
            [day >= first for day in days],
            *([d in own for d in days] for own in (sold, both)),
        )
        return Calendar(*map(np.array, masks))

    @cached_property
    def _places(self) -> dict[Path, list[Row]]:
        places = defaultdict(list)
        for row in self.rows:
            if (path := path_of(row, self._depth))[-1] is not None:
                places[path].append(row)
        return places

    @cached_property
    def _ads(self) -> dict[Path, Ad]:
        fields = ("rough_spend", "rough_revenue", "orders")
        return {
            path: Ad(*(self._series(rows, field) for field in fields))
            for path, rows in self._places.items()
            if any(row["rough_spend"] for row in rows)
        }

    @cached_property
    def _spend(self) -> dict[Path, float]:
        """Of the places that spent in the period."""
        period = self._calendar.period
        sums = {path: float(ad.spend[period].sum()) for path, ad in self._ads.items()}
        return {path: spend for path, spend in sums.items() if spend > 0}

    @cached_property
    def _pools(self) -> dict[Pool, list[Row]]:
        pools = defaultdict(list)
        for row in self.rows:
            if row["has_sales"] and row["clue"] != "elsewhere":
                path = path_of(row, self._depth)
                # An id that no spend knows may be that of a place whose export had no ids.
                known = tuple(None if _is_stray(key) else key for key in path)
                if known[-1] is None:
                    pools[Pool(known, "id" if _is_stray(path[-1]) else row["clue"])].append(row)
        return pools

    @cached_property
    def _margins(self) -> dict[Pool, Decimal]:
        first = self._scope.first_day or date.min
        return {
            pool: max(
                exact_sum(r["margin"] + r["pending"] * _PAID for r in rows if r["day"] >= first),
                Decimal(0),
            )
            for pool, rows in self._pools.items()
        }

    @cached_property
    def _claims(self) -> dict[Path, dict[Pool, float]]:
        claims: dict[Path, dict[Pool, float]] = defaultdict(dict)
        for pool in filter(self._margins.get, self._pools):
            for path, claim in self._claims_on(pool).items():
                claims[path][pool] = claim
        return claims

    @cached_property
    def _by_campaign(self) -> dict[str | None, list[Path]]:
        paths = defaultdict(list)
        for path in self._ads:
            paths[_campaign_of(path)].append(path)
        return paths

    def _ads_within(self, wider: Path) -> list[Path]:
        campaign = _campaign_of(wider)
        paths = self._by_campaign[campaign] if campaign else self._ads
        return [path for path in paths if _lies_within(path, wider)]

    def _claims_on(self, pool: Pool) -> dict[Path, float]:
        """The share of it that each place may well have brought. They may add up to over one."""
        days, rows = self._calendar, self._pools[pool]
        peers = {
            path: self._ads[path]
            for path in self._ads_within(pool.path)
            if not (pool.clue == "id" and any(row["has_id"] for row in self._places[path]))
        }
        running = {path: ad for path, ad in peers.items() if path in self._spend}
        revenue = self._series(rows, "rough_revenue")
        if not (running and (whole := float(revenue[days.period].sum()))):
            return {}
        ads = Ad(*(np.sum(series, axis=0) for series in zip(*peers.values(), strict=True)))
        is_link = pool.clue in ("link", "id")
        dark = {path for path, ad in running.items() if untracked.is_dark(ad, ads, days)}
        alone = {
            path: whole
            if is_link
            else untracked.lost_by_one(revenue, ad, ads, days, is_dark=path in dark)
            for path, ad in running.items()
        }
        # What a place with no sales of its own explains is not there for the others.
        taken = min(
            sum(untracked.usual_revenue(running[path], ads, days) for path in dark),
            max((alone[path] for path in dark), default=0),
        )
        by_all = whole - taken
        if pool.clue == "nothing":
            broken = untracked.spread_over_dark_days(taken, [running[p] for p in dark], ads, days)
            by_all = untracked.lost_by_all(revenue - broken, ads, days)
        return {
            path: max(
                alone[path] - (0 if path in dark else taken),
                by_all * untracked.fair_share(ad, ads, days),
            )
            / whole
            for path, ad in running.items()
        }

    def _series(self, rows: list[Row], field: str) -> Series:
        days = [self._days[row["day"]] for row in rows]
        values = [row[field] for row in rows]
        return np.bincount(days, values, len(self._days)).astype(np.float64)


def _open_leads(session: Session, today: date, window_days: int) -> list[Row]:
    if not session.value("select control.has_leads()"):
        return []
    query = sql_file(__file__, "open_leads")
    return session.rows(query, today=today, window_days=window_days, least_buyers=_LEAST_BUYERS)


def _worth_of_open_leads(row: Row) -> Decimal:
    if not row["seasoned_leads"]:
        return Decimal("Infinity" if row["open_leads"] else 0)
    each = max(row["seasoned_margin"] or 0, Decimal(0)) / row["seasoned_leads"]
    return Decimal(row["open_leads"] * each)


def path_of(row: Row, depth: int) -> Path:
    path: Path = _WHOLE_PATH(row)
    return path[: depth + 1]


def _campaign_of(path: Path) -> str | None:
    return path[1] if len(path) > 1 else None


def _is_stray(key: str | None) -> bool:
    return key is not None and key.startswith("?")


def _lies_within(path: Path, wider: Path) -> bool:
    channel, *keys = wider
    # Spend that names no channel may be any ad channel's.
    is_on_channel = channel in (None, path[0]) or (path[0] is None and channel in AD_CHANNELS)
    return is_on_channel and all(k in (None, own) for k, own in zip(keys, path[1:], strict=True))
