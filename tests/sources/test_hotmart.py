from decimal import Decimal

import pytest

from netroas.support.errors import BadRecordError, PassingError
from tests.fakes.hotmart import FILTERS, FakeHotmart
from tests.fakes.server import SECRET, Response, ago
from tests.sources.reading import Run, read

SHARES = [("AFFILIATE", Decimal(90)), ("COPRODUCER", Decimal(20))]


@pytest.fixture
def fake():
    with FakeHotmart() as fake:
        yield fake


def test_sales_of_every_status_are_found(fake):
    sales = {status: fake.sell(100, ago(1), status=status) for status in sorted(FILTERS)}
    found = Run(fake).payments
    assert len(found) == 17
    assert found[fake.payment_id(sales["COMPLETE"])].status == "paid"
    assert found[fake.payment_id(sales["OVERDUE"])].status == "pending"


def test_a_sale_that_is_approved_mid_scan_is_still_found(fake):
    sale = fake.sell(100, ago(1), status="pending")

    def approve(request):
        if request.query.get("transaction_status") == "WAITING_PAYMENT":
            fake.change(sale, status="paid")

    fake.intercept = approve
    assert [payment.status for payment in read(fake)] == ["paid"]


def test_a_sale_that_the_list_of_commissions_missed_is_asked_for_by_itself(fake):
    for _ in range(4):
        fake.sell(100, ago(1))
    late = fake.sell(300, ago(1), status="pending", extra={"shares": SHARES})

    def approve(request):
        if fake.is_data_page(request) and "page_token" in request.query:
            fake.change(late, status="paid")

    fake.intercept = approve
    assert Run(fake).payments[fake.payment_id(late)].commission == 110


def test_a_producer_gets_the_price_without_interest_and_pays_the_partners(fake):
    extra = {"interest": 60, "instalments": 12, "shares": SHARES}
    fake.sell(300, ago(1), fee=Decimal("30.70"), extra=extra)
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (300, Decimal("30.70"), 110)
    assert (payment.payment_id, payment.order_id) == ("HP0000000001", "HP0000000001")
    assert (payment.affiliate, payment.updated_at) == ("Affiliate", None)


def test_interest_stays_out_where_the_fee_has_no_base(fake):
    fake.sell(300, ago(1), extra={"interest": 60, "instalments": 12, "without": ["hotmart_fee"]})
    [payment] = read(fake)
    assert (payment.amount, payment.currency, payment.fee) == (300, "BRL", None)


def test_the_producers_share_is_evidence_and_changes_no_figure(fake):
    fake.sell(300, ago(1), fee=Decimal(30), extra={"shares": SHARES, "withheld": 7})
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (300, 30, 110)
    assert (payment.gateway_net, payment.net_currency) == (153, "BRL")


def test_a_sale_abroad_is_worth_what_hotmart_converted_it_to(fake):
    extra = {"abroad": ("PYG", 7900), "interest": 158_000, "shares": SHARES}
    fake.sell(200, ago(1), fee=Decimal("20.30"), extra=extra)
    [payment] = read(fake)
    assert (payment.amount, payment.currency, payment.gateway_net) == (200, "USD", None)
    assert (payment.fee, payment.fee_currency) == (Decimal("20.30"), "USD")
    assert (payment.commission, payment.commission_currency) == (110, "USD")


def test_with_no_commissions_a_fee_is_in_reais_at_home_and_in_dollars_abroad(fake):
    fake.sell(200, ago(1), fee=Decimal(20))
    fake.sell(200, ago(1), fee=Decimal(20), extra={"abroad": ("PYG", 7900), "interest": 158_000})
    fake.intercept = lambda request: request.path.endswith("commissions") and Response({}, 404)
    home, abroad = read(fake)
    assert (home.fee_currency, home.gateway_net) == ("BRL", None)
    assert (abroad.amount, abroad.currency, abroad.fee_currency) == (1_580_000, "PYG", "USD")


