"""The settings pages, by the forms that they send."""

import json
import re
import stat
from html import unescape

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from netroas.settings.connecting import connectable_types
from netroas.settings.reading import load_config
from netroas.sources.webhooks import has_only_webhooks
from netroas.support.secrets import Secrets
from tests.fakes.google_ads import FakeGoogleAds
from tests.fakes.inbox import ALERTS, FakeInbox
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import SECRET, ago
from tests.fakes.stripe import FakeStripe
from tests.fakes.tiktok_ads import APP, FakeTikTokAds
from tests.live.hooks import ORDERS
from tests.web.shops import MARKUP, days_ago, stocked


@pytest.fixture
def client(duck_shop, visit):
    client = visit(duck_shop)
    client.headers["accept"] = "text/html"
    return client


def version(page):
    return re.search(r'name="version" value="(\w+)"', page.text)[1]


def send(client, path, files=None, **typed):
    """Follows no redirect: after a source is saved, it leads to a call to its platform."""
    typed.setdefault("version", client.app.state.server.live.saved().version)
    return client.post(path, data=typed, files=files, follow_redirects=False)


def faults(page):
    alerts = re.findall(r'role="alert">(.*?)</(?:p|small)>', page.text, re.S)
    return unescape(re.sub("<.*?>", "", " ".join(alerts)))


def files_of(shop):
    return [(shop.folder / name).read_text() for name in ("netroas.toml", ".env")]


def source(shop, name):
    return load_config(shop.folder).sources[name]


def test_every_form_opens(client):
    paths = [f"/settings/connect/{each}" for each in connectable_types()]
    for tab in ("", "/sources", "/costs", "/rates", "/attribution", "/alerts"):
        page = client.get(f"/settings{tab}")
        assert page.status_code == 200
        paths += re.findall(r'href="(/settings/[\w/]+/(?:new|add/\w+))"', page.text)
    for path in (*paths, "/welcome", "/welcome/data", "/welcome/profit"):
        assert client.get(path).status_code == 200, path
    for path in ("connect/files", "sources/none", "costs/product/0", "costs/none/new"):
        assert client.get(f"/settings/{path}").status_code == 404, path


def test_costs_change_profit_and_a_bad_or_late_form_changes_nothing(client, duck_shop):
    stocked(duck_shop)
    send(client, "/settings/costs/sales_tax/new", rate="10")
    send(client, "/settings/costs/product/new", per_order="2,50", product=MARKUP)
    assert duck_shop.total()["taxes"] == "95.00"
    page = client.get("/settings/costs")
    assert MARKUP not in page.text
    assert MARKUP in unescape(page.text)

    before, tax = files_of(duck_shop), "/settings/costs/sales_tax/0"
    page = send(client, tax, rate="150")
    assert (page.status_code, faults(page)) == (400, "Give a percentage under 100.")
    assert 'value="150"' in page.text
    page = send(client, "/settings/costs/ad_tax/new", rate="5", channel="meta", source="files")
    assert faults(page) == "Give channel or source, not both."
    assert "would not add up" in faults(send(client, "/settings/costs/sales_tax/new", rate="2"))
    assert "time zone" in faults(send(client, "/settings", timezone="../x"))
    send(client, "/settings", name="other", database_env="OTHER")
    assert files_of(duck_shop) == before

    seen = version(page)
    duck_shop.configure("[[costs.sales_tax]]\nrate = 0.2")
    for typed in ({"rate": "30"}, {"remove": "yes"}):
        page = send(client, tax, version=seen, **typed)
        assert (page.status_code, 'value="20"' in page.text) == (409, True)
    assert duck_shop.total()["taxes"] == "190.00"
    send(client, tax, version=version(page), remove="yes")
    assert duck_shop.total()["taxes"] == "0.00"


def test_a_rate_is_added_corrected_and_put_back(shop, visit):
    client = visit(shop)
    shop.load("day,campaign,spend,currency\n2026-03-02,A,100.00,USD")
    assert "note warn" in client.get("/settings/rates").text
    for worth, spend in (("5,1234", "512.34"), ("5.2", "520.00"), ("5,1234", "512.34")):
        send(client, "/settings/rates", currency="USD", day="2026-03-01", worth=worth)
        assert shop.total()["spend"] == spend
    assert "1 USD = 5.1234 BRL" in client.get("/settings/rates").text
    assert faults(send(client, "/settings/rates", currency="../x", day="2026-03-01", worth="1"))


