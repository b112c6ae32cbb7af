import html
import re
import sqlite3
from contextlib import closing
from threading import Event
from urllib.parse import urlsplit

import httpx2
import pytest

from netroas import Project, UsageError
from netroas.people.managing import People
from netroas.people.store import sidecar_of_projects
from netroas.support.threads import start_thread
from netroas.warehouse.sidecar import people
from netroas.web import scheduler
from tests.fakes.meta_ads import FakeMetaAds
from tests.live.hooks import ORDERS, order, take_webhooks
from tests.unattended.test_deployment import block, run_script
from tests.unattended.waiting import until
from tests.web.shops import TOKEN, days_ago, stocked

pytestmark = pytest.mark.slow

# The way back, and what belongs to people.
OUTSIDE = {"/", "/sign-out", "/account", "/people"}
# Each works for long, or calls a platform.
NOT_FOLLOWED = re.compile(r"/parts/(actions|forecast|ltv|checks)|/test$|/accounts$|/static/")


def test_no_link_form_or_redirect_leaves_its_project(office):
    shop = stocked(office.shop("são joão"))
    take_webhooks(shop, "order_api")
    client, root = office.visit(), "/p/s%C3%A3o%20jo%C3%A3o"
    upload = {"files": ("new.csv", b"payment_id,status,amount,created_at\nn,paid,1,2026-03-02")}
    sent = [
        client.post(f"{root}/sources/uploads", files=upload, follow_redirects=False),
        client.post(f"{root}/sources/stop", data={"source": "source"}, follow_redirects=False),
        client.get(f"{root}/columns", follow_redirects=False),
    ]
    waiting = [f"{root}/payment?id=p2", root, f"{root}/welcome"]
    waiting += [answer.headers["location"] for answer in sent]
    kinds, texts = set(), ""
    while waiting:
        address = waiting.pop(0)
        path = urlsplit(address).path
        if address.startswith("#") or path in OUTSIDE:
            continue
        assert f"{path}/".startswith(f"{root}/"), address
        kind = re.sub(r"/(connect|add|checks)/\w+$", r"/\1", path)
        if kind not in kinds and not NOT_FOLLOWED.search(path):
            kinds.add(kind)
            answer = client.get(address, follow_redirects=False)
            # A form's address may take only a POST, or need its fields.
            assert answer.status_code in (200, 303, 400, 404, 405), (address, answer.text)
            found = re.findall(r'(?:href|src|action|data-load|data-fresh)="([^"]*)"', answer.text)
            found += answer.headers.get_list("location")
            waiting += [html.unescape(link) for link in found if not link.startswith("https:")]
            texts += answer.text
    assert len(kinds) > 30
    assert f"http://127.0.0.1:8000{root}{ORDERS}" in texts
    assert client.get(f"{root}/static/app.js").status_code == 200


def test_folders_come_and_go_and_each_speaks_its_own_language(office, tmp_path):
    office.shop("loja").configure('language = "pt-BR"')
    client = office.visit()
    office.shop("shop")
    office.shop(".hidden")
    (office.folder / "again").symlink_to(office.folder / "shop")
    assert "Fontes" in client.get("/p/loja/sources").text
    assert "Fontes" in client.get("/p/shop/sources?lang=pt-BR").text
    assert "Sources" in client.get("/p/loja/sources?lang=en").text
    assert "Fontes" in client.get("/p/shop/sources").text
    assert 'route="/sources",status="200"} 2.0' in client.get("/p/shop/metrics").text

    (office.folder / "loja").rename(tmp_path / "gone")
    for path in ("/p/loja/", "/p/.hidden/", "/p/again/", "/p/%2E%2E/", "/sources", "/metrics"):
        assert client.get(path).status_code == 404, path
    assert client.get("/p/shop/api/v1/portfolio").status_code == 404
    assert client.post("/hooks/source").status_code == 404

    added = client.post("/?lang=en", data={"name": '../Pão "&" Cia'})
    assert (added.status_code, added.url.path) == (200, "/p/pao-cia/welcome")
    assert Project(office.folder / "pao-cia").name == '../Pão "&" Cia'
    for name in ("Pao Cia", "../..", "", "a" * 61, "a\x00"):
        refused = client.post("/", data={"name": name})
        assert (refused.status_code, "aria-invalid" in refused.text) == (400, True), name
    names = {path.name for path in office.folder.iterdir()}
    assert names == {".hidden", "again", "shop", "pao-cia", "people.sqlite"}


