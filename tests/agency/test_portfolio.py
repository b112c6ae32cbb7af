import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from netroas import Project
from netroas.reports import portfolio as glancing
from netroas.reports.money.figures import Roas
from netroas.warehouse.engines.duck_locks import Locks
from netroas.web import app, schemas
from netroas.web.agency import client as clients
from netroas.web.agency import routes
from tests.unattended.waiting import until
from tests.web.shops import days_ago, stocked

pytestmark = pytest.mark.slow


def rows_of(client, **asked):
    answer = client.get("/api/v1/portfolio", params=asked)
    schemas.Portfolio.model_validate_json(answer.content)
    return {row["project"]: row for row in answer.json()["rows"]}


def total_of(row):
    return {field: row[field] for field in Roas.__annotations__}


def copy_of(shop, office, name):
    copy = office.shop(name)
    shutil.copytree(shop.folder, copy.folder, dirs_exist_ok=True)
    return copy


def importing(shop):
    """Holds the file as another process does."""
    return Locks(shop.folder / ".netroas").turn(time.monotonic() + 60, lambda: None, write=True)


def test_each_row_is_its_own_roas_total_and_follows_every_change(office, monkeypatch):
    losing, well = stocked(office.shop("z-losing")), office.shop("a-well")
    well.configure('name = "Well"\ncurrency = "USD"')
    days = [days_ago(n) for n in range(1, 16)]
    spend = (f"{day},meta,C,{10 if n < 6 else 4}.00" for n, day in enumerate(days))
    well.load("\n".join(["day,channel,campaign,spend", *spend]))
    sales = (f"p{day},paid,30.00,{day} 12:00" for day in days)
    well.load("\n".join(["payment_id,status,amount,created_at", *sales]))
    client = office.visit()

    rows = rows_of(client)
    assert [(name, row["standing"], row["ok"], row["currency"]) for name, row in rows.items()] == [
        ("z-losing", "losing", True, "BRL"),
        ("a-well", "well", True, "USD"),
    ]
    assert total_of(rows["z-losing"]) == losing.total()
    week = rows_of(client, period="7d")["a-well"]
    assert total_of(week) == well.total(period="7d")
    # Today has not been read, so six days stand against the same six of the week before.
    assert week["change"] == {"through": str(days[0]), "spend": "36.00", "profit": "-36.00"}
    forgotten = rows_of(client, period="7d")["z-losing"]
    assert (forgotten["standing"], forgotten["warning_codes"]) == ("doubtful", ["behind"])
    asked = {"from": "2026-03-02", "to": "2026-03-02"}
    assert rows_of(client, **asked)["z-losing"]["spend"] == "1100.00"
    for wrong in ({"period": "week"}, {"from": "soon"}, {"by": "ad"}):
        assert client.get("/api/v1/portfolio", params=wrong).status_code == 400

    rows_of(client, period="7d")
    with monkeypatch.context() as patched:
        patched.delattr(glancing, "summed")
        assert rows_of(client, period="yesterday")["a-well"]["profit"] == "20.00"
        patched.setattr(routes, "_PAGE_SECONDS", 60)
        page = client.get("/?period=7d").text
    assert all(text in page for text in ('href="/p/a-well/?period=7d"', "$120.00", "−$36.00"))

    with monkeypatch.context() as patched:
        # However slow the server is, a page that asks again gets what it set going.
        patched.setattr(routes, "_PAGE_SECONDS", 0)
        assert "data-busy" in client.get("/?period=last-month").text
        until(lambda: "data-busy" not in client.get("/?period=last-month").text, every=0.2)

    well.load(f"payment_id,status,amount,created_at\nlate,paid,5.00,{days[0]} 13:00")
    assert rows_of(client, period="yesterday")["a-well"]["profit"] == "25.00"
    well.configure('name = "Well"\ncurrency = "USD"\n[[costs.sales_tax]]\nrate = 0.2')
    assert Decimal(rows_of(client, period="yesterday")["a-well"]["profit"]) == 18


def test_broken_and_busy_projects_show_as_such_and_hold_up_no_other(office, monkeypatch):
    monkeypatch.setattr(clients, "LANES", 2)
    monkeypatch.setattr(app, "_AGENCY_THREADS", 4)
    good = stocked(office.shop("good"))
    busy, cut, unsynced = (copy_of(good, office, name) for name in ("busy", "cut", "unsynced"))
    unsynced.add_source("meta", type="meta_ads", account="act_1", token_env="NONE")
    with (cut.folder / "netroas.duckdb").open("r+b") as file:
        file.truncate(5000)
    misspelt = office.shop("misspelt")
    misspelt.configure("name = ")
    silent = office.enter_context(socket.create_server(("127.0.0.1", 0)))
    office.shop("silent", f"postgresql://u:p4ssword@127.0.0.1:{silent.getsockname()[1]}/d")
    client = office.visit()

    with ThreadPoolExecutor(9) as threads:
        with importing(busy):
            waiting = [threads.submit(client.get, "/p/busy/api/v1/status") for _ in range(8)]
            rows = rows_of(client)
            other = threads.submit(client.get, "/p/good/api/v1/status")
            assert other.result(60).status_code == 200
        assert {each.result().status_code for each in waiting} == {200}

    assert {name: row["standing"] for name, row in rows.items()} == {
        **dict.fromkeys(("cut", "misspelt", "silent"), "broken"),
        "busy": "busy",
        "unsynced": "failing",
        "good": "losing",
    }
    assert list(rows)[3:] == ["busy", "unsynced", "good"]
    for row in list(rows.values())[:4]:
        assert (set(total_of(row).values()), row["ok"], bool(row["problem"])) == (
            {None},
            False,
            True,
        )
    assert rows["unsynced"]["ok"] is unsynced.project.status()["ok"] is False
    assert client.get("/p/misspelt/api/v1/status").status_code == 503
    assert client.post("/p/misspelt/hooks/source").status_code == 503

    silent.close()
    misspelt.configure("")
    rows = rows_of(client)
    assert (rows["busy"]["spend"], rows["misspelt"]["standing"]) == ("1400.00", "empty")

    users = Project.users_of(office.folder)
    users.user_add("v@x.example", role="viewer", access=["cut"])
    client.headers["Authorization"] = f"Bearer {users.user_token('v@x.example')['token']}"
    (row,) = rows_of(client).values()
    assert (row["standing"], row["problem"]) == ("broken", None)
