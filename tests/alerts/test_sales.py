from datetime import timedelta
from threading import Event
from threading import enumerate as threads

from netroas.alerts import background
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import ago, now
from tests.live import gateways
from tests.live.hooks import order, take_webhooks
from tests.unattended.waiting import until

SALES = "sales = true"


def sale(number, status="paid", days=0, **fields):
    at = f"{now() - timedelta(days=days):%F %T}"
    return order(number, status, **{"createdAt": at, "approvedDate": at, **fields})


def settle(shop):
    """Waits for what is sent beside the loads."""
    until(lambda: not any(thread.name == "netroas-alerts" for thread in threads()))
    shop.project.sync()


def test_what_a_sync_finds_fresh_is_told_once_and_no_history_is(duck_shop, phone, clock):
    shop = duck_shop
    phone.listen_to(shop, SALES)
    shop.load("day,channel,campaign,spend\n2026-03-20,meta,Warm,250", source="ads")

    def told(**options):
        clock.shift(timedelta(minutes=5))
        shop.sync(**options)
        return phone.take()

    with FakeMercadoPago() as gateway:
        gateway.sell(1, ago(30))
        old, _ = gateway.sell(20, ago(3)), gateway.sell(30, now())
        shop.connect(gateway, since=ago(5).date())
        assert told() == []

        fresh = gateway.sell(50, now(), utm_campaign="Warm", method="pix")
        gateway.sell(60, now(), status="pending")
        gateway.sell(70, ago(2), updated_at=now())
        ((title, body),) = told()
        assert (title, "buyer" in body) == ("sale of BRL 50.00", False)
        assert body.endswith("Campaign: Warm\nBRL 50.00 · Pix · source")

        gateway.change(fresh, fee=2)
        shop.load("payment_id,status,amount,created_at\nf,paid,80,2026-03-20 15:00", source="file")
        undone = shop.load("payment_id,status\nf,refunded", source="file")
        shop.project.undo(undone["id"])
        shop.project.replay()
        assert told(since=ago(40).date()) == []

        phone.is_off = True
        gateway.change(old, refunded=5)
        assert told() == []
        phone.is_off = False
        gateway.refund(old)
        assert [title for title, _ in told()] == ["refund of BRL 5.00", "refund of BRL 15.00"]
        gateway.change(fresh, status="charged_back")
        assert [title for title, _ in told()] == ["chargeback of BRL 50.00"]
        assert told(sweep=True) == []


def test_a_sale_is_one_message_however_it_comes_and_a_pushed_history_none(shop, phone, receiver):
    phone.listen_to(shop, SALES)
    take_webhooks(shop, "order_api")
    take_webhooks(shop, "order_api", "gateway", "another-secret", orders_from="source")
    hooks = receiver(shop)
    hooks.deliver(**sale("1", "waiting_payment", days=3, approvedDate=None))
    hooks.deliver(**sale("1", days=3, approvedDate=f"{now():%F %T}"))
    until(lambda: phone.requests)
    hooks.deliver("gateway", **sale("1", cents=21000, token="another-secret"))
    hooks.deliver(**sale("test", isTest=True))
    settle(shop)
    assert phone.take() == [
        ("sale of BRL 200.00", "Product: Course\nCampaign: Spring\nBRL 200.00 · Pix · source")
    ]

    for number, days in enumerate((90, 2, 0.1)):
        assert hooks.post(**sale(f"old-{number}", days=days)) == 200
    assert hooks.post(**sale("old", "refunded", days=60)) == 200
    hooks.deliver(**sale("live", cents=700))
    settle(shop)
    assert phone.titles() == ["sale of BRL 7.00"]


def test_a_gateways_webhook_and_api_tell_of_a_sale_once(duck_shop, phone, receiver):
    phone.listen_to(duck_shop, SALES)
    with FakeKiwify() as fake:
        gateways.connect(duck_shop, fake)
        duck_shop.sync()
        hooks = receiver(duck_shop)
        pushed, read = (gateways.sell(fake, amount, at=ago(0.01)) for amount in (100, 200))
        gateways.send(hooks, fake, pushed)
        settle(duck_shop)
        gateways.send(hooks, fake, read)
        fake.refund(pushed)
        gateways.send(hooks, fake, pushed)
        settle(duck_shop)
    assert phone.titles() == ["sale of BRL 100.00", "sale of BRL 200.00", "refund of BRL 100.00"]


def test_a_burst_is_summed_up_and_a_slow_phone_holds_up_no_load(
    duck_shop, phone, receiver, clock, monkeypatch
):
    monkeypatch.setattr(background, "_PAUSE_SECONDS", 0.05)
    phone.listen_to(duck_shop, SALES)
    take_webhooks(duck_shop, "order_api")
    hooks, answered = receiver(duck_shop), Event()
    phone.intercept = lambda request: answered.wait(60) and None
    hooks.deliver(**sale("first"))
    until(lambda: phone.requests)
    for number in range(30):
        assert hooks.post(**sale(str(number))) == 200
    hooks.wait_until_loaded()
    assert len(phone.requests) == 1
    answered.set()
    until(lambda: any(b"latest" in each.body and each.path == "/alert" for each in phone.requests))
    hooks.deliver(**sale("last", cents=100))
    assert phone.take()[1:] == [("the latest sales", "30 sales: BRL 6000.00")]
    clock.shift(timedelta(minutes=1))
    settle(duck_shop)
    assert phone.titles() == ["sale of BRL 1.00"]
