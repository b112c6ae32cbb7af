"""What netroas.toml may say."""

import re
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from netroas.records import FIRST_YEAR, LAST_YEAR, Method
from netroas.records.goods import MAX_COST
from netroas.records.values import TRACKING_FIELDS
from netroas.settings.alerts import Alerts
from netroas.sources.base import Settings
from netroas.support.errors import InvalidValueError, UsageError
from netroas.support.translation import Language


class Tax(Struct, frozen=True, kw_only=True):
    rate: Decimal
    since: date = date.min

    def __post_init__(self) -> None:
        if not (self.rate.is_finite() and 0 <= self.rate < 1):
            raise InvalidValueError("rate is a share, so 6% is 0.06, not {rate}.", rate=self.rate)


class AdTax(Tax, frozen=True, kw_only=True):
    channel: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.channel and self.source:
            raise InvalidValueError("Give channel or source, not both.")


class ProductCost(Struct, frozen=True, kw_only=True):
    product: str | None = None
    sku: str | None = None
    per_unit: Decimal | None = None
    per_order: Decimal | None = None
    since: date = date.min

    def __post_init__(self) -> None:
        if self.per_unit is None and self.per_order is None:
            raise InvalidValueError("Give a cost per unit, or one per order.")
        if self.sku and self.product:
            raise InvalidValueError("Give sku or product, not both.")
        check_amounts(per_unit=self.per_unit, per_order=self.per_order)


class ShippingCost(Struct, frozen=True, kw_only=True):
    per_order: Decimal
    source: str | None = None
    product: str | None = None
    since: date = date.min

    def __post_init__(self) -> None:
        check_amounts(per_order=self.per_order)


class Fee(Tax, frozen=True, kw_only=True):
    rate: Decimal = Decimal(0)
    fixed: Decimal = Decimal(0)
    source: str | None = None
    method: Method | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_amounts(fixed=self.fixed)


class Expense(Struct, frozen=True, kw_only=True):
    name: str
    per_month: Decimal | None = None
    since: date | None = None
    until: date | None = None
    amount: Decimal | None = None
    day: date | None = None

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise InvalidValueError("An expense needs a name.")
        is_monthly = self.per_month is not None and self.since
        is_single = self.amount is not None and self.day
        if not (
            (is_monthly and self.amount is None and not self.day)
            or (is_single and self.per_month is None and not (self.since or self.until))
        ):
            raise InvalidValueError(
                "An expense is either an amount per month with its first day (per_month, since), "
                "or one amount with its day (amount, day)."
            )
        if self.since and self.until and self.since > self.until:
            raise InvalidValueError("The last day is before the first.")
        for day in filter(None, (self.since, self.day)):
            if not FIRST_YEAR <= day.year < LAST_YEAR:
                raise InvalidValueError(
                    "Choose a day from {first} to {last}.", first=FIRST_YEAR, last=LAST_YEAR - 1
                )
        check_amounts(per_month=self.per_month, amount=self.amount)


class Costs(Struct, frozen=True):
    sales_tax: list[Tax] = []
    ad_tax: list[AdTax] = []
    product: list[ProductCost] = []
    shipping: list[ShippingCost] = []
    fee: list[Fee] = []
    expense: list[Expense] = []


class Rule(Struct, frozen=True, kw_only=True):
    when: dict[str, str | int]
    channel: str | None = None
    campaign: str | int | None = None
    adset: str | int | None = None
    ad: str | int | None = None
    since: date | None = None
    until: date | None = None
    override: bool = False

    def __post_init__(self) -> None:
        known = (*TRACKING_FIELDS, "product", "affiliate")
        for field in self.when.keys() - known:
            raise InvalidValueError(
                "when cannot ask for {field}. Use: {known}", field=field, known=", ".join(known)
            )
        if not self.when or not (self.names_ad or (self.channel or "").strip()):
            raise InvalidValueError("a rule needs a when, and a campaign, adset, ad or channel")
        if self.since and self.until and self.since > self.until:
            raise InvalidValueError("a rule's since is after its until")

    @property
    def names_ad(self) -> bool:
        return any((self.campaign, self.adset, self.ad))


class Attribution(Struct, frozen=True, kw_only=True):
    lead_window: timedelta = timedelta(days=90)
    lead_pick: Literal["last", "first"] = "last"
    rule: list[Rule] = []


class Config(Struct, frozen=True, kw_only=True):
    name: str = "default"
    timezone: str = "America/Sao_Paulo"
    currency: str = "BRL"
    language: Language = "en"
    database_env: str = "NETROAS_DATABASE"
    # Where platforms reach the webhooks. It is only shown, and never called.
    public_address: str | None = None
    sources: dict[str, Settings] = {}
    # For each source whose order ids refer to another's, that other source.
    order_links: dict[str, str] = {}
    alerts: Alerts = msgspec.field(default_factory=Alerts)
    attribution: Attribution = msgspec.field(default_factory=Attribution)
    costs: Costs = msgspec.field(default_factory=Costs)

    def __post_init__(self) -> None:
        check_zone(self.timezone)
        if self.public_address and not re.fullmatch(r"https://[\w.:/-]+", self.public_address):
            raise InvalidValueError("public_address must look like https://shop.example.com")
        if not re.fullmatch("[A-Z]{3}", self.currency):
            raise InvalidValueError(
                'currency is a code such as "BRL", not {code!r}.', code=self.currency
            )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def check_amounts(**amounts: Decimal | None) -> None:
    for key, amount in amounts.items():
        if amount is not None and not (amount.is_finite() and 0 <= amount < MAX_COST):
            raise InvalidValueError("{key} cannot be {amount}.", key=key, amount=amount)


def check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UsageError(
            '{name!r} is not a time zone. Use a name such as "America/Sao_Paulo".', name=name
        ) from None
