from decimal import Decimal

from netroas.reports.declaring import report_named

COSTS = """
    [[costs.sales_tax]]
    rate = 0.06
    since = 2026-01-01
    [[costs.ad_tax]]
    channel = "meta"
    rate = 0.1215
    [[costs.product]]
    product = "Course"
    per_order = 5.00
"""


def pick(row, expected):
    return {field: row[field] for field in expected}


def test_the_worked_example_comes_out_to_the_cent(shop):
    shop.configure(COSTS)
    statuses = ["refunded"] * 8 + ["charged_back"] * 2 + ["paid"] * 90
    rows = [f"p{n},{status},100.00,9.00,2026-03-02,Course,7" for n, status in enumerate(statuses)]
    shop.load("\n".join(["payment_id,status,amount,fee,created_at,product,campaign_id", *rows]))
    shop.load("day,campaign_id,channel,spend\n2026-03-01,7,fb,1500.00\n2026-03-02,7,fb,2500.00")
    expected = {
        "orders": 100,
        "gross_revenue": "10000.00",
        "refunds": "800.00",
        "chargebacks": "200.00",
        "net_revenue": "9000.00",
        "fees": "900.00",
        "net_roas": 2.25,
        "taxes": "540.00",
        "product_cost": "500.00",
        "ad_tax": "553.22",
        "profit": "2506.78",
        "break_even_roas": 1.4511,
        "cpa": "40.00",
    }
    report = shop.report()
    assert pick(report["total"], expected) == expected
    assert [pick(row, expected) for row in report["rows"]] == [expected]
    assert [warning["code"] for warning in report["warnings"]] == ["sales_gap"]
    assert shop.failed_checks() == {}


def test_each_status_moves_its_own_money(shop):
    shop.load("""
        payment_id,order_id,status,amount,refunded_amount,chargeback_amount,fee,commission,created_at
        partly,1,paid,100,30,,1,2,2026-03-01
        whole,2,refunded,200,0,,,,2026-03-01
        stated,3,refunded,400,150,,,,2026-03-01
        rest,4,charged_back,800,100,,,,2026-03-01
        capped,5,charged_back,1600,600,5000,,,2026-03-01
        open,6,disputed,3200,200,,,,2026-03-01
        declined,7,failed,50,,,9,,2026-03-01
        first-pix,8,pending,11,,,9,,2026-03-01T10:00
        second-pix,8,pending,12,,,,,2026-03-01T11:00
        abandoned,9,pending,13,,,,,2026-03-01T10:00
        then-declined,9,failed,13,,,,,2026-03-01T11:00
        spare-boleto,1,pending,100,,,,,2026-03-02
    """)
    expected = {
        "orders": 6,
        "gross_revenue": "6300.00",
        "refunds": "1280.00",
        "chargebacks": "1700.00",
        "net_revenue": "3320.00",
        "pending": "12.00",
        "disputed": "3000.00",
        "fees": "3.00",
        "net_roas": None,
    }
    assert pick(shop.total(), expected) == expected


def test_a_sale_falls_on_its_orders_day_in_the_projects_zone(shop):
    shop.load("""
        payment_id,order_id,status,amount,created_at
        declined,a,failed,10,2026-03-02T02:30:00Z
        retried,a,paid,10,2026-03-03T15:00:00Z
        late,b,paid,20,2026-03-04T15:00:00Z
    """)
    assert shop.column("net_revenue") == {None: "30.00"}
    assert shop.column("orders", by="day") == {
        "2026-03-01": 1, "2026-03-02": 0, "2026-03-03": 0, "2026-03-04": 1
    }  # fmt: skip
    shop.load("order_id,created_at\nb,2026-03-02 23:30")
    assert shop.column("net_revenue", by="day") == {"2026-03-01": "10.00", "2026-03-02": "20.00"}

    shop.configure('timezone = "UTC"')
    assert shop.column("net_revenue", by="day") == {"2026-03-02": "10.00", "2026-03-03": "20.00"}


def test_days_on_which_the_clocks_change_have_their_own_length(shop):
    shop.configure('timezone = "America/New_York"')
    shop.load("""
        payment_id,status,amount,created_at
        a,paid,1,2026-03-08T04:59:00Z
        b,paid,2,2026-03-08T05:00:00Z
        c,paid,4,2026-03-09T03:59:00Z
        d,paid,8,2026-03-09T04:00:00Z
    """)
    assert list(shop.column("net_revenue", by="day").values()) == ["1.00", "6.00", "8.00"]


