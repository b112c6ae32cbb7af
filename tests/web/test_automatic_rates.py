from netroas.settings.reading import load_config
from netroas.web.syncs import Syncs
from tests.fakes.exchange_rates import FakeExchangeRates
from tests.fakes.server import ago


def test_one_click_switches_the_banks_rates_on(duck_shop, visit, monkeypatch):
    started = []
    monkeypatch.setattr(Syncs, "start", lambda self, project, name: started.append(name))
    client = visit(duck_shop)
    duck_shop.load(f"day,campaign,spend,currency\n{ago(2).date()},A,100.00,USD")
    assert "Switch on automatic rates" in client.get("/settings/rates").text
    for _ in range(2):
        page = client.post("/settings/rates/automatic", data={"version": "any"})
    assert "Switch on automatic rates" not in page.text
    assert started == ["banco-central"] * 2
    (settings,) = load_config(duck_shop.folder).sources.values()
    assert (settings.type, settings.enabled) == ("exchange_rates", True)

    with FakeExchangeRates() as bank:
        duck_shop.connect(bank, "banco-central", since=ago(8).date())
        duck_shop.sync()
    page = client.get("/settings/rates").text
    assert "1 USD = 5." in page
    assert "note warn" not in page
