"""What holds of every webhook, shown with the order API."""

import logging
import re
import resource
from itertools import permutations

import httpx2
import pytest

from netroas.admin import Admin
from netroas.support.errors import UsageError
from tests.live.hooks import ORDERS, SECRET, order, take_webhooks
from tests.shop import Shop
from tests.unattended.waiting import until

PUSH = "order_api"


def net(shop):
    return shop.total()["net_revenue"]


def test_events_count_once_however_often_and_in_whatever_order_they_come(shop, receiver):
    take_webhooks(shop, PUSH)
    hooks = receiver(shop)
    for number, statuses in enumerate(permutations(["waiting_payment", "paid", "refunded"])):
        for status in (*statuses, "paid"):
            assert hooks.post(**order(f"r{number}", status)) == 200
    assert hooks.client.post(ORDERS, **order()).status_code == 200
    hooks.wait_until_loaded()
    figures = {"orders": 7, "gross_revenue": "1400.00", "net_revenue": "200.00", "fees": "140.00"}
    assert figures.items() <= shop.total().items()

    stored = shop.sql("select count(*) from bronze.records")
    hooks.deliver(**order("r0", "paid"))
    assert shop.sql("select count(*) from bronze.records") == stored == [(19,)]
    assert shop.project.replay()["records_changed"] == 0
    assert shop.failed_checks() == {}


def test_only_an_authentic_request_of_a_sane_size_is_stored(duck_shop, receiver):
    take_webhooks(duck_shop, PUSH)
    duck_shop.add_source("unset", type=PUSH, webhook_secret_env="NOT_SET")
    duck_shop.add_source("ads", type="meta_ads", account="act_1")
    hooks = receiver(duck_shop)
    for token in ("", SECRET[:-1], SECRET + "0", "ção".encode()):
        assert hooks.post(**order(token=token)) == 401
        assert hooks.client.post(ORDERS, **order(token=token)).status_code == 401
    assert hooks.post(content=b"{}") == 401
    assert [hooks.post(name, **order(token="")) for name in ("unset", "ads", "no")] == [404] * 3
    assert hooks.client.get("/hooks/source").status_code == 405
    assert hooks.post(**order(note="x" * 2**20)) == 413
    assert hooks.post(**order() | {"content": iter([b"x" * 2**19] * 3)}) == 413
    assert (hooks.waiting(), duck_shop.sql("select * from control.runs")) == ({}, [])


def test_the_order_route_finds_its_source_by_the_token_under_any_host(duck_shop, receiver):
    take_webhooks(duck_shop, PUSH, "first")
    take_webhooks(duck_shop, PUSH, "second", secret="another-secret-0123")
    hooks, request = receiver(duck_shop), order(token="another-secret-0123")
    request["headers"] |= {"Host": "hooks.example.com", "Origin": "https://example.com"}
    assert hooks.client.post(ORDERS, **request).status_code == 200
    hooks.wait_until_loaded()
    assert duck_shop.sql("select source from gold.sales") == [("second",)]


