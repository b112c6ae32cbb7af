"""The doubts that hold a verdict back, and those that must not."""

from collections import Counter
from typing import get_args

import pytest

from netroas.reports.forecast.verdict import Reason
from netroas.support.display import label
from netroas.support.translation import speaking
from tests.forecast.advertisers import ADVERTISERS, count_cuts
from tests.forecast.simulator import day
from tests.shop import Shop

TODAY = 59
WEEK, ALL = range(53, 60), range(60)
SALES = "payment_id,status,amount,created_at,customer,utm_source,utm_campaign,utm_medium,ad_id"


def sales(days, each, tracking):
    """`each` sales of 100.00 a day. `tracking` is source, campaign, medium and ad."""
    name = tracking.replace(",", "_")
    return [
        f"{name}-{d}-{n},paid,100,{day(d)} 12:00,,{tracking}" for d in days for n in range(each)
    ]


def spend(days, campaign, amount, ad=""):
    return [f"{day(d)},meta,{campaign},{ad},{amount}" for d in days]


def load(shop, sold, spent):
    """Beside these, `good` brings 1,000 a day for 500."""
    shop.load("\n".join([SALES, *sales(ALL, 10, "fb,good,,"), *sold]))
    shop.load("\n".join(["day,channel,campaign,ad_id,spend", *spend(ALL, "good", 500), *spent]))


def reasons(shop, **options):
    options = {"first_day": day(WEEK[0]), "last_day": day(TODAY), **options}
    rows = shop.report("forecast", **options)["rows"]
    verdicts = {"above_break_even": "scale", "below_break_even": "cut"}
    assert all(row["verdict"] == verdicts.get(row["reason"], "wait") for row in rows)
    return {row["name"] or row["id"]: row["reason"] for row in rows}


def test_a_broken_link_is_not_cut_and_a_steady_loser_beside_it_is(duck_shop):
    sold = sales(range(40), 8, "fb,broken,,") + sales(range(40, 60), 8, ",,,")
    sold += sales(ALL, 5, "fb,loser,,")
    load(duck_shop, sold, spend(ALL, "broken", 600) + spend(ALL, "loser", 1000))
    assert reasons(duck_shop) == {
        "good": "above_break_even",
        "broken": "untracked_sales",
        "loser": "below_break_even",
        None: "not_placed",
    }
    alone = {"filters": ["campaign=broken"], "first_day": day(WEEK[0])}
    assert duck_shop.total(name="forecast", **alone)["reason"] == "untracked_sales"
    assert reasons(duck_shop, by="channel", **alone) == {"meta": "untracked_sales"}


def test_only_sales_that_could_be_its_own_and_are_enough_save_it(duck_shop):
    others = ("google,,,", "instagram,,organic,", "email,new,,", "fb,partner,,")
    sold = [row for tracking in others for row in sales(WEEK, 9, tracking)]
    sold += sales(WEEK, 4, "fb,misspelt,,")
    load(duck_shop, sold, spend(WEEK, "new", 800) + spend(WEEK, "small", 300))
    assert reasons(duck_shop)["new"] == "untracked_sales"
    duck_shop.configure('[[attribution.rule]]\nwhen = {utm_campaign = "partner"}\nchannel = "meta"')
    found = reasons(duck_shop)
    assert (found["new"], found["small"]) == ("below_break_even", "untracked_sales")


def test_steady_organic_revenue_shields_no_loser_that_it_did_not_rise_with(duck_shop):
    sold = sales(ALL, 30, ",,,") + sales(ALL, 5, "fb,loser,,")
    load(duck_shop, sold, spend(ALL, "loser", 1000) + spend(WEEK, "barren", 500))
    found = reasons(duck_shop)
    assert found["loser"] == found["barren"] == "below_break_even"


def test_what_a_broken_link_explains_is_not_shared_out_again(duck_shop):
    sold = sales(range(40), 20, ",,,") + sales(range(40, 60), 27, ",,,")
    sold += sales(ALL, 8, "fb,loser,,")
    load(duck_shop, sold, spend(range(40, 60), "broken", 650) + spend(ALL, "loser", 1200))
    found = reasons(duck_shop)
    assert (found["broken"], found["loser"]) == ("untracked_sales", "below_break_even")


