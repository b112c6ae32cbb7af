"""What is peculiar to the webhooks of Hotmart, Kiwify and Asaas, which tell the whole sale."""

from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.support.errors import BadRecordError
from tests.fakes.asaas import FakeAsaas
from tests.fakes.hotmart import FakeHotmart
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.server import now
from tests.live.gateways import (
    NO_SALE,
    PUSHING,
    TEST,
    connect,
    sell,
    send,
    serving,
    stored,
    told,
    yesterday,
)
from tests.live.hooks import SECRET, take_webhooks
from tests.sources.reading import read

hotmart, kiwify, asaas = map(serving, PUSHING)


def money(payment):
    return payment.amount, payment.currency, payment.fee, payment.commission or 0


def test_with_no_api_keys_they_count_on_brasilias_clock_and_in_any_order(duck_shop, receiver):
    shop, late = duck_shop, yesterday().replace(hour=23, minute=30)
    shop.configure('timezone = "UTC"')
    for kind in PUSHING:
        take_webhooks(shop, kind.source_type, kind.source_type)
    hooks = receiver(shop).hold()
    for fake in (FakeHotmart(), FakeKiwify(), FakeAsaas()):
        sale, events = sell(fake, at=late), []
        for minutes, status in enumerate(("pending", "paid", "disputed", "paid")):
            fake.change(sale, late + timedelta(minutes=minutes), status=status)
            events.append(fake.event(sale))
        for event in reversed(events):
            assert hooks.post(fake.source_type, **fake.sign(event, SECRET)) == 200
    hooks.wait_until_loaded()
    assert shop.project.replay()["records_changed"] == 0
    won = "paid", "200.00", "20.47"
    assert stored(shop, "status, net_revenue, fees, sold_at") == {
        "HP0000000001": (*won, late),
        "Ab00001": (*won, late.replace(second=0)),
        "pay_C1": (*won, late.replace(hour=12, minute=0, second=0)),  # it tells only the day
    }


@pytest.mark.parametrize(
    "extra",
    [
        {"interest": 40, "instalments": 12},
        {"shares": [("AFFILIATE", Decimal(60)), ("COPRODUCER", Decimal(10))]},
        {"role": "AFFILIATE", "shares": [("AFFILIATE", Decimal(60))]},
        {"role": "COPRODUCER", "shares": [("COPRODUCER", Decimal(10))]},
        {"abroad": ("CLP", 910)},
        {"recurrence": 2},
        {"code": "HP0000000001C2"},
    ],
    ids=str,
)
def test_hotmart_tells_what_its_api_does(hotmart, extra):
    (event,) = told(hotmart, hotmart.event(sell(hotmart, extra=extra)))
    (listed,) = read(hotmart)
    for same in (money, lambda one: (one.order_id, one.kind, one.parent_order_id, one.affiliate)):
        assert same(event) == same(listed)


def test_hotmart_holds_a_sale_against_its_net_unless_the_commission_was_made_of_that(hotmart):
    plain, shared, excess = (
        told(hotmart, hotmart.event(sell(hotmart, extra=extra)))[0]
        for extra in ({}, {"shares": [("AFFILIATE", 60)]}, {"withheld": -5})
    )
    assert (plain.gateway_net, shared.gateway_net) == (Decimal("179.53"), None)
    assert (excess.commission, excess.gateway_net) == (0, Decimal("184.53"))


def test_hotmart_may_take_its_fee_in_another_currency_than_it_pays_out(hotmart):
    event = hotmart.event(sell(hotmart))
    event["data"]["commissions"][1] |= {"value": 34, "currency_value": "USD"}
    (payment,) = told(hotmart, event)
    assert (*money(payment), payment.fee_currency) == (200, "BRL", Decimal("20.47"), 0, "BRL")


def test_hotmart_dates_what_went_back_by_its_event(hotmart):
    refunded, charged_back, complete = (
        told(hotmart, hotmart.event(sell(hotmart, status=status, updated_at=yesterday(9))))[0]
        for status in ("refunded", "charged_back", "complete")
    )
    assert refunded.refunded_at == charged_back.charged_back_at == yesterday(9)
    assert (complete.status, complete.refunded_at) == ("paid", None)


def test_hotmart_leaves_out_tests_and_carts_and_rejects_what_it_cannot_read(hotmart):
    test, other_test = (hotmart.event(sell(hotmart)) for _ in range(2))
    test["data"]["purchase"]["transaction"] = "HP16015479281022"
    other_test["data"]["product"]["id"] = 0
    cart = {"event": "PURCHASE_OUT_OF_SHOPPING_CART", "data": {"buyer": {"email": "a@b.c"}}}
    assert [told(hotmart, one) for one in (test, other_test, cart)] == [[TEST], [TEST], [NO_SALE]]
    with pytest.raises(BadRecordError, match="unknown status 'NOVEL'"):
        told(hotmart, hotmart.event(sell(hotmart, status="NOVEL")))
    with pytest.raises(BadRecordError, match=r"version 2\.0\.0"):
        told(hotmart, {"transaction": "HP1", "status": "approved"})


