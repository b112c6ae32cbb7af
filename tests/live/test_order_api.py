"""Orders as real senders write them, which is seldom as the documentation does."""

from datetime import UTC, datetime
from decimal import Decimal

from tests.live.hooks import order, take_webhooks


def split(total, fee, net):
    names = ("totalPriceInCents", "gatewayFeeInCents", "userCommissionInCents")
    return {"commission": dict(zip(names, (total, fee, net), strict=True))}


def test_the_habits_of_senders_give_the_right_figures(shop, receiver):
    take_webhooks(shop, "order_api")
    take_webhooks(shop, "order_api", "local", timezone="America/Sao_Paulo")
    hooks = receiver(shop).hold()
    for request in (
        order("shared", **split(20000, 2000, 12000)),
        order("whole", **split(20000, 2000, 20000), isTest="false"),
        order("withheld", **split(20000, 2000, 0), customer={"email": "não informado"}),
        order("fraction", **split(1989.9999999999998, 79.6, 1910.3999999999999)),
        order("too much", **split(20000, 2000, 19000)),
        order("back", "refunded", **split(0, 0, 0), refundedAt="2026-03-09 12:00:00"),
        order("back"),
        order("back", "chargedback", createdAt="2026-03-20 12:00:00", **split(0, 0, 0)),
        order("whole", createdAt="2026-03-03 12:00:00"),
        order("older", "canceled", products=None, product={"name": "Book"}),
    ):
        assert hooks.post(**request) == 200
    hooks.deliver("local", **order("local"))

    rows = shop.sql("select payment_id, refunds + chargebacks, net_revenue, fees from gold.sales")
    assert {row[0]: row[1:] for row in rows} == {
        "shared": (0, 200, 80),
        **dict.fromkeys(("whole", "withheld", "too much", "local"), (0, 200, 20)),
        "fraction": (0, Decimal("19.9"), Decimal("0.796")),
        "back": (200, 0, 20),
        "older": (0, 0, 0),
    }
    assert "too much" in shop.failed_checks()["gateway_net"]
    assert shop.sql("select payment_id from gold.sales where customer is null") == [("withheld",)]
    assert shop.sql("select product from gold.sales where status = 'failed'") == [("Book",)]
    times = dict(shop.sql("select payment_id, sold_at from gold.sales"))
    assert times.pop("local") == datetime(2026, 3, 1, 15, tzinfo=UTC)
    assert set(times.values()) == {datetime(2026, 3, 1, 12, tzinfo=UTC)}
