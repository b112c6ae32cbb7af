"""Renewals that each name the one before, for years on end."""

from datetime import date, timedelta

from tests.bad_days.limits import SALES

HEADER = f"{SALES},order_id,kind,parent_order_id,campaign_id,customer"


def renewal(number, parent, campaign="", customer=""):
    day = date(2000, 1, 3) + timedelta(weeks=number % 1000)
    return f"p{number},paid,1,{day},o{number},renewal,o{parent},{campaign},{customer}"


def test_a_chain_of_any_length_keeps_its_campaign_and_a_loop_ends(shop):
    chain = [renewal(n, n - 1, "8" if n == 100 else "") for n in range(1, 300)]
    tracked_loop = [renewal(1000 + n, 1000 + (n + 1) % 7, "" if n else "9") for n in range(7)]
    bare_loops = [renewal(2000, 2001), renewal(2001, 2000), renewal(2002, 2002)]
    shop.load("\n".join([HEADER, *chain, *tracked_loop, *bare_loops]))
    assert shop.column("orders", key="id") == {"8": 200, "9": 7, None: 102}

    # Both ends come later, and each reaches the whole chain.
    first = shop.load(f"{HEADER}\np0,paid,1,2000-01-03,o0,main,,7,ana@example.com")
    shop.load(f"{HEADER}\n{renewal(300, 299)}")
    assert shop.column("orders", key="id") == {"7": 100, "8": 201, "9": 7, None: 3}
    assert shop.sql("select count(customer) from gold.sales") == [(301,)]
    shop.project.undo(first["id"])
    assert shop.sql("select count(customer) from gold.sales") == [(0,)]
