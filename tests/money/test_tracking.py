"""What `tracking` says would place more sales: a rule, or a longer window."""

from decimal import Decimal

from netroas.cli import tables

SPEND = """
    day,channel,campaign_id,campaign,ad_id,spend
    2026-03-01,meta,201,Black Friday,120200000000000301,1
    2026-03-01,meta,202,Promo Verão A,,1
    2026-03-01,meta,203,Promo Verão B,,1
    2026-03-01,meta,204,Turma 12 Python,,1
    2026-03-01,meta,205,Turma 11 Python,,1
    2026-03-01,google,,Marca | Busca,,1
"""
SALES = "payment_id,status,amount,created_at,email,utm_source,utm_campaign\n"


def by_value(shop):
    return {row["value"]: row for row in shop.report("tracking", by="value")["rows"]}


def test_a_pasted_proposal_moves_exactly_its_money(shop, capsys):
    shop.load(SPEND)
    shop.load("email,created_at,utm_source,utm_campaign\na@example.com,2026-03-01,fb,blak-friday")
    shop.load(SALES + r"""1,paid,1,2026-03-02,,fb,blak-friday
2,paid,2,2026-03-02,,ig,blak-friday
3,paid,4,2026-03-02,,email,blak-friday
4,paid,8,2026-03-02,a@example.com,email,
5,paid,16,2026-03-02,,fb,"a ""b"" \d* 120200000000000301 x"
6,paid,32,2026-03-02,,fb,"A ""b"" \dee 120200000000000301 x"
7,paid,64,2026-03-02,,google,marca_busca
8,paid,128,2026-03-02,,fb,promo-verao
9,paid,256,2026-03-02,,fb,turma 13 python
10,paid,512,2026-03-02,,fb,x_202_203_y
11,paid,1024,2026-03-02,,fb,*-201-x
12,paid,2048,2026-03-02,,fb,202-201-x
13,paid,4096,2026-03-02,,fb,turma 12 pyton""")  # fmt: skip
    proposed = {value: row for value, row in by_value(shop).items() if row["rule"]}
    assert {value: row["rule_net_revenue"] for value, row in proposed.items()} == {
        "blak-friday": "11.00",
        r'a "b" \d* 120200000000000301 x': "48.00",
        r'A "b" \dee 120200000000000301 x': "32.00",
        "marca_busca": "64.00",
        "turma 12 pyton": "4096.00",
    }
    assert proposed.pop("turma 12 pyton")["rule"].endswith('campaign = "204"')
    tables.report(shop.project.report("tracking", by="value"))
    printed, before = capsys.readouterr().out, shop.column("net_revenue")
    for value, row in proposed.items():
        assert row["rule"] in printed
        shop.configure(row["rule"])
        moved = {n: Decimal(a) - Decimal(before[n]) for n, a in shop.column("net_revenue").items()}
        name = "Marca | Busca" if value == "marca_busca" else "Black Friday"
        amount = Decimal(row["rule_net_revenue"])
        assert {n: a for n, a in moved.items() if a} == {name: amount, None: -amount}


def test_it_says_what_a_longer_window_would_place_and_which_rules_find_nothing(shop):
    shop.load(SPEND)
    shop.load("""
        email,created_at,utm_source,utm_campaign
        a@example.com,2025-11-01 09:00,fb,201
        b@example.com,2025-01-01 09:00,email,news
        b@example.com,2026-04-01 09:00,fb,201
    """)
    shop.load(SALES + """\
1,paid,1,2026-03-01 10:00,a@example.com,,
2,paid,2,2026-03-01 10:00,b@example.com,,
3,paid,4,2026-03-01 10:00,,nl,""")  # fmt: skip
    said = shop.warnings(name="tracking")["short_lead_window"]
    assert 'lead_window = "121d"' in said
    assert "BRL 1.00 more (1 order)" in said
    shop.configure("""
        [attribution]
        lead_window = "121d"
        [[attribution.rule]]
        when = { utm_source = "nl" }
        channel = "email"
        [[attribution.rule]]
        when = { src = "a" }
        ad = "120200000000000301"
        [[attribution.rule]]
        when = { src = "b" }
        campaign = 999
    """)
    warnings = shop.report("tracking")["warnings"]
    (said,) = (
        w["message"] for w in warnings if w["code"] in ("short_lead_window", "unmatched_rule")
    )
    assert 'rule 3 has campaign = "999"' in said
    assert shop.total(name="tracking") == {"orders": 1, "net_revenue": "2.00"}


def test_with_every_sale_placed_the_terminal_says_so(duck_shop, capsys):
    tables.report(duck_shop.project.report("tracking"))
    assert "Load data" in capsys.readouterr().out
    duck_shop.load("payment_id,status,amount,created_at,campaign_id\np,paid,5,2026-03-01,1")
    tables.report(duck_shop.project.report("tracking"))
    assert capsys.readouterr().out == "No sale of this period lacks a campaign.\n"
