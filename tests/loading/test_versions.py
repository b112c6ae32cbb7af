from decimal import Decimal
from itertools import product
from random import Random

import pytest

from netroas.pipeline import files
from netroas.records import STATUSES
from netroas.reports.declaring import report_named
from netroas.warehouse.engines.duck import DuckSession
from netroas.warehouse.folds import sales

HEADER = "payment_id,status,amount,refunded_amount,chargeback_amount,fee,updated_at,created_at"

# Versions of one payment of 100, in any order, and the status and net revenue that they leave.
HISTORIES = {
    "later time wins": (["refunded,100,,,,2026-03-02", "paid,100,,,,2026-03-03"], "paid", 100),
    "then progress": (["pending,100,,,,2026-03-02", "paid,100,,,,2026-03-02"], "paid", 100),
    "then refund": (["paid,100,10,,,2026-03-02", "paid,100,30,,,2026-03-02"], "paid", 70),
    "undated by progress": (["refunded,100,,,,", "paid,100,,,,", "pending,100,,,,"], "refunded", 0),
    "undated and behind": (["pending,90,,,,", "paid,100,,,,2026-03-02"], "paid", 100),
    "undated and level": (["paid,90,,,,", "paid,100,,,,2026-03-02"], "paid", 100),
    "undated and ahead": (["refunded,,,,,", "paid,100,,,,2026-03-02"], "refunded", 0),
    "ahead of every dated one only": (
        ["disputed,100,,,,", "charged_back,100,,,,2026-03-02", "paid,100,,,,2026-03-03"],
        "paid", 100,
    ),
    "empty blanks nothing": (["paid,100,30,,,2026-03-02", "paid,,,,,2026-03-03"], "paid", 70),
    "a full refund after a part": (
        ["paid,100,30,,,2026-03-02", "refunded,,,,,2026-03-03"], "refunded", 0,
    ),
    "a chargeback won": (["charged_back,100,,100,,2026-03-02", "paid,,,,,2026-03-03"], "paid", 100),
}  # fmt: skip


def test_the_right_version_wins_in_either_order(shop):
    for order in (1, -1):
        for position in range(3):
            rows = [
                f"{name} {order},{versions[::order][position]},2026-03-01"
                for name, (versions, _, _) in HISTORIES.items()
                if position < len(versions)
            ]
            shop.load("\n".join([HEADER, *rows]))
    found = shop.sql("select payment_id, status, net_revenue from gold.sales")
    assert sorted(found) == sorted(
        (f"{name} {order}", status, net)
        for name, (_, status, net) in HISTORIES.items()
        for order in (1, -1)
    )


def test_an_old_file_read_again_does_not_undo_a_correction(shop):
    shop.load(f"{HEADER}\na,paid,100,,,,,2026-03-01")
    shop.load(f"{HEADER}\na,paid,120,,,,,2026-03-01")
    run = shop.load(f"{HEADER}\na,paid,100,,,,,2026-03-01\nb,paid,1,,,,,2026-03-01")
    assert (run["rows_read"], run["rows_written"]) == (2, 1)
    assert shop.total()["net_revenue"] == "121.00"


def test_a_payment_that_moves_to_another_order_leaves_the_first_as_it_should_be(shop):
    header = "payment_id,order_id,status,amount,created_at,updated_at"
    shop.load(f"{header}\na,1,paid,10,2026-03-01,2026-03-01\nb,1,pending,20,2026-03-02,2026-03-02")
    assert shop.total()["pending"] == "0.00"
    shop.load(f"{header}\na,2,paid,10,2026-03-01,2026-03-03")
    assert shop.column("pending", by="day") == {"2026-03-01": "0.00", "2026-03-02": "20.00"}


def test_refunds_in_a_ledger_add_up_across_exports_and_count_once(shop):
    header = "SOURCE_ID,TRANSACTION_TYPE,TRANSACTION_AMOUNT,TRANSACTION_CURRENCY,TRANSACTION_DATE"
    first_refund = "77,REFUND,-10.00,BRL,2026-03-05T10:00:00-04:00"
    shop.load(f"{header}\n77,SETTLEMENT,100.00,BRL,2026-03-01T10:00:00-04:00\n{first_refund}")
    shop.load(f"{header},NOTE\n{first_refund},x\n77,REFUND,-25.00,BRL,2026-04-02T10:00:00-04:00,y")
    assert shop.column("net_revenue", by="day") == {"2026-03-01": "65.00"}


