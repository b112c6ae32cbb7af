import pytest

from netroas.support.errors import UsageError
from tests.history.reading import as_json


def traced(shop, payment_id):
    return {p["source"]: p for p in as_json(shop.project.trace(payment_id))["payments"]}


def origins(payment):
    return {
        field["field"]: (field["value"], *((o["file"], o["row"]) for o in field["from"]))
        for field in payment["fields"]
    }


def load(shop, name, text, **options):
    (run,) = shop.project.import_files(shop.file(text, name), **options)["runs"]
    assert run["state"] == "ok", run["error"]
    return run


def test_each_field_leads_to_the_file_and_row_that_it_came_from(shop):
    load(shop, "refunds.csv", "payment_id,status,updated_at\nx,paid,\np,refunded,2026-03-09")
    load(
        shop,
        "old.csv",
        "payment_id,order_id,status,amount,created_at,updated_at\n"
        "p,o,paid,100,2026-03-02,2026-03-02",
    )
    load(shop, "orders.csv", "order_id,created_at,product,utm_campaign\no,2026-03-01,Course,Launch")
    wrong = load(shop, "wrong.csv", "payment_id,status,amount,updated_at\np,paid,999,2026-03-20")
    shop.project.undo(wrong["id"])
    shop.load("day,campaign_id,campaign,spend\n2026-03-01,7,Launch,10")

    payment = traced(shop, "p")["files"]
    assert (payment["state"], payment["day"], payment["refunds"]) == (
        "counted",
        "2026-03-01",
        "100.00",
    )
    assert [(v["file"], v["run"], v["state"], v["rank"]) for v in payment["versions"]] == [
        ("refunds.csv", 1, "standing", 1),
        ("old.csv", 2, "standing", 2),
        ("wrong.csv", 4, "withdrawn", None),
    ]
    found = origins(payment)
    assert found["status"] == ("refunded", ("refunds.csv", 3))
    assert found["amount"] == ("100.00", ("old.csv", 2))
    assert found["product"] == ("Course", ("orders.csv", 2))
    assert found["sold_at"] == ("2026-03-01T12:00:00-03:00", ("orders.csv", 2))
    assert [version["file"] for version in payment["order"]["versions"]] == ["orders.csv"]
    attribution = payment["attribution"]
    assert (attribution["campaign_id"], attribution["tracking"]) == ("7", "utm_campaign=Launch")
    assert attribution["matches"] == [{"level": "campaign", "kind": "name", "value": "launch"}]


def test_it_says_why_a_payment_has_its_campaign_or_none(duck_shop):
    duck_shop.load("day,campaign_id,campaign,ad_id,spend\n2026-03-01,7,Launch,71,10")
    duck_shop.load("""
        payment_id,order_id,parent_order_id,kind,status,amount,created_at,campaign_id,ad_id,utm_campaign
        by-id,1,,,paid,1,2026-03-01,7,,
        by-ad,2,,,paid,1,2026-03-01,,71,
        unknown,3,,,paid,1,2026-03-01,8,,
        lost,4,,,paid,1,2026-03-01,,,Other
        bare,5,,,paid,1,2026-03-01,,,
        upsell,6,1,upsell,paid,1,2026-03-01,,,
    """)

    def attribution(payment_id):
        return traced(duck_shop, payment_id)["files"]["attribution"]

    assert "this campaign's id, 7" in attribution("by-id")["why"]
    assert "an ad or ad set of this campaign, '71'" in attribution("by-ad")["why"]
    assert "8, which no spend knows" in attribution("unknown")["why"]
    assert [attribution(p)["reason"] for p in ("lost", "bare")] == ["no_match", "no_tracking"]
    inherited = origins(traced(duck_shop, "upsell")["files"])["tracking"]
    assert inherited == ("campaign_id=7", ("file-2.csv", 2))


