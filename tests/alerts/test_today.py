import re
from datetime import timedelta

from netroas.web import scheduler
from tests.fakes.google_ads import FakeGoogleAds
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import Response, ago
from tests.unattended.waiting import until


def test_today_alone_is_read_unless_more_is_owed(duck_shop):
    shop = duck_shop
    with FakeGoogleAds() as ads:
        earlier, today = ads.spend(ago(1).date(), 10), ads.spend(ago(0).date(), 1)
        shop.connect(ads, since=ago(1).date())
        shop.sync(today=True)
        watermark = shop.state()["watermark"]
        earlier.spend, today.spend = 20, 2
        ads.requests.clear()
        shop.sync(today=True)
        assert sum("googleAds" in request.path for request in ads.requests) == 3  # operations
        assert (shop.total()["spend"], shop.state()["watermark"]) == ("12.00", watermark)
        shop.sync()
        assert shop.total()["spend"] == "22.00"


def test_the_scheduler_reads_today_between_runs_that_went_well(duck_shop, clock, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.02)
    shop = duck_shop

    def runs_after(minutes, count):
        clock.shift(timedelta(minutes=minutes))

        def finished():
            return [run for run in shop.project.status(runs=9)["runs"] if run["finished_at"]]

        until(lambda: len(finished()) >= count, every=0.1)
        return [(run["state"], run["rows_read"]) for run in reversed(finished())]

    with FakeMetaAds() as meta:
        for days in (0, 1):
            meta.spend(ago(days).date(), 10)
        shop.connect(meta, since=ago(1).date())
        with scheduler.Scheduler(shop.project):
            runs_after(0, 1)
            runs_after(16, 2)
            meta.intercept = lambda request: Response({"error": {"code": 190}}, 400)
            runs_after(16, 3)
            meta.intercept = lambda request: None
            assert runs_after(30, 4) == [("ok", 2), ("ok", 1), ("failed", 0), ("ok", 2)]


def test_today_stands_against_yesterday_at_the_same_time(shop, clock, visit):
    def shown(query=""):
        text = re.sub("<title>.*?</title>|<[^>]*>", " ", client.get(f"/parts/today{query}").text)
        return " ".join(text.split())

    client = visit(shop)
    with FakeMetaAds() as meta, FakeMercadoPago() as gateway:
        meta.spend(ago(0).date(), 40)
        for amount, hours in ((100, 25), (200, 23), (50, 2), (70, 0.5)):
            gateway.sell(amount, ago(hours / 24), utm_campaign="Course")
        gateway.sell(900, ago(0), status="pending")
        shop.connect(meta, "meta", since=ago(1).date())
        shop.connect(gateway, since=ago(1).date())
        shop.sync("source")
        assert "Spend – Sales by hour" in shown()
        assert "Not read today: meta." in shown()
        clock.shift(timedelta(minutes=90))
        shop.sync("meta")
    text = shown()
    assert text.startswith(
        "Sold R$120.00 2 orders Yesterday by 15:00 R$100.00 "
        "Spend as of 16:30 R$40.00 Profit so far +R$80.00"
    )
    assert "13:00 R$50.00 – 14:00 R$70.00 R$100.00 16:00 – R$200.00" in text
    assert re.findall(r"Course R\$(\d+)", text) == ["70", "50", "200", "100"]
    assert "Profit" not in shown("?filter=source=source")