def test_a_secret_is_never_sent_back_nor_to_another_shop(client, duck_shop):
    duck_shop.keep_secrets(SHOPIFY_TOKEN=SECRET)
    duck_shop.configure('[sources.shop]\ntype = "shopify"\naccount = "mine"')
    before, secrets = files_of(duck_shop), Secrets(duck_shop.folder)
    refused = [
        send(client, "/settings/sources/shop", account="theirs"),
        send(client, "/settings/connect/shopify", name="copy", account="theirs"),
        send(client, "/settings/connect/stripe", name="SHOP", token="typed-secret"),
        send(client, "/settings/sources/shop", account="a.test/", token="typed-secret"),
    ]
    send(client, "/settings/sources/shop", type="stripe", base_url="http://a.test", token_env="X")
    assert ([page.status_code for page in refused], files_of(duck_shop)) == ([400] * 4, before)
    for page in (*refused, client.get("/settings/sources/shop")):
        assert not re.search(f"{SECRET}|typed-secret", page.text)

    keys = {"account": "theirs", "client_id": "their-id", "client_secret": "their-secret"}
    send(client, "/settings/connect/shopify", name="copy", **keys)
    send(client, "/settings/sources/shop", **keys)
    for name in ("copy", "shop"):
        send(client, f"/settings/sources/{name}", forget=["client_id", "client_secret"])
        moved = source(duck_shop, name)
        assert (moved.account, secrets.find(moved.token_env)) == ("theirs", None)
    assert files_of(duck_shop)[1] == before[1]


def test_a_google_key_is_uploaded_and_finds_a_managers_clients(client, duck_shop):
    key = rsa.generate_private_key(65537, 2048)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()
    account = {"type": "service_account", "client_email": "a@b.test", "private_key": private}
    path = "/settings/sources/google"
    with FakeGoogleAds() as google:
        google.manager = "9998887777"
        google.public_key = key.public_key().public_bytes(pem, serialization.PublicFormat.PKCS1)
        google.spend(days_ago(1), "12.34")
        duck_shop.configure(
            f'[sources.google]\ntype = "google_ads"\nenabled = false\nbase_url = "{google.url}"'
        )
        assert "not a service account" in faults(send(client, path, {"key_file": ("k", b"[]")}))
        upload = json.dumps({**account, "token_uri": f"{google.url}/elsewhere"})
        saved = send(client, path, {"key_file": ("../k.json", upload)})
        page = client.get(saved.headers["location"])
        chosen = dict(re.findall(r'name="(account|login_customer)" value="(\d+)"', page.text))
        assert chosen == {"account": "1112223333", "login_customer": "9998887777"}
        assert "R$12.34" in client.get(send(client, path, **chosen).headers["location"]).text

    kept = duck_shop.folder / source(duck_shop, "google").key_file
    assert (stat.S_IMODE(kept.stat().st_mode), "token_uri" in kept.read_text()) == (0o600, False)
    send(client, f"{path}/remove")
    assert (kept.exists(), duck_shop.project.status()["sources"]) == (False, [])


def test_meta_and_tiktok_list_their_accounts(client, duck_shop):
    with FakeMetaAds() as meta, FakeTikTokAds() as tiktok:
        meta.accounts |= {str(number): MARKUP for number in range(102, 106)}
        duck_shop.connect(meta, "meta")
        duck_shop.connect(meta, "second", account="102")
        duck_shop.connect(tiktok, "tiktok")
        page = client.get("/settings/sources/meta/accounts")
        assert re.findall(r'value="act_(\d+)"', page.text) == ["101", "103", "104", "105"]
        assert (MARKUP in page.text, "Already in second" in page.text) == (False, True)

        meta.requests.clear()
        client.get("/settings/sources/meta/test", headers={"sec-fetch-site": "cross-site"})
        assert meta.requests == []
        send(client, "/settings/sources/meta", token="two\nlines-of-secret")
        page = client.get("/settings/sources/meta/test")
        assert (bool(faults(page)), "of-secret" in page.text) == (True, False)
        assert "Loja" in client.get("/settings/sources/second/accounts").text

        assert "id and secret" in faults(client.get("/settings/sources/tiktok/accounts"))
        send(client, "/settings/sources/tiktok", app_id=APP["app_id"], app_secret=APP["secret"])
        assert 'value="701"' in client.get("/settings/sources/tiktok/accounts").text


