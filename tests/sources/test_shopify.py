from datetime import timedelta
from decimal import Decimal

import msgspec
import pytest

from netroas.support.errors import SourceError
from netroas.support.secrets import mask
from tests.fakes.server import Response, now
from tests.fakes.shopify import GRANTED_TOKEN, FakeShopify, bag, line, transaction
from tests.sources.reading import Run, read, source_for

THEN = (now() - timedelta(days=5)).replace(microsecond=0)
NO_STATUS = {"displayFinancialStatus": None}


@pytest.fixture
def fake():
    with FakeShopify() as fake:
        yield fake


def connected(fake, **settings):
    source = source_for(fake, **settings)
    with source.resources:
        return source.connect(), source.warnings


def test_an_order_is_one_payment_under_its_name(fake):
    fake.sell(200, THEN, fee=Decimal("6.10"), refunded=Decimal(50))
    fake.sell(1, THEN, extra={"test": True})
    [order] = read(fake)
    assert (order.payment_id, order.order_id, order.ordered_at) == ("1001", "1001", THEN)
    assert (order.status, order.refunded_amount, str(order.fee)) == ("paid", 50, "6.10")
    assert Run(fake, 20).left_out == {"1002": "test order"}


def test_an_order_has_all_its_lines_by_sync_and_by_webhook(fake):
    lines = [line(f"S{n}", f"Mug - {n}", n, 10 * n) for n in range(1, 9)]
    fake.sell(360, THEN, extra={"lineItems": lines})
    run = Run(fake, 20)
    assert [
        (item.order_id, item.sku, item.product, item.quantity, item.amount)
        for item in run.records[1:]
    ] == [("1001", f"S{n}", f"Mug - {n}", n, 10 * n) for n in range(1, 9)]
    source = source_for(fake)
    with source.resources:
        source.connect()
        assert source.fetch("7001").payload == run.raws[0].payload

    fake.intercept = lambda request: b"first:100" in request.body and Response({"data": {}})
    with pytest.raises(SourceError, match="no list of nodes"):
        read(fake)


@pytest.mark.parametrize(
    ("details", "left", "items"),
    [
        ({}, (1, 0), [(1, 10), (0, 0)]),  # edited
        ({"refunded": Decimal(30)}, (1, 0), [(3, 30), (1, 10)]),
        ({"status": "failed"}, (0, 0), [(3, 30), (1, 10)]),
    ],
)
def test_only_an_edit_takes_units_off_an_order(fake, details, left, items):
    lines = [line("A", "Mug", 3, 30, left[0]), line(None, "Tea", 1, 10, left[1])]
    fake.sell(40, THEN, extra={"lineItems": lines}, **details)
    assert [(item.quantity, item.amount) for item in read(fake)[1:]] == items


def test_an_order_has_the_ids_by_which_its_gateway_knows_each_attempt(fake):
    attempts = [("FAILURE", "rFirst"), ("SUCCESS", "rSecond"), ("SUCCESS", "My shop 1001.3")]
    transactions = [transaction("SALE", 5, THEN, how, payment_id=key) for how, key in attempts]
    fake.sell(10, THEN, extra={"transactions": transactions})
    assert [order.payment_references for order in read(fake)] == ["rFirst rSecond"]


def test_the_fake_refuses_a_field_that_the_schema_lacks(fake, monkeypatch):
    query = "query{orders(first:1){nodes{id financialStatus}}}"
    monkeypatch.setattr("netroas.sources.gateways.shopify.api.ORDERS", query)
    with pytest.raises(SourceError, match="financialStatus"):
        read(fake)


@pytest.mark.parametrize(
    ("status", "extra", "expected"),
    [
        ("pending", {"cancelledAt": "2026-03-01T12:00:00Z"}, ("failed", 100, 0, 0)),
        ("PARTIALLY_PAID", {"totalReceivedSet": bag(40)}, ("paid", 40, 0, 0)),
        ("PARTIALLY_PAID", {"totalReceivedSet": bag(0)}, ("pending", 100, 0, 0)),
        ("paid", NO_STATUS, ("paid", 100, 0, 0)),
        ("refunded", NO_STATUS, ("refunded", 100, 100, 0)),
        ("pending", NO_STATUS, ("pending", 100, 0, 0)),
        ("pending", NO_STATUS | {"cancelledAt": "2026-03-01T12:00:00Z"}, ("failed", 100, 0, 0)),
        ("refunded", {}, ("refunded", 100, 100, 0)),
        (
            "refunded",
            {"transactions": [transaction("REFUND", 100, THEN, status="FAILURE")]},
            ("paid", 100, 0, 0),
        ),
        ("disputed", {}, ("disputed", 100, 0, 0)),
        ("charged_back", {"totalRefundedSet": bag(30)}, ("charged_back", 100, 30, 70)),
        ("paid", {"disputes": [{"status": "WON"}]}, ("paid", 100, 0, 0)),
    ],
)
def test_only_money_that_moved_counts(fake, status, extra, expected):
    fake.sell(100, THEN, status=status, extra=extra)
    [order] = read(fake)
    assert (order.status, order.amount, order.refunded_amount, order.chargeback_amount) == expected


