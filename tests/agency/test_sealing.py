"""Every way to a secret, a file or a database that is not a project's own."""

import logging
from urllib.parse import urlsplit

import psycopg
import pytest

from netroas.support.logs import log
from tests.fakes.inbox import FakeInbox
from tests.fakes.meta_ads import FakeMetaAds
from tests.live.hooks import ORDERS, order, take_webhooks
from tests.web.shops import SALES, days_ago

pytestmark = pytest.mark.slow

LEAVES = "leads out of the project's folder"


def served(client, name):
    return client.app.state.server.find(name).open()[0]


def problem_of(client, name):
    answer = client.get(f"/p/{name}/api/v1/status")
    return answer.json()["detail"] if answer.status_code == 503 else None


def test_secrets_and_files_come_only_from_its_own_folder(office, monkeypatch, caplog):
    shop, other = office.shop("shop"), office.shop("other")
    other.keep_secrets(THEIRS="another-clients-secret")
    export = other.file(SALES, "sales.csv")
    fake = office.enter_context(FakeMetaAds())
    token = fake.secrets()[fake.settings()["token_env"]]
    (office.folder / ".env").write_text(f"AGENCY_TOKEN={token}")
    monkeypatch.setenv("SERVER_TOKEN", token)
    monkeypatch.setenv("NETROAS_DATABASE", "not-for-any-client")
    meta = {"type": "meta_ads", "account": "act_1", "base_url": fake.url, "since": days_ago(1)}
    for name in ("SERVER_TOKEN", "AGENCY_TOKEN", "THEIRS", "EXPANDED"):
        shop.add_source(name, **meta, token_env=name)
    shop.keep_secrets(EXPANDED="${SERVER_TOKEN}")
    (shop.folder / "linked").mkdir()
    (shop.folder / "linked/sales.csv").symlink_to(export)
    paths = ("../other/*.csv", str(export), "linked", "**/../other/*.csv", "../nowhere")
    for number, path in enumerate(paths):
        shop.add_source(f"files{number}", type="files", path=path)
    shop.add_source("key", type="ga4", account="1", base_url=fake.url, key_file="../other/key.json")
    for name, file in {"env": ".env", "db": "netroas.duckdb", "toml": "netroas.toml"}.items():
        link = office.shop(name).folder / file
        link.unlink(missing_ok=True)
        link.symlink_to(other.folder / file)
    client = office.visit()

    errors = {run["source"]: run["error"] for run in served(client, "shop").sync()["runs"]}
    assert errors.pop("EXPANDED")
    assert fake.requests
    assert token not in str([vars(request) for request in fake.requests])
    for name, error in errors.items():
        assert ("own .env" if name.isupper() else LEAVES) in error, name
    for name in ("env", "db", "toml"):
        assert LEAVES in problem_of(client, name)

    # Stars in an answer would confirm a guess at another's secret.
    assert served(client, "other")._secrets.find("THEIRS")
    asked = "api/v1/reports/another-clients-secret"
    assert "another-clients-secret" in client.get(f"/p/shop/{asked}").text
    assert "another-clients-secret" not in client.get(f"/p/other/{asked}").text
    with caplog.at_level(logging.INFO), served(client, "other")._in_use():
        log.info("sent", value="another-clients-secret")
    assert caplog.messages[-1].endswith("event=sent project=other value=***")


def test_alerts_use_nothing_of_the_servers(office, monkeypatch, tmp_path):
    shop, inbox = office.shop("shop"), office.enter_context(FakeInbox())
    (tmp_path / "netrc").write_text("default login server password the-servers-password")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    plain = inbox.secrets()["ALERT_URLS"]
    refused = [f"{plain}?template=../x", f"{plain}?a=1&%70gppub=../x", f"{plain},{plain}"]
    shop.configure('[alerts]\nurls_env = "URLS"')
    shop.keep_secrets(URLS=" ".join([plain, plain.replace("json", "apprise"), *refused]))
    assert served(office.visit(), "shop").send_test_alert() == [True, False, False, False, False]
    (request,) = inbox.requests
    assert "authorization" not in map(str.lower, request.headers)


def test_a_database_is_reached_by_its_url_alone_and_is_one_projects(
    office, new_database, monkeypatch, tmp_path
):
    url = new_database()
    place, name = urlsplit(url).netloc.partition("@")[2], urlsplit(url).path[1:]
    shops = {
        "owner": url,
        "copy": url.replace("127.0.0.1", "localhost"),
        "stranger": url,
        "socket": f"postgresql://postgres@/{name}?host={tmp_path}",
        "no-host": f"postgresql:///{name}",
        "no-user": f"postgresql://{place}/{name}",
        "passfile": f"{url}?passfile={tmp_path}/pgpass",
        "service": f"{url}?service=server",
        "key": f"{url}?sslkey=../owner/key.pem",
    }
    for folder, database in shops.items():
        shop = office.shop(folder, database)
        shop.configure(f'name = "{"stranger" if folder == "stranger" else "owner"}"')
        take_webhooks(shop, "order_api")
        if folder == "owner":
            shop.project.status()
    (tmp_path / "pgpass").write_text("*:*:*:*:the-servers-password")
    (tmp_path / "pgpass").chmod(0o600)
    ambient = {"PGPASSWORD": "the-servers-password", "PGPASSFILE": str(tmp_path / "pgpass")}
    ambient |= {"PGHOST": str(tmp_path), "PGOPTIONS": "-c role=nobody"}
    with monkeypatch.context() as patched:
        for variable, value in ambient.items():
            patched.setenv(variable, value)
        client = office.visit()
        assert problem_of(client, "owner") is None
        for folder, words in {
            "copy": "Another project of this name",
            "stranger": "belongs to the project 'owner'",
            **dict.fromkeys(("socket", "no-host", "no-user"), "no socket"),
            **dict.fromkeys(("passfile", "service"), "cannot set"),
            "key": LEAVES,
        }.items():
            assert words in problem_of(client, folder), folder
            assert client.post(f"/p/{folder}{ORDERS}", **order()).status_code == 503, folder

        office.shop("bare", f"postgresql://postgres@{place}/postgres")
        with psycopg.connect(served(client, "bare").database_url()) as connection:
            assert not connection.info.password
        office.close()
