from decimal import Decimal

import pytest

from tests.fakes.pagarme import FakePagarme
from tests.fakes.server import Response, ago
from tests.sources.reading import Run, read


@pytest.fixture
def fake():
    with FakePagarme() as fake:
        yield fake


def test_canceled_is_a_refund_only_once_paid(fake):
    fake.refund(fake.sell(200, ago(2)))
    fake.sell(200, ago(2), status="canceled", extra={"charge": {"canceled_amount": 20000}})
    unpaid, refunded = read(fake)
    assert (unpaid.status, unpaid.refunded_amount, unpaid.refunded_at) == ("failed", 0, None)
    assert (refunded.status, refunded.refunded_amount) == ("refunded", 200)
    assert refunded.refunded_at > ago(1)


@pytest.mark.parametrize(
    ("status", "cancelled", "refunded", "charged_back"),
    [("paid", 50, 50, 0), ("charged_back", 50, 50, 150), ("charged_back", 200, 0, 200)],
)
def test_what_went_back_counts_once(fake, status, cancelled, refunded, charged_back):
    fake.sell(200, ago(2), status=status, refunded=Decimal(cancelled))
    [payment] = read(fake)
    assert payment.status == status
    assert (payment.refunded_amount, payment.chargeback_amount) == (refunded, charged_back)


def test_an_underpaid_boleto_counts_what_was_paid(fake):
    fake.sell(200, ago(2), status="underpaid", extra={"charge": {"paid_amount": 15000}})
    assert [(payment.status, payment.amount) for payment in read(fake)] == [("paid", 150)]


def test_fees_add_up_over_instalments_and_a_payout_changes_nothing(fake):
    sale = fake.sell(1200, ago(2), fee=Decimal("47.03"), extra={"instalments": 12})
    before = Run(fake)
    sale.extra["payout"] = "paid"
    assert before.payments["ch_B1"].fee == Decimal("47.03")
    assert before.payments["ch_B1"].gateway_net == Decimal("1152.97")
    assert Run(fake).payloads == before.payloads


def test_a_refund_gives_its_fee_back_and_leaves_the_net_alone(fake):
    listed = [{"amount": 20000, "fee": 800}, {"type": "refund", "amount": -5000, "fee": -200}]
    fake.sell(200, ago(2), refunded=Decimal(50), extra={"payables": listed})
    [payment] = read(fake)
    assert (payment.fee, payment.gateway_net) == (6, 192)


def test_payables_stored_without_amounts_give_a_fee_and_no_net(fake):
    fake.sell(200, ago(2))
    run = Run(fake)
    as_released = [{"fee": 700, "anticipation_fee": 50, "fraud_coverage_fee": None}]
    [payment] = run.source.normalise(run.payloads["ch_B1"] | {"payables": as_released})
    assert (payment.fee, payment.gateway_net) == (Decimal("7.50"), None)


def test_other_recipients_of_a_split_earn_a_commission(fake):
    listed = [{"amount": 14000, "fee": 560}, {"amount": 6000, "fee": 240, "recipient_id": "re_2"}]
    for _ in range(2):
        fake.sell(200, ago(2), extra={"payables": listed})
    for payment in read(fake):
        assert payment.fee == 8
        assert (payment.commission, payment.gateway_net) == (Decimal("57.60"), Decimal("134.40"))
    assert sum("recipients" in request.path for request in fake.requests) == 1


def test_a_split_whose_own_share_is_unknown_is_a_warning(fake):
    fake.sell(200, ago(2), extra={"split": {"re_2": 60}})
    fake.intercept = lambda request: "recipients" in request.path and Response({}, 403)
    run = Run(fake)
    assert run.payments["ch_B1"].commission is None
    assert "split" in run.source.warnings[0]


def test_a_charge_past_the_reach_of_payables_warns_and_says_nothing_of_its_fee(fake):
    late_refund = {"type": "refund", "amount": -100, "fee": -4, "created_at": ago(1).isoformat()}
    fake.sell(200, ago(740), extra={"payables": [{"amount": 20000, "fee": 800}, late_refund]})
    fake.sell(200, ago(720), fee=Decimal(8))
    run = Run(fake, 745)
    assert {key: one.fee for key, one in run.payments.items()} == {"ch_B1": None, "ch_B2": 8}
    assert "24 months" in run.source.warnings[0]


@pytest.mark.parametrize(("days", "warnings"), [(0.1, 0), (5, 1)])
def test_a_paid_charge_that_gets_no_payables_is_a_warning(fake, days, warnings):
    fake.sell(200, ago(days), extra={"payables": []})
    run = Run(fake, 10)
    assert (run.payments["ch_B1"].fee, len(run.source.warnings)) == (None, warnings)


def test_unpaid_charges_cost_no_call_for_fees(fake):
    for status in ("pending", "failed", "canceled"):
        fake.sell(100, ago(2), status=status)
    assert len(read(fake)) == 3
    assert not any("payables" in request.path for request in fake.requests)


@pytest.mark.parametrize("refusal", [403, 404])
def test_payables_that_cannot_be_read_are_a_warning(fake, refusal):
    fake.sell(100, ago(2), fee=Decimal(4))
    fake.intercept = lambda request: "payables" in request.path and Response({}, refusal)
    run = Run(fake)
    assert run.payments["ch_B1"].fee is None
    assert "fees are missing" in run.source.warnings[0]


@pytest.mark.parametrize("ordered_days_ago", [2, 60])
def test_the_order_gives_its_code_product_and_utms(fake, ordered_days_ago):
    extra = {"code": "#1001", "ordered_at": ago(ordered_days_ago), "charge": {"code": "own"}}
    fake.sell(100, ago(2), utm_campaign="Spring|1201", extra=extra)
    [payment] = read(fake)
    assert (payment.order_id, payment.product) == ("1001", "Course")
    assert payment.utm_campaign == "Spring|1201"


def test_an_invoice_of_a_later_cycle_is_a_renewal(fake):
    for cycle in (1, 2):
        invoice = {"id": f"in_{cycle}", "cycle": {"cycle": cycle}}
        fake.sell(50, ago(2), extra={"code": "plan-7", "charge": {"invoice": invoice}})
    assert [(one.order_id, one.kind) for one in read(fake)] == [("in_2", "renewal"), ("in_1", None)]


@pytest.mark.parametrize("spelling", ["recurrency_cycle", "recurrence_cycle"])
def test_each_renewal_is_an_order_of_its_own(fake, spelling):
    for cycle in ("first", "subsequent", "subsequent"):
        fake.sell(50, ago(2), extra={"code": "plan-7", "charge": {spelling: cycle}})
    assert [(one.order_id, one.kind, one.parent_order_id) for one in read(fake)] == [
        ("or_B3", "renewal", "plan-7"),
        ("or_B2", "renewal", "plan-7"),
        ("plan-7", None, None),
    ]


@pytest.mark.parametrize(
    ("method", "field", "days", "status"),
    [
        ("pix", "expires_at", -1, "pending"),
        ("pix", "expires_at", 0.1, "failed"),
        ("boleto", "due_at", 0.5, "pending"),
        ("boleto", "due_at", 2, "failed"),
    ],
)
def test_an_expired_charge_that_stays_pending_has_failed(fake, method, field, days, status):
    charge = {"last_transaction": {field: ago(days).isoformat()}}
    fake.sell(100, ago(5), status="pending", method=method, extra={"charge": charge})
    assert [payment.status for payment in read(fake)] == [status]
