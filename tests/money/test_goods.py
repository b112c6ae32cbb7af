"""Orders' items, and what goods, shipping and unstated fees cost."""

from decimal import Decimal

from netroas.support import clock

PAYMENTS = """
    payment_id,order_id,status,amount,refunded_amount,fee,method,created_at,product,kind
    p1,#1,paid,100.00,10.00,1.00,pix,2026-03-02,Kit,
    p2,2,paid,60.00,,,card,2026-03-10,Kit,
    p2b,2,paid,40.00,,0,pix,2026-03-10,Kit,
    p3,3,pending,30.00,,,boleto,2026-03-10,Kit,
    p4,4,paid,50.00,,,pix,2026-03-11,Course,
    p5,5,refunded,20.00,,,,2026-03-11,Ebook,upsell
"""
ITEMS = """
    order_id,sku,product,quantity,amount
    1,MUG-1,Mug,1,30
    2,MUG-1,Mug,3,
    1,MUG-2,Mug,1,30
    1,CAP-1,Cap,1,30
    2,PEN-1,Pen,1,
    2,PEN-1,Pen,1,
    3,CAP-1,Cap,2,20
    3,PEN-1,Pen,1,10
"""
UNIT_COSTS = """
    sku,product,unit_cost,since
    MUG-1,,5.00,
    MUG-1,,6.00,2026-03-05
    ,Mug,4.00,
    CAP-1,,9.00,
    ,Course,7.00,
"""
SUMS = (
    "orders units gross_revenue refunds net_revenue pending fees taxes product_cost shipping_cost "
    "profit checkouts"
).split()


def assert_adds_up(shop):
    total = shop.total()
    for by in ("product", "sku"):
        report = shop.report(by=by)
        assert report["total"] == total
        for field in SUMS:
            assert sum(Decimal(row[field]) for row in report["rows"]) == Decimal(total[field])
    (viewed,) = shop.sql(f"select {', '.join(f'sum({f})' for f in SUMS)} from gold.daily")
    assert list(viewed) == [Decimal(total[field]) for field in SUMS]


def test_each_item_earns_its_share_and_bears_its_own_cost(shop):
    shop.load(ITEMS)
    shop.load(PAYMENTS)
    assert shop.column("gross_revenue", by="sku") == {
        "MUG-1": "93.34",
        "MUG-2": "33.33",
        "CAP-1": "33.33",
        "PEN-1": "40.00",
        None: "70.00",
    }
    assert shop.column("orders", by="product") == {
        "Mug": 1, "Cap": 1, "Pen": 0, "Course": 1, "Ebook": 0,
    }  # fmt: skip
    assert "missing_cost" not in shop.warnings()

    shop.load(UNIT_COSTS)
    assert shop.column("product_cost", by="product") == {
        "Mug": "27.00", "Cap": "9.00", "Pen": "0.00", "Course": "7.00", "Ebook": "0.00",
    }  # fmt: skip
    assert ": Ebook, Pen." in shop.warnings()["missing_cost"]

    shop.configure("""
        [[costs.sales_tax]]
        rate = 0.10
        [[costs.product]]
        sku = "CAP-1"
        per_unit = 8.00
        [[costs.product]]
        sku = "MUG-1"
        per_unit = 2.00
        since = 2026-03-08
        [[costs.product]]
        product = "Mug"
        per_order = 0.50
        [[costs.product]]
        per_order = 1.00
        [[costs.shipping]]
        per_order = 3.00
        [[costs.shipping]]
        product = "Pen"
        per_order = 11.00
        [[costs.shipping]]
        product = "Course"
        per_order = 0
        [[costs.fee]]
        rate = 0.05
        fixed = 0.40
        [[costs.fee]]
        method = "pix"
        rate = 0.01
        [[costs.fee]]
        source = "other"
        rate = 0.50
    """)
    priced = "select payment_id, product_cost, shipping_cost, fees from silver.priced_sales"
    assert {id: [float(cost) for cost in costs] for id, *costs in shop.sql(priced)} == {
        "p1": [5 + 4 + 8 + 0.5, 3, 1],
        "p2": [3 * 2 + 0.5, 11, 3.4],
        "p2b": [0, 0, 0],
        "p3": [0, 0, 0],
        "p4": [7, 0, 0.5],
        "p5": [1, 0, 1.4],
    }
    assert_adds_up(shop)
    assert "missing_cost" not in shop.warnings()
    pens = shop.total(filters={"product": "Pen"})
    assert [pens[f] for f in ("orders", "units", "net_revenue", "pending", "profit")] == [
        0, 2, "40.00", "10.00", "30.24",
    ]  # fmt: skip


