"""Hotmart's webhook, version 2.0.0: the whole sale, in other words than the API's."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from netroas.records import LeftOut, Payment
from netroas.sources.base import Json
from netroas.sources.gateways.hotmart.payment import (
    partial_refund_doubt,
    payment_of,
    time_of,
    total_of,
)
from netroas.sources.http.payloads import dig, entries, key_of, mapping, word
from netroas.sources.tables.doubts import Doubt
from netroas.sources.webhooks import Delivery, Pushed, W, WebhookSource, json_body, matches
from netroas.support.errors import BadRecordError
from netroas.support.translation import t

API_STATUSES: dict[str | None, str] = {
    "BILLET_PRINTED": "PRINTED_BILLET",
    "DELAYED": "OVERDUE",
    "CANCELED": "CANCELLED",
    "COMPLETED": "COMPLETE",
    "DISPUTE": "PROTESTED",
}
TEST_CODES = ("HP16015479281022", "HP02316330308193")
TEST_PRODUCT = "0"


class HotmartWebhook(WebhookSource[W]):
    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Hotmart, open Tools > Webhook and register this address for all products, with "
            "version 2.0.0 and every purchase event. The secret is the Hottok, under "
            "Authentication."
        )

    @cached_property
    def _partly_refunded(self) -> Doubt:
        return Doubt(self.warnings, partial_refund_doubt())

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        return matches(delivery.headers.get("x-hotmart-hottok"), secret)

    def event_of(self, delivery: Delivery) -> Json:
        event = json_body(delivery)
        event.pop("hottok", None)
        return event

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        code = word(event, "data.purchase.transaction")
        if code in TEST_CODES or word(event, "data.product.id") == TEST_PRODUCT:
            yield LeftOut(key_of(event), t("a test event"))
        elif code:
            if word(event, "data.purchase.status") == "PARTIALLY_REFUNDED":
                payment = _priced(event["data"])
                self._partly_refunded.add((code, payment.amount, payment.currency))
            yield Pushed(code, event)
        elif "data" in event:
            yield LeftOut(key_of(event), t("an event of no sale"))
        else:
            raise BadRecordError("it is not an event of Hotmart's version 2.0.0")

    def normalise_event(self, payload: Json) -> Iterator[Payment]:
        data, time = payload["data"], time_of(payload, "creation_date")
        payment = _priced(data)
        parent = word(data, "purchase.order_bump.parent_purchase_transaction")
        is_bump = dig(data, "purchase.order_bump.is_order_bump") and parent != payment.payment_id
        if is_bump and parent and payment.kind != "renewal":
            payment.kind, payment.parent_order_id = "bump", parent
        affiliates = (one for one in entries(data, "affiliates") if word(one, "affiliate_code"))
        yield replace(
            payment,
            is_event=True,
            updated_at=time,
            refunded_at=time if payment.status == "refunded" else None,
            charged_back_at=time if payment.status == "charged_back" else None,
            affiliate=next((word(one, "name") for one in affiliates), None),
            **_unlisted_shares(payment),
        )


def _priced(data: Json) -> Payment:
    lines = [
        {"source": word(line, "source"), "commission": line}
        for line in entries(data, "commissions")
    ]
    fees = [line for line in lines if line["source"] == "MARKETPLACE"]
    shares = [line for line in lines if line not in fees]
    fee, code = total_of(fees)
    is_paid_out_alike = all(word(line, "commission.currency_value") == code for line in shares)
    # The API's fee is always in the currency of the payout.
    hotmart_fee = {"total": fee} if fees and is_paid_out_alike else {}
    payment = payment_of(_as_the_api_lists(data, shares, hotmart_fee))
    if fees and _role(data["purchase"], shares) == "PRODUCER":
        payment.fee, payment.fee_currency = fee, code
    return payment


def _as_the_api_lists(data: Json, shares: list[Json], fee: Json) -> Json:
    sale, status = data["purchase"], word(data, "purchase.status")
    purchase = {
        **sale,
        "status": API_STATUSES.get(status, status),
        "commission_as": _role(sale, shares),
        "recurrency_number": sale.get("recurrence_number"),
        # Unlike the API's, this price is without interest.
        "price": {**mapping(sale, "price"), "currency_code": dig(sale, "price.currency_value")},
        "hotmart_fee": fee,
        "tracking": {
            "source": dig(sale, "origin.src"),
            "source_sck": dig(sale, "origin.sck"),
            "external_code": dig(sale, "origin.xcod"),
        },
    }
    return {**data, "purchase": purchase, "commissions": shares}


def _role(sale: Json, shares: list[Json]) -> str | None:
    """Only a producer is sent the producer's line, and an affiliate is not sent the price."""
    roles = {word(line, "source") for line in shares} - {"ADDON"}
    if "AFFILIATE" in roles and dig(sale, "price.value") is None:
        return "AFFILIATE"
    if "PRODUCER" in roles or not roles:
        return "PRODUCER"
    if len(roles) > 1:
        raise BadRecordError("the event does not say which commission is this account's")
    return roles.pop()


def _unlisted_shares(payment: Payment) -> Json:
    """Partners' lines may be missing. Their shares are then what the fee and the net leave."""
    amount, fee, net = payment.amount, payment.fee, payment.gateway_net
    is_comparable = payment.currency == payment.fee_currency == payment.net_currency
    if amount is None or fee is None or net is None or not is_comparable:
        return {}
    rest = amount - fee - net
    return {"commission": rest, "gateway_net": None} if rest > (payment.commission or 0) else {}
