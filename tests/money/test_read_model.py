"""The views: each figure once, for reports and BI tools alike, in step with netroas.toml."""

import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from string import Template
from uuid import uuid4

import psycopg
import pytest

from netroas import UsageError, reports
from netroas.support.money import cents
from netroas.warehouse import views

COSTS = """
    [[costs.sales_tax]]
    rate = 0.06
    [[costs.ad_tax]]
    rate = 0.1215
    [[costs.product]]
    per_order = 5.00
"""
SUMS = (
    "spend orders gross_revenue refunds chargebacks net_revenue renewal_revenue pending disputed "
    "fees taxes product_cost ad_tax profit impressions clicks platform_revenue"
).split()


def fill(shop):
    shop.configure(COSTS)
    shop.load("day,currency,rate\n2026-03-01,USD,5.4321")
    shop.load("""
        day,channel,campaign_id,ad_id,spend,impressions,clicks,platform_revenue
        2026-03-01,meta,1,11,33.33,1000,10,90
        2026-03-02,meta,1,12,20.01,500,7,
    """)
    shop.load("""
        payment_id,status,amount,fee,currency,created_at,kind,ad_id
        a,paid,100,4.99,BRL,2026-03-01,,11
        b,disputed,19.90,1,USD,2026-03-01,renewal,11
        c,refunded,50,2,BRL,2026-03-02,,12
        d,pending,70,,BRL,2026-03-02,,
        e,charged_back,30,,BRL,2026-03-02,,
    """)


def test_the_daily_view_adds_up_to_the_report_and_follows_the_costs(shop):
    fill(shop)
    query = (
        f"select day, {', '.join(f'sum({f})' for f in SUMS)} from gold.daily group by 1 order by 1"
    )
    for costs in (COSTS, ""):
        shop.configure(costs)
        rows = shop.project.report(by="day")["rows"]
        viewed = [[value and cents(value) for value in sums[1:]] for sums in shop.sql(query)]
        assert viewed == [[row[field] for field in SUMS] for row in rows]
    assert [row["profit"] for row in rows] == [Decimal("164.35"), Decimal("-22.01")]
    assert shop.sql("select count(*) from gold.daily") == [(3,)]


def test_a_report_runs_in_a_console_once_its_parameters_are_filled_in(shop):
    fill(shop)
    query = Template((Path(reports.__file__).parent / "money/roas.sql").read_text()).substitute(
        first_day="'2026-03-01'", last_day="'2026-03-31'", by="'channel'", zone="'UTC'",
        filters="""'{"channel": ["meta"]}'""",
    )  # fmt: skip
    with shop.session() as session:
        (row,) = session.rows(query)
    assert str(cents(row["profit"])) == shop.total(filters={"channel": "meta"})["profit"]


def test_the_gold_views_open_in_the_duckdb_that_bi_tools_ship(duck_shop):
    fill(duck_shop)
    script = """
import sys
sys.path.insert(0, sys.prefix + "/duckdb-for-bi")
import duckdb
database = duckdb.connect("netroas.duckdb", read_only=True)
print(duckdb.__version__[:3], *database.sql('''
    select (select round(sum(net_revenue), 2) from gold.sales),
        (select round(sum(spend), 2) from gold.spend),
        (select round(sum(profit), 2) from gold.daily)
''').fetchone())
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=duck_shop.folder, text=True
    )
    total = duck_shop.total()
    assert printed.split() == ["1.4", total["net_revenue"], total["spend"], total["profit"]]


def test_users_views_and_grants_survive_new_views(shop, monkeypatch):
    fill(shop)
    role = f"bi_{uuid4().hex}"
    with shop.session(write=True) as session:
        session.run("create view gold.mine as select sum(net_revenue) as kept from gold.sales")
        session.run("create view gold.nosy as select count(*) from silver.known_sales")
        if shop.database:
            session.run(f"create role {role}; grant usage on schema gold to {role}")
            session.run(f"grant select on all tables in schema gold to {role}")
    query = "select * from gold.mine, gold.nosy, (select sum(profit) from gold.daily) as daily"
    before = shop.sql(query)
    monkeypatch.setattr(views, "edition", lambda: "a later one")
    assert shop.sql(query) == before
    assert ("views", "a later one") in shop.sql("select * from control.editions")
    if shop.database:
        with psycopg.connect(shop.database) as connection:
            connection.execute(f"set role {role}")
            assert connection.execute(query).fetchall() == before


def test_new_selections_need_not_read_each_other_as_the_stored_ones_did(shop):
    def reading(name):
        return f"select * from {name}(from_day, to_day, filters)"

    with shop.session(write=True) as session:
        for number, (first, second) in enumerate(("ab", "ba")):
            own = {f"silver.{first}": f"select {number} as n"}
            session.replace_views({}, own | {f"silver.{second}": reading(f"silver.{first}")}, {})
        assert session.value("select n from silver.a(null, null, null)") == 1


def test_projects_opened_before_and_after_an_edit_both_follow_the_file(shop):
    header = "payment_id,order_id,status,amount,created_at\n"
    shop.load(f"{header}s,o1,paid,100,2026-03-01", source="shop")
    shop.load(f"{header}g,o1,paid,100,2026-03-01", source="gateway")
    before = shop.project
    shop.configure('[sources.gateway]\norders_from = "shop"')
    after = shop.project
    assert [p.report()["total"]["net_revenue"] for p in (after, before) * 2] == [100] * 4
    assert shop.sql("select count(*) from control.commits where cause = 'settings'") == [(1,)]
    shop.configure("[broken")
    with pytest.raises(UsageError, match=r"netroas\.toml"):
        before.report()


def test_a_quote_of_dollars_is_no_parameter(shop):
    with shop.session() as session:
        quoted = session.tuples("select $$a$$, $tag$b$tag$, cast($c as text)", c="c")
    assert quoted == [("a", "b", "c")]