@pytest.mark.parametrize(
    ("ready", "visit", "campaign"),
    [
        (
            True,
            {"utmParameters": {"campaign": "visit"}, "landingPage": "/?utm_campaign=x"},
            "visit",
        ),
        (True, {"utmParameters": None, "landingPage": "/?utm_campaign=A+b%7C12#top"}, "A b|12"),
        (True, None, "attribute"),
        (False, {"utmParameters": {"campaign": "unfinished"}}, "attribute"),
    ],
)
def test_tracking_comes_from_the_journey_the_page_or_the_attributes(fake, ready, visit, campaign):
    extra = {
        "customerJourneySummary": {"ready": ready, "lastVisit": visit},
        "customAttributes": [{"key": "UTM_Campaign", "value": "attribute"}],
    }
    fake.sell(1, THEN, extra=extra)
    assert [order.utm_campaign for order in read(fake)] == [campaign]


def test_the_landing_page_is_kept_for_its_utm_id_and_for_rules(fake):
    visit = {"utmParameters": {"source": "fb"}, "landingPage": "/mug?utm_id=7"}
    fake.sell(1, THEN, extra={"customerJourneySummary": {"ready": True, "lastVisit": visit}})
    assert [(o.utm_source, o.landing_page_url) for o in read(fake)] == [("fb", "/mug?utm_id=7")]


def test_throttling_under_http_200_is_waited_out(fake):
    fake.sell(1, THEN)
    replies = [Response({"errors": [{"message": "Throttled"}]})] * 2
    fake.intercept = lambda request: fake.is_data_page(request) and replies and replies.pop()
    assert len(read(fake)) == 1
    assert not replies


def test_an_error_under_http_200_is_fatal_unless_it_only_withholds_emails(fake):
    fake.sell(1, THEN)
    denied = {"message": "Access denied", "path": ["orders", "nodes", 0, "email"]}
    fake.intercept = lambda request: Response(fake.answer(request).body | {"errors": [denied]})
    assert len(read(fake)) == 1
    denied["path"] = ["orders"]
    with pytest.raises(SourceError, match=r"SHOPIFY_TOKEN .* read_orders"):
        read(fake)


def test_a_new_search_takes_over_before_paging_stops(fake, monkeypatch):
    monkeypatch.setattr("netroas.sources.gateways.shopify.api.ORDERS_PER_SEARCH", 6)
    fake.paging_stop = 6
    for number in range(20):
        fake.sell(1, THEN + timedelta(seconds=number // 2))
    assert len(read(fake)) == 20
    for sale in fake.sales:
        fake.change(sale, THEN)
    with pytest.raises(SourceError, match="than it will list"):
        read(fake)


def test_history_that_is_cut_at_60_days_is_stated(fake):
    assert connected(fake)[1] == []
    fake.scopes = ["read_orders"]
    account, [warning] = connected(fake)
    assert "read_all_orders" in warning
    assert 59 <= (now().date() - account.history_from).days <= 60
    assert connected(fake, since=THEN.date())[1] == []


def test_when_the_scopes_are_not_told_an_old_order_proves_the_history(fake):
    fake.intercept = lambda request: not fake.is_data_page(request) and Response({}, 400)
    assert len(connected(fake)[1]) == 1
    fake.sell(1, now() - timedelta(days=100))
    assert connected(fake)[1] == []


def test_an_apps_keys_buy_a_token_that_is_masked(fake):
    fake.sell(1, THEN)
    assert len(read(fake, client_id_env="APP_ID", client_secret_env="APP_SECRET")) == 1
    assert fake.requests[-1].headers["x-shopify-access-token"] == GRANTED_TOKEN
    assert mask(GRANTED_TOKEN) == "***"
    with pytest.raises(SourceError, match=r"APP_SECRET \+ APP_ID"):
        read(fake, client_id_env="APP_SECRET", client_secret_env="APP_ID")


def test_the_account_is_a_shops_name_and_no_other_host(fake):
    assert connected(fake, account="My-Shop.myshopify.com")[0].id == "my-shop.myshopify.com"
    with pytest.raises(msgspec.ValidationError, match="account must be"):
        source_for(fake, account="shop.example.com", base_url=None)


def test_base_url_can_stand_for_the_account(fake):
    fake.sell(1, THEN)
    assert len(read(fake, account=None)) == 1