@pytest.mark.parametrize(
    "limits",
    [[(DuckSession, "fold_size", 1)], [(sales, "_MANY", 1), (files, "_LARGE_BYTES", 1)]],
    ids=["in parts", "all that is stored"],
)
def test_a_large_load_keeps_its_orders_whole(duck_shop, monkeypatch, limits):
    for limit in limits:
        monkeypatch.setattr(*limit)
    duck_shop.load("""
        payment_id,order_id,kind,parent_order_id,status,amount,customer,created_at
        upsell,b,upsell,a,paid,30.00,,2026-03-01 10:05
        boleto,a,main,,pending,100.00,,2026-03-01 10:00
        alone,c,main,,pending,7.00,,2026-03-01 11:00
        card,a,main,,paid,100.00,ana@example.com,2026-03-01 10:01
    """)
    stored = "select payment_id, customer, gross_revenue, pending from silver.sales order by 1"
    assert duck_shop.sql(stored) == [
        ("alone", None, 0, 7),
        ("boleto", "ana@example.com", 0, 0),
        ("card", "ana@example.com", 100, 0),
        ("upsell", "ana@example.com", 30, 0),
    ]


def versions(random, family):
    """Only arrival tells apart two versions that tie on time, progress and refund, so none do."""
    payments = [f"{family}{letter}" for letter in "abcde"]
    orders = [f"{family}o{number}" for number in (1, 2, 3)]
    ranks = product(payments, STATUSES, ["", "5.55"], ["", "2026-03-05", "2026-03-06"])
    choices = (
        ["", *orders],
        ["", "10.00", "33.33"],
        ["", "1.01"],
        ["", "2026-02-28", "2026-03-01"],
        ["", "pix", "card"],
        ["", "1", "Second", "9"],
        ["", "Course", "Book"],
        [",", ",", f"upsell,{orders[0]}", f"renewal,{orders[1]}"],
    )
    return [
        ",".join([*rank, *map(random.choice, choices)])
        for rank in random.sample(list(ranks), random.randint(4, 14))
    ]


def test_any_order_repetition_or_split_gives_the_same_report(new_shop):
    header = (
        "payment_id,status,refunded_amount,updated_at,order_id,amount,fee,created_at,method,"
        "utm_campaign,product,kind,parent_order_id"
    )
    spend = (
        "day,campaign_id,campaign,ad_id,spend\n2026-02-28,1,First,11,7.07\n2026-03-01,2,Second,,3"
    )
    whole, split = new_shop(), new_shop()
    random = Random(f"versions {bool(whole.database)}")
    rows = [row for family in range(40) for row in versions(random, family)]
    whole.load(spend)
    whole.load("\n".join([header, *rows]))

    repeated = rows + random.choices(rows, k=len(rows) // 4)
    random.shuffle(repeated)
    files = [spend, *("\n".join([header, *repeated[part::4]]) for part in range(4))]
    for text in random.sample(files, len(files)):
        split.load(text, overlap="replace")

    assert split.gold() == whole.gold()
    total = {**whole.total(), "maturity": None}
    for by in report_named("roas").rows:
        report = split.report(by=by)
        assert {**report["total"], "maturity": None} == total
        for field in ("spend", "orders", "net_revenue", "pending", "fees", "profit"):
            assert sum(Decimal(row[field]) for row in report["rows"]) == Decimal(total[field])


def test_a_landing_page_with_no_utms_does_not_blank_an_earlier_versions(shop):
    header = "payment_id,status,amount,created_at,updated_at,"
    shop.load(header + "campaign_id\np,paid,1,2026-03-01,2026-03-01,7")
    shop.load(header + "Landing Site\np,paid,1,2026-03-01,2026-03-02,/mug")
    assert shop.sql("select campaign_id from gold.sales") == [("7",)]
