from decimal import Decimal

from netroas.support import clock
from netroas.warehouse.one_session import in_one_session
from tests.history.reading import causes, explained
from tests.money.test_figures import COSTS

PAYMENTS = "payment_id,status,amount,refunded_amount,fee,created_at,updated_at"


def test_each_cause_has_its_own_money(shop):
    shop.configure("[[costs.sales_tax]]\nrate = 0.1\n[[costs.product]]\nper_order = 1")
    shop.load(f"""
        {PAYMENTS}
        boleto,pending,200,,,2026-03-01,2026-03-01
        unhappy,paid,400,,,2026-03-01,2026-03-01
        stolen,paid,800,,,2026-03-01,2026-03-01
        won,charged_back,1600,,,2026-03-01,2026-03-01
        mistyped,paid,30,,,2026-03-01,2026-03-01
        argued,paid,70,,,2026-03-01,2026-03-01
    """)
    shop.load("day,campaign,spend\n2026-03-01,A,50\n2026-03-01,B,5")
    since, before = clock.now(), shop.total()
    shop.load(f"""
        {PAYMENTS}
        new,paid,100,,4,2026-03-02,2026-03-09
        waiting,pending,900,,,2026-03-02,2026-03-09
        boleto,paid,200,,,2026-03-01,2026-03-09
        unhappy,paid,400,150,,2026-03-01,2026-03-09
        stolen,charged_back,800,,,2026-03-01,2026-03-09
        won,paid,1600,,,2026-03-01,2026-03-09
        mistyped,paid,3,,,2026-03-01,2026-03-09
        argued,disputed,70,,,2026-03-01,2026-03-09
    """)
    shop.load("day,campaign,spend\n2026-03-01,A,57\n2026-03-01,B,5")
    result = explained(shop, since)
    assert (result["then"], result["now"]) == (before, shop.total())
    assert causes(result) == {
        "new_sale": (1, "100.00", "0.00", "85.00"),
        "paid_later": (1, "200.00", "0.00", "179.00"),
        "refund": (1, "-150.00", "0.00", "-135.00"),
        "chargeback": (1, "-800.00", "0.00", "-720.00"),
        "reversal": (1, "1600.00", "0.00", "1440.00"),
        "spend_restated": (1, "0.00", "7.00", "-7.00"),
        "correction": (1, "-27.00", "0.00", "-24.30"),
    }
    behind = [change["largest"][0]["payment_id"] for change in result["changes"]]
    assert behind == ["new", "boleto", "unhappy", "stolen", "won", None, "mistyped"]
    # A page cuts each period from what it has kept of all days.
    for days in ({"last_day": "2026-03-01"}, {"first_day": "2026-03-02"}):
        with in_one_session():
            on_page = shop.project.explain(since, **days)
        assert on_page == shop.project.explain(since, **days)
    assert explained(shop, clock.now())["changes"] == []


def test_a_cause_lists_its_largest_payments_and_counts_them_all(duck_shop):
    since = clock.now()
    rows = [f"p{n},paid,{n},2026-03-01" for n in range(1, 31)]
    duck_shop.load("\n".join(["payment_id,status,amount,created_at", *rows]))
    (change,) = explained(duck_shop, since)["changes"]
    assert (change["count"], change["net_revenue"]) == (30, "465.00")
    assert [item["payment_id"] for item in change["largest"]] == [
        f"p{n}" for n in range(30, 10, -1)
    ]


def test_an_order_that_moves_to_another_day_is_a_correction_in_both_periods(duck_shop):
    duck_shop.load("payment_id,order_id,status,amount,created_at\np,o,paid,100,2026-04-01")
    since = clock.now()
    duck_shop.load("order_id,created_at\no,2026-03-31")
    april = explained(duck_shop, since, first_day="2026-04-01")
    march = explained(duck_shop, since, last_day="2026-03-31")
    assert causes(april) == {"correction": (1, "-100.00", "0.00", "-100.00")}
    assert causes(march) == {"correction": (1, "100.00", "0.00", "100.00")}
    assert causes(explained(duck_shop, since)) == {}


