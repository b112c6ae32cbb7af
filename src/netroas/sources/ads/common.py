"""What the ad platforms share: a day is its ads' rows, held against the platform's own total."""

import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import ClassVar, TypeVar
from zoneinfo import ZoneInfo

from netroas.records import AccountTotal, Record, Spend, values
from netroas.sources.base import Account, ApiSource, Json, Raw, S, Settings, Window
from netroas.sources.http.client import MaybeTooBigError, TooBigError
from netroas.support import clock
from netroas.support.errors import BadRecordError, InvalidValueError, SourceError
from netroas.support.translation import t

T = TypeVar("T")

# Platforms round each ad by itself, so their rows can miss their own total by this much.
ROUNDING = Decimal("0.05")
_MOST_DAYS_A_CALL = 30
# After these, asking for less may work.
TOO_MUCH = (TooBigError, MaybeTooBigError)
# How often the scheduler reads today alone, between the runs of `schedule`. Zero is never.
TODAY_EVERY = timedelta(minutes=15)


class AdSettings(Settings, kw_only=True, frozen=True):
    """Spend and conversions are restated for 28 days."""

    sweep: timedelta = timedelta(days=30)
    final_after: timedelta = timedelta(days=28)
    today_every: timedelta = TODAY_EVERY


class AdSource(ApiSource[S]):
    finds_changes = "days"
    provides = "spend"
    window_days = 15
    lists_accounts = True
    channel: ClassVar[str]
    # Meta and Google refuse a day older than 37 months. This stays a few days inside that.
    history: ClassVar[timedelta | None] = timedelta(days=1120)

    @abstractmethod
    def ad_rows(self, first: date, last: date) -> list[Json]:
        """Every ad's row for each of these days. On `TOO_MUCH`, fewer days are asked for."""

    @abstractmethod
    def total_rows(self, first: date, last: date) -> list[Json]:
        """Likewise, the rows that add up to all that the account spent."""

    @abstractmethod
    def identify(self, row: Json) -> tuple[str | None, Hashable]:
        """A row's ISO day, and what tells it from the other rows of that day."""

    @abstractmethod
    def figures(self, row: Json) -> Json:
        """The fields of `Spend` that a row of either kind gives."""

    def connected_to(self, account: str, currency: str | None, zone: str | None) -> Account:
        """What `connect` returns."""
        zone = self.settings.timezone or zone
        if not (currency and zone):
            raise SourceError(
                "The platform gave no currency or zone for {id}. Check account.", id=account
            )
        self._currency = currency
        oldest = clock.today(ZoneInfo(zone)) - self.history if self.history else None
        return Account(id=account, timezone=zone, history_from=oldest)

    def extract(self, window: Window) -> Iterator[Raw]:
        for days in batches(window.days, _MOST_DAYS_A_CALL):
            # Totals come second, so that a day still running never has more in its ads.
            ads = self._by_day(self.ad_rows, days)
            totals = self._by_day(self.total_rows, days)
            for day in map(str, days):
                about = {"day": day, "timezone": window.zone.key, "currency": self._currency}
                yield Raw(day, {**about, "rows": ads.pop(day), "totals": totals.pop(day)})

    def normalise(self, payload: Json) -> Iterator[Record | BadRecordError]:
        ads, bad_ads = self._read(payload, "rows")
        totals, bad_totals = self._read(payload, "totals")
        yield from ads
        yield from bad_ads + bad_totals
        if not bad_totals:
            totals = self.whole_account(ads, totals)
            yield from self.remainders(ads, totals)
            yield AccountTotal(day=date.fromisoformat(payload["day"]), spend=spend_of(totals))

    def whole_account(self, ads: list[Spend], totals: list[Spend]) -> list[Spend]:
        """Those of `totals` that add up to the account's spend, each part of it once."""
        return totals

    def remainders(self, ads: list[Spend], totals: list[Spend]) -> Iterator[Spend]:
        """What was spent and no ad explains, a rejected row's spend too."""
        unallocated = spend_of(totals) - spend_of(ads)
        if totals and unallocated > ROUNDING:
            total = totals[0]
            yield Spend(
                day=total.day,
                spend=unallocated,
                currency=total.currency,
                timezone=total.timezone,
                channel=total.channel,
            )

    def _by_day(
        self, fetch: Callable[[date, date], list[Json]], days: Sequence[date]
    ) -> dict[str, list[Json]]:
        found: dict[str, dict[str, Json]] = {str(day): {} for day in days}
        for row in in_halves(lambda some: fetch(some[0], some[-1]), days):
            day, key = self.identify(row)
            if not re.fullmatch(r"\d{4}-\d\d-\d\d", day or ""):
                # It has to be kept on some day, to be rejected there.
                day, key = str(days[0]), (day, key)
            if day in found:
                found[day][str(key)] = row
        return {day: [rows[key] for key in sorted(rows)] for day, rows in found.items()}

    def _read(self, payload: Json, part: str) -> tuple[list[Spend], list[BadRecordError]]:
        good, bad = [], []
        for row in payload[part]:
            day, key = self.identify(row)
            try:
                if day != payload["day"]:
                    raise BadRecordError("{value} is not a day", value=repr(day))
                spend = Spend(
                    day=date.fromisoformat(payload["day"]),
                    currency=values.required(values.currency(payload["currency"]), "currency"),
                    timezone=payload["timezone"],
                    channel=self.channel,
                    **self.figures(row),
                )
                if part == "rows":
                    values.required(spend.ad_id, "ad_id")
                good.append(spend)
            except BadRecordError as error:
                what = t("ad {id}", id=key) if part == "rows" else t("the total")
                bad.append(BadRecordError(f"{what}: {error}"))
        return good, bad


def spend_of(rows: list[Spend]) -> Decimal:
    return sum((row.spend for row in rows), Decimal(0))


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_halves(fetch: Callable[[Sequence[T]], list[Json]], items: Sequence[T]) -> list[Json]:
    """The rows of all `items`, asked for in ever smaller parts while they are too much."""
    try:
        return fetch(items)
    except TOO_MUCH:
        if len(items) == 1:
            raise
    middle = len(items) // 2
    return in_halves(fetch, items[:middle]) + in_halves(fetch, items[middle:])


def account_number(account: str | int, example: str = "1234", key: str = "account") -> str:
    """The digits of an account's id, however its platform's pages print it."""
    digits = re.sub(r"^(act_|properties/)|[-\s]", "", str(account).strip())
    if not re.fullmatch("[0-9]+", digits):
        raise InvalidValueError(
            "{key} is {value}, but must be an id such as {example}",
            key=key,
            value=repr(account),
            example=example,
        )
    return digits