def test_webhooks_alone_need_no_test_and_name_no_key(client, duck_shop):
    for name in ("order_api", "cakto", "kiwify"):
        assert faults(send(client, f"/settings/connect/{name}", name=name)) == "Fill this in."
        saved = send(client, f"/settings/connect/{name}", name=name, webhook_secret=SECRET)
        address = ORDERS if name == "order_api" else f"/hooks/{name}"
        assert address in client.get(saved.headers["location"]).text
        added = source(duck_shop, name)
        assert (added.enabled, has_only_webhooks(added)) == (True, True)
        assert Secrets(duck_shop.folder)[added.webhook_secret_env] == SECRET
    send(client, "/settings/sources/cakto/pause")
    assert "Resume" in client.get("/settings/sources/cakto").text
    send(client, "/settings/sources/kiwify", account="a", client_id="id", client_secret="secret")
    with_keys = source(duck_shop, "kiwify")
    assert (with_keys.enabled, has_only_webhooks(with_keys)) == (False, False)


def test_a_webhook_secret_leaves_an_api_that_is_read_by_default_variables(client, duck_shop):
    duck_shop.add_source("asaas", type="asaas")
    duck_shop.keep_secrets(ASAAS_TOKEN=SECRET)
    send(client, "/settings/sources/asaas", webhook_secret="typed-secret")
    both = source(duck_shop, "asaas")
    assert (both.enabled, both.token_env) == (True, "ASAAS_TOKEN")
    assert Secrets(duck_shop.folder)[both.webhook_secret_env] == "typed-secret"


def test_only_an_empty_source_is_removed(shop, visit):
    client = visit(shop)
    with FakeStripe() as stripe:
        stripe.sell("100.00", ago(1))
        shop.connect(stripe, "failed", token_env="WRONG", since=days_ago(2))
        shop.connect(stripe, "full", orders_from="failed", since=days_ago(2))
        shop.keep_secrets(WRONG="wrong-secret")
        shop.project.sync()
    assert send(client, "/settings/sources/full/remove").status_code == 400
    assert send(client, "/settings/sources/failed/remove", version="old").status_code == 400
    for path in ("failed/remove", "full/pause"):
        assert send(client, f"/settings/sources/{path}").status_code == 303
    assert [(s["name"], s["syncs"]) for s in shop.project.status()["sources"]] == [("full", False)]
    assert "Paused" in client.get("/sources").text
    assert (shop.total()["net_revenue"], "wrong-secret" in files_of(shop)[1]) == ("100.00", False)


def test_alerts_keep_the_addresses_set_by_hand(client, duck_shop):
    secrets = Secrets(duck_shop.folder)
    with FakeInbox() as inbox:
        duck_shop.configure(ALERTS)
        duck_shop.keep_secrets(**inbox.secrets())
        own = secrets["ALERT_URLS"]
        page = send(client, "/settings/alerts/add/telegram", bot_token="12:typed", chat_id="?")
        assert (page.status_code, "12:typed" in page.text) == (400, False)
        send(client, "/settings/alerts/add/telegram", bot_token="12:typed", chat_id="5")
        assert secrets["ALERT_URLS"] == f"{own} tgram://12:typed/5"
        assert not re.search("12:typed|json://", client.get("/settings/alerts").text)
        send(client, "/settings/alerts/remove/1")
        assert secrets["ALERT_URLS"] == own

        assert "The test was sent." in send(client, "/settings/alerts/test").text
        assert inbox.take_alerts() == ["test message"]
    assert "could not be sent" in faults(send(client, "/settings/alerts/test"))

    send(client, "/settings/alerts", digest="08:00", sales=["", "yes"], heartbeat_url="http://a")
    send(client, "/settings/alerts/rule/new", name="Burn", when=[*"spend > 100 orders = 0".split()])
    alerts = load_config(duck_shop.folder).alerts
    assert (alerts.digest, alerts.sales) == ("08:00", True)
    assert alerts.rule[0].when == ["spend > 100", "orders = 0"]
    assert secrets[alerts.heartbeat_url_env] == inbox.secrets()["HEARTBEAT"]
