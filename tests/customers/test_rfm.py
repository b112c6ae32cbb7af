from datetime import date, timedelta
from random import Random

import pytest

from netroas.reports.export import to_csv
from netroas.support.errors import UsageError
from tests.customers.buying import columns, sell


def test_a_score_follows_the_share_strictly_worse_so_ties_score_alike(shop):
    random, to = Random(1), date(2026, 3, 31)
    sales = [(f"c{n % 35}", random.randrange(-3, 12), random.choice([10, 20])) for n in range(60)]
    sell(shop, "", "\n".join(f"{who},{to - timedelta(ago)},{paid}" for who, ago, paid in sales))
    own = {}
    for who, ago, paid in sales:
        if ago >= 0:
            own.setdefault(who, []).append((-ago, paid))
    values = {
        who: (max(day for day, _ in rows), len(rows), sum(paid for _, paid in rows))
        for who, rows in own.items()
    }

    def score(who, n):
        return 1 + 5 * sum(other[n] < values[who][n] for other in values.values()) // len(values)

    report = shop.report("rfm", by="customer", last_day=to)
    assert sorted(columns(report, "customer", "recency_days", "r", "f", "m")) == sorted(
        (who, -values[who][0], score(who, 0), score(who, 1), score(who, 2)) for who in values
    )


def test_each_customer_is_in_one_segment_and_the_segments_add_up(shop):
    sell(
        shop,
        "",
        """
        champions,2026-01-01,500
        champions,2026-06-30,500
        newcomers,2026-06-29,10
        loyal,2026-01-01,10
        loyal,2026-06-01,10
        big_spenders,2026-05-20,900
        cooling,2026-05-10,10
        at_risk,2026-01-01,10
        at_risk,2026-02-01,10
        lost,2026-01-03,10
        lost.2,2026-01-02,15
        lost.3,2026-01-02,5
        """,
    )
    listed = columns(shop.report("rfm", by="customer"), "customer", "segment")
    assert [segment for _, segment in listed] == [who.split(".")[0] for who, _ in listed]
    report = shop.report("rfm")
    assert len({row["advice"] for row in report["rows"]}) == 7
    assert columns(report, "segment", "customers", "monetary")[-1] == ("lost", 3, "10.00")
    assert (report["total"]["customers"], report["total"]["net_revenue"]) == (9, "1990.00")


def test_nobody_is_lost_within_a_week_and_everybody_after_a_year(duck_shop):
    sell(duck_shop, "", "a,2026-01-05,10\nb,2026-01-06,10\nc,2026-01-07,10")
    assert columns(duck_shop.report("rfm"), "segment", "customers") == [("newcomers", 3)]
    later = duck_shop.report("rfm", last_day="2027-01-08")
    assert columns(later, "segment", "customers") == [("lost", 3)]


def test_the_period_and_the_filters_choose_the_sales(shop):
    sell(shop, "product", "a,2026-01-05,1,A\na,2026-02-05,2,A\na,2026-02-06,4,B\nb,2026-02-06,8,B")
    report = shop.report("rfm", by="customer", first_day="2026-02-01", filters={"product": "A"})
    assert columns(report, "customer", "recency_days", "monetary") == [("a", 1, "2.00")]


def test_a_segment_keeps_the_scores_that_it_has_among_all_customers(shop):
    sell(shop, "", "a,2024-01-05,90\na,2024-02-05,90\nb,2024-01-06,1\nc,2026-01-07,10")
    everyone = shop.report("rfm", by="customer")["rows"]
    chosen = {"filters": ["segment=at_risk"]}
    assert shop.report("rfm", by="customer", **chosen)["rows"] == everyone[:1]
    report = shop.report("rfm", **chosen)
    assert columns(report, "segment", "customers") == [("at_risk", 1)]
    assert report["total"]["net_revenue"] == "180.00"
    with pytest.raises(UsageError, match="Did you mean 'at_risk'"):
        shop.report("rfm", filters=["segment=at-risk"])
    with pytest.raises(UsageError, match="no segment to filter by"):
        shop.report("ltv", **chosen)


def test_the_customer_list_exports_as_csv(duck_shop):
    sell(duck_shop, "", "ana@x.com,2026-01-05,10")
    assert to_csv(duck_shop.project.report("rfm", by="customer")).splitlines() == [
        "customer,source,recency_days,frequency,monetary,r,f,m,segment",
        "ana@x.com,,0,1,10.00,1,1,1,newcomers",
    ]
