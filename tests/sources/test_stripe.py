from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.sources.base import Window
from netroas.support.errors import BadRecordError, SourceError
from tests.fakes.server import Response, now
from tests.fakes.stripe import FakeStripe, billed, error, moved, seconds
from tests.sources.reading import Run, read, source_for

THEN = (now() - timedelta(days=10)).replace(microsecond=0)


@pytest.fixture
def fake():
    with FakeStripe() as fake:
        yield fake


def payloads(fake, how, days):
    source = source_for(fake)
    with source.resources:
        source.connect()
        window = Window(now() - timedelta(days=days), now(), source.zone)
        return {raw.key: raw.payload for raw in getattr(source, how)(window)}


def changed(fake):
    normalise = source_for(fake).normalise
    return [
        each for payload in payloads(fake, "changes", 1).values() for each in normalise(payload)
    ]


def test_refunds_and_disputes_of_one_charge_add_up_with_their_fees(fake):
    refunds = [{"amount": 1000, "balance_transaction": moved(-1000, -40)}, {"amount": 2000}]
    won = [moved(-4000, 5500), moved(4000, -5500)]
    disputes = [
        {"amount": 5000, "status": "lost", "balance_transactions": [moved(-5000, 5500)]},
        {"amount": 4000, "status": "won", "balance_transactions": won},
    ]
    sale = fake.sell(200, THEN, fee=8, extra={"refunds": refunds, "disputes": disputes})
    fake.change(sale, THEN + timedelta(days=2))
    [paid] = read(fake)
    assert (paid.status, paid.refunded_amount, paid.chargeback_amount) == ("charged_back", 30, 50)
    assert paid.fee == Decimal("62.60")
    assert paid.refunded_at == paid.charged_back_at == THEN + timedelta(days=2)
    assert (paid.payment_id, paid.order_id, paid.updated_at) == ("ch_000001", "pi_000001", None)


@pytest.mark.parametrize(
    ("dispute", "status", "lost"),
    [
        ({"status": "warning_needs_response"}, "disputed", 0),
        ({"status": "won"}, "paid", 0),
        ({"status": "prevented", "balance_transactions": []}, "paid", 0),
        ({"status": "prevented", "balance_transactions": [moved(-100, 0)]}, "charged_back", 1),
    ],
)
def test_a_disputes_own_status_tells_the_outcome(fake, dispute, status, lost):
    fake.sell(1, THEN, extra={"disputes": [{"amount": 100, **dispute}]})
    assert [(each.status, each.chargeback_amount) for each in read(fake)] == [(status, lost)]


def test_an_unknown_dispute_status_is_not_guessed(fake):
    fake.sell(1, THEN, extra={"disputes": [{"amount": 100, "status": "mediated"}]})
    with pytest.raises(BadRecordError, match="mediated"):
        read(fake)


@pytest.mark.parametrize("charge", [{}, {"amount_refunded": 10_000, "refunded": True}])
def test_a_refund_that_fails_comes_back_as_zero(fake, charge):
    sale = fake.sell(100, THEN)
    fake.change(sale, extra={"refunds": [{"amount": 10_000, "status": "failed"}], "charge": charge})
    assert [(each.status, each.refunded_amount) for each in changed(fake)] == [("paid", 0)]


@pytest.mark.parametrize(("code", "amount"), [("jpy", "5000"), ("kwd", "5"), ("huf", "50")])
def test_each_currency_has_its_own_decimals_and_the_fee_its_own_currency(fake, code, amount):
    charge = {"currency": code, "balance_transaction": moved(17_000, 837, "usd")}
    fake.sell(50, THEN, extra={"charge": charge})
    [paid] = read(fake)
    assert (paid.amount, paid.currency) == (Decimal(amount), code.upper())
    assert (paid.fee, paid.fee_currency) == (Decimal("8.37"), "USD")


def test_only_what_was_captured_is_revenue(fake):
    held = {"captured": False, "amount_captured": 0}
    fake.sell(100, THEN, extra={"charge": {"amount_captured": 6000}})
    fake.sell(100, THEN, extra={"charge": held})
    fake.sell(100, THEN, status="refunded", extra={"charge": held})
    fake.sell(100, THEN, extra={"charge": held, "intent": {"status": "canceled"}})
    fake.sell(100, THEN, extra={"charge": {"livemode": False}})
    found = [(each.status, each.amount, each.refunded_amount) for each in reversed(read(fake))]
    assert found == [("paid", 60, 0), ("pending", 100, 0), ("failed", 100, 0), ("failed", 100, 0)]


def test_a_test_mode_charge_is_left_out_with_its_reason(fake):
    fake.sell(100, THEN, extra={"charge": {"livemode": False}})
    assert Run(fake, 20).left_out == {"ch_000001": "test mode"}


