import signal
from collections import Counter
from datetime import timedelta
from threading import Event

import pytest
import time_machine

from netroas import Project
from netroas.web import scheduler
from netroas.web.scheduler import Scheduler
from tests.fakes.server import Fake, Response, now
from tests.unattended.waiting import Gate, until

YEARLY, EVERY_SECOND = "0 0 1 1 *", "* * * * * *"


@pytest.fixture(autouse=True)
def looks(monkeypatch):
    """Makes the scheduler quick, and gives a way to wait until each source has looked again."""
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(scheduler, "WATCH_SECONDS", 0.1)
    counts, is_due = Counter(), scheduler.Timetable.is_due

    def counted(timetable, *arguments):
        counts[timetable] += 1
        return is_due(timetable, *arguments)

    def wait(sources=1):
        counts.clear()
        until(lambda: len(counts) == sources and min(counts.values()) > 5)

    monkeypatch.setattr(scheduler.Timetable, "is_due", counted)
    return wait


class Inbox(Fake):
    def answer(self, request):
        return Response({})

    def titles(self):
        return [request.json["title"].partition(", ")[2] for request in self.requests]


@pytest.fixture
def inbox(duck_shop):
    with Inbox() as fake:
        duck_shop.configure('[alerts]\nurls_env = "ALERT_URLS"')
        duck_shop.keep_secrets(ALERT_URLS=fake.url.replace("http", "json"))
        yield fake


def states(shop, source="source"):
    runs = shop.project.status(runs=100)["runs"]
    return [run["state"] for run in reversed(runs) if run["source"] == source]


def test_a_new_source_runs_at_once_and_a_disabled_one_never(shop, gateway, ads, looks):
    shop.connect(gateway, schedule=YEARLY)
    shop.connect(ads, "ads", enabled=False)
    with Scheduler(shop.project):
        looks()
    assert (states(shop), shop.total()["net_revenue"]) == (["ok"], "100.00")
    assert not ads.requests


def test_a_restart_runs_only_what_is_overdue_and_that_once(duck_shop, gateway, looks):
    missed = now() - timedelta(days=2)
    duck_shop.connect(gateway, "due", schedule=f"0 0 {missed.day} {missed.month} *")
    with time_machine.travel(now() - timedelta(days=5)):
        duck_shop.sync("due")
    duck_shop.connect(gateway, "fresh", schedule=YEARLY)
    duck_shop.sync("fresh")
    duck_shop.project.import_files(duck_shop.file("payment_id,status\n1,paid"), source="due")
    with Scheduler(duck_shop.project):
        looks(sources=2)
    assert (states(duck_shop, "due"), states(duck_shop, "fresh")) == (["ok"] * 3, ["ok"])


@pytest.mark.slow
def test_edits_to_the_settings_need_no_restart(duck_shop, gateway, looks, caplog):
    with Scheduler(duck_shop.project):
        duck_shop.configure("curency = 'BRL'")
        until(lambda: "Did you mean 'currency'?" in caplog.text)
        duck_shop.configure("")
        duck_shop.connect(gateway, schedule=YEARLY)
        looks()
        assert states(duck_shop) == ["ok"]
        duck_shop.connect(gateway, schedule=EVERY_SECOND)
        until(lambda: states(duck_shop).count("ok") > 1, every=0.2)


@pytest.mark.slow
def test_a_slow_source_delays_no_other_and_never_runs_twice_together(duck_shop, gateway, ads):
    duck_shop.connect(gateway, "slow", schedule=EVERY_SECOND)
    duck_shop.connect(ads, "ads", schedule=EVERY_SECOND)
    gate = Gate(gateway)
    with Scheduler(duck_shop.project):
        gate.wait()
        until(lambda: states(duck_shop, "ads").count("ok") >= 2, every=0.2)
        assert states(duck_shop, "slow") == ["running"]
    gate.open()


@pytest.mark.parametrize("status", [401, 503])
def test_a_failing_source_is_not_tried_in_a_loop(duck_shop, gateway, looks, status):
    duck_shop.connect(gateway, schedule=YEARLY)
    gateway.intercept = lambda request: Response({}, status)
    with Scheduler(duck_shop.project):
        looks()
        assert states(duck_shop) == ["failed"]
        gateway.intercept = lambda request: None
        with time_machine.travel(now() + scheduler.FIRST_RETRY):
            looks()
    assert states(duck_shop) == (["failed", "ok"] if status == 503 else ["failed"])


def test_an_exception_ends_neither_the_syncs_nor_the_watch(duck_shop, gateway, inbox):
    duck_shop.connect(gateway, schedule=EVERY_SECOND)
    calls = Counter()

    class Faulty(Project):
        def sync(self, *sources, **options):
            calls["sync"] += 1
            raise RuntimeError

        def status(self, **options):
            calls["status"] += 1
            raise RuntimeError

    with Scheduler(Faulty(duck_shop.folder)):
        until(lambda: calls["sync"] >= 2 and calls["status"] >= 3)


@pytest.mark.parametrize("waits_for", ["a reply", "a retry"])
def test_closing_stops_a_run_that_is_waiting(duck_shop, gateway, waits_for):
    duck_shop.connect(gateway, schedule=YEARLY)
    asked, over = Event(), Event()

    def keep_waiting(request):
        asked.set()
        if waits_for == "a reply":
            over.wait(600)
        return Response({}, 429, {"Retry-After": "600"})

    gateway.intercept = keep_waiting
    with Scheduler(duck_shop.project):
        until(asked.is_set)
    assert states(duck_shop) == ["stopped"]
    over.set()


def test_the_watch_tells_once_of_a_source_that_goes_stale(duck_shop, gateway, inbox, looks):
    duck_shop.connect(gateway, schedule=YEARLY, stale_after="1m")
    with Scheduler(duck_shop.project):
        looks()
        assert not inbox.requests
        with time_machine.travel(now() + timedelta(minutes=2)):
            until(inbox.titles)
            looks()
            assert inbox.titles() == ["source: stale"]


@pytest.mark.slow
def test_the_watch_tells_of_a_sync_that_died_elsewhere(duck_shop, gateway, inbox, looks):
    duck_shop.connect(gateway, schedule=YEARLY)
    gate = Gate(gateway)
    with duck_shop.start("sync") as other:
        gate.wait()
        with Scheduler(duck_shop.project):
            looks()
            assert states(duck_shop) == ["running"]
            other.kill()
            assert until(inbox.titles) == ["source: dead"]
    gate.open()


@pytest.mark.slow
def test_sigterm_stops_serve_cleanly_in_the_middle_of_a_run(shop, gateway):
    shop.connect(gateway, schedule=YEARLY)
    gate = Gate(gateway)
    with shop.start("serve", "--schedule", "--port", "0") as server:
        try:
            gate.wait()
            server.send_signal(signal.SIGTERM)
            _, log = server.communicate(timeout=60)
        finally:
            server.kill()
            gate.open()
    assert server.returncode == 0, log
    assert states(shop) == ["stopped"]
    shop.sync()
    assert shop.total()["net_revenue"] == "100.00"
