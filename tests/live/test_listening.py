"""A source that only webhooks feed cannot know what it missed."""

from datetime import UTC, datetime, timedelta

import time_machine

from netroas.warehouse import runs
from tests.live.hooks import order, take_webhooks

NOON = datetime(2026, 3, 1, 15, tzinfo=UTC)
SPEND = "day,campaign,spend\n" + "".join(f"2026-03-{day:02},Spring,10\n" for day in range(1, 11))


def on_day(day):
    return time_machine.travel(NOON + timedelta(days=day - 1))


def test_its_days_are_heard_but_incomplete_and_a_silence_is_a_gap_until_an_export(shop, receiver):
    take_webhooks(shop, "order_api")
    hooks = receiver(shop)
    with on_day(1):
        assert "No webhook" in shop.warnings()["source_never_run"]
        hooks.deliver(**order(isTest=True))
        assert (shop.state()["state"], shop.total()["orders"]) == ("ok", 0)
        hooks.deliver(**order("first"))
    with on_day(2.5):
        shop.load(SPEND)
        days = {"first_day": "2026-03-01", "last_day": "2026-03-03"}
        assert set(shop.warnings(**days)) == {"webhooks_only", "future_dates"}
        assert shop.total(**days)["maturity"] == "incomplete"
    with on_day(10):
        hooks.deliver(**order(isTest=True))
        assert "far longer than usual" in shop.warnings()["source_stale"]
        hooks.deliver(**order("last", createdAt="2026-03-10 14:00:00"))
        assert set(shop.warnings()) == {"webhooks_only", "sales_gap"}
    with on_day(11):
        export = """
            payment_id,status,amount,created_at
            first,paid,200,2026-03-01 09:00
            missed,paid,50,2026-03-05 09:00
            last,refunded,200,2026-03-10 11:00
        """
        shop.load(export, source="source", first_day="2026-03-01", last_day="2026-03-10")
        days = {"first_day": "2026-03-01", "last_day": "2026-03-09"}
        assert (shop.warnings(**days), shop.state()["complete_through"].day) == ({}, 10)
        assert (shop.total()["net_revenue"], shop.total()["orders"]) == ("250.00", 3)


def test_a_dry_run_says_that_there_is_nothing_to_try(duck_shop):
    take_webhooks(duck_shop, "kiwify")
    assert "nothing to try" in duck_shop.sync(dry_run=True)["warnings"][0]


def test_a_busy_source_may_sleep_at_night_but_not_for_a_day(shop):
    take_webhooks(shop, "order_api")
    with shop.session(write=True) as session:
        runs.register_source(session, "source", "order_api")
        for hour in range(10 * 24):
            if hour % 24 >= 4:  # five hours from a day's last sale to the next day's first
                run = runs.new_run("source") | {"started_at": NOON + timedelta(hours=hour)}
                runs.start(session, runs.finish(run | {"rows_read": 1}), "webhook")
    for hours, state in ((14, "ok"), (16, "stale")):
        with time_machine.travel(run["started_at"] + timedelta(hours=hours)):
            assert shop.state()["state"] == state
