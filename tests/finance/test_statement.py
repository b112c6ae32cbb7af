"""The statement on both bases, its expenses, and closing its months."""

import json
from decimal import Decimal

import pytest

from netroas import UsageError
from netroas.support import clock

COSTS = """
    [[costs.sales_tax]]
    rate = 0.10
    [[costs.product]]
    per_order = 5
    [[costs.shipping]]
    per_order = 2
    [[costs.expense]]
    name = "=Agency"
    per_month = 100
    since = 2025-01-01
    until = 2025-03-31
"""
HEADER = "payment_id,status,amount,fee,currency,created_at,paid_at,refunded_at,updated_at"
# b is paid in the month after its sale, and refunded in the next. c tells neither day.
SALES = f"""
    {HEADER}
    a,paid,1000,50,BRL,2025-01-10 10:00,2025-01-10 10:05,,2025-01-10 10:05
    b,refunded,200,10,BRL,2025-01-31 23:00,2025-02-02 09:00,2025-03-05 09:00,2025-03-06 09:00
    c,charged_back,300,0,BRL,2025-02-10 10:00,,,2025-03-20 10:00
    d,pending,999,,BRL,2025-02-11 10:00,,,2025-02-11 10:00
    """.replace("\n    ", "\n")
SPEND = "day,campaign,spend\n2025-01-10,A,400"
LATE_REFUND = f"{HEADER}\na,refunded,1000,50,BRL,2025-01-10 10:00,,2025-03-15,2025-03-15"
QUARTER = {"first_day": "2025-01-01", "last_day": "2025-03-31"}


def opened(shop):
    shop.configure(COSTS)
    shop.load(SALES)
    shop.load(SPEND)
    return shop


def line(shop, name, **options):
    return [row[name] for row in shop.report("statement", **options)["rows"]]


def test_each_basis_puts_money_on_its_own_days(shop):
    opened(shop)

    roas, sale = (shop.report(name, by="week", **QUARTER) for name in ("roas", "statement"))
    for theirs, ours in zip(roas["rows"], sale["rows"], strict=True):
        shared = theirs.keys() & ours.keys()
        assert len(shared) == 12
        assert {f: theirs[f] for f in shared} == {f: ours[f] for f in shared}

    event = shop.report("statement", basis="event")
    assert [list(row.values()) for row in event["rows"]] == [
        [*row.split(), False]
        for row in (
            "2025-01-01 1000.00 0.00 0.00 1000.00 50.00 100.00 5.00 2.00 400.00 0.00 443.00 "
            "100.00 0.00 343.00",
            "2025-02-01 500.00 0.00 0.00 500.00 10.00 50.00 10.00 4.00 0.00 0.00 426.00 "
            "100.00 0.00 326.00",
            "2025-03-01 0.00 200.00 300.00 -500.00 0.00 -50.00 0.00 0.00 0.00 0.00 -450.00 "
            "100.00 0.00 -550.00",
        )
    ]
    assert event["total"] == sale["total"]
    guesses = [w["message"] for w in event["warnings"] if w["code"] == "estimated_day"]
    assert [message.split(" has")[0] for message in guesses] == [
        "BRL 300.00 of sales",
        "BRL 300.00 of chargebacks",
    ]

    # Each part of a refund has its own day, and a later update moves none.
    shop.load("""
        payment_id,status,amount,refunded_amount,refunded_at,updated_at
        a,paid,1000,30,2025-01-20,2025-02-01
        a,paid,1000,100,,2025-02-15
        a,paid,1000,100,,2025-03-15
        c,charged_back,300,,,2025-04-01
    """)
    rows = shop.report("statement", basis="event")["rows"]
    returns = [(row["refunds"], row["chargebacks"]) for row in rows]
    assert returns == [("30.00", "0.00"), ("70.00", "0.00"), ("200.00", "300.00")]


