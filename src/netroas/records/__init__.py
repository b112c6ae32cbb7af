"""The canonical records: the only words that the stages share.

`None` always means "this version does not say", never zero. Building a record that makes no sense
raises `BadRecordError`.
"""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal, get_args

from msgspec import Struct

from netroas.records.goods import Item, UnitCost, check_cost
from netroas.support.errors import BadRecordError

# In order of progress; the last four are captured.
Status = Literal["pending", "failed", "paid", "disputed", "refunded", "charged_back"]
Method = Literal["card", "pix", "boleto", "other"]
OrderKind = Literal["main", "bump", "upsell", "renewal"]
STATUSES: tuple[Status, ...] = get_args(Status)

MAX_MONEY = Decimal("999999999999.999999")
FIRST_YEAR, LAST_YEAR = 1980, 2100


class Tracked(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What an order or a sign-up tells of where it came from, and of when."""

    campaign_id: str | None = None
    adset_id: str | None = None
    ad_id: str | None = None
    utm_source: str | None = None
    utm_medium: str | None = None
    utm_campaign: str | None = None
    utm_content: str | None = None
    utm_term: str | None = None
    src: str | None = None
    sck: str | None = None
    xcod: str | None = None
    utm_id: str | None = None
    landing_page_url: str | None = None
    is_date_only: bool | None = None  # so its time of creation is a noon that means nothing


class Lead(Tracked, kw_only=True):
    """One sign-up."""

    customer: str
    created_at: datetime


class Order(Tracked, kw_only=True):
    """One version of an order. Only a true order record has `ordered_at`."""

    order_id: str | None = None
    order_alias: str | None = None  # another id by which a gateway may refer to it
    # The ids under which a shop's gateway knows its payments, parted by spaces. The gateway may
    # have one as its payment's id, or as its order's.
    payment_references: str | None = None
    ordered_at: datetime | None = None
    updated_at: datetime | None = None
    customer: str | None = None
    product: str | None = None
    kind: OrderKind | None = None
    parent_order_id: str | None = None
    affiliate: str | None = None
    # What delivering the order cost the seller, not what the buyer paid for it. It is in the
    # payment's `currency`, or in the project's where this version has none.
    seller_shipping_cost: Decimal | None = None

    def __post_init__(self) -> None:
        check_cost(self.seller_shipping_cost)
        if not self.order_id:
            raise BadRecordError("the order has no id")
        _check_times(self.ordered_at, self.updated_at)


class Payment(Order, kw_only=True):
    """One version of a payment, with whatever it tells about its order."""

    payment_id: str
    payment_alias: str | None = None  # another id of it. Versions under either are one payment
    status: Status
    method: Method | None = None
    created_at: datetime | None = None
    paid_at: datetime | None = None
    refunded_at: datetime | None = None
    charged_back_at: datetime | None = None
    currency: str | None = None
    amount: Decimal | None = None
    refunded_amount: Decimal | None = None
    chargeback_amount: Decimal | None = None
    fee: Decimal | None = None
    fee_currency: str | None = None  # the payment's own when empty
    commission: Decimal | None = None
    commission_currency: str | None = None  # likewise
    # What the source says that the seller receives, before any refund. It is held against
    # `amount - fee - commission` and enters no figure. Empty if one of those was derived from it.
    gateway_net: Decimal | None = None
    net_currency: str | None = None  # the payment's own when empty
    # Set by a ledger that lists each movement by itself. The refund, chargeback and fee are then
    # this movement's share, and distinct movements of one payment add up.
    movement: str | None = None
    # Set by a webhook that may know the sale less well than an API or a file. Their order, times of
    # creation and payment, customer and affiliate then win; their kind too, if the order is larger.
    is_event: bool | None = None
    # Its update time has no seconds, so within a minute the version that is further along wins.
    is_timed_to_minute: bool | None = None

    def __post_init__(self) -> None:
        if not self.payment_id:
            raise BadRecordError("the payment has no id")
        if self.status not in STATUSES:
            raise BadRecordError("unknown status {value}", value=repr(self.status))
        amounts = (self.amount, self.refunded_amount, self.chargeback_amount)
        for value in amounts:
            if value is not None and value < 0:
                raise BadRecordError("the amount {value} is negative", value=value)
        for value in (*amounts, self.fee, self.commission, self.gateway_net):
            if value is not None and abs(value) > MAX_MONEY:
                raise BadRecordError("{value} is not an amount", value=value)
        if self.amount is not None and not self.currency:
            raise BadRecordError("the amount has no currency")
        check_cost(self.seller_shipping_cost)
        _check_times(self.created_at, self.updated_at, self.paid_at, self.ordered_at)


class Spend(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One day of one ad, or of whatever level the source has. No ids or names means the account."""

    day: date
    spend: Decimal
    currency: str
    timezone: str
    channel: str | None = None
    campaign_id: str | None = None
    campaign: str | None = None
    adset_id: str | None = None
    adset: str | None = None
    ad_id: str | None = None
    ad: str | None = None
    impressions: int | None = None
    clicks: int | None = None
    platform_purchases: Decimal | None = None
    platform_revenue: Decimal | None = None
    # The range of the file row that this day was spread from.
    spread_from: date | None = None
    spread_to: date | None = None


class AccountTotal(Struct, kw_only=True, gc=False):
    """What the platform itself says that the whole account spent on a day."""

    day: date
    spend: Decimal


class Rate(Struct, kw_only=True, gc=False):
    """How much of the project's currency one unit of `currency` is worth, from `day` on."""

    day: date
    currency: str
    rate: Decimal


class Traffic(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One day of site visits from one origin."""

    day: date
    timezone: str
    sessions: int
    engaged_sessions: int | None = None
    purchases: Decimal | None = None
    campaign_id: str | None = None
    utm_source: str | None = None
    utm_medium: str | None = None
    utm_campaign: str | None = None


class SearchStat(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One day of organic search, for one query, one page, or (with neither) the whole site.

    The three levels overlap, and are never added to each other.
    """

    day: date
    timezone: str
    clicks: int
    impressions: int
    position: Decimal
    query: str | None = None
    page: str | None = None


class LeftOut(Struct, frozen=True, gc=False):
    """Something that a platform lists and that rightly counts nowhere, such as a test order."""

    key: str
    reason: str


Record = Order | Item | UnitCost | Lead | Spend | AccountTotal | Rate | Traffic | SearchStat


def _check_times(*times: datetime | None) -> None:
    for time in times:
        if time is not None and not (time.tzinfo and FIRST_YEAR <= time.year < LAST_YEAR):
            raise BadRecordError(
                "the time {time} has no zone, or an unlikely year", time=time.isoformat()
            )
