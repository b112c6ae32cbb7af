import pytest

from netroas.sources.gateways.mercado_pago.api import MercadoPago
from netroas.support import clock
from netroas.support.errors import UsageError
from tests.fakes.ga4 import FakeGa4
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import ago

HEADER = (
    "payment_id,order_id,status,amount,created_at,customer,note,utm_campaign,utm_term,affiliate"
)
NOTE = "Quintanilha 390.533.447-05"
SALES = f"""
    {HEADER}
    p1,o1,paid,100,2026-03-01, Zuleika@Example.com ,{NOTE},Launch,zuleika%40example.com,
    p2,o2,paid,20,2026-03-01,mazuleika@example.com,Kept Name,Launch,,
    p3,o3,paid,3,2026-03-01,bob@example.com,Bob Name,Launch,,zuleika@example.com
    p4,o4,zuleika@example.com,4,2026-03-01,,Quintanilha,,,
"""


def left_of_her(shop):
    stored = shop.stored_text().lower().replace("mazuleika", "")
    return [trace for trace in ("zuleika", "quintanilha", "390.533", "cus_991") if trace in stored]


def customers(shop):
    return dict(shop.sql("select payment_id, customer from gold.sales"))


def test_a_person_goes_from_every_table_and_the_money_stays(shop):
    shop.load("day,campaign,spend\n2026-03-01,Launch,10")
    assert shop.attempt(SALES)["state"] == "failed"
    shop.load(SALES, skip_bad_rows=True)
    since, earlier = clock.now(), shop.report()
    shop.load("payment_id,status,customer,note\np1,disputed,cus_991,Quintanilha")
    shop.load("order_id,created_at,note\no1,2026-03-01,Quintanilha")
    shop.load("payment_id,status,note\np1,odd,Quintanilha", skip_bad_rows=True)
    shop.load("""
        payment_id,order_id,parent_order_id,kind,status,amount,created_at,note
        p5,o5,o1,upsell,paid,5,2026-03-02,Quintanilha
    """)
    shop.load("payment_id,order_id,status,note\nq,o1,failed,Stranger", source="other")
    rows = shop.report()["rows"]

    result = shop.project.forget("ZULEIKA@example.com ")
    assert result == {"payments": 2, "records_erased": 6, "records_masked": 1, "warnings": []}
    assert left_of_her(shop) == []
    assert all(name in shop.stored_text() for name in ("Kept Name", "Bob Name", "Stranger"))
    assert customers(shop) == {
        "p1": None,
        "p2": "mazuleika@example.com",
        "p3": "bob@example.com",
        "p5": None,
    }
    assert shop.report()["rows"] == rows
    assert shop.report(as_of=since)["rows"] == earlier["rows"]
    assert shop.project.replay()["rows_different"] == 0
    assert shop.project.forget("zuleika@example.com")["records_erased"] == 0


def test_later_imports_and_undo_do_not_bring_her_back(shop):
    first = shop.load(SALES, skip_bad_rows=True)
    shop.project.forget("zuleika@example.com")
    more = f"{SALES}    p6,o6,paid,6,2026-03-02,zuleika@example.com,{NOTE},,ZULEIKA@EXAMPLE.COM,"
    assert shop.attempt(more)["state"] == "failed"
    assert shop.load(more, skip_bad_rows=True)["rows_written"] == 1
    shop.load("payment_id,status,customer,note\np6,refunded,cus_991,Quintanilha")
    shop.load(SALES, skip_bad_rows=True, source="again")
    shop.project.undo(first["id"])
    assert left_of_her(shop) == []
    assert shop.total()["net_revenue"] == "246.00"
    assert shop.sql("select customer, affiliate from gold.sales where payment_id = 'p3'") == 2 * [
        ("bob@example.com", "[forgotten]")
    ]


