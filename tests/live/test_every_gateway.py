"""What holds for each gateway that has both an API and a webhook."""

from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle, permutations, takewhile

import pytest

from netroas.sources.webhooks import Delivery
from tests.fakes.server import now
from tests.fakes.shopify import FakeShopify
from tests.live.gateways import (
    EXPORTS,
    POINTING,
    PUSHING,
    connect,
    export,
    sell,
    send,
    serving,
    stored,
    yesterday,
)
from tests.live.hooks import SECRET
from tests.sources.reading import source_for

SECOND = timedelta(seconds=1)
FIGURES = "day, gross_revenue, net_revenue, fees"
PROOFS = ("x-hotmart-hottok", "asaas-access-token", "stripe-signature", "x-signature")
PROOFS += ("x-shopify-hmac-sha256", "authorization", "signature", "data.id")


fake = serving(*PUSHING, *POINTING)


@contextmanager
def showing(fake, sales):
    whole, fake.sales = fake.sales, sales
    yield
    fake.sales = whole


def test_a_sale_counts_once_in_any_order_of_ways_and_a_retry_never_undoes_its_refund(
    duck_shop, receiver, fake
):
    shop = duck_shop
    connect(shop, fake)
    hooks = receiver(shop).hold()

    def sync(sales):
        with showing(fake, sales):
            shop.sync(sweep=True)

    ways = [lambda sales: send(hooks, fake, *sales), sync]
    ways += [lambda sales: shop.load(export(fake, sales))] * (type(fake) in EXPORTS)
    # A sale for each order, and one that comes by each way alone.
    orders = [*permutations(ways), *permutations(ways, 1)]
    sales = [sell(fake, utm_campaign="Spring|1201") for _ in orders]
    to_come = {sale.number: list(order) for sale, order in zip(sales, orders, strict=True)}
    for way in takewhile(lambda _: any(to_come.values()), cycle(ways)):
        due = [sale for sale in sales if to_come[sale.number][:1] == [way]]
        way(due)
        for sale in due:
            del to_come[sale.number][0]

    figures = (yesterday().date(), "200.00", "200.00", "20.47")
    expected = {fake.payment_id(sale): figures for sale in sales}
    if isinstance(fake, FakeShopify):  # its export has no fees
        expected[fake.payment_id(sales[-1])] = (*figures[:3], "0.00")
    assert stored(shop, FIGURES) == expected
    assert len(set(stored(shop, "order_id").values())) == len(sales)
    details = stored(shop, "customer, campaign_id, sold_at")
    for sale in sales[: -len(ways)]:
        customer, campaign, sold_at = details[fake.payment_id(sale)]
        assert (customer, campaign) == (sale.customer, "1201" if fake.has_tracking else None)
        assert sold_at == sale.created_at or not fake.has_tracking  # Asaas has only the day

    paid = [fake.event(sale) for sale in sales]
    for sale in sales:
        fake.refund(sale, now().replace(microsecond=0) + SECOND)
    send(hooks, fake, *sales, *paid)
    refunded = dict.fromkeys(expected, ("refunded", "200.00", "0.00"))
    assert stored(shop, "status, gross_revenue, net_revenue") == refunded
    assert shop.failed_checks() == {}
    text = shop.stored_text()
    for never in (SECRET, "signs-the-buyer-in", "charges-the-card", "secret_for_the_browser"):
        assert never not in text

    forged = fake.sign(fake.event(sell(fake)), "another-secret")
    assert hooks.post(**forged) == hooks.post(content=forged["content"]) == 401
    assert not hooks.waiting()


@pytest.mark.parametrize(
    "proof",
    [
        "",
        "=",
        ",,,",
        "é\udcff",
        "t=,v1=",
        "ts=1",
        "t=²,ts=²,v1=é",
        "Basic ?",
        "Basic /w==",
        "t=9" * 9999,
    ],
    ids=range(10),
)
def test_a_malformed_proof_is_refused_without_an_error(fake, proof):
    given = dict.fromkeys(PROOFS, proof)
    assert source_for(fake).is_authentic(Delivery(given, given, b"\xff{"), SECRET) is False
