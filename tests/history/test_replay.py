from datetime import timedelta

import polars as pl
import pytest

from netroas.pipeline import replay
from netroas.sources.ads.meta.api import MetaAds
from netroas.sources.tables import sales, spend, words
from netroas.support import clock
from netroas.support.errors import UsageError
from netroas.warehouse import raw
from tests.fakes.ga4 import FakeGa4
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import ago
from tests.history.reading import as_json, causes, explained, misreading
from tests.shop import Shop
from tests.sources.test_every_source import APIS, fake  # noqa: F401

SALES = """
    payment_id,status,amount,created_at
    a,paid,100,2026-03-01
    b,refunded,50,2026-03-01
"""
HISTORY = ("sale_versions", "sales", "spend_versions", "spend", "rate_versions", "attributions")


def history(shop):
    with shop.session() as session:
        return [sorted(map(str, session.tuples(f"select * from silver.{t}"))) for t in HISTORY]


def counts(result):
    return result["records_changed"], result["rows_different"], result["rows_compared"]


def test_with_the_same_code_it_changes_nothing_not_even_history(shop, monkeypatch):
    shop.load(SALES)
    shop.load("payment_id,status,updated_at\na,disputed,2026-03-05")
    shop.load("day,campaign,spend,currency\n2026-03-01,A,10,USD\n2026-03-01,B,5,USD")
    shop.load("day,campaign,spend,currency\n2026-03-01,A,11,USD", overlap="replace")
    shop.load("day,currency,rate\n2026-03-01,USD,5")
    before = history(shop)
    monkeypatch.setattr(raw, "_BATCH_BYTES", 400)
    result = shop.project.replay()
    assert (result["records_read"], *counts(result)) == (7, 0, 0, 3)
    assert history(shop) == before


def test_it_mends_a_misreading_and_keeps_what_was_known(shop, monkeypatch):
    with misreading(sales.SalesLayout, amount=pl.col("amount").replace(100, 10)):
        shop.load(SALES)
    since, wrong, stored = clock.now(), shop.report(), shop.stored_text()

    tried = as_json(shop.project.replay(dry_run=True))
    assert counts(tried) == (1, 1, 2)
    (difference,) = tried["differences"]
    assert difference["key"] == {"source": "files", "payment_id": "a"}
    assert (difference["before"]["amount"], difference["after"]["amount"]) == ("10.00", "100.00")
    assert shop.stored_text() == stored

    assert as_json(shop.project.replay()) == tried
    assert shop.total()["net_revenue"] == "100.00"
    assert shop.report(as_of=since) == wrong
    assert causes(explained(shop, since)) == {"correction": (1, "90.00", "0.00", "90.00")}
    versions = as_json(shop.project.trace("a"))["payments"][0]["versions"]
    assert [(v["record"], v["run"], v["state"], v["amount"]) for v in versions] == [
        (1, 1, "replaced", "10.00"),
        (1, 1, "standing", "100.00"),
    ]


def test_it_mends_a_rejected_row_and_rejects_one_that_no_longer_reads(duck_shop, monkeypatch):
    duck_shop.load(SALES.replace("refunded", "settledup"), skip_bad_rows=True)
    assert "no_rejected_rows" in duck_shop.failed_checks()
    vocabulary = words.vocabulary
    with monkeypatch.context() as newer:
        newer.setattr(words, "vocabulary", lambda *of: {**vocabulary(*of), "settledup": "paid"})
        duck_shop.project.replay()
    assert (duck_shop.total()["net_revenue"], duck_shop.failed_checks()) == ("150.00", {})
    duck_shop.project.replay()
    assert duck_shop.total()["net_revenue"] == "100.00"
    assert "no_rejected_rows" in duck_shop.failed_checks()


def test_a_file_that_replaced_its_days_replaces_the_days_it_now_lists(shop):
    shop.load("day,campaign,spend\n2026-03-01,A,1\n2026-03-02,A,2")
    with misreading(spend.SpendLayout, day=pl.col("day") + timedelta(days=1)):
        shop.load("day,campaign,spend\n2026-03-01,B,40", overlap="replace")
    shop.load("day,campaign,spend\n2026-03-01,C,800", overlap="keep")
    assert shop.column("spend", by="day") == {"2026-03-01": "801.00", "2026-03-02": "40.00"}
    shop.project.replay()
    assert shop.column("spend", by="day") == {"2026-03-01": "840.00", "2026-03-02": "2.00"}


def test_a_mended_day_of_an_api_stays_under_the_file_that_came_after_it(duck_shop, monkeypatch):
    first, second = ago(3).date(), ago(2).date()
    with FakeMetaAds() as meta, monkeypatch.context() as older:
        meta.spend(first, 10)
        meta.spend(second, 20)
        duck_shop.connect(meta, since=first)
        older.setattr(MetaAds, "normalise", lambda self, payload: payload["missing"])
        duck_shop.sync()
    duck_shop.load(f"day,campaign,spend\n{second},A,300", source="source", overlap="replace")
    duck_shop.project.replay("source")
    assert duck_shop.column("spend", by="day") == {str(first): "10.00", str(second): "300.00"}


def test_visits_are_rebuilt_from_the_latest_reading_of_each_day(shop):
    with FakeGa4() as ga4:
        ga4.visit(ago(3).date(), 10)
        shop.connect(ga4, since=ago(3).date())
        shop.sync()
        ga4.visit(ago(3).date(), 5, campaign="Other")
        shop.sync(sweep=True)
    with shop.session(write=True) as session:
        session.run("update silver.traffic set sessions = 0")
    assert counts(shop.project.replay())[1:] == (2, 2)
    assert shop.sql("select sum(sessions) from silver.traffic") == [(15,)]


def test_rates_keep_the_currency_that_they_were_loaded_for(duck_shop):
    duck_shop.load("day,currency,rate\n2026-03-01,USD,5")
    duck_shop.configure('currency = "EUR"')
    assert duck_shop.project.replay()["records_changed"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("new_shop", ["duckdb"], indirect=True)
@pytest.mark.parametrize("fake", APIS, indirect=True, ids=lambda kind: kind.source_type)
def test_every_source_replays_the_same_without_its_settings_or_secrets(shop, fake):  # noqa: F811
    shop.sync()
    calls = len(fake.requests)
    result = Shop(shop.folder).project.replay()
    assert counts(result)[:2] == (0, 0)
    assert result["records_read"] >= 7 <= result["rows_compared"]
    assert (result["warnings"], len(fake.requests)) == ([], calls)


def test_a_source_that_cannot_be_read_is_named_and_left_as_it_is(duck_shop):
    with FakeMercadoPago() as gateway:
        gateway.sell(100, ago(2))
        duck_shop.connect(gateway, since=ago(3).date())
        duck_shop.sync()
    shop = Shop(duck_shop.folder)
    with shop.session(write=True) as session:
        session.run("update control.sources set type = 'retired'")
    result = shop.project.replay()
    assert counts(result) == (0, 0, 1)
    assert "1 record of source stays" in result["warnings"][0]["message"]
    with pytest.raises(UsageError, match="Did you mean 'source'"):
        shop.project.replay("sorce")


def test_a_replay_that_fails_halfway_changes_nothing(shop, monkeypatch):
    with misreading(sales.SalesLayout, amount=pl.col("amount") * 2):
        shop.load(SALES)
    stored = shop.stored_text()
    monkeypatch.setattr(replay.spend, "refold_rates", lambda commit: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        shop.project.replay()
    assert shop.stored_text() == stored
