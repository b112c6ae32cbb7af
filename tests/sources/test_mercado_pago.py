from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.errors import BadRecordError, SourceError
from netroas.sources.base import Window
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import now
from tests.sources.reading import Run, read, source_for

THEN = (now() - timedelta(days=5)).replace(microsecond=0)


@pytest.fixture
def fake():
    with FakeMercadoPago() as fake:
        yield fake


def missing(fake):
    return {fake.payment_id(sale) for sale in fake.sales} - {each.payment_id for each in read(fake)}


def test_a_partly_refunded_pix_keeps_its_order_campaign_and_only_the_sellers_fees(fake):
    fees = [
        {"type": "mercadopago_fee", "fee_payer": "collector", "amount": Decimal("1.98")},
        {"type": "financing_fee", "fee_payer": "payer", "amount": 30},
    ]
    extra = {"fee_details": fees, "external_reference": "#1001"}
    sale = fake.sell(200, THEN, method="pix", utm_campaign="Spring|1201", extra=extra)
    fake.change(sale, THEN + timedelta(days=1), refunded=Decimal(50))
    [pix] = read(fake)
    assert (pix.status, pix.amount, pix.refunded_amount, str(pix.fee)) == ("paid", 200, 50, "1.98")
    assert (pix.order_id, pix.method, pix.utm_campaign) == ("1001", "pix", "Spring|1201")
    assert (pix.created_at, pix.refunded_at) == (THEN, THEN + timedelta(days=1))


@pytest.mark.parametrize(
    ("detail", "status", "lost"),
    [("in_process", "disputed", 0), ("settled", "charged_back", 70), ("reimbursed", "paid", 0)],
)
def test_the_detail_says_who_won_a_chargeback(fake, detail, status, lost):
    fake.sell(100, THEN, status="charged_back", refunded=30, extra={"status_detail": detail})
    assert [(each.status, each.chargeback_amount) for each in read(fake)] == [(status, lost)]


def test_an_unknown_chargeback_outcome_is_not_guessed(fake):
    fake.sell(100, THEN, status="charged_back", extra={"status_detail": "appealed"})
    with pytest.raises(BadRecordError, match="appealed"):
        read(fake)


def test_utms_in_the_reference_are_tracking_and_never_an_order(fake):
    for reference in ("utm_source=fb&utm_campaign=Spring%7C1201", "order_id=17&sck=bio", "a=b"):
        fake.sell(
            10, THEN + timedelta(hours=len(fake.sales)), extra={"external_reference": reference}
        )
    found = [(each.order_id, each.utm_campaign, each.sck) for each in read(fake)]
    assert found == [(None, "Spring|1201", None), ("17", None, "bio"), ("a=b", None, None)]


def test_a_payment_that_a_page_repeats_does_not_stand_in_for_the_last(fake):
    for minute in range(4):
        fake.sell(10, THEN + timedelta(minutes=minute))

    def repeat(request):
        reply = fake.answer(request)
        if rows := reply.body.get("results"):
            rows.insert(0, rows[0])
        return reply

    fake.intercept = repeat
    assert not missing(fake)


def test_test_mode_payments_are_not_left_out_in_silence(fake):
    fake.sell(10, now() - timedelta(days=1), extra={"live_mode": False})
    assert "Test-mode" in Run(fake).source.warnings[0]


def test_transfers_tests_and_the_accounts_own_purchases_are_no_sales(fake):
    fake.sell(1, THEN, extra={"operation_type": "money_transfer"})
    fake.sell(2, THEN, extra={"live_mode": False})
    fake.sell(3, THEN, extra={"collector_id": 42})
    fake.sell(4, THEN, extra={"collector_id": None, "collector": {"id": 42}})
    fake.sell(5, THEN, extra={"collector_id": "5550001", "operation_type": "recurring_payment"})
    assert [each.amount for each in read(fake)] == [5]


@pytest.mark.parametrize("page_size", [1, 3])
def test_more_payments_than_the_offset_cap_are_all_read(fake, page_size):
    fake.page_size, fake.max_offset = page_size, 4
    for minute in range(12):
        fake.sell(10, THEN + timedelta(minutes=minute))
    assert not missing(fake)


@pytest.mark.parametrize("moves_at", range(2, 9))
@pytest.mark.parametrize("gap", [0, 1])
def test_a_payment_that_moves_during_the_scan_hides_no_other(fake, gap, moves_at):
    for number in range(10):
        fake.sell(10, THEN + timedelta(seconds=gap * number))
    fake.sell(10, THEN + timedelta(hours=1))
    fake.intercept = lambda _: (
        fake.refund(fake.sales[0]) if len(fake.requests) == moves_at else None
    )
    assert not missing(fake)


def test_more_payments_at_one_time_than_the_offset_reaches_fail_the_run(fake, monkeypatch):
    monkeypatch.setattr("netroas.sources.gateways.mercado_pago.api.MAX_OFFSET", 6)
    fake.max_offset = 6
    for _ in range(8):
        fake.sell(10, THEN)
    with pytest.raises(SourceError, match=r"8 payments .* Import its sales report"):
        read(fake)


def test_a_whole_page_of_malformed_payments_does_not_hide_the_next(fake):
    for number in range(4):
        fake.sell(number, THEN, extra={"id": None, "date_last_updated": "soon"})
    sale = fake.sell(10, THEN + timedelta(hours=1))
    source = source_for(fake)
    with source.resources:
        source.connect()
        keys = {raw.key for raw in source.extract(Window(THEN, now(), source.zone))}
    assert len(keys) == 5
    assert fake.payment_id(sale) in keys


def test_the_twelve_month_limit_is_stated(fake):
    source = source_for(fake, since=(now() - timedelta(days=500)).date())
    with source.resources:
        first_day = source.connect().history_from
    assert 363 <= (now().date() - first_day).days <= 365
