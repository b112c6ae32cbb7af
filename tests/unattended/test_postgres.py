"""What several hosts on one PostgreSQL rely on."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psycopg
import pytest

from netroas import Project, UsageError
from netroas.support.errors import WarehouseError
from netroas.warehouse import runs
from tests.fakes.server import SECRET, now
from tests.shop import Shop
from tests.unattended.waiting import Gate, until


@pytest.fixture
def shop(tmp_path, new_database, ads):
    """Its first sync commits several windows."""
    shop = Shop(tmp_path / "shop", new_database())
    shop.connect(ads, since=now().date() - timedelta(days=70))
    ads.spend(now().date() - timedelta(days=69), "10.00")
    return shop


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool


def cut_connections(shop):
    with psycopg.connect(shop.database, autocommit=True) as connection:
        ended = connection.execute(
            "select pg_terminate_backend(pid, 60000) from pg_stat_activity "
            "where datname = current_database() and application_name = 'netroas'"
        )
        assert (True,) in ended.fetchall()


def test_a_lost_connection_fails_the_run_clearly_and_the_next_mends_it(shop, ads, background):
    gate = Gate(ads, after=1)
    sync = background.submit(shop.project.sync)
    gate.wait()
    watermark = until(lambda: shop.state()["watermark"])
    cut_connections(shop)
    gate.open()

    (run,) = sync.result()["runs"]
    assert (run["state"], run["retryable"]) == ("failed", True)
    assert run["error"].startswith("PostgreSQL: ")
    assert "connection" in run["error"]
    assert (shop.state()["state"], shop.state()["watermark"]) == ("failed", watermark)
    assert shop.total()["spend"] == "10.00"
    assert "source_failed" in shop.warnings()

    shop.sync()
    assert (shop.state()["state"], shop.total()["spend"]) == ("ok", "50.00")
    assert not shop.failed_checks()


def test_a_run_that_lost_its_lock_commits_nothing_over_its_successor(shop, ads, background):
    gate = Gate(ads, after=1)
    sync = background.submit(shop.project.sync)
    gate.wait()
    until(lambda: shop.state()["watermark"])
    cut_connections(shop)
    shop.sync()
    stored = shop.stored_text()
    for days in range(70):
        ads.spend(now().date() - timedelta(days=days), "999.00", ad=("402", "Late"))
    gate.open()

    assert sync.result()["runs"][0]["state"] == "failed"
    assert shop.stored_text() == stored
    assert shop.state()["state"] == "ok"


def test_a_run_whose_lock_vanished_under_a_live_connection_is_fenced_too(shop):
    run = runs.new_run("source")
    with shop.session(write=True) as session:
        runs.start(session, run, "sync")
    shop.sync()
    with pytest.raises(WarehouseError, match="lost its lock"), shop.session(write=True) as session:
        runs.require_running(session, run)


def test_two_projects_in_one_process_keep_their_databases_and_secrets(
    tmp_path, new_database, gateway, background
):
    ours, theirs = (Shop(tmp_path / name, new_database()) for name in ("ours", "theirs"))
    for shop in (ours, theirs):
        shop.configure(f'name = "{shop.folder.name}"')
        shop.connect(gateway)
    theirs.keep_secrets(STRIPE_TOKEN="their-own-token")

    synced = background.map(lambda shop: shop.project.sync()["runs"][0]["state"], (ours, theirs))
    assert list(synced) == ["ok", "failed"]
    assert (ours.total()["net_revenue"], theirs.total()["net_revenue"]) == ("100.00", "0.00")
    tokens = {request.headers["authorization"] for request in gateway.requests}
    assert tokens == {f"Bearer {SECRET}", "Bearer their-own-token"}
    assert not {"STRIPE_TOKEN", "NETROAS_DATABASE"} & set(os.environ)

    with pytest.raises(UsageError, match="belongs to the project 'ours'"):
        Project(theirs.folder, secrets={"NETROAS_DATABASE": ours.database}.get).sync()