def test_an_id_is_found_in_every_source_whether_it_counts_or_not(duck_shop):
    duck_shop.configure('[sources.pay]\ntype = "files"\npath = "none"\norders_from = "shop"')
    sale = "payment_id,order_id,status,amount,created_at\np,1,paid,100,2026-03-01"
    duck_shop.load(sale, source="shop")
    duck_shop.load(sale, source="pay")
    duck_shop.project.undo(duck_shop.load(sale, source="undone")["id"])
    duck_shop.load("payment_id,status\np,paid", source="bare")
    duck_shop.load(sale.replace("paid", "odd"), source="bad", skip_bad_rows=True)
    found = traced(duck_shop, "p")
    assert {source: payment["state"] for source, payment in found.items()} == {
        "shop": "superseded",
        "pay": "counted",
        "undone": "withdrawn",
        "bare": "incomplete",
        "bad": "rejected",
    }
    assert [p["source"] for p in found["pay"]["order"]["payments"]] == ["pay", "shop"]
    assert "odd" in found["bad"]["versions"][0]["error"]


def test_an_unknown_id_is_an_error(duck_shop):
    with pytest.raises(UsageError, match="No source has a payment 'p'"):
        duck_shop.project.trace("p")


def test_it_names_the_evidence_that_placed_a_sale(shop):
    shop.configure("""
        [[attribution.rule]]
        when = { utm_source = "nl" }
        channel = "email"
        [[attribution.rule]]
        when = { utm_campaign = "old" }
        campaign = 7
    """)
    shop.load("day,campaign_id,campaign,spend\n2026-03-01,7,Launch,10")
    leads = """
        email,created_at,utm_campaign
        a@example.com,2026-03-01 09:00,Launch
        a@example.com,2026-03-02 09:00,Launch
        a@example.com,2026-03-09 09:00,Launch
        b@example.com,2026-03-01,old
    """
    shop.load(leads, source="list")
    shop.load("""
        payment_id,order_id,parent_order_id,kind,status,amount,created_at,email,utm_source,utm_campaign
        own,1,,,paid,1,2026-03-05,,,Launch
        bump,2,1,bump,paid,1,2026-03-05,,,
        ruled,3,,,paid,1,2026-03-05,,,old
        mail,4,,,paid,1,2026-03-05,,nl,
        a,5,,,paid,1,2026-03-05,a@example.com,,
        b,6,,,paid,1,2026-03-05,b@example.com,,
    """)
    expected = {
        "own": ("order", None, "utm_campaign=Launch"),
        "bump": ("parent", None, "utm_campaign=Launch"),
        "ruled": ("rule", 2, "utm_campaign=old"),
        "mail": ("rule", 1, "utm_source=nl"),
        "a": ("lead", None, "utm_campaign=Launch"),
        "b": ("lead", 2, "utm_campaign=old"),
    }
    found = {name: traced(shop, name)["files"]["attribution"] for name in expected}
    assert {n: (a["evidence"], a["rule"], a["tracking"]) for n, a in found.items()} == expected
    lead = {"source": "list", "day": "2026-03-02", "created_at": "2026-03-02T09:00:00-03:00"}
    assert (found["a"]["lead"], found["mail"]["reason"]) == (lead, None)
    assert "in the source list. Attribution rule 2" in found["b"]["why"]


def test_an_orders_id_finds_its_payments_in_the_shop_and_the_gateway(shop):
    shop.configure('[sources.pay]\ntype = "files"\npath = "none"\norders_from = "shop"')
    header = "payment_id,order_id,status,amount,created_at"
    shop.load(f"{header}\ns,1001,paid,9,2026-03-01", source="shop")
    shop.load(f"{header}\ng,1001,paid,9,2026-03-01\ns,1002,paid,5,2026-03-01", source="pay")
    found = shop.project.trace("1001")["payments"]
    assert [(p["source"], p["payment_id"], p["state"]) for p in found] == [
        ("pay", "g", "counted"),
        ("shop", "s", "superseded"),
    ]
