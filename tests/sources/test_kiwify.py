from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.errors import SourceError
from netroas.sources.gateways.kiwify import api as kiwify
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.server import ago
from tests.sources.reading import Run, read


@pytest.fixture
def fake():
    with FakeKiwify() as fake:
        yield fake


def test_a_year_is_read_in_windows_that_kiwify_accepts(fake):
    for days in range(0, 365, 17):
        fake.sell(100, ago(days))
    assert len(read(fake, days=365)) == len(fake.sales)


def test_the_update_filter_reaches_back_to_since(fake):
    fake.refund(fake.sell(100, ago(300)))
    [payment] = Run(fake, since=ago(365).date()).payments.values()
    assert payment.status == "refunded"
    assert payment.refunded_at > ago(1)


def test_a_day_with_more_sales_than_one_query_lists_is_split(fake, monkeypatch):
    monkeypatch.setattr(kiwify, "LAST_PAGE", 2)
    for minutes in range(20):
        fake.sell(100, ago(5) + timedelta(minutes=minutes))
    assert len(read(fake)) == 20
    assert {request.query.get("page_number") for request in fake.requests} == {None, "1", "2"}


def test_more_sales_in_one_second_than_a_query_lists_is_an_error(fake):
    at = ago(5)
    for _ in range(301):
        fake.sell(100, at)
    with pytest.raises(SourceError, match="301 sales"):
        read(fake)


def test_the_amount_leaves_interest_out_and_the_net_reveals_commissions(fake):
    fake.sell(200, ago(1), fee=Decimal("20.47"), extra={"interest": 40, "commission": 60})
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (200, Decimal("20.47"), 60)
    assert (payment.payment_id, payment.order_id) == ("0000-a1", "0000-a1")


def test_a_foreign_sale_keeps_each_of_its_currencies(fake):
    abroad = {"charge_amount": 4000, "charge_currency": "USD", "settlement_currency": "USD"}
    named = {"net_amount": 2600, "affiliate_commission": {"name": "Partner", "amount": 1000}}
    fake.sell(200, ago(1), fee=Decimal(4), extra={"payment": abroad, "sale": named})
    [payment] = read(fake)
    assert (payment.amount, payment.currency) == (200, "BRL")
    assert (payment.fee, payment.fee_currency) == (4, "USD")
    assert (payment.commission, payment.commission_currency) == (10, "USD")


def test_an_affiliates_own_account_earns_its_commission(fake):
    own = {"sale_type": "affiliate", "net_amount": 6000}
    fake.sell(200, ago(1), fee=Decimal(20), extra={"sale": own})
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (60, 0, 0)


def test_a_bump_names_its_parent_and_tracking_comes_through(fake):
    bump = {"type": "bump", "parent_order_id": "0000-a9"}
    fake.sell(20, ago(1), utm_campaign="Spring|1201", extra={"sale": bump})
    [payment] = read(fake)
    assert (payment.kind, payment.parent_order_id) == ("bump", "0000-a9")
    assert (payment.utm_source, payment.utm_campaign) == ("FB", "Spring|1201")


@pytest.mark.parametrize(
    ("method", "days", "status"),
    [
        ("pix", 6, "pending"),
        ("pix", 8, "failed"),
        ("boleto", 8, "pending"),
        ("boleto", 15, "failed"),
    ],
)
def test_an_unpaid_pix_or_boleto_ages_out(fake, method, days, status):
    fake.sell(100, ago(days), status="pending", method=method)
    assert [payment.status for payment in read(fake)] == [status]


def test_a_wrong_account_is_named(fake):
    with pytest.raises(SourceError, match="the account Other"):
        read(fake, account="Other")