def test_a_later_event_of_hotmart_adds_to_what_the_api_knew_and_spoils_nothing(
    duck_shop, receiver, hotmart
):
    shop = duck_shop
    connect(shop, hotmart)
    plan = {"customer": "ana@example.com", "utm_campaign": "Spring|1201"}
    first, second = (
        sell(hotmart, at=yesterday(n), extra={"instalment": n, "instalments": 12}, **plan)
        for n in (1, 2)
    )
    renewal, main, bump = sell(hotmart, extra={"recurrence": 2}), sell(hotmart), sell(hotmart, 50)
    shop.sync()
    for sale in hotmart.sales:
        hotmart.change(sale, now() + timedelta(seconds=1), status="complete", utm_campaign=None)
    marked = hotmart.event(bump)
    parent = {"is_order_bump": True, "parent_purchase_transaction": hotmart.payment_id(main)}
    marked["data"]["purchase"]["order_bump"] = parent
    marked["data"]["product"]["name"] = "Renamed since"
    send(receiver(shop).hold(), hotmart, first, second, renewal, main, marked)
    assert stored(shop, "kind, campaign_id, gross_revenue") == {
        "HP0000000001": ("main", "1201", "200.00"),
        "HP0000000002": ("main", "1201", "200.00"),
        "HP0000000003": ("renewal", None, "200.00"),
        "HP0000000004": ("main", None, "200.00"),
        "HP0000000005": ("bump", None, "50.00"),
    }
    assert shop.total()["orders"] == 3


@pytest.mark.parametrize("extra", [{}, {"interest": 14}, {"partners": {"Other": 60}}], ids=str)
def test_kiwify_tells_what_its_api_does(kiwify, extra):
    (event,) = told(kiwify, kiwify.event(sell(kiwify, extra=extra)))
    (listed,) = read(kiwify)
    assert (money(event), event.gateway_net) == (money(listed), listed.gateway_net)


@pytest.mark.parametrize(
    ("changes", "role", "amount", "commission", "net"),
    [
        ({"commissioned_stores": None, "my_commission": 11953}, "producer", 200, 60, None),
        ({"my_commission": 17000}, "producer", 200, 0, 170),  # so that reports warn
        ({"product_base_price": 25000}, "producer", 200, 0, Decimal("179.53")),  # a coupon
        ({"charge_amount": 10000}, "producer", 200, 0, Decimal("179.53")),  # one of two cards
        ({"my_commission": 6000}, "affiliate", 60, 0, None),
    ],
)
def test_kiwify_s_money(kiwify, changes, role, amount, commission, net):
    event = kiwify.event(sell(kiwify)) | {"sale_type": role}
    event["Commissions"] |= changes
    (payment,) = told(kiwify, {"order": event})
    assert (payment.amount, payment.commission, payment.gateway_net) == (amount, commission, net)


def test_kiwify_tells_a_renewal_and_its_first_sale(kiwify):
    sales = [
        sell(kiwify, at=yesterday(n), status=s) for n, s in enumerate(["failed", "paid", "paid"])
    ]
    charges = [
        {"order_id": kiwify.uuid(sale), "status": status, "created_at": sale.created_at.isoformat()}
        for sale, status in zip(sales, ("refused", "paid", "paid"), strict=True)
    ]
    subscription = {"Subscription": {"charges": {"completed": charges[::-1]}}}
    first, later = (told(kiwify, kiwify.event(sale) | subscription)[0] for sale in sales[1:])
    assert (first.kind, later.kind, later.parent_order_id) == (None, "renewal", first.order_id)
    named = kiwify.event(sales[2]) | {"webhook_event_type": "subscription_renewed"}
    assert told(kiwify, named)[0].kind == "renewal"


def test_kiwify_leaves_out_tests_carts_and_news_of_subscriptions(kiwify):
    test = kiwify.event(sell(kiwify, customer="johndoe@example.com"))
    test["Product"]["product_name"] = "Example product"
    late = kiwify.event(sell(kiwify, status="pending")) | {
        "webhook_event_type": "subscription_late"
    }
    cart = {"id": "c1", "status": "abandoned", "email": "ana@example.com"}
    assert [told(kiwify, one) for one in (test, late, cart)] == [[TEST], [NO_SALE], [NO_SALE]]


def test_within_kiwifys_minute_what_is_further_along_wins(shop, receiver, kiwify):
    connect(shop, kiwify)
    waiting, refunded = sell(kiwify, status="pending"), sell(kiwify)
    paid = kiwify.event(refunded)
    kiwify.refund(refunded, yesterday() + timedelta(seconds=9))
    shop.sync()
    kiwify.change(waiting, yesterday() + timedelta(seconds=9), status="paid")
    send(receiver(shop).hold(), kiwify, waiting, paid)
    assert stored(shop, "status") == {"Ab00001": ("paid",), "Ab00002": ("refunded",)}


def test_an_event_of_asaas_keeps_the_e_mails_and_renewals_that_the_api_found(
    duck_shop, receiver, asaas
):
    connect(duck_shop, asaas)
    for due in ("2026-01-01", "2026-02-01"):
        sell(asaas, customer="ana@example.com", extra={"subscription": "sub_1", "dueDate": due})
    duck_shop.sync()
    for sale in asaas.sales:
        asaas.change(sale, now() + timedelta(seconds=2), refunded=Decimal(50))
    transfer = {"id": "evt_1", "event": "TRANSFER_DONE", "transfer": {"cpfCnpj": "a-partner's"}}
    send(receiver(duck_shop).hold(), asaas, *asaas.sales, transfer)
    assert stored(duck_shop, "kind, customer, net_revenue") == {
        "pay_C1": ("main", "ana@example.com", "150.00"),
        "pay_C2": ("renewal", "ana@example.com", "150.00"),
    }
    assert duck_shop.failed_checks() == {}
