from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.sources.base import Settings
from netroas.sources.gateways.kiwify import api as kiwify
from netroas.support.errors import BadRecordError, SourceError
from tests.fakes.kiwify import ACCOUNT, FakeKiwify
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
    with pytest.raises(SourceError, match="at least 301"):
        read(fake)


def test_the_amount_leaves_interest_out(fake):
    fake.sell(200, ago(1), fee=Decimal("20.47"), extra={"interest": 40})
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (200, Decimal("20.47"), 0)
    assert payment.gateway_net == Decimal("179.53")


def test_a_payment_goes_by_the_code_that_exports_show(fake):
    sale = fake.sell(200, ago(1))
    [payment] = read(fake)
    assert (payment.payment_id, payment.order_id) == ("Ab00001", fake.uuid(sale))


AFFILIATE = {"affiliate_commission": {"name": "Duda", "amount": 3000}}


@pytest.mark.parametrize(
    ("extra", "commission", "net"),
    [
        ({"partners": {ACCOUNT: 180}}, 0, 180),
        ({"partners": {"Other": 36, ACCOUNT: 126, "Third": 18}}, 54, 126),
        ({"partners": {"Other": 90}}, 90, 90),
        ({"partners": {"Other": 15}, "sale": AFFILIATE}, 45, 135),
        ({"partners": {"Other": 15}, "sale": AFFILIATE | {"net_amount": 15000}}, 45, 135),
        ({"sale": {"net_amount": 17000}}, 0, 170),  # a charge that nothing names is left to show
    ],
)
def test_only_what_others_are_listed_with_is_a_commission(fake, extra, commission, net):
    fake.sell(200, ago(1), fee=Decimal(20), extra=extra)
    [payment] = read(fake)
    assert (payment.commission, payment.gateway_net) == (commission, net)


def test_a_replay_tells_the_own_share_by_the_payload_or_the_settings_and_never_guesses(fake):
    fake.sell(200, ago(1), fee=Decimal(20), extra={"partners": {ACCOUNT: 135, "Other": 45}})
    run = Run(fake)
    [stored] = run.payloads.values()
    as_released = {name: value for name, value in stored.items() if name != "own_account"}
    unconfigured = kiwify.Kiwify(Settings(type="kiwify"), run.source.context)
    assert next(run.source.normalise(as_released)).commission == 45
    assert next(unconfigured.normalise(stored)).commission == 45
    with pytest.raises(BadRecordError, match="own share"):
        next(unconfigured.normalise(as_released))


@pytest.mark.parametrize(("two_cards", "amount"), [(False, 150), (True, 200)])
def test_a_lower_charge_is_a_discount_unless_two_cards_share_it(fake, two_cards, amount):
    extra = {"payment": {"charge_amount": 15000}, "sale": {"two_cards": two_cards}}
    fake.sell(200, ago(1), extra=extra)
    assert [payment.amount for payment in read(fake)] == [amount]


def test_a_foreign_sale_keeps_each_of_its_currencies(fake):
    abroad = {"charge_amount": 4000, "charge_currency": "USD", "settlement_currency": "USD"}
    named = {"net_amount": 2600, "affiliate_commission": {"name": "Partner", "amount": 1000}}
    fake.sell(200, ago(1), fee=Decimal(4), extra={"payment": abroad, "sale": named})
    [payment] = read(fake)
    assert (payment.amount, payment.currency) == (200, "BRL")
    assert (payment.fee, payment.fee_currency) == (4, "USD")
    assert (payment.commission, payment.commission_currency) == (10, "USD")
    assert (payment.gateway_net, payment.net_currency) == (26, "USD")


@pytest.mark.parametrize(
    ("sale", "partners", "earned"),
    [
        ({"sale_type": "affiliate", "net_amount": 6000}, {}, 60),
        ({"sale_type": "affiliate", **AFFILIATE}, {"Other": 15}, 30),
        ({"sale_type": "coproducer"}, {"Other": 135, ACCOUNT: 45}, 45),
    ],
)
def test_a_partners_own_account_earns_its_share(fake, sale, partners, earned):
    fake.sell(200, ago(1), fee=Decimal(20), extra={"sale": sale, "partners": partners})
    [payment] = read(fake)
    assert (payment.amount, payment.fee, payment.commission) == (earned, 0, 0)
    assert payment.gateway_net is None


def test_a_bump_names_its_parent_and_tracking_comes_through(fake):
    bump = {"type": "bump", "parent_order_id": "0000-a9"}
    fake.sell(20, ago(1), utm_campaign="Spring|1201", extra={"sale": bump})
    [payment] = read(fake)
    assert (payment.kind, payment.parent_order_id) == ("bump", "0000-a9")
    assert (payment.utm_source, payment.utm_campaign) == ("FB", "Spring|1201")


@pytest.mark.parametrize(
    ("amount", "fee", "seconds", "other", "kind"),
    [
        (27, "2.16", 3, {}, "bump"),
        (27, "2.16", -1, {}, "bump"),
        (297, "23.73", 0, {}, "bump"),  # dearer than the main sale
        (67, "5.35", 2, {}, "bump"),  # at the same price
        (27, "2.16", 300, {}, None),
        (27, "2.16", 3, {"method": "pix"}, None),
        (27, "2.16", 3, {"customer": "other@example.com"}, None),
        (67, "7.84", 12, {}, None),  # a second try
        (27, "4.65", 20, {}, None),  # checkouts of their own, each with the fixed fee
        (297, "26.22", 20, {}, None),
    ],
)
def test_an_unmarked_bump_is_told_by_its_time_and_fee(fake, amount, fee, seconds, other, kind):
    at = ago(1)
    fake.sell(67, at, fee=Decimal("7.84"))  # 7.99% + 2.49
    child = {"sale": {"parent_order_id": "anything"}}
    fake.sell(amount, at + timedelta(seconds=seconds), fee=Decimal(fee), extra=child, **other)
    second, first = read(fake)
    assert (first.kind, second.kind, second.parent_order_id) == (None, kind, None)


def test_a_bump_that_is_refunded_by_itself_stays_a_bump(fake, duck_shop):
    at = ago(20)
    fake.sell(67, at, fee=Decimal("7.84"))
    bump = fake.sell(27, at, fee=Decimal("2.16"))
    duck_shop.connect(fake, since=ago(30).date())
    duck_shop.sync()
    fake.refund(bump)
    duck_shop.sync()
    assert (duck_shop.total()["orders"], duck_shop.total()["refunds"]) == (1, "27.00")


def test_an_unpaid_boleto_stays_pending_as_in_an_export(fake):
    fake.sell(100, ago(15), status="pending", method="boleto")
    assert [payment.status for payment in read(fake)] == ["pending"]


def test_a_wrong_account_is_named(fake):
    with pytest.raises(SourceError, match="the account Other"):
        read(fake, account="Other")
