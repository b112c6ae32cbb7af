"""`sync --dry-run`, the first contact with a real account."""

from decimal import Decimal

from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import ago


def test_it_shows_each_day_and_why_records_were_left_out_and_stores_nothing(duck_shop):
    with FakeMercadoPago() as gateway, FakeMetaAds() as ads:
        duck_shop.connect(gateway, "gateway", since=ago(60).date())
        duck_shop.connect(ads, "ads")
        gateway.sell(999, ago(30))
        gateway.sell(100, ago(1), fee=Decimal(5))
        gateway.sell(70, ago(1), status="a_word_nobody_knows")
        ads.spend(ago(1).date(), "15.50")
        sales, spend = duck_shop.project.sync(dry_run=True)["runs"]
        printed = duck_shop.cli("sync", "gateway", "--dry-run")
    (day,) = sales["days"]
    assert (day["orders"], day["net_revenue"], day["fees"]) == (1, 100, 5)
    assert [row["spend"] for row in spend["days"]] == [Decimal("15.50")]
    assert (sales["id"], sales["net_mismatches"]) == (None, [])
    assert "a_word_nobody_knows" in sales["left_out"][0]["reason"]
    assert all(text in printed.stdout for text in ("100.00", "a_word_nobody_knows", "dry run"))
    assert sorted(path.name for path in duck_shop.folder.iterdir()) == [".env", "netroas.toml"]


def test_it_lists_payments_that_miss_the_gateways_net(duck_shop):
    duck_shop.configure('[sources.folder]\ntype = "files"\npath = "*.csv"')
    duck_shop.file(
        "payment_id,status,amount,fee,gateway_net,created_at\np,paid,100,5,88,2026-03-05"
    )
    (run,) = duck_shop.project.sync(dry_run=True, since="2026-03-01")["runs"]
    (found,) = run["net_mismatches"]
    assert (found["payment_id"], found["gateway_net"], found["difference"]) == ("p", 88, 7)
