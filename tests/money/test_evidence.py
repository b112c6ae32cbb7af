"""Which evidence places a sale: its own tracking, its parent's, a rule, or its buyer's lead."""

from itertools import permutations

import pytest

from netroas import UsageError
from netroas.support import clock

SPEND = """
    day,channel,campaign_id,campaign,adset_id,adset,ad_id,ad,spend,impressions
    2026-03-01,meta,201,Launch,21,Cold,120200000000000301,Video,100,4000
    2026-03-01,meta,202,Ação,22,Warm,120200000000000302,Video,50,1000
    2026-03-01,google,203,Brand,,,,,30,
"""
SALES = "payment_id,status,amount,created_at,customer,utm_source,utm_campaign,product,kind\n"
LEADS = "email,created_at,utm_source,utm_campaign\n"


def placed(shop, **options):
    query = "select payment_id, coalesce(campaign_id, channel) from gold.sales"
    assert shop.failed_checks() == {}
    return dict(shop.sql(query))


def test_a_sale_with_no_ad_takes_its_buyers_lead_whatever_came_first(new_shop):
    sales = (
        SALES
        + """\
own,paid,1,2026-03-20 10:00,a@example.com,google,Brand,,
mail,paid,2,2026-03-20 10:00,A@example.com,email,Launch,,
early,paid,4,2026-03-01 08:00,a@example.com,,,,
sameday,paid,8,2026-03-01,a@example.com,,,,
late,paid,16,2026-07-01 10:00,a@example.com,email,,,
renewal,paid,32,2026-03-20 10:00,a@example.com,,,,renewal
stranger,paid,64,2026-03-20 10:00,b@example.com,,,,"""
    )
    leads = (
        LEADS
        + """\
a@example.com,2026-03-01 19:00,fb,Launch
a@example.com,2026-03-01 20:00,,
a@example.com,2026-03-05 09:00,fb,202
a@example.com,2026-03-06 09:00,email,news"""
    )
    for files in list(permutations((SPEND, sales, leads)))[::2]:
        shop = new_shop()
        for text in files:
            shop.load(text)
        assert placed(shop) == {
            "own": "203", "mail": "202", "early": None, "sameday": "201", "late": "email",
            "renewal": None, "stranger": None,
        }  # fmt: skip
    by_evidence = shop.column("net_revenue", key="id", by="evidence")
    assert by_evidence == {"order": "1.00", "lead": "10.00", None: "116.00"}
    assert shop.column("leads", key="id") == {"201": 1, "202": 1, "203": 0, None: 1}
    assert (shop.total()["cpl"], shop.total(filters={"evidence": "lead"})["orders"]) == ("60.00", 2)
    shop.configure('[attribution]\nlead_pick = "first"\nlead_window = "200d"')
    assert (placed(shop)["mail"], placed(shop)["late"]) == ("201", "201")


def test_leads_are_versioned_undone_replayed_and_forgotten_like_any_record(shop):
    shop.load(SPEND)
    shop.load(SALES + "s,paid,9,2026-03-20 10:00,ana@example.com,,,,")
    before, lead = clock.now(), LEADS + "ana@example.com,2026-03-01 19:00,fb,Launch"
    first, second = shop.load(lead), shop.load(lead + "\nbia@example.com,2026-03-02,,")
    assert (first["rows_written"], second["rows_written"], shop.total()["leads"]) == (1, 1, 2)
    assert shop.column("net_revenue", key="id", as_of=before)[None] == "9.00"
    shop.project.undo(first["id"])
    assert (placed(shop), shop.project.replay()["rows_different"]) == ({"s": "201"}, 0)
    shop.project.undo(second["id"])
    assert (placed(shop), shop.total()["leads"]) == ({"s": None}, 0)
    shop.load(lead)
    shop.project.forget("ana@example.com")
    assert (placed(shop), shop.project.replay()["rows_different"]) == ({"s": "201"}, 0)
    shop.load(lead + "\nAna@example.com,2026-03-03 19:00,fb,202")
    shop.load(SALES + "t,paid,9,2026-03-02 10:00,ana@example.com,,,,")
    assert (placed(shop), shop.total()["leads"]) == ({"s": "202", "t": "201"}, 2)
    assert "ana@" not in shop.stored_text().lower()


def test_rules_repair_the_past_with_no_reload(shop):
    shop.load(SPEND)
    shop.load(LEADS + "a@example.com,2026-03-01,fb,bf-old")
    shop.load(SALES + """\
broken,paid,1,2026-03-02,,FB,BF-01,,
too-late,paid,1,2026-03-11,,fb,bf-01,,
own,paid,1,2026-03-02,,fb,Launch,PROMOÇÃO,
forced,paid,1,2026-03-02,,fb,Launch,Gift,
product,paid,1,2026-03-02,,,,PROMOÇÃO,
news,paid,1,2026-03-02,,nl,,,
led,paid,1,2026-03-02,a@example.com,nl,,,""")  # fmt: skip
    before = placed(shop)
    shop.configure("""
        [[attribution.rule]]
        when = { utm_source = "fb", utm_campaign = "bf-*" }
        campaign = 201
        until = 2026-03-10
        [[attribution.rule]]
        when = { product = "promoção" }
        campaign = "ação"
        [[attribution.rule]]
        when = { utm_source = "nl" }
        channel = "email"
        [[attribution.rule]]
        when = { product = "gift" }
        ad = "120200000000000302"
        override = true
    """)
    assert placed(shop) == {
        "broken": "201", "too-late": "meta", "own": "201", "forced": "202", "product": "202",
        "news": "email", "led": "201",
    }  # fmt: skip
    assert shop.column("leads", key="id")["201"] == 1
    shop.configure("")
    assert placed(shop) == before