def test_a_sync_writes_nothing_again_and_stores_her_new_records_bare(duck_shop, monkeypatch):
    with FakeMercadoPago() as gateway:
        sale = gateway.sell(100, ago(2), customer="zuleika@example.com")
        duck_shop.connect(gateway, since=ago(3).date())
        duck_shop.sync()
        duck_shop.project.forget("zuleika@example.com")
        assert duck_shop.sync(sweep=True)["rows_written"] == 0
        gateway.refund(sale)
        assert duck_shop.sync()["rows_written"] == 1
        gateway.sell(7, ago(1), customer="zuleika@example.com")
        monkeypatch.setattr(MercadoPago, "normalise", lambda self, payload: int(str(payload)))
        assert duck_shop.sync()["rows_rejected"] == 1
    assert left_of_her(duck_shop) == []
    assert duck_shop.total()["refunds"] == "100.00"


def test_an_address_in_visits_is_masked_and_the_visits_stay(duck_shop):
    with FakeGa4() as ga4:
        ga4.visit(ago(3).date(), 10, campaign="zuleika+shop@example.com")
        duck_shop.connect(ga4, since=ago(3).date())
        duck_shop.sync()
        duck_shop.project.forget("zuleika+shop@example.com")
        ga4.visit(ago(2).date(), 5, campaign="to:zuleika%2Bshop%40example.com")
        duck_shop.sync(sweep=True)
    assert duck_shop.project.replay()["rows_different"] == 0
    assert left_of_her(duck_shop) == []
    assert duck_shop.sql("select sum(sessions) from silver.traffic") == [(15,)]


def test_another_identifier_holds_within_its_source(duck_shop):
    sales = """
        payment_id,status,amount,created_at,customer,note
        a,paid,1,2026-03-01,12,Quintanilha
        b,paid,12,2026-03-01,123,Kept Name
        c,odd,1,2026-03-01,12,Quintanilha
        d,odd,12,2026-03-01,9,Rejected Name
    """
    duck_shop.load(sales, skip_bad_rows=True)
    duck_shop.load(
        "payment_id,status,amount,created_at,customer\nx,paid,1,2026-03-01,12", source="b"
    )
    with pytest.raises(UsageError, match=r"\(b, files\).*--source"):
        duck_shop.project.forget("12")
    assert duck_shop.project.forget("12", source="files")["records_erased"] == 2
    duck_shop.load(sales.replace("a,paid", "e,paid").replace("c,odd", "f,odd"), skip_bad_rows=True)
    assert customers(duck_shop) == {"a": None, "b": "123", "e": None, "x": "12"}
    assert left_of_her(duck_shop) == []
    assert "Rejected Name" in duck_shop.stored_text()


def test_another_address_on_the_same_payment_stays_and_is_pointed_out(duck_shop):
    header = "payment_id,status,amount,created_at,updated_at,customer"
    duck_shop.load(f"{header}\np,paid,1,2026-03-01,2026-03-01,bob@example.com")
    duck_shop.load(f"{header}\np,paid,1,2026-03-01,2026-03-02,zuleika@example.com")
    (warning,) = duck_shop.project.forget("zuleika@example.com")["warnings"]
    assert warning["code"] == "other_address"
    assert (left_of_her(duck_shop), customers(duck_shop)) == ([], {"p": "bob@example.com"})


def test_a_part_of_an_identifier_erases_nobody(duck_shop):
    duck_shop.load(SALES, skip_bad_rows=True)
    for part in ("", " ", "@", "@example.com", "zuleika@", "zuleika", "%", "a@x.com, b@x.com"):
        with pytest.raises(UsageError):
            duck_shop.project.forget(part)
    for part in ("leika@example.com", "zuleika@example", "%@%"):
        result = duck_shop.project.forget(part)
        assert (result["records_erased"], result["records_masked"]) == (0, 0)
    assert customers(duck_shop)["p1"] == "zuleika@example.com"


def test_an_address_that_nothing_names_may_be_misspelt(duck_shop):
    duck_shop.load("payment_id,status,amount,created_at,customer\np,paid,1,2026-03-01,a@b.example")
    codes = [
        [warning["code"] for warning in duck_shop.project.forget(address)["warnings"]]
        for address in ("a@b.exmaple", "a@b.example", "a@b.example")
    ]
    assert codes == [["nobody_found"], [], []]
