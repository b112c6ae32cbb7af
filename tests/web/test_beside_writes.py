"""A page waits for no write of its own server, and says so when it waits for another's."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from netroas.warehouse.engines.base import Statements
from netroas.warehouse.one_session import in_one_session
from netroas.web import busy
from tests.loading.test_reading_beside_writes import elsewhere

SALE = "payment_id,status,amount,created_at\n{},paid,{},2026-01-05 10:00"
JANUARY = {"from": "2026-01-01", "to": "2026-01-31"}
HTML = {"accept": "text/html"}
AN_IMPORT = """
import pathlib, sys
from netroas.warehouse.engines.duck import Duck
with Duck(pathlib.Path("netroas.duckdb")).writing():
    print("writing", flush=True)
    sys.stdin.read()
"""


def test_a_page_comes_beside_a_write_and_shows_each_one_once_it_has_ended(shop, visit, monkeypatch):
    shop.load(SALE.format("a", "123.45"))
    client, asked, query = visit(shop), [], Statements._query
    monkeypatch.setattr(Statements, "_query", lambda *a: asked.append(a[1]) or query(*a))

    def page():
        asked.clear()
        return client.get("/campaigns", params=JANUARY).raise_for_status().text

    with elsewhere(shop.session(write=True)) as writer:
        writer.run("update silver.latest_sums set net_revenue = 543.21")
        assert "123.45" in page()
        assert "123.45" in page()
        assert not [text for text in asked if "silver." in text]
        shop.report(first_day=JANUARY["from"], last_day=JANUARY["to"])
        assert [text for text in asked if "silver.summed" in text], "Only pages remember figures."
    assert "543.21" in page()

    # A change of settings is a write, which the page has to wait for.
    monkeypatch.setattr(busy, "_PATIENCE_SECONDS", 0)
    with elsewhere(shop.session(write=True)):
        shop.configure("[[costs.sales_tax]]\nrate = 0.1")
        waiting = client.get("/campaigns", headers=HTML)
        assert (waiting.status_code, "A load is using" in waiting.text) == (503, True)


def test_a_page_shares_its_session_only_while_that_is_as_new(duck_shop):
    duck_shop.load(SALE.format("a", "10.00"))
    count = "select count(*) from gold.sales"
    with in_one_session():
        with duck_shop.session() as first:
            assert first.value(count) == 1
        with duck_shop.session() as second:
            assert second is first
            second.look_at(0)
            assert second.value(count) == 0
        for number in (1, 2):
            with duck_shop.session() as session:
                session.run(f"create temp table mine as select {number}")
                assert (session.value(count), session.value("from mine")) == (1, number)
        assert duck_shop.sql(count) == [(1,)]
        duck_shop.load(SALE.format("b", "10.00"))
        assert duck_shop.sql(count) == [(2,)]


def test_behind_another_process_a_page_names_it_and_the_api_waits(duck_shop, visit, monkeypatch):
    monkeypatch.setattr(busy, "_PATIENCE_SECONDS", 0)
    duck_shop.load(SALE.format("a", "123.45"))
    client = visit(duck_shop)
    command = [sys.executable, "-c", AN_IMPORT, "import"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        ThreadPoolExecutor(1) as thread,
        subprocess.Popen(command, cwd=duck_shop.folder, **pipes) as other,
    ):
        assert other.stdout.readline()
        api = thread.submit(client.get, "/api/v1/reports/roas")
        page = client.get("/", params={"lang": "pt-BR"}, headers=HTML)
        assert (page.status_code, page.headers["refresh"]) == (503, "3")
        assert f"netroas import (processo {other.pid}), que começou há" in page.text
        part = client.get("/parts/today", params={"lang": "en"})
        assert part.headers["retry-after"] == "3"
        assert f"netroas import (process {other.pid}), which began" in part.json()["detail"]
        assert not api.done()
    assert api.result().json()["total"]["net_revenue"] == "123.45"
    assert "123.45" in client.get("/", params=JANUARY).text