def test_bumps_and_renewals_keep_their_day_and_product_and_inherit_the_campaign(shop):
    shop.configure("""
        [[costs.product]]
        per_order = 1
        [[costs.product]]
        product = "Book"
        per_order = 10
        [[costs.product]]
        product = "Book"
        per_order = 100
        since = 2026-04-01
    """)
    header = "payment_id,order_id,parent_order_id,kind,product,status,amount,created_at,campaign_id"
    shop.load(f"""
        {header}
        p3,o3,o2,upsell,Book,paid,30,2026-03-01,
        p4,o4,o1,renewal,Book,refunded,40,2026-04-01,
        p5,o5,o1,renewal,Club,paid,50,2026-04-01,
        p6,o6,o1,main,Club,paid,1,2026-04-01,
    """)
    shop.load(f"{header}\np2,o2,o1,bump,Mug,paid,20,2026-03-01,")
    shop.load("order_id,created_at,campaign_id\no1,2026-03-01,7")
    assert shop.column("net_revenue", key="id") == {"7": "100.00", None: "1.00"}
    assert shop.column("product_cost", by="product") == {
        "Book": "110.00",
        "Club": "2.00",
        "Mug": "1.00",
    }
    assert shop.column("orders", by="month") == {"2026-03": 0, "2026-04": 3}
    assert shop.total()["renewal_revenue"] == "50.00"
    assert shop.total(filters={"kind": ["bump", "upsell"]})["net_revenue"] == "50.00"


def test_a_gateways_payments_supersede_its_shops(shop):
    header = "payment_id,order_id,status,amount,created_at,campaign_id"
    shop.load(f"{header}\ns1,1,paid,100,2026-03-01,7\ns2,2,paid,20,2026-03-01,7", source="shop")
    shop.load(f"{header}\ng1,#1,paid,100,2026-03-01,", source="gateway")
    assert "orders_from" in shop.failed_checks()["double_counting"]

    shop.configure("""
        [sources.gateway]
        type = "stripe"
        orders_from = "shop"
        enabled = false
    """)
    assert shop.column("net_revenue", key="id") == {"7": "120.00"}
    refund = shop.load(f"{header}\ng1,1,refunded,100,2026-03-01,", source="gateway")
    assert shop.column("net_revenue", key="id") == {"7": "20.00"}
    assert shop.total(filters=["source=gateway"])["refunds"] == "100.00"
    assert shop.failed_checks() == {}

    shop.project.undo(refund["id"])
    shop.load(f"{header}\ng2,unknown-to-the-shop,paid,20,2026-03-01,", source="gateway")
    assert "g2" in shop.failed_checks()["double_counting"]


def test_every_breakdown_adds_up_and_spend_is_never_guessed_onto_a_product(shop):
    shop.configure(COSTS)
    shop.load("""
        day,channel,campaign_id,campaign,adset_id,ad_id,spend,impressions,clicks,platform_revenue
        2026-02-28,meta,1,One,11,111,10.00,1000,10,90.00
        2026-03-02,meta,1,One,11,112,20.00,1000,20,
        2026-03-02,google,2,Idle,,,40.00,,,
    """)
    shop.load("""
        payment_id,order_id,status,amount,method,product,affiliate,created_at,ad_id,utm_source
        a,1,paid,70.00,card,Course,,2026-03-01,111,
        b,1,paid,30.00,pix,Course,,2026-03-01,111,
        c,2,paid,50.00,pix,Book,partner,2026-03-02,,Newsletter
    """)
    for by in report_named("roas").rows:
        report = shop.report(by=by)
        for field in ("spend", "orders", "net_revenue", "taxes", "product_cost", "clicks"):
            added = sum(Decimal(row[field]) for row in report["rows"])
            assert added == Decimal(report["total"][field]), (by, field)
    assert shop.column("net_roas") == {"One": 3.3333, "Idle": 0.0, None: None}
    assert shop.column("platform_roas") == {"One": 3.0, "Idle": None, None: None}
    assert shop.column("spend", by="product") == {"Course": "0.00", "Book": "0.00", None: "70.00"}
    assert shop.column("net_revenue", by="method") == {
        "card": "100.00",
        "pix": "50.00",
        None: "0.00",
    }
    assert shop.column("ad_tax", by="channel") == {
        "meta": "4.15",
        "google": "0.00",
        "newsletter": "0.00",
    }
    assert shop.column("spend", by="week", key="id") == {
        "2026-02-23": "10.00",
        "2026-03-02": "60.00",
    }
    assert shop.column("spend", by="ad", key="id", filters=["campaign=One"]) == {
        "111": "10.00",
        "112": "20.00",
    }
    assert shop.total(filters=["channel=Facebook", "adset=11"])["net_roas"] == 3.3333
    assert shop.total(filters=["affiliate=partner"])["net_revenue"] == "50.00"
    assert "spend_not_filtered" in shop.warnings(filters=["product=Book"])


