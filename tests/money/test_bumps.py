"""A bump that is listed under its main sale's id neither replaces it nor takes it over."""

from itertools import chain, product

import pytest

HEADER = "payment_id,order_id,status,amount,created_at,product,kind,customer,utm_source"
COSTS = """
    [[costs.product]]
    product = "Course"
    per_order = 10.00
    [[costs.product]]
    per_order = 3.00
"""
# The ids of a main sale, its bump and its upsell, and the first one's kind. Each case has a month.
CASES = list(
    product(
        [("p1,o1", "p2,o1", "p3,o1"), ("p1,", "p1,", "p1,"), ("p1,o1", "p1,o1", "p2,o1")],
        ["main", ""],
    )
)


def order(n, ids, main_kind):
    main, bump, upsell = (each.replace("p", f"p{n}").replace("o", f"o{n}") for each in ids)
    return [
        f"{main},paid,97,2026-0{n}-02 23:59:58,Course,{main_kind},ana{n}@example.com,fb",
        f"{bump},paid,27,2026-0{n}-03 00:00:03,Workbook,bump,,",
        f"{upsell},paid,120,2026-0{n}-03 00:01:00,Call,upsell,,",
    ]


@pytest.mark.parametrize("is_split", [False, True], ids=["one file", "the last row first"])
def test_each_keeps_its_product_in_one_order(shop, is_split):
    orders = [order(n, *case) for n, case in enumerate(CASES, 1)]
    shop.configure(COSTS)
    for rows in [*zip(*orders, strict=True)][::-1] if is_split else [chain(*orders)]:
        shop.load("\n".join([HEADER, *rows]))
    for n, case in enumerate(CASES, 1):
        day = {"first_day": f"2026-0{n}-02", "last_day": f"2026-0{n}-02"}
        report = shop.report(**day, by="product", filters={"channel": "meta"})
        figures = [report["total"][field] for field in ("orders", "net_revenue", "profit")]
        assert figures == [1, "244.00", "228.00"], case
        by_product = {row["name"]: row["net_revenue"] for row in report["rows"]}
        assert by_product == {"Course": "97.00", "Workbook": "27.00", "Call": "120.00"}, case
    assert shop.total()["net_revenue"] == f"{244 * len(CASES)}.00"
    assert shop.total(name="ltv")["ltv"] == "244.00"
    assert (shop.failed_checks(), shop.project.replay()["rows_different"]) == ({}, 0)


def test_a_refund_of_the_shared_id_takes_both_back_unless_it_names_one(shop):
    sale = "p1,,paid,97,2026-03-02,Course,main,,\np1,,paid,27,2026-03-02,Workbook,bump,,"
    shop.load(f"{HEADER}\n{sale}")
    shop.load("payment_id,status,product\np1,refunded,Workbook")
    assert shop.total()["refunds"] == "27.00"
    shop.load("payment_id,status\np1,refunded")
    assert shop.total()["refunds"] == "124.00"


def test_a_sale_that_turns_out_to_be_a_bump_is_still_one_payment(shop):
    shop.load(f"{HEADER}\np1,,paid,27,2026-03-02,Workbook,,,")
    shop.load(f"{HEADER}\np1,,paid,27,2026-03-02,Workbook,bump,,")
    assert (shop.total()["orders"], shop.total()["net_revenue"]) == (0, "27.00")


def test_a_gateway_that_pays_the_whole_order_supersedes_its_bump_too(shop):
    shop.configure('[sources.gateway]\norders_from = "files"')
    shop.load(f"{HEADER}\np1,o1,paid,97,2026-03-02,Course,,,\np2,o1,paid,27,2026-03-02,Book,bump,,")
    shop.load("payment_id,order_id,status,amount\ng1,o1,paid,124", source="gateway")
    assert (shop.total()["orders"], shop.column("net_revenue", by="product")) == (
        1,
        {"Course": "124.00"},
    )


@pytest.mark.parametrize("step", [1, -1])
def test_a_bump_may_have_its_main_sales_id_and_product(duck_shop, step):
    rows = ["p1,,paid,100,2026-03-02,Course,,,", "p1,,paid,20,2026-03-02,Course,bump,,"]
    duck_shop.load("\n".join([HEADER, *rows[::step]]))
    assert (duck_shop.total()["orders"], duck_shop.total()["net_revenue"]) == (1, "120.00")


def test_a_bump_that_may_only_have_been_renamed_is_named(shop):
    def warnings(*products):
        rows = [f"p1,,paid,27,2026-03-02,{name},bump,," for name in products]
        run = shop.load("\n".join([HEADER, "p1,,paid,97,2026-03-02,Course,main,,", *rows]))
        return "".join(run["warnings"])

    assert warnings("Workbook") == warnings("Workbook", "Poster") == ""
    assert 'had "Poster", and this file gives it "Print"' in warnings("Workbook", "Print")
