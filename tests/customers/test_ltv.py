from tests.customers.buying import columns, sell

SALES = """
    a,2026-01-01,100,1
    a,2026-01-31,50,2
    a,2026-02-01,30,2
    b,2026-01-02,60,1
    c,2026-03-20,10,2
    d,2026-04-01,8,
"""
SPEND = """
    day,channel,campaign_id,campaign,spend
    2026-01-01,meta,1,Cold,210.00
    2026-02-10,google,3,Brand,70.00
    2026-03-20,meta,2,Warm,40.00
"""


def test_ltv_at_an_age_averages_only_customers_who_have_reached_it(shop):
    sell(shop, "campaign_id", SALES)
    report = shop.report("ltv")
    assert columns(report, "cohort", "customers", "ltv", "ltv_30", "ltv_90", "ltv_180") == [
        ("2026-01", 2, "120.00", "105.00", "180.00", None),
        ("2026-03", 1, "10.00", None, None, None),
        ("2026-04", 1, "8.00", None, None, None),
    ]
    total = report["total"]
    assert (total["customers"], total["ltv"], total["ltv_30"]) == (4, "64.50", "105.00")
    assert (total["cac"], total["payback_days"]) == (None, None)
    assert report["rows"][0]["curve"] == ["80.00"] * 5 + ["120.00"] * 9


def test_a_customer_belongs_to_the_first_purchase_and_pays_back_its_spend(shop):
    sell(shop, "campaign_id", SALES)
    shop.load(SPEND)
    figures = ("customers", "spend", "cac", "ltv", "payback_days")
    assert columns(shop.report("ltv", by="campaign"), "id", "name", *figures) == [
        ("1", "Cold", 2, "210.00", "105.00", "120.00", 30),
        ("2", "Warm", 1, "40.00", "40.00", "10.00", None),
        ("3", "Brand", 0, "70.00", None, None, None),
        (None, None, 1, "0.00", None, "8.00", None),
    ]
    assert shop.column("cac", "id", name="ltv", by="channel") == {
        "meta": "83.33",
        "google": None,
        None: None,
    }
    by_cohort = shop.report("ltv")
    assert columns(by_cohort, "cac") == [("105.00",), (None,), ("40.00",), (None,)]
    assert by_cohort["total"]["cac"] == "106.67"  # d came after the last day of spend

    cold = shop.total(name="ltv", filters={"campaign": "Cold"})
    assert [cold[field] for field in figures] == [2, "210.00", "105.00", "120.00", 30]
    late = shop.total(name="ltv", first_day="2026-01-15")
    assert [late[field] for field in figures] == [2, "110.00", "110.00", "9.00", None]


def test_spend_with_no_rate_leaves_the_cost_unknown(duck_shop):
    sell(duck_shop, "campaign_id", SALES)
    duck_shop.load("day,campaign_id,spend,currency\n2026-01-01,1,10.00,USD\n2026-01-02,1,10.00,BRL")
    total = duck_shop.total(name="ltv")
    assert (total["cac"], total["payback_days"], total["ltv"]) == (None, None, "64.50")
    assert "missing_rate" in duck_shop.warnings(name="ltv")
