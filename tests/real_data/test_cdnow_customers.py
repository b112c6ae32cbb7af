"""The customer reports on the real purchases of CDNOW (Fader and Hardie, 2001)."""

import pytest

pytestmark = pytest.mark.slow


def load(shop, path):
    shop.configure('currency = "USD"')
    (run,) = shop.project.import_files(path)["runs"]
    assert run["state"] == "ok", run["error"]


def test_cohorts_and_ltv_match_the_known_figures(shop, data):
    load(shop, data / "cdnow/master.csv")
    rows = shop.report("cohorts")["rows"]
    assert [row["customers"] for row in rows] == [7846, 8476, 7248]
    assert rows[0]["active"][:4] == [7846, 1157, 964, 810]
    rfm, ltv = shop.total(name="rfm"), shop.total(name="ltv")
    assert (rfm["customers"], rfm["net_revenue"]) == (23570, "2500315.63")
    assert (ltv["customers"], ltv["ltv"]) == (23570, "106.08")


def test_the_published_fit_and_its_holdout_are_reproduced(shop, data):
    load(shop, data / "cdnow/sample.csv")
    report = shop.report("predicted-ltv", last_day="1997-09-30", horizon=273)
    timing = {"r": 0.2426, "alpha": 4.4136, "a": 0.7929, "b": 2.4259}
    worth = {"p": 6.2496, "q": 3.7442, "gamma": 15.4435}
    assert report["model"] == pytest.approx(timing | worth, abs=1e-4)
    assert round(report["total"]["expected_purchases"], 2) == 1653.41

    holdout = shop.report("predicted-ltv", horizon=273)["holdout"]
    assert (round(holdout["expected_purchases"]), holdout["actual_purchases"]) == (1653, 1882)