def test_the_instalments_of_a_purchase_are_one_order_on_the_day_of_the_first_paid(fake, duck_shop):
    for days, number, status in ((80, 1, "failed"), (65, 1, "paid"), (35, 2, "paid")):
        fake.sell(90, ago(days), status=status, extra={"instalment": number, "instalments": 6})
    fake.sell(70, ago(5), customer="b@example.com", extra={"instalment": 1, "instalments": 6})
    duck_shop.connect(fake, since=ago(81).date())
    duck_shop.sync()
    total = duck_shop.total()
    assert (total["orders"], total["net_revenue"]) == (2, "250.00")
    assert total["renewal_revenue"] == "0.00"
    day = ago(65).date()
    assert duck_shop.total(first_day=day, last_day=day)["net_revenue"] == "180.00"


@pytest.mark.parametrize("extra", [{"instalments": 12}, {"instalment": 1}, {"recurrence": 1}])
def test_buying_the_same_thing_twice_is_two_orders(fake, extra):
    for _ in range(2):
        fake.sell(90, ago(1), extra=extra)
    assert [payment.order_id for payment in read(fake)] == ["HP0000000001", "HP0000000002"]


def test_a_checkouts_later_items_are_bumps_of_its_first(fake):
    for item in ("C2", "C1", "C10"):
        fake.sell(20, ago(1), extra={"code": f"HP77{item}"})
    fake.sell(20, ago(1), extra={"code": "HP78C2", "recurrence": 4})
    assert [(one.kind, one.parent_order_id) for one in read(fake)] == [
        ("bump", "HP77C1"),
        (None, None),
        ("bump", "HP77C1"),
        ("renewal", None),
    ]


@pytest.mark.parametrize(("role", "earned"), SHARES)
def test_a_partners_own_account_earns_its_commission(fake, role, earned):
    fake.sell(300, ago(1), fee=Decimal(30), extra={"role": role, "shares": SHARES})
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (earned, 0, 0)
    assert payment.gateway_net is None


@pytest.mark.parametrize("shares", [[], [("COPRODUCER", 20), ("COPRODUCER", 30)]])
def test_a_partners_share_is_never_guessed(fake, shares):
    fake.sell(300, ago(1), extra={"role": "COPRODUCER", "shares": shares})
    with pytest.raises(BadRecordError, match="COPRODUCER"):
        read(fake)


def test_missing_commissions_are_a_warning(fake):
    fake.sell(300, ago(1))
    fake.intercept = lambda request: request.path.endswith("commissions") and Response({}, 404)
    run = Run(fake)
    assert [payment.commission for payment in run.payments.values()] == [None]
    assert "commissions" in run.source.warnings[0]


def test_tracking_codes_and_renewals_come_through(fake):
    tracking = {"source": "fb", "source_sck": "bio", "external_code": "x1"}
    fake.sell(50, ago(1), extra={"recurrence": 1, "purchase": {"tracking": tracking}})
    fake.sell(50, ago(1), extra={"recurrence": 2})
    first, second = read(fake)
    assert (first.src, first.sck, first.xcod) == ("fb", "bio", "x1")
    assert (first.kind, second.kind) == (None, "renewal")


def test_partial_refunds_count_as_paid_and_every_run_warns_of_them(fake):
    for _ in range(2):
        fake.sell(200, ago(40), refunded=Decimal(50))
    run = Run(fake)
    assert {(one.status, one.refunded_amount) for one in run.payments.values()} == {("paid", None)}
    [warning] = run.source.warnings
    assert "2 sales, worth 400.00 BRL, such as HP0000000001" in warning


@pytest.mark.parametrize("needs_url", [False, True])
def test_the_secret_is_in_a_url_only_if_hotmart_accepts_nothing_else(fake, needs_url):
    fake.sell(100, ago(1))
    fake.intercept = lambda request: needs_url and request.form and Response({}, 401)
    assert len(read(fake)) == 1
    assert any(SECRET in request.url for request in fake.requests) == needs_url


def test_a_query_that_times_out_is_split_down_to_a_day(fake):
    for days in (1, 10, 19):
        fake.sell(100, ago(days))

    def time_out_over(days):
        def intercept(request):
            span = int(request.query.get("end_date", 0)) - int(request.query.get("start_date", 0))
            return span > days * 86_400_000 and Response({}, 502)

        fake.intercept = intercept

    time_out_over(11)
    assert len(read(fake)) == 3
    time_out_over(0)
    with pytest.raises(PassingError, match="502"):
        read(fake, days=3)
