"""The stored histories stay those of the payments, whatever moves them."""

from random import Random

import pytest

from netroas.warehouse.folds import rollups
from tests.customers.buying import columns, sell

HEADER = "payment_id,customer,created_at,updated_at,amount,currency,status,kind"
PEOPLE = ("ana@x.co", "bia@x.co", "caio@x.co", "7", "")


def stray_days(shop):
    with shop.session() as session:
        return rollups.stray_days(session)


@pytest.mark.slow
def test_they_follow_payments_that_change_their_day_their_state_and_their_customer(shop):
    random, runs = Random(1), []

    def payment(number, step):
        choices = (PEOPLE, ("2026-03-01", "2026-03-02", "2026-04-05"), (f"2026-05-0{step}",))
        choices += (("10",), ("BRL", "USD"), ("paid", "paid", "refunded"), ("main", "upsell"))
        return ",".join([f"p{number}", *map(random.choice, choices)])

    for step in range(1, 7):
        rows = [payment(number, step) for number in random.sample(range(12), 3)]
        runs.append(shop.load("\n".join([HEADER, *rows])))
        assert stray_days(shop) == []
    shop.load("day,currency,rate\n2026-03-02,USD,5")
    assert stray_days(shop) == []
    shop.project.undo(runs[2]["id"])
    assert stray_days(shop) == []


def test_a_refund_makes_the_next_purchase_the_first_and_forgetting_leaves_the_others(duck_shop):
    shop = duck_shop

    def cohorts():
        return columns(shop.report("cohorts"), "cohort", "customers")

    shop.load(f"{HEADER}\na,ana@x.co,2026-03-01,2026-03-01,10,BRL,paid,main")
    sell(shop, "", "ana@x.co,2026-04-01,10\nbia@x.co,2026-04-02,10")
    assert cohorts() == [("2026-03", 1), ("2026-04", 1)]
    shop.load(f"{HEADER}\na,ana@x.co,2026-03-01,2026-04-09,10,BRL,refunded,main")
    assert cohorts() == [("2026-04", 2)]

    shop.load("customer,created_at,ad_id\nlead@x.co,2026-02-20,11")
    shop.project.forget("lead@x.co")
    assert cohorts() == [("2026-04", 2)]
    shop.project.forget("ana@x.co")
    assert cohorts() == [("2026-04", 1)]

    with shop.session(write=True) as session:
        session.run("update silver.latest_histories set net_revenue = 1")
    assert "report_matches_tables" in shop.failed_checks()
    shop.project.replay()
    assert stray_days(shop) == []