def test_a_gateway_that_supersedes_the_shop_brings_no_new_sale(duck_shop):
    duck_shop.configure('[sources.pay]\ntype = "files"\npath = "none"\norders_from = "shop"')
    header = "payment_id,order_id,status,amount,fee,created_at"
    duck_shop.load(
        f"{header}\ns1,1,paid,100,,2026-03-01\ns2,2,pending,50,,2026-03-01", source="shop"
    )
    since = clock.now()
    duck_shop.load(f"{header}\ng1,1,paid,100,3,2026-03-01\ng2,2,paid,50,,2026-03-01", source="pay")
    assert causes(explained(duck_shop, since)) == {
        "paid_later": (1, "50.00", "0.00", "50.00"),
        "correction": (2, "0.00", "0.00", "-3.00"),
    }


def test_an_undone_sale_is_a_correction(duck_shop):
    run = duck_shop.load("payment_id,status,amount,created_at\np,paid,100,2026-03-01")
    since = clock.now()
    duck_shop.project.undo(run["id"])
    assert causes(explained(duck_shop, since)) == {"correction": (1, "-100.00", "0.00", "-100.00")}


def test_an_undone_refund_is_a_correction_and_no_reversal(shop):
    shop.load("payment_id,status,amount,created_at\np,paid,100,2026-03-01\nq,paid,7,2026-03-01")
    refund = shop.load("payment_id,status\np,refunded")
    since = clock.now()
    mistake = shop.load("payment_id,status,fee\nq,paid,1")
    shop.load("payment_id,status\nq,refunded")
    for run in (refund, mistake):
        shop.project.undo(run["id"])
    assert causes(explained(shop, since)) == {
        "refund": (1, "-7.00", "0.00", "-7.00"),
        "correction": (1, "100.00", "0.00", "100.00"),
    }


def test_a_new_rate_is_a_correction_and_profit_is_unknown_without_one(shop):
    shop.load(
        "payment_id,status,amount,refunded_amount,currency,created_at\np,paid,12,2,USD,2026-03-02"
    )
    shop.load("day,campaign,spend,currency\n2026-03-02,A,4,USD")
    without = clock.now()
    shop.load("day,currency,rate\n2026-03-01,USD,5")
    at_five = clock.now()
    shop.load("day,currency,rate\n2026-03-02,USD,6")
    assert causes(explained(shop, at_five)) == {"correction": (2, "10.00", "4.00", "6.00")}
    result = explained(shop, without)
    assert causes(result) == {"correction": (2, "60.00", "24.00", None)}
    assert "missing_rate" in [warning["code"] for warning in result["warnings"]]


def test_fractions_of_a_cent_still_add_up_as_printed(shop):
    shop.configure(COSTS)
    shop.load(f"{PAYMENTS}\nlate,pending,1.0040,,,2026-03-01,2026-03-01")
    shop.load("day,campaign,channel,spend\n2026-03-01,A,meta,1.0040")
    since = clock.now()
    shop.load(f"""
        {PAYMENTS}
        late,paid,1.0040,,,2026-03-01,2026-03-02
        new,paid,2.0030,,,2026-03-01,2026-03-02
    """)
    shop.load("day,campaign,channel,spend\n2026-03-01,A,meta,1.0060")
    found = causes(explained(shop, since))
    assert [found[cause][1] for cause in ("new_sale", "paid_later")] == ["2.00", "1.01"]
    assert Decimal(found["spend_restated"][2]) == Decimal("0.01")


def test_a_time_before_the_first_load_is_pointed_out(shop):
    shop.load("payment_id,status,amount,created_at\np,paid,1,2026-03-01")
    (warning,) = shop.project.explain("2026-03-02")["warnings"]
    assert warning["code"] == "before_first_load"
    assert shop.project.explain(clock.now())["warnings"] == []
