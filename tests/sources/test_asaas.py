from datetime import UTC
from decimal import Decimal

import pytest

from netroas.sources.gateways.asaas import api as asaas
from netroas.support.errors import SourceError
from tests.fakes.asaas import FakeAsaas
from tests.fakes.server import Response, ago
from tests.sources.reading import Run, read


@pytest.fixture
def fake():
    with FakeAsaas() as fake:
        yield fake


def refunds(**values):
    return [{"status": status, "value": value} for status, value in values.items()]


@pytest.mark.parametrize(
    ("status", "chargeback", "listed", "expected"),
    [
        ("REFUNDED", "DONE", [], ("charged_back", 0, 200)),
        ("REFUNDED", "DISPUTE_LOST", refunds(DONE=200), ("charged_back", 0, 200)),
        ("REFUNDED", "DONE", refunds(DONE=50), ("charged_back", 50, 150)),
        ("REFUNDED", "REVERSED", [], ("refunded", 200, 0)),
        ("CHARGEBACK_DISPUTE", "IN_DISPUTE", [], ("disputed", 0, 0)),
        ("AWAITING_CHARGEBACK_REVERSAL", "REVERSED", [], ("paid", 0, 0)),
        ("CONFIRMED", "REVERSED", [], ("paid", 0, 0)),
        ("RECEIVED", None, refunds(DONE=50, PENDING=20, CANCELLED=30), ("paid", 50, 0)),
        ("REFUND_IN_PROGRESS", None, refunds(PENDING=20), ("refunded", 20, 0)),
        (
            "REFUND_REQUESTED",
            None,
            refunds(AWAITING_CRITICAL_ACTION_AUTHORIZATION=20),
            ("refunded", 20, 0),
        ),
        ("REFUND_REQUESTED", None, [], ("refunded", 200, 0)),
    ],
)
def test_refunds_and_chargebacks_are_told_apart(fake, status, chargeback, listed, expected):
    extra = {"chargeback": chargeback and {"status": chargeback, "value": 200}, "refunds": listed}
    fake.sell(200, ago(2), status=status, extra=extra)
    [payment] = read(fake)
    assert (payment.status, payment.refunded_amount, payment.chargeback_amount) == expected


def test_a_sale_late_in_the_evening_stays_on_its_day_with_its_fee(fake):
    at = ago(2).astimezone(UTC).replace(hour=1)  # 22:00 of the day before, in Brasília
    fake.sell(200, at, fee=Decimal("1.99"))
    [payment] = read(fake)
    assert (at.date() - payment.created_at.date()).days == 1
    assert (payment.fee, payment.updated_at) == (Decimal("1.99"), None)


def test_a_fee_taken_from_the_net_is_not_held_against_it(fake):
    fake.sell(200, ago(2), fee=Decimal(4))
    assert [(payment.fee, payment.gateway_net) for payment in read(fake)] == [(4, None)]


@pytest.mark.parametrize(
    ("splits", "given_back", "commission"),
    [
        ([{"status": "DONE", "percentualValue": 25, "totalValue": 49}], [], 49),
        ([{"status": "PENDING", "percentualValue": 25}, {"fixedValue": 10}], [], 59),
        ([{"status": status, "totalValue": 49} for status in ("CANCELLED", "REFUNDED")], [], 0),
        ([{"id": "s1", "totalValue": 49}], [{"id": "s1", "value": 9, "done": True}], 40),
        ([{"id": "s1", "totalValue": 49}], [{"id": "s1", "value": 9, "done": False}], 49),
    ],
)
def test_what_other_wallets_keep_is_a_commission(fake, splits, given_back, commission):
    refund = {"status": "DONE", "value": 30, "refundedSplits": given_back}
    fake.sell(200, ago(2), fee=Decimal(4), extra={"split": splits, "refunds": [refund]})
    assert [(payment.fee, payment.commission) for payment in read(fake)] == [(4, commission)]


def test_a_deleted_payment_has_failed(fake):
    fake.sell(200, ago(2), status="pending", extra={"deleted": True})
    assert [payment.status for payment in read(fake)] == ["failed"]


def test_an_ordinary_run_finds_an_old_boleto_that_was_paid_today(fake):
    fake.change(fake.sell(200, ago(200), status="pending", method="boleto"), status="paid")
    assert Run(fake, since=ago(365).date()).payments["pay_C1"].status == "paid"


@pytest.mark.parametrize(
    ("reference", "order_id"), [(None, "ins_1"), ("#1001", "1001"), ("utm_source=fb", "ins_1")]
)
def test_instalments_share_one_order(fake, reference, order_id):
    for _ in range(4):
        fake.sell(50, ago(2), extra={"installment": "ins_1", "externalReference": reference})
    assert [payment.order_id for payment in read(fake)] == [order_id] * 4


def test_a_subscriptions_first_payment_is_the_order_and_the_rest_are_renewals(fake):
    for days in (45, 15):
        fake.sell(50, ago(days), extra={"subscription": "sub_1", "externalReference": "1001"})
    [renewal] = read(fake)
    assert (renewal.order_id, renewal.kind, renewal.parent_order_id) == (
        "pay_C2",
        "renewal",
        "1001",
    )
    first = Run(fake, 60).payments["pay_C1"]
    assert (first.order_id, first.kind) == ("1001", None)


def customer_calls(fake):
    return sum("customers" in request.path for request in fake.requests)


def test_emails_come_from_one_listing_of_the_customers(fake):
    fake.page_size = 100
    emails = {fake.sell(50, ago(n), customer=f"{n}@example.com").customer for n in range(150)}
    assert {payment.customer for payment in read(fake, days=150)} == emails
    assert customer_calls(fake) == 2


def test_a_big_account_looks_up_only_so_many_customers_and_says_so(fake, monkeypatch):
    monkeypatch.setattr(asaas, "FEW_CUSTOMERS", 2)
    monkeypatch.setattr(asaas, "LOOKUPS", 3)
    for n in range(5):
        fake.sell(50, ago(1), customer=f"{n}@example.com")
    run = Run(fake)
    found = [payment.customer for payment in run.payments.values()]
    assert found == ["4@example.com", "3@example.com", "2@example.com", None, None]
    assert customer_calls(fake) == 1 + 3
    assert "quota" in run.source.warnings[0]


def test_a_spent_quota_fails_at_once_and_says_why(fake):
    fake.intercept = lambda request: Response({}, 429, {"RateLimit-Reset": "30000"})
    with pytest.raises(SourceError, match="25,000 calls"):
        read(fake)
    assert len(fake.requests) == 1


def test_a_payment_has_a_day_and_no_hour(fake):
    fake.sell(1, ago(days=2))
    assert [payment.is_date_only for payment in read(fake)] == [True]