@pytest.mark.parametrize(
    "rule", ['when = { utm = "x" }\nad = "1"', 'when = { src = "x" }', 'ad = "1"']
)
def test_a_rule_that_cannot_work_is_refused(duck_shop, rule):
    duck_shop.configure(f"[[attribution.rule]]\n{rule}")
    with pytest.raises(UsageError, match="attribution"):
        duck_shop.report()


def test_a_parent_places_what_its_own_tracking_cannot(shop):
    shop.load(SPEND)
    shop.load("""
        payment_id,order_id,parent_order_id,kind,status,amount,created_at,utm_source,utm_campaign
        main,o1,,main,paid,1,2026-03-02,fb,Launch
        bump,o2,o1,bump,paid,2,2026-03-02,,
        mail,o3,o1,upsell,paid,4,2026-03-02,email,
        ad,o4,o1,upsell,paid,8,2026-03-02,google,Brand
    """)
    assert placed(shop) == {"main": "201", "bump": "201", "mail": "201", "ad": "203"}
    assert shop.column("net_revenue", by="evidence") == {
        "order": "9.00",
        "parent": "6.00",
        None: "0.00",
    }


def test_tracking_is_read_where_it_really_is_and_never_guessed(shop):
    shop.load(SPEND)
    cases = {
        ",,,,,Facebook_Mobile_Reels|x|y|z|120200000000000301": "201",
        ",,,,,Meta-Ads|Cold_21|Stories|Video 2_120200000000000302": "202",
        ",,,,,120200000000000302": "202",
        ",,,,,1773660000000_120200000000000302": None,
        "ig,,promo,202,,": "202",
        ",,,,/p?x=1&utm_source=fb&utm_campaign=A%C3%A7%C3%A3o&fbclid=Iw,": "202",
        "google,,Brand,,/p?utm_campaign=Launch,": "203",
        "Instagram_Feed,,Launch,,,": "201",
        "facebook paid,,Launch,,,": "201",
        "instagram_bio,,Launch,,,": "instagram_bio",
        "youtube,,Brand,,,": "203",
        "youtube,,,,,": "youtube",
        "instagram,organic,Launch,,,": "instagram_organic",
        "instagram,bio,Launch|201,,,": "201",
        "google,organic,,,,": "google_organic",
    }
    header = "payment_id,status,amount,created_at,"
    header += "utm_source,utm_medium,utm_campaign,utm_id,Landing Site,src"
    shop.load(
        "\n".join([header, *(f"{n},paid,1,2026-03-02,{case}" for n, case in enumerate(cases))])
    )
    assert placed(shop) == {str(n): place for n, place in enumerate(cases.values())}
    shop.load("day,channel,campaign_id,campaign,adset,spend\n2026-03-02,meta,201,Launch,Organic,1")
    assert placed(shop)["12"] == "201"


def test_the_media_buyers_figures_and_groupings(shop):
    shop.load(SPEND)
    shop.load("""
        payment_id,order_id,status,amount,refunded_amount,created_at,ad_id,kind
        a,o1,failed,300,,2026-03-01 11:58,120200000000000301,
        b,o1,paid,300,60,2026-03-01 12:00,120200000000000301,
        c,o2,failed,300,,2026-03-01 23:30,120200000000000302,
        d,o3,paid,100,,2026-03-02,120200000000000302,
        e,o4,paid,50,,2026-03-02 00:10,120200000000000302,renewal
    """)
    total = shop.total()
    expected = {"checkouts": 3, "approval_rate": 0.6667, "aov": "150.00", "refund_rate": 0.1333}
    expected |= {"margin": 0.5385, "cpm": "36.00", "leads": 0, "cpl": None}
    assert {field: total[field] for field in expected} == expected
    by_hour = shop.column("gross_revenue", key="id", by="hour")
    assert by_hour == {"0": "50.00", "11": "300.00", "23": "0.00", None: "100.00"}
    assert shop.column("spend", key="id", by="weekday") == {"1": "0.00", "7": "180.00"}
    assert shop.column("spend", key="id", by="creative") == {"Video": "150.00", None: "30.00"}
    first = shop.report(by="ad")["rows"][0]
    assert (first["campaign"], first["adset"]) == ("Launch", "Cold")
    assert shop.total(filters={"ad": first["key"]})["spend"] == "100.00"
    assert shop.total(filters={"creative": "Video"})["spend"] == "150.00"


def test_a_folder_of_leads_is_not_waited_for_as_a_source_of_sales(duck_shop):
    duck_shop.configure('[sources.list]\ntype = "files"\npath = "list.csv"')
    duck_shop.file(LEADS + "a@example.com,2026-03-01,fb,Launch", "list.csv")
    (run,) = duck_shop.project.sync(dry_run=True, since="2026-03-01")["runs"]
    assert [day["leads"] for day in run["days"]] == [1]
    duck_shop.sync()
    duck_shop.load(SPEND)
    assert (duck_shop.total()["leads"], duck_shop.total()["maturity"]) == (1, "maturing")
