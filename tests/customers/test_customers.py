"""Who is a customer, and what is a purchase: the same in every report."""

import pytest

from netroas.reports.declaring import report_named
from netroas.reports.export import to_csv, to_xlsx
from tests.customers.buying import codes, columns, sell

NAMES = ("rfm", "cohorts", "ltv", "predicted-ltv")


def test_an_empty_project_has_empty_reports(shop):
    for name in NAMES:
        for by in report_named(name).rows:
            report = shop.project.report(name, by=by)
            assert (report["rows"], report["total"]["customers"]) == ([], 0)
            assert len(to_csv(report).splitlines()) == 1
            assert to_xlsx(report).startswith(b"PK")


def test_an_email_is_one_person_across_sources_and_another_id_is_not(shop):
    sell(shop, "", "Ana@Example.com ,2026-01-05,10\n00001,2026-01-05,1", source="one")
    sell(shop, "", "ana@example.com,2026-02-05,20\n00001,2026-02-05,2", source="two")
    rfm = shop.report("rfm", by="customer")
    assert columns(rfm, "customer", "source", "frequency", "monetary") == [
        ("ana@example.com", None, 2, "30.00"),
        ("00001", "two", 1, "2.00"),
        ("00001", "one", 1, "1.00"),
    ]
    assert columns(shop.report("cohorts"), "active") == [([2, 1],), ([1],)]
    assert [shop.total(name=name)["customers"] for name in NAMES] == [3] * 4


def test_only_orders_that_kept_money_are_purchases_and_upsells_add_value(shop):
    sell(
        shop,
        "status,order_id,kind,parent_order_id,refunded_amount",
        """
        ana@x.com,2026-01-05,100,refunded,a1,,,
        ,2026-01-05,7,paid,a2,upsell,a1,
        ana@x.com,2026-02-05,60,paid,a3,,,10
        ana@x.com,2026-02-05,40,paid,a3,,,
        ,2026-03-06,30,paid,a4,upsell,a3,
        bia@x.com,2026-02-07,0,paid,b1,,,
        caio@x.com,2026-01-07,50,pending,c1,,,
        caio@x.com,2026-01-08,50,charged_back,c2,,,
        davi@x.com,2026-01-09,5,paid,d1,bump,,
        """,
    )
    rfm = shop.report("rfm", by="customer")
    assert columns(rfm, "customer", "recency_days", "frequency", "monetary") == [
        ("ana@x.com", 29, 1, "127.00"),
        ("bia@x.com", 27, 1, "0.00"),
    ]
    assert columns(shop.report("cohorts"), "cohort", "active", "net_revenue") == [
        ("2026-02", [2, 0], ["97.00", "30.00"])
    ]
    assert columns(shop.report("ltv"), "cohort", "customers", "ltv") == [("2026-02", 2, "63.50")]
    assert "no_purchases" in shop.warnings(name="ltv", filters={"kind": "upsell"})


def test_sales_with_no_customer_are_counted_in_a_warning_and_not_as_a_person(shop):
    sell(
        shop,
        "status",
        "ana@x.com,2026-01-05,10,paid\n,2026-01-05,20,paid\n,2026-01-06,5,paid\n,2026-01-06,9,failed",
    )
    for name in NAMES:
        assert shop.total(name=name)["customers"] == 1
        assert shop.warnings(name=name)["no_customer"].startswith("2 sales (BRL 25.00)")


def test_money_with_no_rate_leaves_its_figures_unknown_until_the_rate_comes(shop):
    sell(
        shop,
        "currency,product",
        "ana@x.com,2026-01-05,10,BRL,A\nana@x.com,2026-02-20,20,USD,B\nbia@x.com,2026-02-06,5,BRL,A",
    )
    rfm, ltv = shop.report("rfm", by="customer"), shop.report("ltv", filters={"product": "A"})
    assert columns(rfm, "monetary", "m") == [("5.00", 1), (None, None)]
    assert columns(ltv, "ltv", "ltv_30") == [(None, "10.00"), ("5.00", None)]
    assert (ltv["total"]["ltv"], ltv["total"]["curve"]) == (None, [])
    assert "USD 20.00" in ltv["warnings"][0]["message"]
    assert all("missing_rate" in shop.warnings(name=name) for name in NAMES)

    shop.load("day,currency,rate\n2026-02-01,USD,5.5")
    assert columns(shop.report("ltv"), "ltv") == [("120.00",), ("5.00",)]
    assert all(codes(shop.report(name))[0] == "stale_rate" for name in NAMES)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("cohorts", "50.00%*"),
        ("rfm", "Advice"),
        ("ltv", "Payback days"),
        ("predicted-ltv", "2026-01"),
    ],
)
def test_the_terminal_shows_each_report(duck_shop, capsys, name, shown):
    from netroas.cli import tables

    sell(duck_shop, "", "a,2026-01-05,10\nb,2026-01-06,10\na,2026-02-05,10")
    tables.report(duck_shop.project.report(name))
    assert shown in capsys.readouterr().out
