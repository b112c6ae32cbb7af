"""The stored sums by day and tracking stay those of the payments, whatever moves them."""

from collections import Counter

import pytest

from netroas.warehouse.folds import rollups, sums
from tests.shop import Shop

HEADER = "payment_id,order_id,status,amount,currency,created_at,updated_at,customer,product,ad_id"


def stray_days(shop):
    with shop.session() as session:
        return rollups.stray_days(session)


@pytest.mark.slow
def test_the_sums_follow_every_kind_of_change(shop):
    def profit_after(text):
        run = shop.load(text)
        assert stray_days(shop) == []
        return run, shop.total()["profit"]

    shop.configure("[[costs.sales_tax]]\nrate = 0.1")
    steps = {
        f"""{HEADER}
            a,1,paid,100,BRL,2026-03-01,2026-03-01,ana@example.com,Mug,11
            b,2,paid,10,USD,2026-03-02,2026-03-02,bia@example.com,Cap,
            c,3,pending,50,BRL,2026-03-02,2026-03-02,ana@example.com,ana@example.com,11""": None,
        "day,currency,rate\n2026-02-27,USD,5": "135.00",
        "day,channel,campaign_id,ad_id,spend\n2026-03-01,meta,1,11,20": "115.00",
        "customer,created_at,ad_id\nbia@example.com,2026-02-20,11": "115.00",
        "order_id,sku,quantity\n1,MUG,2\n1,CAP,1": "115.00",
        "sku,unit_cost,since\nMUG,7,2026-03-01": "101.00",
        "order_id,sku,quantity\n1,MUG,3": "94.00",
        f"{HEADER}\na,1,refunded,100,BRL,2026-03-01,2026-03-09,ana@example.com,Mug,11": "4.00",
    }
    for text, expected in steps.items():
        run, profit = profit_after(text)
        assert profit == expected, text
    assert shop.column("orders", "id", by="evidence") == {"order": 1, "lead": 1, None: 0}

    shop.project.undo(run["id"])
    assert (stray_days(shop), shop.total()["profit"]) == ([], "94.00")

    rule = '[[attribution.rule]]\nwhen = { product = "Cap" }\ncampaign = "1"'
    shop.configure(f"[[costs.sales_tax]]\nrate = 0.1\n{rule}")
    assert shop.column("orders", "id", by="evidence") == {"order": 1, "rule": 1, None: 0}
    assert (stray_days(shop), shop.total()["profit"]) == ([], "94.00")


def test_postgresql_sums_in_parts_and_adds_later_days(tmp_path, new_database, monkeypatch):
    monkeypatch.setattr(sums, "_SMALLEST_PART", 2)
    shop = Shop(tmp_path / "shop", new_database())
    for days, updated in (([1, 1, 1, 2, 3, 4, 4], 10), ([9, 1, 1, 2, 3, 4, 4, 4, 6, 7, 7], 11)):
        rows = (
            f"p{n},,paid,1,BRL,2026-03-0{day},2026-03-{updated},,," for n, day in enumerate(days)
        )
        shop.load("\n".join([HEADER, *rows]), overlap="replace")
        stored = shop.sql("select day, payments from silver.latest_sums")
        assert sorted((day.day, count) for day, count in stored) == sorted(Counter(days).items())
    assert stray_days(shop) == []


def test_forgetting_reaches_the_sums_and_replay_mends_damaged_ones(duck_shop):
    shop = duck_shop
    shop.load(f"{HEADER}\na,1,paid,100,BRL,2026-03-01,,,For ana@example.com,")
    shop.project.forget("ana@example.com")
    assert "ana@" not in str(shop.sql("select * from silver.latest_sums"))
    assert not shop.failed_checks()

    with shop.session(write=True) as session:
        session.run("update silver.latest_sums set profit = 1")
    assert "report_matches_tables" in shop.failed_checks()
    assert [str(day) for day in stray_days(shop)] == ["2026-03-01"]
    shop.project.replay()
    assert (shop.total()["profit"], stray_days(shop)) == ("100.00", [])
