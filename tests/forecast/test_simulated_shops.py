from dataclasses import replace

import pytest

from netroas.reports.forecast import backtest
from netroas.reports.forecast.moment import Moment
from netroas.reports.forecast.timelines import History
from netroas.reports.scope import Query, Scope
from tests.forecast.simulator import NEVER, SHOPS, Habits, Simulation, between, day
from tests.forecast.trials import Score, trial
from tests.shop import Shop

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("head_start")]

BUSY = Habits(days=90, orders_a_day=40, refunds=0.2, disputes=0.05, retries=0.1, campaigns=4)
LAST_WEEK = {"first_day": day(83), "last_day": day(89)}


def total(shop):
    return shop.total(name="forecast", **LAST_WEEK)


def test_both_engines_give_the_same_figures(tmp_path, new_database):
    payments = Simulation(replace(BUSY, price_spread=0.5)).payments(90, "versions")
    reports = []
    for shop in (Shop(tmp_path / "duck"), Shop(tmp_path / "postgres", new_database())):
        shop.load(payments)
        one_day = {"first_day": day(4), "last_day": day(4)}
        reports.append([shop.report("forecast"), shop.report("backtest", **one_day)])
    assert reports[0] == reports[1]
    assert all(report["rows"] for report in reports[0])


def test_update_times_stand_in_for_event_times_and_none_at_all_warns(duck_shop, tmp_path):
    simulation = Simulation(BUSY)
    duck_shop.load(simulation.payments(90))
    stated = total(duck_shop)
    expected = float(stated["expected_net_revenue"])
    assert float(stated["net_revenue"]) > 1.06 * expected
    for times, within in {"updated": 0.01, "versions": 0.01, "none": 0.05}.items():
        other = Shop(tmp_path / times)
        other.load(simulation.payments(90, times))
        assert float(total(other)["expected_net_revenue"]) == pytest.approx(expected, rel=within)
        assert list(other.warnings(name="forecast")) == ["scarce_times"] * (times == "none")


def test_an_earlier_export_does_not_make_disputes_look_like_a_surge(tmp_path):
    simulation = Simulation(replace(BUSY, days=240, dispute_delay=between(2, 30)))
    once, twice = Shop(tmp_path / "a"), Shop(tmp_path / "b")
    twice.load(simulation.payments(233, "both"))
    expected = []
    for shop in (once, twice):
        shop.load(simulation.payments(240, "both"))
        forecast = shop.total(name="forecast", first_day=day(233), last_day=day(239))
        expected.append([float(forecast[field]) for field in ("low", "high")])
    assert expected[1] == pytest.approx(expected[0], rel=0.01)


def test_refunds_with_no_time_are_not_backtested(duck_shop):
    duck_shop.load(Simulation(BUSY).payments(90, "none"))
    report = duck_shop.report("backtest")
    assert report["rows"] == []
    assert [w["code"] for w in report["warnings"]] == ["scarce_times", "too_little_history"]


@pytest.mark.parametrize("times", ["both", "versions"])
def test_the_backtest_says_what_a_forecast_with_no_future_to_see_said(tmp_path, times):
    # A later export without versions no longer shows the disputes that were open on the day.
    simulation = Simulation(BUSY if times == "versions" else replace(BUSY, disputes=0))
    then, later = Shop(tmp_path / "a"), Shop(tmp_path / "b")
    # A payment declined at midnight on day 70 ends the early file exactly there.
    early = simulation.payments(70, times)
    cells = {"payment_id": "last", "status": "failed", "method": "card", "amount": "1"}
    cells |= dict.fromkeys(("created_at", "updated_at"), f"{day(70)} 00:00:00")
    then.load(early + ",".join(cells.get(name, "") for name in early.split()[0].split(",")))
    # After that, a wave of refunds that nothing foretold.
    is_hit = (simulation.paid < 70) & (simulation.refunded > 70) & (simulation.disputed == NEVER)
    simulation.refunded[is_hit & (simulation.created > 60)] = 71
    later.load(simulation.payments(200, times))

    days = {"first_day": day(67), "last_day": day(67)}
    with later.session() as session:
        scope = Scope(session, later.project._config, Query(**days), "age")
        history = History(session)
        cases = backtest.cases(scope, history, Moment(history, history.end))
        (case,) = [case for case in cases if case.age == 2]
    said = then.total(name="forecast", **days)
    fields = ("net_revenue", "expected_net_revenue", "low", "high")
    assert [case.stood, case.expected, case.low, case.high] == [
        pytest.approx(float(said[field]) * 100, abs=1) for field in fields
    ]
    assert case.outcome == round(float(later.total(**days)["net_revenue"]) * 100) < case.low / 2


def test_days_that_are_not_settled_are_not_judged(duck_shop):
    duck_shop.load(Simulation(BUSY).payments(90))
    report = duck_shop.report("backtest", first_day=day(65))
    assert (report["rows"], report["total"]["cases"]) == ([], 0)
    assert [w["code"] for w in report["warnings"]] == ["too_little_history"]


def test_the_backtest_finds_the_forecast_better_than_the_standing_figure(duck_shop):
    duck_shop.load(Simulation(SHOPS["cards, 7-day guarantee"]).payments())
    report = duck_shop.report("backtest")
    assert [row["age"] for row in report["rows"]] == list(range(14))
    assert all(row["forecast_error"] < row["naive_error"] / 2 for row in report["rows"][:6])
    assert report["total"]["cases"] == sum(row["cases"] for row in report["rows"]) > 500
    assert 0.7 <= report["total"]["coverage"] <= 0.9


def test_across_shops_the_error_is_halved_and_the_interval_covers_as_it_says(tmp_path):
    campaigns, totals = Score(), Score()
    for number, habits in enumerate(SHOPS.values()):
        trial(Shop(tmp_path / str(number)), habits, 100 + number, campaigns, totals)
    assert totals.error < totals.naive_error / 2
    assert 0.7 <= campaigns.coverage <= 0.9