def test_money_without_a_rate_is_left_out_loudly(shop):
    shop.load("day,campaign_id,spend\n2026-03-01,1,100\n2026-03-01,2,10")
    shop.load("""
        payment_id,status,amount,fee,currency,created_at,campaign_id
        a,paid,100,10,USD,2026-03-10,1
        b,paid,30,,BRL,2026-03-10,2
    """)
    assert "USD 10.00 of fees, USD 100.00 of sales" in shop.warnings()["missing_rate"]
    assert shop.column("profit", key="id") == {"1": None, "2": "20.00"}
    assert pick(shop.total(), ("net_revenue", "net_roas")) == {
        "net_revenue": "30.00",
        "net_roas": None,
    }

    shop.load("day,currency,rate\n2026-03-02,USD,4\n2026-03-11,USD,9")
    assert {"stale_rate", "missing_rate"} & set(shop.warnings()) == {"stale_rate"}
    assert shop.total()["net_revenue"] == "430.00"

    shop.load("day,currency,rate\n2026-03-03,USD,5.1234")
    assert not {"stale_rate", "missing_rate"} & set(shop.warnings())
    assert pick(shop.total(), ("net_revenue", "fees")) == {"net_revenue": "542.34", "fees": "51.23"}
    assert shop.failed_checks() == {}

    shop.configure('currency = "EUR"')
    assert shop.total()["net_revenue"] == "0.00"


def test_sums_are_exact_and_only_what_is_printed_is_rounded(shop):
    shop.load("day,campaign,spend\n2026-03-01,A,0.00250000\n2026-03-02,A,0.00250000")
    assert shop.total()["spend"] == "0.01"
    assert list(shop.column("spend", by="day").values()) == ["0.00", "0.00"]


def test_a_payment_without_an_amount_or_a_day_counts_nowhere_until_it_has_them(shop):
    shop.load("payment_id,status,amount,created_at\na,paid,,2026-03-01\nb,paid,5,")
    assert shop.report()["rows"] == []
    assert "incomplete_records" in shop.warnings()
    assert "has no amount" in shop.failed_checks()["complete_records"]
    shop.load("payment_id,status,amount,created_at\na,paid,10,\nb,paid,,2026-03-01")
    assert shop.total()["net_revenue"] == "15.00"
    assert shop.failed_checks() == {}


def test_an_empty_project_reports_nothing(shop):
    for options in ({}, {"by": "day", "period": "7d"}, {"name": "tracking"}):
        report = shop.report(**options)
        assert (report["rows"], report["total"]["net_revenue"]) == ([], "0.00")
    assert shop.project.status() == {"ok": True, "sources": []}


def test_a_file_covers_its_own_span(shop):
    shop.load("day,campaign,spend\n2025-01-01,A,1\n2025-08-31,A,1")
    shop.load("payment_id,status,amount,created_at\na,paid,1,2025-01-01\nb,paid,1,2025-07-15")
    assert list(shop.column("maturity", by="month").values()) == (
        ["final"] * 2 + ["maturing"] * 4 + ["incomplete"] * 2
    )
    assert str(shop.state("files")["complete_through"]) == "2025-07-15"


def test_an_accounts_other_zone_is_warned_of(shop):
    shop.load("day,campaign,spend\n2026-03-01,A,1", timezone="Etc/GMT+3")
    assert shop.warnings() == {}
    shop.load("day,campaign,spend\n2026-03-02,A,1", timezone="America/Los_Angeles")
    assert "America/Los_Angeles" in shop.warnings()["timezone_mismatch"]


def test_the_checks_notice_damaged_tables(shop):
    shop.load("payment_id,status,amount,created_at,campaign_id\na,paid,10,2026-03-01,1")
    with shop.session(write=True) as session:
        for _ in range(2):
            session.run("insert into silver.attributions select * from silver.attributions")
        session.run("insert into silver.sales select * from silver.sales")
    failed = shop.failed_checks()
    assert "files a is stored 2 times" in failed["unique_keys"]
    assert "the report says 40.00, and the tables 20.00" in failed["report_matches_tables"]
    assert "stored sums of 2026-03-01 differ" in failed["report_matches_tables"]