@pytest.mark.parametrize(
    ("later", "expected"),
    [([], ("paid", 0)), ([1500], ("paid", 15)), ([8000], ("refunded", 80))],
)
def test_the_rest_of_an_older_partial_capture_is_no_refund(fake, later, expected):
    refunds = [{"amount": 12_000, "balance_transaction": moved(-12_000, -360)}]
    refunds += [{"amount": amount, "created": seconds(now())} for amount in later]
    charge = {"amount_captured": 8000, "balance_transaction": moved(20_000, 630)}
    fake.sell(200, THEN, extra={"charge": charge, "refunds": refunds})
    [paid] = read(fake)
    assert (paid.status, paid.refunded_amount) == expected
    assert (paid.amount, paid.fee, paid.gateway_net) == (80, Decimal("2.7"), Decimal("77.3"))
    assert bool(paid.refunded_at) == bool(later)


@pytest.mark.parametrize(
    ("transaction", "hours", "refunded"),
    [(moved(7000, 0), 30, 30), (moved(10_000, 0), 30, 0), (moved(1900, 0, "usd"), 0, 0)],
)
def test_a_true_refund_may_be_as_large_as_the_uncaptured_rest(fake, transaction, hours, refunded):
    charge = {"amount_captured": 7000, "balance_transaction": transaction}
    sale = fake.sell(100, THEN, refunded=Decimal(30), extra={"charge": charge})
    fake.change(sale, THEN + timedelta(hours=hours))
    assert [(each.amount, each.refunded_amount) for each in read(fake)] == [(70, refunded)]


def test_the_net_is_the_balances_own_with_the_fee_of_a_won_dispute(fake):
    won = {"amount": 9000, "status": "won"}
    won["balance_transactions"] = [moved(-9000, 5500), moved(9000, 0)]
    fake.sell(90, THEN, fee=4, extra={"disputes": [won]})
    fake.sell(90, THEN, fee=4, refunded=Decimal(10))
    fake.sell(90, THEN, extra={"charge": {"balance_transaction": moved(1700, 90, "usd")}})
    fake.sell(90, THEN, status="pending")
    assert [(each.gateway_net, each.net_currency) for each in reversed(read(fake))] == [
        (31, "BRL"),
        (86, "BRL"),
        (Decimal("16.10"), "USD"),
        (None, None),
    ]


def test_a_payload_without_net_or_invoice_still_reads(fake):
    fake.sell(90, THEN, fee=4, extra={"charge": {"description": "Subscription update"}})
    [payload] = payloads(fake, "extract", 20).values()
    del payload["charge"]["balance_transaction"]["net"]
    [paid] = source_for(fake).normalise(payload)
    assert (paid.amount, paid.fee, paid.gateway_net, paid.kind) == (90, 4, None, "renewal")


def orders(payments):
    found = {each.order_id: each for each in payments}
    return {key: (it.kind, it.parent_order_id, it.utm_campaign) for key, it in found.items()}


def test_a_subscriptions_payments_have_its_utms_however_long_ago_it_began(fake):
    session = {"metadata": {"utm_campaign": "club", "order_id": "#77"}}
    fake.sell(
        30, THEN - timedelta(days=400), extra={"invoice": billed("create"), "session": session}
    )
    fake.sell(30, THEN - timedelta(days=5), extra={"invoice": billed("cycle")})
    fake.sell(12, THEN, extra={"invoice": billed("update")})
    fake.sell(50, THEN, extra={"invoice": billed("create", "sub_2", utm_campaign="own")})
    assert orders(read(fake)) == {
        "pi_000002": ("renewal", "77", "club"),
        "pi_000003": ("renewal", "77", "club"),
        "pi_000004": ("main", None, "own"),
    }
    assert orders(read(fake, days=420))["77"] == ("main", None, "club")


def test_the_first_charge_after_a_free_trial_is_no_renewal(fake):
    trial = {"invoice": billed("create"), "charge": None, "session": {"metadata": {"sck": "bio"}}}
    fake.sell(0, THEN - timedelta(days=7), extra=trial)
    fake.sell(30, THEN, extra={"invoice": billed("cycle")})
    fake.sell(30, THEN + timedelta(days=7), extra={"invoice": billed("cycle")})
    assert [(each.kind, each.parent_order_id, each.sck) for each in read(fake)] == [
        ("renewal", "pi_000002", "bio"),
        ("main", None, "bio"),
    ]


def test_an_invoice_that_was_long_a_draft_is_still_found(fake):
    drafted = {"created": seconds(THEN - timedelta(days=90))}
    fake.sell(30, THEN, extra={"invoice": drafted | {"metadata": {"utm_campaign": "quote"}}})
    assert orders(read(fake)) == {"pi_000001": (None, None, "quote")}


def test_a_key_that_may_not_read_invoices_warns_only_of_subscriptions(fake):
    fake.withheld = ("invoices", "invoice_payments")
    fake.sell(10, THEN)
    assert Run(fake, 20).source.warnings == []
    renewal = {"invoice": billed("cycle"), "charge": {"description": "Subscription update"}}
    fake.sell(30, THEN, extra=renewal)
    run = Run(fake, 20)
    assert run.payments["ch_000002"].kind == "renewal"
    assert "may not read invoices" in run.source.warnings[0]
    fake.withheld = ("disputes",)
    with pytest.raises(SourceError, match="STRIPE_TOKEN read access"):
        read(fake)


