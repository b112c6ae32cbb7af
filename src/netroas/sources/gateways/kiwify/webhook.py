"""Kiwify's webhook: the whole sale, in other words than the API's, and timed to the minute."""

import hmac
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from netroas.records import LeftOut, Payment
from netroas.sources.base import Json
from netroas.sources.gateways.common import ZERO, cents, clock_zone, time_at
from netroas.sources.gateways.kiwify.payment import payment_of
from netroas.sources.http.payloads import dig, entries, key_of, mapping, word
from netroas.sources.webhooks import Delivery, Pushed, W, WebhookSource, json_body, matches
from netroas.support.translation import t

RENEWED = "subscription_renewed"
TEST_SALE = "Example product", "johndoe@example.com"


class KiwifyWebhook(WebhookSource[W]):
    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Kiwify, open Apps > Webhooks and create one with this address, for all products "
            "and all events. The secret is the token shown there."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        signed = hmac.digest(secret.encode(), delivery.body, "sha1")
        return matches(delivery.query.get("signature"), signed.hex())

    def event_of(self, delivery: Delivery) -> Json:
        body = json_body(delivery)
        event = mapping(body, "order") or body
        # The link signs the buyer in.
        return {key: event[key] for key in event.keys() - {"signature", "access_url"}}

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        key = key_of(event, "order_id")
        name = word(event, "webhook_event_type") or ""
        # These repeat the subscription's latest sale, with a status that is not about it.
        is_about_plan = name.startswith("subscription_") and name != RENEWED
        is_cart = word(event, "status") == "abandoned" or "cart" in event
        if (word(event, "Product.product_name"), word(event, "Customer.email")) == TEST_SALE:
            yield LeftOut(key, t("a test event"))
        elif is_cart or is_about_plan:
            yield LeftOut(key, t("an event of no sale"))
        else:
            yield Pushed(key, event)

    def normalise_event(self, payload: Json) -> Iterator[Payment]:
        payment = payment_of(_as_the_api_lists(payload), None, clock_zone(self.settings))
        yield replace(
            payment,
            is_event=True,
            is_timed_to_minute=True,
            **_shares(payload, payment),
            **_renewal(payload),
        )


def _as_the_api_lists(event: Json) -> Json:
    money = mapping(event, "Commissions")
    code = money.get("product_base_price_currency") or money.get("currency") or "BRL"
    affiliates = (one for one in _stores(event) if dig(one, "type") == "affiliate")
    # What was charged is the price after a coupon, unless more was shared out, as with two cards.
    nets = [cents(one, "value") for one in _stores(event)] or [cents(money, "my_commission")]
    shared_out = sum(filter(None, (*nets, cents(money, "kiwify_fee"))), ZERO)
    is_whole = (cents(money, "charge_amount") or ZERO) >= shared_out
    times = ("created_at", "updated_at", "approved_date", "refunded_at")
    return {
        **{name: event.get(name) for name in ("payment_method", "sale_type", *times)},
        "id": event.get("order_id"),
        "reference": event.get("order_ref"),
        "status": event.get("order_status"),
        "customer": event.get("Customer"),
        "product": {"name": dig(event, "Product.product_name")},
        "tracking": event.get("TrackingParameters"),
        "affiliate_commission": {"name": word(next(affiliates, None), "custom_name")},
        "currency": money.get("currency") or code,
        "net_amount": money.get("my_commission"),
        "payment": {
            "product_base_price": money.get("product_base_price"),
            "product_base_currency": code,
            "charge_amount": money.get("charge_amount") if is_whole else None,
            "charge_currency": money.get("currency") or code,
            "fee": money.get("kiwify_fee"),
            "fee_currency": money.get("kiwify_fee_currency"),
        },
    }


def _stores(event: Json) -> list[Any]:
    return entries(event, "Commissions.commissioned_stores")


def _shares(event: Json, payment: Payment) -> Json:
    """What others take of a producer's sale: their own lines, or else what the net leaves."""
    amount, fee, net = payment.amount, payment.fee, payment.gateway_net
    if word(event, "sale_type") not in ("producer", None):
        return {}
    if stores := _stores(event):
        others = (cents(one, "value") or ZERO for one in stores if dig(one, "type") != "producer")
        commission = sum(others, ZERO)
        code = payment.net_currency if commission else None
        return {"commission": commission, "commission_currency": code}
    is_comparable = payment.currency == payment.fee_currency == payment.net_currency
    if is_comparable and amount and fee is not None and net and amount - fee > net:
        return {"commission": amount - fee - net, "gateway_net": None}
    return {}


def _renewal(event: Json) -> Json:
    """Only a webhook tells one, by its name or by the subscription's charges that it lists."""
    own = word(event, "order_id")
    charges = sorted(
        (time, word(charge, "order_id"))
        for charge in entries(event, "Subscription.charges.completed")
        if word(charge, "order_id") == own or word(charge, "status") in ("paid", "refunded")
        if word(charge, "order_id") and (time := time_at(charge, "created_at"))
    )
    ids = [order_id for _, order_id in charges]
    if own in ids[1:]:
        return {"kind": "renewal", "parent_order_id": ids[0]}
    return {"kind": "renewal"} if word(event, "webhook_event_type") == RENEWED else {}
