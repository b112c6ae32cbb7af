"""Real processes, killed at moments that a seed chooses."""

import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from datetime import timedelta
from functools import partial

import pytest

from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import ago

pytestmark = pytest.mark.slow

TOTALS = "select count(*), sum(net_revenue), (select count(*) from bronze.records) from gold.sales"


def payments(count, status="paid"):
    rows = (f"p{n},{status},{n % 500}.25,2026-03-{n % 28 + 1:02},{n % 50}" for n in range(count))
    return "\n".join(["payment_id,status,amount,created_at,campaign_id", *rows])


def kill(process, shop):
    process.kill()
    process.communicate()
    if shop.database:
        # The server notices within its check interval, and only then frees the locks.
        others = "select 1 from pg_stat_activity where datname = current_database() offset 1"
        while shop.sql(others):
            time.sleep(0.02)


# Progress is told from inside the transaction: after a batch is stored, and after the fold.
DIE_AT = """
import os, signal, sys
from netroas import Project

def die(name, done, total):
    if done >= float(sys.argv[2]) * total:
        os.kill(os.getpid(), signal.SIGKILL)

Project().import_files(sys.argv[1], progress=die)
"""


def test_an_import_killed_inside_its_transaction_leaves_nothing(shop):
    shop.load(payments(100, "pending"))
    path, before = shop.file(payments(2000)), (shop.sql(TOTALS), shop.project.status(runs=9))
    for share in ("0.5", "1"):
        command = [sys.executable, "-c", DIE_AT, path, share]
        assert subprocess.run(command, cwd=shop.folder).returncode == -signal.SIGKILL
        assert (shop.sql(TOTALS), shop.project.status(runs=9)) == before
    assert shop.project.import_files(path)["runs"][0]["rows_written"] == 2000


def test_a_killed_import_leaves_before_or_after(new_shop):
    chance = random.Random(1)
    reference, shop = new_shop(), new_shop()
    for each in (reference, shop):
        each.load(payments(1000, "pending"))
    path = shop.file(payments(30_000))
    before = shop.sql(TOTALS)
    started = time.monotonic()
    assert reference.cli("import", path).returncode == 0
    duration, after = time.monotonic() - started, reference.sql(TOTALS)

    for share in sorted(chance.uniform(0.8, 1.05) for _ in range(3)):
        process = shop.start("import", path)
        time.sleep(duration * share)
        kill(process, shop)
        assert shop.sql(TOTALS) in (before, after)
        assert shop.project.status()["ok"]
    assert shop.project.import_files(path)["runs"][0]["state"] == "ok"
    assert (shop.gold(), shop.failed_checks()) == (reference.gold(), {})


def test_a_killed_sync_is_dead_at_once_and_the_next_one_mends_it(new_shop, shop, inbox):
    chance = random.Random(2)
    undisturbed = new_shop()
    with FakeMercadoPago() as gateway, FakeMetaAds() as meta:
        gateway.page_size = meta.page_size = 25
        for days in range(1, 60):
            gateway.sell(days, ago(days), utm_campaign="Course|201")
            meta.spend(ago(days).date(), days)
        for each in (shop, undisturbed):
            each.connect(gateway, "gateway", since=ago(61).date())
            each.connect(meta, "meta", since=ago(61).date())

        kills = 0
        while kills < 6:
            name, fake = chance.choice([("gateway", gateway), ("meta", meta)])
            gateway.refund(chance.choice(gateway.sales), ago(0) - timedelta(minutes=30 - kills))
            chance.choice(meta.rows[:20]).spend += 1
            last_request = len(fake.requests) + chance.randint(1, 4)
            process = shop.start("sync", name, "--sweep")
            while len(fake.requests) < last_request and process.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.15))
            kill(process, shop)
            if shop.state(name)["last_run"]["finished_at"]:
                continue
            kills += 1
            assert shop.state(name)["state"] == "dead"
            assert list(shop.failed_checks()) == ["no_dead_runs"]
            assert inbox.take_alerts() == [f"{name}: dead"]
            shop.sync(name, sweep=True)
            assert inbox.take_alerts() == [f"{name}: ok"]

        for each in (shop, undisturbed):
            assert [run["state"] for run in each.project.sync(sweep=True)["runs"]] == ["ok", "ok"]
    assert (shop.gold(), shop.failed_checks()) == (undisturbed.gold(), {})


def test_two_imports_and_a_reader_at_once_see_whole_figures_only(unmigrated_shop):
    shop = unmigrated_shop
    paths = [shop.file(payments(20_000)), shop.file(payments(20_000, "refunded"))]
    processes = [shop.start("import", path) for path in paths]
    seen = set()
    while any(process.poll() is None for process in processes):
        seen.add(shop.total()["orders"])
        time.sleep(0.05)
    for process in processes:
        error = process.communicate()[1]
        besides_progress = re.sub(r"file-\d\.csv: \d+%\n", "", error)
        assert (besides_progress, process.returncode) == ("", 0)
    assert seen <= {0, 20_000}
    assert (shop.total()["net_revenue"], shop.failed_checks()) == ("0.00", {})


def test_a_full_disk_fails_the_load_clearly_and_loses_nothing(duck_shop):
    shop = duck_shop
    shop.load(payments(100, "pending"))
    before = shop.gold()
    path = shutil.move(shop.file(payments(40_000)), shop.folder.parent)

    for room in (100_000, 3_000_000):
        # Past this size a write fails, as it does on a full disk.
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        full = shop.cli("import", path, preexec_fn=limit)
        assert full.returncode == 1
        assert "too large" in full.stderr
        assert "--debug" not in full.stderr
        assert shop.gold() == before
    assert shop.project.import_files(path)["runs"][0]["state"] == "ok"
    assert shop.total()["orders"] == 40_000
