from datetime import timedelta
from decimal import Decimal

import pytest

from tests.fakes.exchange_rates import FakeExchangeRates
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import Response, ago

DAY = timedelta(days=1)
FRIDAY = next(day for n in range(130, 137) if (day := ago(n).date()).weekday() == 4)


@pytest.fixture
def bank():
    with FakeExchangeRates() as fake:
        yield fake


def dollar(day):
    return 5 + Decimal(day.day) / 100


def sell(shop, *sales):
    rows = (f"{name},{day},paid,{amount},{currency}" for name, day, amount, currency in sales)
    return shop.load("payment_id,created_at,status,amount,currency\n" + "\n".join(rows))


def revenue(shop):
    return dict(shop.sql("select payment_id, gross_revenue from gold.sales"))


def test_rates_reach_the_oldest_sale_and_an_imported_one_wins_in_any_order(shop, bank):
    tuesday, wednesday, thursday = (FRIDAY + n * DAY for n in (4, 5, 6))
    bank.holidays = {FRIDAY + 3 * DAY}
    sell(shop, *((f"p{n}", FRIDAY + n * DAY, 100, "USD") for n in range(2, 7)))
    assert "`exchange_rates`" in shop.warnings()["missing_rate"]
    maturity = shop.total()["maturity"]
    shop.load(f"day,currency,rate\n{tuesday},USD,7.00")
    shop.connect(bank, "bank")
    assert "The next sync of bank" in shop.warnings()["missing_rate"]
    assert shop.total()["maturity"] == maturity != "incomplete"

    shop.sync()
    later = shop.load(f"day,currency,rate\n{wednesday},USD,8.00")
    # Currencies that no earlier sale had, with no sync after them.
    sell(shop, ("guaranis", FRIDAY, 500_000, "PYG"), ("crowns", FRIDAY, 1, "ISK"))
    expected = dict.fromkeys(("p2", "p3", "guaranis"), 100 * dollar(FRIDAY))
    expected |= {"p4": 700, "p5": 800, "p6": 100 * dollar(thursday), "crowns": None}
    assert revenue(shop) == expected
    assert "Banco Central has no rate for ISK" in shop.warnings()["missing_rate"]
    assert {row[0] for row in shop.sql("select currency from silver.rates")} == {"USD", "PYG"}
    assert shop.project.replay()["records_changed"] == 0

    shop.project.undo(later["id"])
    sell(shop, ("older", FRIDAY - 14 * DAY, 100, "EUR"))
    asked = {request.url for request in bank.requests}
    bank.requests.clear()
    shop.sync()
    expected |= {"p5": 100 * dollar(wednesday), "older": 125 * dollar(FRIDAY - 14 * DAY)}
    assert revenue(shop) == expected
    assert len(asked & {request.url for request in bank.requests}) <= 2  # the holiday, and today
    assert shop.sync()["rows_written"] == 0


def test_one_sync_converts_what_it_brings_to_any_currency_that_the_bank_has(duck_shop, bank):
    shop = duck_shop
    with FakeMetaAds() as ads:
        ads.currency = "MXN"
        day = next(day for n in range(3, 6) if (day := ago(n).date()).weekday() < 5)
        ads.spend(day, 1000)
        shop.connect(bank, "bank", since=ago(10).date())
        shop.connect(ads, "ads", since=ago(6).date())
        shop.project.sync()
    assert Decimal(shop.total()["spend"]) == 50 * dollar(day)

    shop.configure('currency = "EUR"')
    shop.sync("bank")
    sell(shop, ("reais", day, 125 * dollar(day), "BRL"))
    assert shop.project.replay()["records_changed"] == 0
    assert (shop.total()["spend"], shop.total()["gross_revenue"]) == ("40.00", "100.00")

    shop.configure('currency = "ISK"')
    assert "the project's currency, ISK" in shop.project.sync("bank")["runs"][0]["error"]


def test_what_is_not_the_days_rates_fails_the_sync_and_is_not_stored(duck_shop, bank):
    duck_shop.connect(bank, since=ago(12).date())
    for reply, fault in (
        (Response(b"<html><body>Em manuten\xe7\xe3o</body></html>"), "something other"),
        (Response(b"02/01/2020;220;A;USD;4,02;4,03;1,00;1,00\r\n"), "something other"),
        (Response(b"Blocked", 403), "answered HTTP 403"),
        (Response(b"Moved", 404), "gives no rates after"),
    ):
        bank.intercept = lambda request, reply=reply: reply
        assert fault in duck_shop.project.sync()["runs"][0]["error"]
    assert duck_shop.sql("select count(*) from bronze.records") == [(0,)]
