"""The webhooks that only name a sale: those of Stripe, Mercado Pago, Shopify and Pagar.me."""

from base64 import b64encode
from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.support.errors import BadRecordError, SourceError
from tests.fakes.server import Response, ago, now
from tests.fakes.stripe import billed
from tests.live.gateways import NO_SALE, POINTING, TEST, delivery_of, sell, serving, told
from tests.live.hooks import SECRET
from tests.sources.reading import Run, read, source_for

stripe, mercado_pago, shopify, pagarme = map(serving, POINTING)
UNKNOWN = "an event of a sale that the account does not have, such as a test"


fake = serving(*POINTING)


def is_authentic(fake, request):
    return source_for(fake).is_authentic(delivery_of(request), SECRET)


def test_the_inbox_gets_only_ids_and_the_payload_is_a_syncs(fake):
    for details in ({}, {"refunded": Decimal(50)}, {"status": "charged_back"}):
        sell(fake, utm_campaign="Spring|1201", **details)
    source = source_for(fake)
    events = [source.event_of(delivery_of(fake.sign(fake.event(s), SECRET))) for s in fake.sales]
    assert "@" not in str(events)
    with source.resources:
        source.connect()
        fetched = {raw.key: raw.payload for event in events for raw in source.sales_in(event)}
    assert len(fetched) == 3
    assert fetched == Run(fake, 5).payloads


def test_a_sale_that_the_account_lacks_is_left_out_but_a_fault_is_not_taken_for_that(fake):
    event = fake.event(sell(fake))
    fake.sales.clear()
    assert told(fake, event) == [UNKNOWN]
    fake.intercept = lambda request: None if "users" in request.path else Response({}, 503)
    with pytest.raises(SourceError):
        told(fake, event, since=ago(5).date())


def test_stripe_and_pagarme_keep_to_the_first_day_as_their_syncs_do(stripe, pagarme):
    for fake in (stripe, pagarme):
        event = fake.event(sell(fake, at=ago(9)))
        assert told(fake, event, since=ago(5).date()) == [
            "a sale from before this source's first day"
        ]


def test_stripe_signs_the_time_and_the_body_with_each_of_its_secrets(stripe):
    event = stripe.event(sell(stripe))
    recent, old = (stripe.sign(event, SECRET, now() - timedelta(minutes=n)) for n in (4, 6))
    assert is_authentic(stripe, recent)
    assert not is_authentic(stripe, old)
    assert not is_authentic(stripe, recent | {"content": recent["content"] + b" "})
    time, signature = recent["headers"]["Stripe-Signature"].split(",")
    for header, is_good in (
        (f"{time},v1=0ld,{signature},v0=00", True),
        (f"{time},{signature.replace('v1', 'v0')}", False),
    ):
        assert is_authentic(stripe, recent | {"headers": {"Stripe-Signature": header}}) == is_good


def test_stripe_s_other_events_lead_to_the_same_charge_or_to_none(stripe):
    event = stripe.event(sell(stripe, extra={"session": {"metadata": {"utm_campaign": "A"}}}))

    def about(kind, **subject):
        return told(stripe, event | {"type": kind, "data": {"object": subject}})

    (payment,) = read(stripe)
    assert about("checkout.session.completed", id="cs_1", payment_intent="pi_000001") == [payment]
    assert about("payment_intent.succeeded", id="pi_000001") == [payment]
    assert about("payment_intent.succeeded", id="pi_gone") == [UNKNOWN]
    assert about("checkout.session.completed", id="cs_2", payment_intent=None) == [NO_SALE]
    assert about("invoice.paid", id="in_1") == about("payout.paid", id="po_1") == [NO_SALE]
    assert told(stripe, event | {"livemode": False}) == [TEST]


def test_stripe_tells_a_waiting_pix_and_a_renewal_without_listing_the_account(stripe):
    sell(stripe, at=ago(2), extra={"invoice": billed("create")})
    renewal = sell(stripe, refunded=Decimal(5), extra={"invoice": billed("cycle")})
    pix = sell(stripe, status="pending", method="pix", extra={"charge": None})
    found = [payment for sale in (renewal, pix) for payment in told(stripe, stripe.event(sale))]
    assert all(
        request.query.keys() - {"limit", "expand[]"}
        for request in stripe.requests
        if "limit" in request.query
    )
    assert [(one.kind, one.status) for one in found] == [("renewal", "paid"), (None, "pending")]
    assert all(one in read(stripe) for one in found)


def test_mercado_pago_is_believed_only_in_what_it_signs(mercado_pago):
    first, second = (mercado_pago.event(sell(mercado_pago)) for _ in range(2))
    request, other = (mercado_pago.sign(event, SECRET) for event in (first, second))
    (payment,) = told(mercado_pago, None, request | {"content": other["content"]})
    assert payment.payment_id == first["data"]["id"]
    assert not is_authentic(mercado_pago, request | {"params": other["params"]})


def test_mercado_pago_s_other_topics_are_authentic_and_no_sales(mercado_pago):
    request = mercado_pago.sign({"type": "order", "data": {"id": "ord01jq"}}, SECRET)
    request["params"]["data.id"] = "ORD01JQ"
    assert is_authentic(mercado_pago, request)
    assert told(mercado_pago, None, request) == [NO_SALE]
    purchase = sell(mercado_pago, extra={"collector_id": 1})
    assert told(mercado_pago, mercado_pago.event(purchase)) == ["a purchase by this account"]
    with pytest.raises(BadRecordError):
        told(mercado_pago, {"type": "payment", "data": {"id": "search"}})


def test_shopify_names_its_order_by_topic(shopify):
    event = shopify.event(sell(shopify))

    def about(topic, body):
        return told(shopify, None, shopify.sign(body, SECRET, topic))

    assert about("refunds/create", {"id": 5, "order_id": event["id"]}) == read(shopify)
    assert about("orders/edited", {"order_edit": {"order_id": event["id"]}}) == read(shopify)
    assert about("customers/update", event) == [NO_SALE]
    for test in ({"test": True}, {"id": 820982911946154508}):
        assert about("orders/updated", event | test) == [TEST]


def test_pagarme_s_orders_lead_to_their_charges(pagarme):
    charges = [pagarme.event(sell(pagarme))["data"] for _ in range(2)]
    order = {"type": "order.paid", "data": {"id": "or_B1", "charges": charges}}
    assert [payment.payment_id for payment in told(pagarme, order)] == ["ch_B1", "ch_B2"]
    assert told(pagarme, {"type": "customer.created", "data": {"id": "cus_1"}}) == [NO_SALE]


@pytest.mark.parametrize(
    ("secret", "is_good"),
    [("pa:ss", True), ("ana:pa:ss", True), ("bia:pa:ss", False), ("ss", False)],
)
def test_pagarme_s_secret_is_the_password_with_or_without_its_user(pagarme, secret, is_good):
    headers = {"Authorization": "Basic " + b64encode(b"ana:pa:ss").decode()}
    delivery = delivery_of({"content": b"{}", "headers": headers})
    assert source_for(pagarme).is_authentic(delivery, secret) is is_good
