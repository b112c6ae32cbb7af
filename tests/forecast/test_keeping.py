"""What a forecast learnt is kept for the next, and only while nothing could change it."""

from datetime import UTC, datetime, time

import time_machine

from netroas.reports.forecast.moment import latest_moment
from tests.forecast.simulator import day
from tests.forecast.test_forecast import HEADER, NOW, about, forecast, history, load, payment, sales
from tests.shop import Shop


def moment(shop):
    with shop.session() as session:
        return latest_moment(session)


def young(shop, **options):
    return forecast(shop, first_day=day(NOW - 1), **options)["young"]


def on_day(number):
    return time_machine.travel(datetime.combine(day(number), time(12), UTC), tick=False)


def test_it_is_learnt_again_after_a_load_an_undo_or_new_settings(shop):
    load(shop, history(), sales("young", 100))
    first, expected = moment(shop), young(shop)
    assert expected == about(9000)
    assert young(shop, filters={"campaign": ["young"]}) == expected
    assert moment(shop) is first

    refunds = (payment(f"r{n}", n % 60, "refunded", refunded_at=n % 60 + 5) for n in range(150))
    run = shop.load("\n".join([HEADER, *refunds]))
    assert young(shop) == about(7200, within=0.03)
    shop.project.undo(run["id"])
    assert young(shop) == expected

    # Which makes no commit, and moves the sales of midnight to the day before.
    shop.configure('timezone = "America/Manaus"')
    moved = forecast(shop, first_day=day(NOW - 2), last_day=day(NOW - 2))
    assert moved["young"] == expected


def test_data_that_run_ahead_of_the_clock_are_seen_as_it_passes(duck_shop):
    load(duck_shop, history(), sales("young", 10))
    for now, seen in ((80, 80), (90, 90), (NOW + 1, NOW), (80, 80)):
        with on_day(now):
            assert moment(duck_shop).time.date() == day(seen)


def test_projects_whose_commits_look_alike_share_nothing(tmp_path):
    shops = Shop(tmp_path / "a" / "shop"), Shop(tmp_path / "b" / "shop")
    with on_day(NOW + 1):
        for shop, count in zip(shops, (10, 20), strict=True):
            load(shop, history(), sales("young", count))
        assert [young(shop) for shop in shops] == [about(900), about(1800)]
