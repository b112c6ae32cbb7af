from decimal import Decimal

import pytest

from tests.fakes.server import ago
from tests.fakes.shopify import FakeShopify, bag, transaction
from tests.sources import reading

HEADER = "Name,Financial Status,Total,Created at"


def test_shopify_counts_each_order_once(read, sample):
    result = read(sample("shopify"))
    assert result["payment_id"] == result["order_id"] == ["1001", "1002"]
    assert result.raw["row"].to_list() == [2, 4]
    assert (result["status"], result["amount"]) == (["paid", "failed"], ["165.5", "100"])
    assert result["ordered_at"] == ["2026-03-06 04:00", "2026-03-14 16:00"]
    assert (result["refunded_amount"][0], result["utm_campaign"][0]) == ("50", "Verão|1201")


def test_shopifys_id_is_an_alias_and_a_cancelled_order_is_not_pending(read):
    result = read(
        "Name,Financial Status,Total,Created at,Cancelled at,Id\n"
        "#1,pending,10,2026-03-05,,5123456789012\n"
        "#2,pending,10,2026-03-05,2026-03-06,5.12346E+12\n"
        "#3,paid,10,2026-03-05,2026-03-06,\n"
    )
    assert result["order_alias"] == ["5123456789012", None, None]
    assert result["status"] == ["pending", "failed", "paid"]


def test_a_gateway_may_name_a_shopify_order_by_its_id(duck_shop):
    duck_shop.configure(
        '[sources.gateway]\ntype = "files"\npath = "*.csv"\norders_from = "shopify"'
    )
    paid = "payment_id,order_id,status,amount,created_at\np1,5123456789012,paid,90,2026-03-06"
    duck_shop.load(paid, source="gateway")
    duck_shop.load(
        "Name,Financial Status,Total,Created at,Id\n#1,paid,100,2026-03-05,5123456789012"
    )
    report = duck_shop.report()
    assert (report["to"], report["total"]["gross_revenue"]) == ("2026-03-05", "90.00")


def test_shopifys_abandoned_checkouts_are_no_sales(refusal):
    text = "Name,Financial Status,Total,Created at\n#31000000000001,,10.00,2026-03-05\n"
    assert "abandoned" in str(refusal(text))


@pytest.mark.parametrize(
    ("status", "balance", "expected"),
    [
        ("paid", "90.00", ("paid", "210")),
        ("paid", "-0.01", ("paid", "300.01")),
        ("refunded", "90.00", ("refunded", "210")),
        ("partially_paid", "150.00", ("paid", "150")),
        ("partially_paid", "", ("pending", "300")),
        ("authorized", "250.00", ("pending", "300")),
        ("voided", "300.00", ("failed", "300")),
    ],
)
def test_an_order_is_worth_what_was_paid_of_it(read, status, balance, expected):
    result = read(f"{HEADER},Outstanding Balance\n#1,{status},300.00,2026-03-05,{balance}")
    assert (result["status"][0], result["amount"][0], result.warnings) == (*expected, [])


def test_an_order_paid_outside_shopify_counts_with_a_warning(read):
    result = read(f"{HEADER},Outstanding Balance\n#1,paid,300.00,2026-03-05,300.00")
    assert result["amount"] == ["300"]
    assert "(1 sale, worth 300.00 BRL: 1)" in result.warnings[0]


def test_references_come_from_every_column_and_none_is_shared_by_accident(read):
    result = read(
        f"{HEADER},Payment Reference,Payment ID,Payment References\n"
        "#1,paid,10,2026-03-05,c901.1,rB,rB + rA\n"
        "#2,paid,10,2026-03-05,1.23457E+11,,My shop 2.1\n"
    )
    assert result["payment_references"] == ["c901.1 rA rB", None]


def test_an_export_gives_what_the_api_gives(read):
    at = ago(2).replace(microsecond=0)
    result = read(
        f"{HEADER},Refunded Amount,Outstanding Balance,Id,Payment Method,Payment References\n"
        f"#1001,partially_paid,80.00,{at:%F %T %z},0.00,30.00,7001,Pix,rA\n"
        f"#1002,paid,5.00,{at:%F %T %z},0.00,0.00,7002,(for testing) Bogus Gateway,rB\n"
    )
    with FakeShopify() as fake:
        paid = [transaction("SALE", 50, at, payment_id="rA")]
        extra = {"totalReceivedSet": bag(50), "transactions": paid}
        fake.sell(Decimal(80), at, status="PARTIALLY_PAID", method="pix", extra=extra)
        fake.sell(5, at, extra={"test": True})
        [by_api] = reading.read(fake)
    [by_export] = result.records.to_dicts()
    for field in ("payment_id", "order_id", "order_alias", "payment_references", "ordered_at"):
        assert by_export[field] == getattr(by_api, field)
    for field in ("status", "amount", "refunded_amount", "method"):
        assert by_export[field] == getattr(by_api, field)


def test_doubtful_orders_are_summed_by_currency_and_each_only_once(read):
    rows = ("1,paid,10,10,BRL", "1,paid,10,10,BRL", "2,paid,5,5,USD", "3,paid,20,20,BRL")
    result = read(
        "Name,Financial Status,Total,Outstanding Balance,Currency,Created at\n"
        + "".join(f"{row},2026-03-05\n" for row in rows)
    )
    assert "(3 sales, worth 30.00 BRL + 5.00 USD, such as 1)" in result.warnings[0]
