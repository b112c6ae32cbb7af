import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import patch

import pytest

from netroas import Project
from netroas.alerts import digest, rules
from netroas.reports.money import roas
from netroas.reports.money.figures import Roas
from netroas.settings.alerts import FIGURES, GROUPINGS, Condition
from netroas.settings.reading import parse_config
from netroas.support.errors import NetroasError, UsageError
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import Response, ago, now
from tests.live.hooks import order, take_webhooks

BURNING = """
[[alerts.rule]]
name = "Burning"
by = "campaign"
when = ["spend > 100", "orders = 0"]
"""
BUDGET = """
[[alerts.rule]]
name = "Budget"
when = ["spend >= 400"]
"""
SPEND = "day,channel,campaign,spend\n2026-03-20,meta,Cold,150\n2026-03-20,meta,Warm,250"
SALES = "payment_id,status,amount,created_at,utm_campaign\n"


def test_a_rule_may_use_every_word_of_the_report():
    assert set(GROUPINGS) == set(roas.REPORT.rows)
    assert set(FIGURES) == set(Roas.__annotations__) - {"maturity"}


@pytest.mark.parametrize(
    ("text", "value", "holds"),
    [("cpa<=1.1", 1.1, True), ("cpa > 1.1", 1.1, False), ("cpa < 5", None, False)],
)
def test_a_condition_compares_what_is_printed(text, value, holds):
    assert Condition.parse(text).holds({"cpa": value}) is holds


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ('[alerts]\ndigest = "24:00"', "time of day"),
        (BURNING.replace("spend", "spent"), "Did you mean 'spend'"),
        (BURNING.replace("100", "1,5"), "not a condition"),
        (BURNING.replace("= 0", "== 0"), "not a condition"),
        (BURNING.replace("campaign", "campain"), "Did you mean 'campaign'"),
        (BURNING + 'period = "week"', "Unknown period"),
        (BUDGET.replace('"spend >= 400"', ""), "needs a name, and a when"),
        (BURNING * 2, "Two rules are named 'Burning'"),
    ],
)
def test_a_slip_in_the_settings_is_named(toml, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_config(toml)


def test_each_rule_and_row_is_told_once_a_day_whoever_sends(shop, phone, clock):
    phone.listen_to(shop, BURNING + 'period = "7d"\n' + BUDGET)
    shop.load(SPEND + "\n2026-03-20,meta,,120", source="ads")
    shop.load(SALES + "p1,paid,900,2026-03-20 10:00,Warm", source="shop")
    cold, total = "Cold (7 days): Spend BRL 150.00 · Orders 0", "Total (today): Spend BRL 520.00"
    assert shop.project.alerts()["alerts"] == [
        {"rule": "Burning", "id": "Cold", "name": "Cold", "message": cold},
        {"rule": "Budget", "id": None, "name": None, "message": total},
    ]
    assert phone.take() == []

    phone.is_off = True
    with pytest.raises(NetroasError, match="No address took"):
        shop.project.alerts(send=True)
    phone.is_off = False
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: shop.project.alerts(send=True), range(3)))
    assert sorted(phone.take()) == [("Budget", total), ("Burning", cold)]

    clock.shift(timedelta(days=1))
    shop.project.sync()
    shop.project.sync()
    assert phone.take() == [("Burning", cold)]


def test_a_rule_about_sales_waits_until_they_can_be_trusted(duck_shop, phone, clock):
    shop = duck_shop
    phone.listen_to(shop, BURNING + BUDGET)

    def held():
        return shop.project.alerts(send=True)["alerts"][0]["message"].partition(" — ")[2]

    with FakeMercadoPago() as gateway:
        shop.load(SPEND, source="ads")
        assert held() == "Held back, since no sales are loaded."
        assert phone.titles() == ["Budget"]

        clock.shift(timedelta(days=-1))
        shop.connect(gateway, since=ago(2).date(), stale_after="2d")
        shop.sync()
        clock.shift(timedelta(days=1))
        assert held() == "Held back until source has been read on the days of the spend."

        gateway.intercept = lambda request: Response({}, 401)
        shop.project.sync()
        assert held() == "Held back while source is in trouble."
        assert phone.titles() == ["source: failed"]

        gateway.intercept = lambda request: None
        gateway.sell(300, now(), utm_campaign="Warm")
        shop.sync()
    assert phone.take()[1:] == [("Burning", "Cold (today): Spend BRL 150.00 · Orders 0")]


def test_webhooks_that_bring_no_sale_today_hold_nothing_back(duck_shop, phone, clock, receiver):
    shop = duck_shop
    phone.listen_to(shop, BURNING, 'language = "pt-BR"')
    take_webhooks(shop, "order_api")
    clock.shift(timedelta(days=-1))
    receiver(shop).deliver(**order())
    clock.shift(timedelta(days=1))
    with FakeMetaAds() as meta:
        for n in range(14):
            meta.spend(now().date(), 200 - n, campaign=(f"2{n}", f"C{n}\nx"), ad=(f"4{n}", "A"))
        shop.connect(meta, "meta", since=ago(1).date())
        type(shop.project)(shop.folder, language="en").sync("meta")
    ((_, body),) = phone.take()
    assert body.splitlines()[0] == "C0 x (hoje): Gasto R$\xa0200,00 · Pedidos 0"
    assert body.splitlines()[12:] == ["E mais 2"]
    assert "Nem toda" in shop.project.digest()["text"]


def test_what_is_sent_is_made_once_and_in_the_projects_language(duck_shop, phone, clock):
    phone.listen_to(duck_shop, BUDGET.replace(">=", "<"), 'language = "pt-BR"')
    with patch.object(rules, "find", wraps=rules.find) as find:
        (alert,) = duck_shop.project.alerts(send=True)["alerts"]
    with patch.object(digest, "make", wraps=digest.make) as make:
        text = duck_shop.project.digest(send=True)["text"]
    assert (find.call_count, make.call_count) == (1, 1)
    assert [body for _, body in phone.take()] == [alert["message"], text]

    english = Project(duck_shop.folder, language="en").digest("2026-03-01", send=True)
    assert english["text"].startswith("2026-03-01: no spend")
    assert phone.take()[0][1].startswith("01/03/2026: ")


def test_the_commands(duck_shop):
    duck_shop.configure(BUDGET.replace(">=", "<"))
    listed = json.loads(duck_shop.cli("alerts", "--format", "json").stdout)
    assert [alert["rule"] for alert in listed["alerts"]] == ["Budget"]
    refused = duck_shop.cli("digest", "--day", "2026-03-01", "--send")
    assert (refused.returncode, "urls_env" in refused.stderr) == (2, True)