def test_what_cannot_be_understood_is_kept_as_rejected_with_no_secret(shop, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    take_webhooks(shop, PUSH)
    hooks, deep = receiver(shop), b'{"a":' * 200 + b"1" + b"}" * 200
    for body in (f"token={SECRET}&\0".encode() + b"\xff", b"[]", deep, b"[" * 100_000):
        assert hooks.post(**order() | {"content": body}) == 200
    assert hooks.post(**order("odd", "teleported")) == 200
    assert hooks.post(**order("test", isTest=True)) == 200
    hooks.deliver(**order(note=f"echo of {SECRET}"))
    for _ in ("as loaded", "as replayed"):
        assert (net(shop), shop.sql("select count(*) from bronze.rejected")) == ("200.00", [(5,)])
        shop.project.replay()
    assert "rejected_rows" in shop.warnings()
    assert SECRET not in shop.stored_text() + caplog.text


def test_a_late_event_or_a_retry_hides_no_rejected_refund(shop, receiver):
    def rejected_after(*events):
        assert {hooks.post(**event) for event in events} == {200}
        hooks.wait_until_loaded()
        return shop.sql("select record_key from bronze.rejected")

    take_webhooks(shop, PUSH)
    hooks = receiver(shop).hold()
    unread = order("a", "refunded", refundedAt="soon"), order("b", createdAt="once")
    assert len(rejected_after(order("a"), *unread)) == 2
    late = order("a", "waiting_payment"), order("a", attempt=2)
    assert rejected_after(*late, order("b")) == [("a",)]
    assert rejected_after(order("a", "refunded")) == []


def test_an_event_that_the_database_refuses_holds_up_no_other(new_database, tmp_path, receiver):
    shop = Shop(tmp_path, new_database())
    take_webhooks(shop, PUSH, enabled=False)
    with shop.session(write=True) as session:
        session.run("alter table silver.sales add check (payment_id != 'b')")
    with receiver(shop) as hooks:
        assert {hooks.post(**order(number)) for number in "abc"} == {200}
    take_webhooks(shop, PUSH)
    states = [shop.project.sync()["runs"][0]["state"] for _ in range(4)]
    assert (states, net(shop)) == (["failed"] * 3 + ["ok"], "400.00")
    assert "violates check constraint" in shop.failed_checks()["no_rejected_rows"]


def test_what_was_answered_during_a_load_outlives_a_kill_and_a_sync_loads_it(shop):
    take_webhooks(shop, PUSH)
    with shop.session(write=True), shop.start("serve", "--port", 0) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
            answers = {httpx2.post(url + ORDERS, **order(n)).status_code for n in "abc"}
        finally:
            server.kill()
    assert (answers, net(shop)) == ({200}, "0.00")
    assert (shop.sync()["rows_written"], net(shop)) == (3, "600.00")
    assert shop.sync()["rows_read"] == 0


def test_a_full_disk_is_answered_503_and_the_retry_counts(duck_shop):
    take_webhooks(duck_shop, PUSH)
    with duck_shop.start("serve", "--port", 0) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stderr.readline())[0] + ORDERS
            room = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
            assert httpx2.post(url, **order()).status_code == 503
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, room)
            assert httpx2.post(url, **order()).status_code == 200
            until(lambda: net(duck_shop) == "200.00", every=0.3)
        finally:
            server.terminate()


def test_a_paused_sources_events_keep_it_from_removal_and_forgetting_reaches_them(shop, receiver):
    take_webhooks(shop, PUSH, enabled=False)
    hooks = receiver(shop)
    assert hooks.post(**order()) == 200
    assert (hooks.waiting(), net(shop)) == ({"source": PUSH}, "0.00")
    admin = Admin(shop.folder)
    with pytest.raises(UsageError, match="holds data"):
        admin.remove_source("source", admin.saved().version)
    assert shop.project.forget("ana@example.com")["payments"] == 1
    assert (hooks.waiting(), net(shop)) == ({}, "200.00")
    assert "ana@" not in shop.stored_text()
    for sidecar in shop.folder.glob("*.sidecar*"):
        assert b"ana@" not in sidecar.read_bytes()


@pytest.mark.parametrize("flags", [["serve", "--hooks-port", 0], ["start", "--no-browser"]])
def test_the_hooks_port_serves_nothing_else_even_as_localhost(duck_shop, flags):
    take_webhooks(duck_shop, PUSH)
    with duck_shop.start(*flags, "--port", 0) as server:
        try:
            found = filter(None, (re.search(r"http://[\d.:]+", line) for line in server.stderr))
            pages, hooks = next(found)[0], next(found)[0]
            local = {"Host": pages.removeprefix("http://")}
            for path in ("/", "/api/v1/status", "/healthz", "/hooks/../api/v1/status"):
                assert httpx2.get(hooks + path, headers=local).status_code == 404
            assert httpx2.get(pages + "/api/v1/status").status_code == 200
            assert httpx2.post(hooks + "/hooks/source", **order()).status_code == 200
        finally:
            server.terminate()
