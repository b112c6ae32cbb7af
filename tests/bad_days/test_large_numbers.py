"""Money at its limits gives the right figures, and money past them a plain refusal."""

from decimal import Decimal

import pytest

from netroas.support.errors import UsageError, WarehouseError
from netroas.warehouse import limits
from tests.bad_days.limits import SALES

MOST, COST = Decimal("999999999999.99"), Decimal("9999999999.99")
TOO_LARGE = "The figures are too large"


def test_everything_at_its_limit_adds_up(shop):
    shop.configure(f"""
        costs.sales_tax = [{{rate = 0.5}}]
        costs.ad_tax = [{{rate = 0.5}}]
        costs.fee = [{{rate = 0.5, fixed = {COST}}}]
        costs.product = [{{sku = "A", per_unit = 1000000}}, {{sku = "B", per_order = 1}}]
    """)
    shop.load("day,currency,rate\n2026-03-01,USD,10")
    shop.load(f"""
        {SALES},currency,fee,commission,gateway_net,seller_shipping_cost,customer
        a,paid,{MOST},2026-03-01,USD,0,0,-{MOST},{COST},ana@example.com
        b,paid,{MOST},2026-03-01,BRL,{MOST},{MOST},{MOST},,ana@example.com
        c,refunded,{MOST},2026-03-02,BRL,,,,,bia@example.com
    """)
    shop.load(f"order_id,sku,quantity,amount\na,A,999999,{COST}\na,B,1,{COST}")
    shop.load(f"campaign,spend\nA,{MOST}", first_day="2026-03-01", last_day="2026-03-02")

    fees = 2 * MOST + MOST / 2 + COST
    profit = 11 * MOST / 2 - fees - 10 * COST - 999_999_000_001 - 2 * MOST
    for total in (shop.total(by="sku"), shop.report("statement", basis="event")["total"]):
        assert (total["net_revenue"], total["profit"]) == (str(11 * MOST), f"{profit:.2f}")
    assert shop.sql("select sum(profit) from gold.daily") == [(profit,)]
    assert shop.report("rfm", by="customer")["rows"][0]["monetary"] == str(11 * MOST)
    assert f"USD {2 * MOST}" in str(shop.report()["warnings"])


def test_what_would_go_past_the_limits_is_refused(shop, monkeypatch):
    assert "too large" in shop.attempt(f"{SALES}\na,paid,999999999999.9999999,2026-03-01")["error"]
    twice = "day,campaign,spend" + f"\n2026-03-01,A,{MOST}" * 2
    assert f".csv: {TOO_LARGE}" in shop.attempt(twice)["error"]
    shop.load(f"day,campaign,spend,currency\n2026-03-01,A,{MOST},USD")
    rate = "day,currency,rate\n2026-03-01,USD,999999999"
    assert f".csv: {TOO_LARGE}" in shop.attempt(rate)["error"]

    # As a sync may have stored it.
    monkeypatch.setattr(limits, "check_sums", lambda *_: None)
    run = shop.load(rate)
    with pytest.raises(WarehouseError, match=TOO_LARGE):
        shop.total()
    shop.project.undo(run["id"])
    assert "missing_rate" in shop.warnings()

    for number in (10**40, -(10**40)):
        with pytest.raises(UsageError, match=f"Run {number} is not an import"):
            shop.project.undo(number)
    assert len(shop.project.status(runs=10**40)["runs"]) == 5


def test_stored_sales_past_the_limits_open_so_that_they_can_be_undone(shop):
    """As 0.1.0 may have stored them. Here they lack a rate until the currency becomes theirs."""
    shop.load(f"{SALES},currency\nsound,paid,100,2026-03-01,USD")
    mistyped = "".join(f"\n{n},paid,{MOST},2026-03-02,USD" for n in range(101))
    run = shop.load(f"{SALES},currency{mistyped}")
    shop.configure('currency = "USD"')

    shop.load(f"{SALES}\nlater,paid,20,2026-03-01")
    assert shop.total(last_day="2026-03-01")["profit"] == "120.00"
    with pytest.raises(WarehouseError, match=TOO_LARGE):
        shop.project.check()
    shop.project.undo(run["id"])
    assert shop.sql("select sum(profit) from silver.latest_sums") == [(120,)]
