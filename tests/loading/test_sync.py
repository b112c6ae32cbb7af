from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier, Event

import pytest
import time_machine

from netroas.pipeline import api
from tests.fakes.hotmart import FakeHotmart
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import SECRET, Response, ago, now
from tests.fakes.sheet import FakeSheet
from tests.fakes.stripe import FakeStripe

# For what the pipeline decides with queries that the other tests here run on both.
on_one_engine = pytest.mark.parametrize("new_shop", ["postgres"], indirect=True)


def later(**time):
    return time_machine.travel(now() + timedelta(**time))


def outage(request):
    return Response({}, 503)


@pytest.fixture
def gateway(shop):
    with FakeMercadoPago() as fake:
        fake.sell(100, ago(2))
        shop.connect(fake, since=ago(5).date())
        yield fake


def test_a_sale_paid_on_day_3_and_refunded_on_day_45_is_corrected_on_day_1(shop, gateway):
    day = {"first_day": ago(0).date(), "last_day": ago(0).date()}
    sale = gateway.sell(80, now(), status="pending", method="boleto")

    def figures():
        shop.sync()
        total = shop.total(**day)
        return total["pending"], total["net_revenue"], total["refunds"], total["maturity"]

    assert figures() == ("80.00", "0.00", "0.00", "incomplete")
    with later(days=2):
        assert shop.total(**day)["maturity"] == "incomplete"
        gateway.change(sale, status="paid")
        assert figures() == ("0.00", "80.00", "0.00", "maturing")
    with later(days=44):
        gateway.refund(sale)
        assert figures() == ("0.00", "0.00", "80.00", "maturing")
    with later(days=200):
        assert shop.total(**day)["maturity"] == "maturing"
        assert figures()[-1] == "final"


def test_a_backfill_resumes_at_the_window_that_failed(shop):
    with FakeMetaAds() as meta:
        for days in (95, 50, 1):
            meta.spend(ago(days).date(), 10)
        shop.connect(meta, since=ago(100).date())
        meta.intercept = lambda r: outage(r) if str(ago(0).date()) in r.url else None
        assert shop.project.sync()["runs"][0]["state"] == "failed"
        reached = shop.state()["watermark"]
        assert ago(50) < reached < ago(1)
        assert shop.total()["spend"] == "20.00"

        meta.intercept, meta.requests = lambda request: None, []
        shop.sync()
        assert not any(str(ago(100).date()) in request.url for request in meta.requests)
        assert (shop.total()["spend"], shop.state()["complete_through"]) == ("30.00", ago(1).date())


def test_the_watermark_neither_moves_back_nor_over_a_gap(shop, gateway):
    gateway.sell(1, now() + timedelta(days=400))
    shop.sync()
    watermark = shop.state()["watermark"]
    assert watermark <= now()
    with later(days=-1):
        shop.sync(since=ago(3).date())
    with later(days=10):
        shop.sync(since=ago(2).date())
        assert shop.total(period="30d")["maturity"] == "incomplete"
    assert shop.state()["watermark"] == watermark


@on_one_engine
def test_an_earlier_since_is_backfilled(shop, gateway):
    gateway.sell(7, ago(200))
    shop.sync()
    shop.connect(gateway, since=ago(400).date())
    run = shop.sync()
    assert shop.total()["net_revenue"] == "107.00"
    assert "Import an export" in " ".join(run["warnings"])


def test_reading_all_again_writes_and_rejects_nothing_twice(duck_shop):
    with FakeMercadoPago() as gateway:
        gateway.sell(100, ago(2))
        gateway.sell(5, ago(2), status="unheard of")
        gateway.sell(30, ago(8))
        runs = []
        for days in (5, 10):
            duck_shop.connect(gateway, since=ago(days).date())
            runs.append(duck_shop.sync())
    counts = [(run["rows_read"], run["rows_written"], run["rows_rejected"]) for run in runs]
    assert counts == [(2, 1, 1), (3, 1, 0)]


def test_the_sweep_comes_once_a_day_and_finds_what_the_lookback_cannot(shop):
    with FakeHotmart() as hotmart:
        sale = hotmart.sell(100, ago(40))
        shop.connect(hotmart, since=ago(41).date(), lookback="1d")
        shop.sync()
        hotmart.change(sale, amount=sale.amount + 1)
        with later(hours=23):
            assert shop.sync()["rows_written"] == 0
        with later(hours=25):
            assert shop.sync()["rows_written"] == 1


@on_one_engine
def test_stripe_follows_events_and_lists_everything_again_after_a_long_gap(shop):
    with FakeStripe() as stripe:
        disputed, refunded = stripe.sell(100, ago(150)), stripe.sell(10, ago(150))
        shop.connect(stripe, since=ago(151).date())
        shop.sync()
        for status, open_money in [("disputed", "100.00"), ("paid", "0.00")]:
            stripe.change(disputed, status=status)
            assert shop.sync()["rows_written"] == 1
            assert shop.total()["disputed"] == open_money
        stripe.refund(refunded)
        with later(days=40):
            shop.sync()
        assert shop.total()["net_revenue"] == "100.00"