def test_a_new_client_does_not_inherit_the_people_of_a_former_one(office, tmp_path):
    office.shop("loja")
    Project.users_of(office.folder).user_add("ana@example.com", role="viewer", access="loja")
    (office.folder / "loja").rename(tmp_path / "gone")
    owner = {"authorization": "Bearer token"}
    refused = office.visit("token").post("/", data={"name": "Loja"}, headers=owner)
    assert (refused.status_code, "ana@example.com still has access" in refused.text) == (400, True)
    assert not (office.folder / "loja").exists()


def test_syncs_begin_a_few_projects_at_a_time(monkeypatch):
    turns, ended = scheduler.Turns(), Event()
    for project in "abcd":
        assert turns.has_room_for(project)
        turns.take(project, start_thread(ended.wait))
    assert (turns.has_room_for("a"), turns.has_room_for("e")) == (True, False)
    monkeypatch.setattr(scheduler, "_TURN_SECONDS", -1)
    assert turns.has_room_for("e")
    ended.set()


def test_the_command_syncs_takes_webhooks_and_is_backed_up_while_it_runs(office, tmp_path):
    shop, ads = office.shop("shop"), office.shop("ads")
    take_webhooks(shop, "order_api")
    take_webhooks(ads, "order_api", secret="another-clients-secret", enabled=False)
    shop.keep_secrets(NETROAS_TOKEN="a-clients-own-token")
    fake = office.enter_context(FakeMetaAds())
    fake.spend(days_ago(1), "12.50")
    ads.connect(fake, "meta", since=days_ago(2))
    shop.total(), ads.total()
    options = ("--projects", office.folder, "--schedule", "--port", 0, "--hooks-port", 0)
    with shop.start("serve", *options, env={"NETROAS_TOKEN": TOKEN}) as server:
        office.callback(server.kill)
        try:
            found = filter(None, (re.search(r"http://[\d.:]+", line) for line in server.stderr))
            url, hooks = next(found)[0], next(found)[0]
            bearer = {"Authorization": f"Bearer {TOKEN}".encode()}
            client = office.enter_context(httpx2.Client(base_url=url, headers=bearer, timeout=60))

            def figures():
                rows = client.get("/api/v1/portfolio").json()["rows"]
                return {row["project"]: (row["spend"], row["gross_revenue"]) for row in rows}

            def reaches(revenue):
                wanted = {"shop": ("0.00", revenue), "ads": ("12.50", "0.00")}
                until(lambda: figures() == wanted, every=0.3)

            def push(project, **request):
                return client.post(f"{hooks}/p/{project}{ORDERS}", **request).status_code

            own = {"Authorization": "Bearer a-clients-own-token"}
            assert client.get("/p/shop/api/v1/status", headers=own).status_code == 401
            assert client.get(f"{hooks}/p/shop/api/v1/status").status_code == 404
            assert [push(name, **order()) for name in ("shop", "ads", "none")] == [200, 401, 404]
            assert push("ads", **order(token="another-clients-secret")) == 200
            reaches("200.00")

            run_script(block("Backing up an agency"), tmp_path)
            assert push("shop", **order("B-18")) == 200
            reaches("400.00")
            run_script(block("Restoring a client").replace("sleep 10", "sleep 1"), tmp_path)
            reaches("200.00")
            assert push("shop", **order("C-19", cents=100)) == 200
            reaches("201.00")
        finally:
            server.terminate()
        log = server.stderr.read()
    assert server.returncode == 0, log
    assert "project=ads" in next(line for line in log.splitlines() if "source=meta" in line)

    backup = tmp_path / "backup"
    with closing(sqlite3.connect(backup / "ads/netroas.duckdb.sidecar")) as sidecar:
        assert sidecar.execute("select count(*) from inbox").fetchone() == (1,)
    assert (backup / "ads/.env").read_text() == (ads.folder / ".env").read_text()


def test_a_backup_has_the_people_and_says_what_it_lacks(office, tmp_path):
    office.shop("remote", f"postgresql:///shop?host={tmp_path}")
    (office.shop("torn").folder / "netroas.duckdb.sidecar").write_text("no database" * 99)
    People(sidecar_of_projects(office.folder), list).add("ana@example.com", "admin", None, None)
    result = Project.backup(office.folder, tmp_path / "backup")
    told = [
        (row["project"], row["needs_pg_dump"], bool(row["error"])) for row in result["projects"]
    ]
    assert (result["ok"], told) == (False, [("remote", True, False), ("torn", False, True)])
    with sidecar_of_projects(tmp_path / "backup")() as sidecar:
        assert people.exist(sidecar)
    for target in (tmp_path / "backup", office.folder / "inside"):
        with pytest.raises(UsageError, match="does not exist yet"):
            Project.backup(office.folder, target)
