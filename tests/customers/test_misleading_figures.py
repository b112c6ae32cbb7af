"""Customer figures that would look plausible, and be wrong."""

import pytest

from netroas.cli import tables
from netroas.support.errors import UsageError
from tests.customers.buying import columns, sell

CAC = ("customers", "cac_customers", "cac", "payback_days")


def test_a_channels_cac_counts_no_organic_buyer(duck_shop, capsys):
    duck_shop.load("day,channel,campaign,spend\n2026-03-01,google,Search,1500")
    paid = [f"ad{n},2026-03-01,100,google,cpc,Search" for n in range(3)]
    organic = [f"free{n},2026-03-01,100,google,organic," for n in range(30)]
    sell(duck_shop, "utm_source,utm_medium,utm_campaign", "\n".join(paid + organic))
    assert columns(duck_shop.report("ltv", by="channel"), "id", *CAC) == [
        ("google_organic", 30, 30, None, None),
        ("google", 3, 3, "500.00", None),
    ]
    assert "partial_cac" not in duck_shop.warnings(name="ltv")
    tables.report(duck_shop.project.report("ltv", by="channel"))
    assert "from ads or not" in capsys.readouterr().out.partition("45.45")[2]


def test_cac_and_payback_count_only_those_won_on_days_that_spend_covers(shop):
    months = [f"{2023 + n // 12}-{n % 12 + 1:02}" for n in range(30)]
    sales = [f"{month}-{n},{month}-0{n},100,1" for month in months for n in (1, 2, 3)]
    sell(shop, "campaign_id", "\n".join([*sales, "2025-06-1,2025-06-11,600,1"]))
    # The day between them had no spend, and is covered all the same.
    shop.load("day,channel,campaign_id,spend\n2025-06-01,meta,1,450\n2025-06-03,meta,1,450")
    for by in ("cohort", "channel", "campaign"):
        report = shop.report("ltv", by=by)
        assert columns(report, *CAC)[-1][1:] == (3, "300.00", 10)
        assert [report["total"][field] for field in CAC] == [90, 3, "300.00", 10]
    assert "87 customers of 90" in shop.warnings(name="ltv")["partial_cac"]
    assert [row["cohort"] for row in shop.report("ltv")["rows"]] == months


def test_one_channels_spend_does_not_cover_anothers_customers(duck_shop):
    header = "day,channel,campaign_id,spend"
    duck_shop.load(f"{header}\n2026-01-01,meta,1,10\n2026-03-01,meta,1,10", source="meta")
    duck_shop.load(f"{header}\n2026-03-01,google,2,300", source="google")
    sell(duck_shop, "campaign_id", "a,2026-01-01,9,2\nb,2026-03-01,9,2\nc,2026-02-01,9,1")
    cac = duck_shop.column("cac", name="ltv", by="channel")
    assert cac == {"google": "300.00", "meta": "20.00"}
    assert duck_shop.total(name="ltv", last_day="2026-02-15")["cac_customers"] == 1


def test_won_by_picks_people_by_their_first_purchase_and_keeps_all_their_purchases(shop):
    shop.load("day,channel,campaign_id,campaign,spend\n2026-01-01,meta,1,Cold,5")
    sell(
        shop,
        "campaign_id",
        "a,2026-01-01,10,1\na,2026-06-01,90,\nb,2026-01-01,7,\nb,2026-02-01,7,1",
    )

    def listed(*filters, **options):
        report = shop.report("rfm", by="customer", filters=filters, **options)
        return columns(report, "customer", "recency_days", "monetary")

    assert listed("won_by=Cold") == listed("won_by=channel=meta") == [("a", 0, "100.00")]
    assert listed("won_by=Cold", first_day="2026-02-01") == [("a", 0, "90.00")]
    assert listed("campaign=Cold") == [("a", 151, "10.00"), ("b", 120, "7.00")]
    with pytest.raises(UsageError, match="no won_by"):
        shop.report("roas", filters=["won_by=Cold"])


def test_an_unpaid_order_with_a_mistyped_year_ages_nobody(duck_shop):
    def reports():
        names = ("rfm", "cohorts", "ltv", "predicted-ltv")
        return [(r["to"], r["rows"], r["total"]) for r in map(duck_shop.report, names)]

    sell(duck_shop, "", "a,2024-01-05,10\nb,2024-03-01,10")
    before = reports()
    sell(duck_shop, "status", "c,2025-03-01,10,pending\nd,2025-03-02,10,failed")
    assert reports() == before