def test_a_long_window_is_stored_in_parts_that_move_no_watermark(shop, gateway, monkeypatch):
    monkeypatch.setattr(api, "_BATCH_RECORDS", 2)
    for minutes in range(9):
        gateway.sell(1, ago(1) + timedelta(minutes=minutes))
    gateway.intercept = lambda request: outage(request) if len(gateway.requests) > 3 else None
    assert shop.project.sync()["runs"][0]["rows_written"] > 0
    assert (shop.state()["watermark"], shop.total()["maturity"]) == (None, "incomplete")
    gateway.intercept = lambda request: None
    shop.sync()
    assert shop.total()["net_revenue"] == "109.00"


def test_sources_wait_side_by_side_and_fail_alone(shop, gateway):
    both = Barrier(2, timeout=60)
    with FakeMetaAds() as meta:
        shop.connect(meta, "meta", since=ago(5).date())
        meta.intercept = lambda r: (len(meta.requests) == 1 and both.wait(), outage(r))[1]
        gateway.intercept = lambda r: (len(gateway.requests) == 1 and both.wait(), None)[1]
        runs = shop.project.sync()["runs"]
    assert {run["source"]: run["state"] for run in runs} == {"source": "ok", "meta": "failed"}
    assert shop.total()["maturity"] == "incomplete"
    shop.connect(meta, "meta", enabled=False)
    assert (shop.total()["maturity"], shop.warnings()) == ("maturing", {})


def test_a_second_sync_leaves_a_running_one_alone_and_reports_go_on(shop, gateway):
    asked, answer = Event(), Event()
    gateway.intercept = lambda request: (asked.set(), answer.wait(60), None)[2]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(shop.sync)
        asked.wait(60)
        (second,) = shop.project.sync()["runs"]
        during = shop.state()["state"], shop.total()["net_revenue"]
        answer.set()
    assert (second["id"], second["state"]) == (first.result()["id"], "running")
    assert "already running" in second["warnings"][0]
    assert during == ("running", "0.00")


def test_people_hear_once_of_trouble_and_once_of_recovery(shop, gateway, inbox):
    shop.sync()
    assert (inbox.take_alerts(), inbox.heartbeats) == ([], 1)

    gateway.intercept = lambda request: Response({"message": f"bad {SECRET}"}, 401)
    inbox.intercept = outage
    shop.project.sync()
    assert SECRET.encode() not in inbox.requests[-1].body
    inbox.take_alerts()
    inbox.intercept = lambda request: None
    shop.project.sync()
    shop.project.check()
    assert (inbox.take_alerts(), inbox.heartbeats) == (["source: failed"], 1)

    gateway.intercept = lambda request: None
    shop.sync()
    shop.sync()
    assert (inbox.take_alerts(), inbox.heartbeats) == (["source: ok"], 3)

    with later(hours=4):
        shop.project.check()
        shop.project.check()
        assert inbox.take_alerts() == ["source: stale"]
        assert (shop.project.status()["ok"], list(shop.warnings())) == (False, ["source_stale"])


def test_one_source_is_one_account(shop, gateway):
    shop.sync()
    shop.connect(gateway, "twin", since=ago(5).date())
    shop.sync("twin")
    assert "same account" in shop.failed_checks()["double_counting"]
    with shop.session(write=True) as session:
        session.run("update control.sources set account = 'earlier'")
    assert "One source is one account" in shop.project.sync("twin")["runs"][0]["error"]


def test_a_sheet_holds_as_it_is_now_and_turns_stale_when_it_stops_changing(shop):
    with FakeSheet() as sheet:
        shop.connect(sheet, stale_after="1d")
        for campaign in ("A", "Renamed", "A"):
            sheet.text = f"day,campaign,spend\n2026-03-01,{campaign},10\n"
            shop.sync()
            assert shop.column("spend") == {campaign: "10.00"}
        with later(hours=25):
            shop.sync()
            assert shop.state()["state"] == "stale"


@on_one_engine
def test_a_folder_loads_its_good_files_and_names_the_one_that_is_refused(shop):
    shop.configure('[sources.drop]\ntype = "files"\npath = "*.csv"')
    shop.file("day,campaign,spend\n2026-03-01,A,10", "a.csv")
    notes = shop.file("hello,world\n1,2", "notes.csv")
    shop.file("payment_id,status,amount,created_at\na,paid,30,2026-03-01", "z.csv")
    assert "notes.csv" in shop.project.sync()["runs"][0]["error"]
    assert shop.total()["net_roas"] == 3.0
    notes.unlink()
    assert shop.sync()["rows_written"] == 0


@pytest.mark.parametrize("broken", ["{url}/gone", "no-url"])
@on_one_engine
def test_a_broken_alert_address_does_not_make_the_good_one_repeat(shop, gateway, inbox, broken):
    good = inbox.secrets()["ALERT_URLS"]
    shop.keep_secrets(ALERT_URLS=f"{broken.format(url=good)} {good}")
    inbox.intercept = lambda request: Response({}, 404) if "gone" in request.path else None
    gateway.intercept = lambda request: Response({}, 401)
    shop.project.sync()
    shop.project.check()
    assert inbox.take_alerts() == ["source: failed"]