def test_a_later_file_replaces_an_orders_items_and_history_keeps_the_earlier(shop):
    shop.configure('[sources.gateway]\norders_from = "files"')
    shop.load("order_id,created_at,seller_shipping_cost\n1,2026-03-02,12.50\n2,2026-03-02,")
    shop.load(
        "payment_id,order_id,status,amount,created_at\na,1,paid,90,2026-03-02\nb,2,paid,9,2026-03-02",
        source="gateway",
    )
    header = "order_id,sku,quantity\n"
    shop.load(f"{header}1,A,1\n1,B,2\n2,A,1")
    shop.load("sku,unit_cost,currency\nA,10,BRL\nB,2,USD")
    assert shop.total()["profit"] is None
    assert "of costs" in shop.warnings()["missing_rate"]
    shop.load("day,currency,rate\n2026-03-01,USD,5")
    first, then = shop.total(), clock.now()
    assert (first["product_cost"], first["shipping_cost"], first["units"]) == ("40.00", "12.50", 4)

    items = shop.load(f"{header}1,A,1\n1,C,1")
    costs = shop.load("sku,unit_cost\nA,11")
    assert shop.column("product_cost", by="sku") == {"A": "22.00", "C": "0.00"}
    assert shop.total(as_of=then) == first
    (change,) = shop.project.explain(since=then)["changes"]
    assert (change["cause"], change["count"], change["profit"]) == ("correction", 2, 18)
    (payment,) = shop.project.trace("a")["payments"]
    assert [(item["sku"], item["cost"]) for item in payment["items"]] == [("A", 11), ("C", 0)]
    replayed = shop.project.replay()
    assert (replayed["records_changed"], replayed["rows_different"]) == (0, 0)

    for run in (items, costs):
        shop.project.undo(run["id"])
    assert shop.total() == first
    assert shop.failed_checks() == {}


def test_an_export_gives_whole_orders_whichever_rows_it_repeats(duck_shop):
    def export(*lines):
        first = "#1,a@example.com,paid,BRL,90,2026-03-02 10:00:00 -0300,1,Shirt,30\n"
        return duck_shop.load(
            "Name,Email,Financial Status,Currency,Total,Created at,Lineitem quantity,"
            f"Lineitem name,Lineitem price\n{first}"
            + "".join(f"#1,a@example.com,,,,,1,{name},30\n" for name in lines)
        )

    export("Cap", "Cap")
    later = export("Cap", "Mug for ana@example.com")
    duck_shop.configure('[[costs.product]]\nproduct = "Cap"\nper_unit = 4')
    duck_shop.project.forget("ana@example.com")
    assert duck_shop.column("units", by="product") == {
        "Shirt": 1, "Cap": 1, "Mug for [forgotten]": 1,
    }  # fmt: skip
    assert "ana@" not in duck_shop.stored_text()
    duck_shop.project.undo(later["id"])
    assert duck_shop.column("product_cost", by="product") == {"Shirt": "0.00", "Cap": "8.00"}


def test_a_sheet_of_unit_costs_counts_as_it_was_last_written(duck_shop):
    duck_shop.load(PAYMENTS)
    duck_shop.add_source("costs", type="files", path="costs")
    (duck_shop.folder / "costs").mkdir()
    for rows, cost in (
        ("Course,7\nEbook,1", "8.00"),
        ("Course,9\nEbook,1", "10.00"),
        ("Course,7\nEbook,1", "8.00"),
        ("Course,7", "7.00"),
    ):
        duck_shop.file(f"product,unit_cost\n{rows}", "costs/costs.csv")
        duck_shop.sync()
        assert duck_shop.total()["product_cost"] == cost