def test_an_unpaid_boleto_is_pending_until_it_expires(fake):
    sale = fake.sell(80, THEN, status="pending", method="boleto", extra={"charge": None})
    assert [(each.payment_id, each.status) for each in read(fake)] == [("pi_000001", "pending")]
    fake.change(sale, status="failed")
    assert [(each.payment_id, each.status) for each in changed(fake)] == [("pi_000001", "failed")]


def test_the_charge_of_a_pix_closes_its_intent_in_the_same_order(fake):
    sale = fake.sell(80, THEN, status="pending", method="pix", extra={"charge": None})
    fake.change(sale, status="paid", extra={"charge": {"created": seconds(now())}})
    assert [(each.payment_id, each.status, each.order_id) for each in changed(fake)] == [
        ("ch_000001", "paid", "pi_000001"),
        ("pi_000001", "failed", "pi_000001"),
    ]


def test_intents_that_name_neither_their_charge_nor_their_methods_count_once(fake):
    fake.sell(80, THEN, status="pending", method="pix", extra={"charge": None})
    fake.sell(90, THEN, status="failed", method="pix")

    def strip(request):
        reply = fake.answer(request)
        for intent in reply.body["data"] if request.path == "/v1/payment_intents" else ():
            del intent["latest_charge"], intent["payment_method_types"]
        return reply

    fake.intercept = strip
    found = {each.payment_id: each.status for each in read(fake)}
    assert found == {"pi_000001": "pending", "ch_000002": "failed"}


@pytest.mark.parametrize(("orders_from", "order_id"), [("shop", "1001"), (None, "pi_000001")])
def test_a_sessions_reference_is_an_order_only_of_a_linked_source(fake, orders_from, order_id):
    fake.sell(1, THEN, extra={"session": {"client_reference_id": "1001"}})
    assert [each.order_id for each in read(fake, orders_from=orders_from)] == [order_id]


def test_a_checkout_that_was_only_opened_is_no_payment(fake):
    intent = {"payment_method_types": ["card", "pix"]}
    fake.sell(80, THEN, status="failed", extra={"charge": None, "intent": intent})
    assert read(fake) == []


def test_tracking_comes_from_the_charge_then_the_intent_then_the_session(fake):
    session = {"metadata": {"utm_campaign": "session", "order_id": "#1001"}}
    charge = {"metadata": {"utm_campaign": "charge"}}
    fake.sell(1, THEN, utm_campaign="intent", extra={"charge": charge, "session": session})
    fake.sell(1, THEN, utm_campaign="intent", extra={"session": session})
    fake.sell(1, THEN, extra={"session": session})
    found = [(each.utm_campaign, each.order_id) for each in reversed(read(fake))]
    assert found == [("charge", "1001"), ("intent", "1001"), ("session", "1001")]


def test_a_backfill_makes_no_request_per_charge(fake):
    fake.page_size = 100
    for minute in range(150):
        at = THEN + timedelta(minutes=minute)
        fake.sell(1, at, status="refunded", extra={"session": {"metadata": {"sck": "bio"}}})
    assert [(each.sck, each.status) for each in read(fake)] == [("bio", "refunded")] * 150
    assert len(fake.requests) < 12


def test_the_feed_and_the_list_give_the_same_payload_without_client_secrets(fake):
    session = {"session": {"metadata": {"utm_source": "fb"}}}
    subscribed = {90: session | {"invoice": billed("create")}, 60: {"invoice": billed("cycle")}}
    for days, extra in ({45: session} | subscribed).items():
        sale = fake.sell(100, now() - timedelta(days=days), fee=3, extra=extra)
        fake.change(sale, status="charged_back", refunded=Decimal(20))
    by_feed = payloads(fake, "changes", 1)
    assert len(by_feed) == 3
    assert by_feed == payloads(fake, "extract", 100)
    assert "_secret_" not in str(by_feed)


def test_a_charge_without_an_id_is_left_for_normalise_to_reject(fake):
    for number in range(5):
        fake.sell(1, THEN, extra={"charge": {"id": None}} if number == 2 else {})
    found = payloads(fake, "extract", 20)
    assert len(found) == 5
    [bad] = [payload for key, payload in found.items() if not key.startswith("ch_")]
    with pytest.raises(BadRecordError, match="id is missing"):
        list(source_for(fake).normalise(bad))


def test_refunds_are_read_even_if_they_cannot_be_expanded(fake):
    fake.sell(1, THEN, status="refunded")
    fake.intercept = lambda request: (
        request.path == "/v1/refunds" and "expand[]" in request.query and error(400, "no")
    )
    assert [each.refunded_at for each in read(fake)] == [THEN]


def test_stripe_says_whether_to_try_again(fake):
    replies = [Response({}, 500, {"Stripe-Should-Retry": "false"})]
    replies.append(Response({}, 409, {"Stripe-Should-Retry": "true"}))
    fake.intercept = lambda _: replies and replies.pop()
    with pytest.raises(SourceError, match="HTTP 500"):
        read(fake)
    assert len(fake.requests) == 2
