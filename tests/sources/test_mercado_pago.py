from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.sources.base import Window
from netroas.support.errors import BadRecordError, SourceError
from tests.fakes.mercado_pago import FakeMercadoPago, charge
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
    extra = {"fee_details": fees, "charges_details": [], "external_reference": "#1001"}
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


def test_what_is_no_sale_is_left_out_with_its_reason(fake):
    others = {
        "money_transfer": {"operation_type": "money_transfer"},
        "payment_addition": {"operation_type": "payment_addition"},
        "test mode": {"live_mode": False},
        "purchase": {"collector_id": 42},
        "this account": {"collector_id": None, "collector": {"id": 42}},
        "plain Pix": {"point_of_interaction": {"type": "PSP_TRANSFER"}},
        "freight": {"description": "marketplace_shipment"},
    }
    ids = {why: fake.payment_id(fake.sell(1, THEN, extra=extra)) for why, extra in others.items()}
    fake.sell(5, THEN, extra={"collector_id": "5550001", "operation_type": "pos_payment"})
    run = Run(fake, 20)
    assert [each.amount for each in run.records] == [5]
    assert [why for why, key in ids.items() if why not in run.left_out[key]] == []


def test_one_warning_says_how_much_came_by_plain_pix(fake):
    for minute in range(5):
        extra = {"point_of_interaction": {"type": "PSP_TRANSFER"}}
        fake.sell("40.10", THEN + timedelta(minutes=minute), method="pix", extra=extra)
    [warning] = Run(fake, 20).source.warnings
    assert "5 sales, worth 200.50 BRL" in warning


def marketplace_sale(fake, returned=(0, 0), **extra):
    """250 and 12 of shipping, less 30 of commission and 19 of freight; the buyer pays interest."""
    charges = [
        charge("ml_sale_fee", 30, returned[0], payee="ml"),
        charge("shp_fulfillment", 19, payee="77001"),
        charge("financing_transfer", 41, returned[1], payer="payer", payee="collector"),
        charge("financing_fee", 41, returned[1]),
        charge("cashback-crypto", 3, payer="mp", payee="payer"),
    ]
    fields = {
        "shipping_amount": 12,
        "charges_details": charges,
        "fee_details": [{"type": "financing_fee", "fee_payer": "collector", "amount": 41}],
        "transaction_details": {"net_received_amount": 213},
    }
    fake.sell(250, THEN, extra=fields | extra)
    [payment] = read(fake)
    return payment


def test_the_fee_is_what_the_charges_took_from_the_seller(fake):
    sale = marketplace_sale(fake)
    assert (sale.amount, sale.fee, sale.gateway_net) == (262, 49, 213)


def test_a_charge_that_is_not_listed_shows_against_the_net(fake):
    sale = marketplace_sale(fake, transaction_details={"net_received_amount": 200})
    assert (sale.fee, sale.gateway_net) == (49, 200)


@pytest.mark.parametrize(
    ("detail", "figures"),
    [("bpp_refunded", ("refunded", 262, 19)), ("bpp_covered", ("paid", 0, 49))],
)
def test_a_refund_returns_fees_unless_buyer_protection_paid_it(fake, detail, figures):
    refund = {"status": "refunded", "status_detail": detail, "transaction_amount_refunded": 262}
    sale = marketplace_sale(fake, returned=(30, 41), **refund)
    assert (sale.status, sale.refunded_amount, sale.fee) == figures


def test_an_unpaid_payment_states_no_net(fake):
    fake.sell(80, THEN, status="pending", fee=Decimal(4))
    assert [each.gateway_net for each in read(fake)] == [None]


@pytest.mark.parametrize("shop", [None, "shop"])
def test_each_cycle_of_a_subscription_is_an_order(fake, shop):
    for day, (number, is_first) in enumerate([(1, True), (2, True), (None, False), (None, None)]):
        cycle = {"first_time_use": is_first, "subscription_sequence": {"number": number}}
        extra = {
            "operation_type": "recurring_payment",
            "external_reference": "gold",
            "point_of_interaction": {"type": "SUBSCRIPTIONS", "transaction_data": cycle},
        }
        fake.sell(35, THEN + timedelta(days=day), extra=extra)
    first, *later = cycles = read(fake, orders_from=shop)
    assert first.order_id == ("gold" if shop else first.payment_id)
    assert [each.order_id for each in later] == [each.payment_id for each in later]
    assert [each.kind for each in cycles] == [None, "renewal", "renewal", None]
    assert later[0].parent_order_id == "gold"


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
    with pytest.raises(SourceError, match=r"at least 8.* Import its export"):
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