def test_expenses_are_spread_to_the_cent(duck_shop):
    duck_shop.configure("""
        [costs]
        expense = [
            { name = "Agency", per_month = 1000, since = 2024-01-01 },
            { name = "Agency", per_month = 3100, since = 2024-03-22, until = 2024-04-15 },
            { name = "Logo", amount = 77.77, day = 2024-06-09 },
        ]
    """)
    # March has 21 days of the first, and 10 of the one that took over for good.
    months = ["1000.00", "1000.00", "1677.42", "1550.00", "0.00", "77.77"]
    assert line(duck_shop, "expenses") == months
    days = line(duck_shop, "expenses", by="day", first_day="2024-02-01", last_day="2024-02-29")
    assert set(days) == {"34.48", "34.49"}
    assert sum(map(Decimal, days)) == 1000

    for keys, fault in {
        "per_month = 1": "either an amount per month",
        "amount = 1\nday = 2024-01-01\nsince = 2024-01-01": "either an amount per month",
        "per_month = 1\nsince = 2024-02-01\nuntil = 2024-01-01": "before the first",
        "amount = -1\nday = 2024-01-01": "amount cannot be -1",
        "amount = 1\nday = 0024-01-01": "Choose a day",
    }.items():
        duck_shop.configure(f'[[costs.expense]]\nname = "x"\n{keys}')
        with pytest.raises(UsageError, match=fault):
            duck_shop.report("statement")


def test_what_moves_a_closed_month_is_an_adjustment(duck_shop):
    shop = opened(duck_shop)
    closed = json.loads(shop.cli("close", "2025-01", "--format", "json").stdout)
    assert closed["operating_profit"] == {"sale": "326.00", "event": "343.00"}
    shop.load(LATE_REFUND)

    assert line(shop, "operating_profit") == ["326.00", "-1007.00", "-100.00"]
    assert line(shop, "closed") == [True, False, False]
    assert shop.total(first_day="2025-01-01", last_day="2025-01-31")["profit"] == "-474.00"
    # On its own day the refund moves no closed month.
    assert line(shop, "adjustments", basis="event") == ["0.00"] * 3
    weeks = {"by": "week", "first_day": "2025-01-20", "last_day": "2025-02-09"}
    assert line(shop, "adjustments", **weeks) == ["0.00", "-900.00", "0.00"]
    assert line(shop, "closed", **weeks) == [True, False, False]
    origins = shop.report("statement", first_day="2025-02-01")["origins"]
    assert [(o["id"], o["month"], o["line"], o["amount"]) for o in origins] == [
        ("2025-02-01", "2025-01", "refunds", "-1000.00"),
        ("2025-02-01", "2025-01", "taxes", "100.00"),
    ]

    # February keeps the adjustment that it was closed with, so March gives it back.
    shop.project.close("2025-02")
    shop.project.reopen("2025-01")
    assert line(shop, "operating_profit") == ["-574.00", "-1007.00", "800.00"]
    printed = shop.cli("report", "statement").stdout
    assert "-1,007.00" in printed
    assert "Where the adjustments came from" in printed

    shop.configure(f'currency = "USD"\n{COSTS}')
    assert line(shop, "closed") == [False] * 3
    assert "closed in BRL" in shop.warnings(name="statement")["closed_in_other_currency"]
    shop.configure('[[costs.product]]\nproduct = "Mug"\nper_order = 5')
    shop.load("payment_id,status,amount,created_at,product\nf,paid,9,2025-03-01,Cap")
    report = shop.report("statement", basis="event")
    assert [row["closed"] for row in report["rows"]] == [False, True, False]
    assert "missing_cost" in [warning["code"] for warning in report["warnings"]]


def test_a_missing_rate_is_loud_and_other_refusals_are_clear(duck_shop):
    shop = opened(duck_shop)
    project = shop.project
    project.close("2025-01")
    shop.load(f"{HEADER}\ne,refunded,10,,USD,2025-01-05,2025-01-05,2025-03-02,")

    assert line(shop, "operating_profit") == ["326.00", None, "-100.00"]
    assert line(shop, "adjustments") == ["0.00", None, "0.00"]
    march = {"name": "statement", "basis": "event", "first_day": "2025-03-01"}
    assert shop.total(**march)["profit"] is None
    assert "USD 10.00" in shop.warnings(**march)["missing_rate"]

    for month, fault in {
        "2025-01": "already closed",
        "2025-02": "profit is unknown. USD 10.00",
        "2025-03": "profit is unknown. USD 10.00",
        f"{clock.today(shop.project._config.zone):%Y-%m}": "has not ended",
        "2025-13": "like 2026-05",
        "9999-12": "like 2026-05",
    }.items():
        with pytest.raises(UsageError, match=fault):
            project.close(month)
    with pytest.raises(UsageError, match="2025-02 is not closed"):
        project.reopen("2025-02")
    for options, fault in (
        ({"filters": ["channel=meta"]}, "takes no filter"),
        ({"as_of": "2025-03-01"}, "--as-of does not apply"),
        ({"basis": "cash"}, "sale, event"),
    ):
        with pytest.raises(UsageError, match=fault):
            project.report("statement", **options)