def test_sales_that_name_only_the_campaign_may_be_its_ads_and_no_others(duck_shop):
    spent = spend(WEEK, "vague", 500, ad="1") + spend(WEEK, "barren", 500, ad="2")
    load(duck_shop, sales(WEEK, 8, "fb,vague,,"), spent)
    found = reasons(duck_shop, by="ad")
    assert (found["1"], found["2"]) == ("untracked_sales", "below_break_even")


def test_young_leads_hold_a_cut_back_if_they_could_pay_for_it(shop):
    def leads(campaign, signed_up):
        return [f"{campaign}{n}@example.com,{day(signed_up)},fb,{campaign}" for n in range(100)]

    ads = {"past": (10, 900), "stale": (20, 900), "cheap": (55, 900), "dear": (55, 1500)}
    load(shop, [], [row for name, (d, cost) in ads.items() for row in spend([d], name, cost)])
    rows = [row for name, (d, _) in ads.items() for row in leads(name, d)]
    shop.load("\n".join(["email,created_at,utm_source,utm_campaign", *rows]))
    found = reasons(shop, first_day=day(0))
    assert {found[name] for name in ads} == {"open_leads"}

    # After 20 days, 20 of the 200 older leads buy: a lead is worth 10.00.
    bought = [f"b{n},paid,100,{day(30)} 12:00,past{n}@example.com,email,,," for n in range(20)]
    shop.load("\n".join([SALES, *bought]))
    found = reasons(shop, first_day=day(0))
    assert [found[name] for name in ("stale", "cheap", "dear")] == [
        *("below_break_even", "open_leads", "below_break_even")
    ]
    assert reasons(shop, first_day=day(10), last_day=day(15))["past"] == "open_leads"


def test_a_gap_holds_back_only_the_verdicts_that_it_could_flip(duck_shop):
    sold = sales(ALL, 10, "fb,good,,") + sales(ALL, 5, "fb,loser,,")
    duck_shop.load("\n".join([SALES, *sold]))
    header = "day,channel,campaign,ad_id,spend"
    duck_shop.load("\n".join([header, *spend(WEEK, "good", 500), *spend(WEEK, "loser", 1000)]))
    assert reasons(duck_shop, first_day=day(0)) == {
        "good": "above_break_even",
        "loser": "spend_gap",
    }
    earlier = range(-60, 53)
    duck_shop.load("\n".join([header, *spend(earlier, "good", 700), *spend(earlier, "loser", 900)]))
    found = reasons(duck_shop, first_day=day(-60))
    assert found == {"good": "sales_gap", "loser": "below_break_even"}


def test_what_counts_twice_holds_back_only_the_verdicts_that_it_could_flip(duck_shop):
    sold = sales(WEEK, 6, "fb,loser,,")
    load(duck_shop, sold, spend(WEEK, "loser", 900))
    duck_shop.load("\n".join([SALES, *sold]), source="again")
    found = reasons(duck_shop)
    assert (found["good"], found["loser"]) == ("double_counting", "double_counting")
    assert reasons(duck_shop, first_day=day(0))["good"] == "above_break_even"


def test_spend_that_counts_twice_is_no_reason_to_cut(duck_shop):
    spent = spend(WEEK, "fair", 500)
    load(duck_shop, sales(WEEK, 7, "fb,fair,,"), spent)
    duck_shop.load("\n".join(["day,channel,campaign,ad_id,spend", *spent]), source="again")
    assert "double_counting" in duck_shop.warnings(name="forecast")
    assert "below_break_even" not in reasons(duck_shop).values()


def test_every_reason_has_words_in_portuguese():
    english = set(map(label, get_args(Reason)))
    with speaking("pt-BR"):
        assert not english & set(map(label, get_args(Reason)))


@pytest.mark.slow
@pytest.mark.usefixtures("head_start")
def test_the_guards_spare_simulated_winners_and_still_cut_most_losers(tmp_path):
    counts = Counter()
    # Two of the shops that the guards were tuned on. The benchmark measures others.
    for kind, seed in {"a third of sales untracked": [2, 1], "launches": [5, 2]}.items():
        counts += count_cuts(Shop(tmp_path / kind), ADVERTISERS[kind], seed)
    assert counts["unguarded winners"] >= 2
    assert counts["winners"] < 0.05 * (counts["winners"] + counts["losers"])
    assert counts["losers"] >= 0.8 * counts["unguarded losers"]
