"""A Kiwify sale has a short code and a UUID, and is one payment under either."""

from unittest.mock import patch

from msgspec.structs import replace

from netroas.sources.gateways.kiwify import api
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.server import now
from tests.history.reading import causes, explained
from tests.live.gateways import connect, export, sell, send, serving, stored, yesterday
from tests.release.test_old_readings import earlier_netroas

kiwify = serving(FakeKiwify)


def test_an_export_of_uuids_joins_its_sales_in_either_order_through_undo_and_replay(
    shop, receiver, kiwify
):
    connect(shop, kiwify)
    before, after, alone = (sell(kiwify, utm_campaign="Spring|1201") for _ in range(3))
    shop.load(export(kiwify, [before, alone], kiwify.uuid))
    hooks, then = receiver(shop).hold(), now()
    send(hooks, kiwify, before, after)
    kiwify.refund(after, yesterday(5))
    later = shop.load(export(kiwify, [after], kiwify.uuid))
    expected = {
        "Ab00001": (kiwify.uuid(before), "1201", "200.00"),
        "Ab00002": (kiwify.uuid(after), "1201", "0.00"),
        kiwify.uuid(alone): (kiwify.uuid(alone), None, "200.00"),
    }
    assert stored(shop, "order_id, campaign_id, net_revenue") == expected
    assert causes(explained(shop, then))["new_sale"][0] == 1
    for either in ("Ab00002", kiwify.uuid(after)):
        (traced,) = shop.project.trace(either)["payments"]
        assert (traced["state"], [v["rank"] for v in traced["versions"]]) == ("counted", [2, 1])

    shop.project.undo(later["id"])
    shop.project.forget(before.customer)
    assert shop.project.replay()["records_changed"] == 0
    expected["Ab00002"] = (kiwify.uuid(after), "1201", "200.00")
    assert stored(shop, "order_id, campaign_id, net_revenue") == expected
    assert before.customer not in shop.stored_text()
    assert shop.failed_checks() == {}


def test_what_the_first_release_stored_under_its_uuid_keeps_it_and_counts_once(duck_shop, kiwify):
    def by_uuid(*sale, read=api.payment_of):
        payment = read(*sale)
        return replace(payment, payment_id=payment.order_id, payment_alias=None)

    connect(shop := duck_shop, kiwify)
    doubled, single = sell(kiwify), sell(kiwify)
    with earlier_netroas(shop, patch.object(api, "payment_of", by_uuid)):
        shop.load(export(kiwify, [doubled]))
        shop.sync()
        assert shop.total()["net_revenue"] == "600.00"
    old = {kiwify.uuid(sale): ("200.00",) for sale in (doubled, single)}
    assert stored(shop, "net_revenue") == old
    kiwify.refund(single)
    sell(kiwify)
    shop.sync()
    changed = {kiwify.uuid(single): ("0.00",), "Ab00003": ("200.00",)}
    assert stored(shop, "net_revenue") == old | changed
