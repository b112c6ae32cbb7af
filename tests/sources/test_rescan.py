"""What holds for every gateway that is read by creation time."""

from copy import deepcopy
from decimal import Decimal

import pytest

from netroas.support.errors import BadRecordError, SourceError
from netroas.support.secrets import mask
from tests.fakes.asaas import FakeAsaas
from tests.fakes.hotmart import FakeHotmart
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.pagarme import FakePagarme
from tests.fakes.server import SECRET, Response, ago
from tests.sources.reading import Run, read


@pytest.fixture(params=[FakeHotmart, FakeKiwify, FakePagarme, FakeAsaas])
def fake(request):
    with request.param() as fake:
        yield fake


@pytest.mark.parametrize("status", ["refunded", "charged_back"])
def test_an_ordinary_run_finds_a_late_reversal_just_as_the_sweep_does(fake, status):
    sale = fake.sell(200, ago(100), fee=Decimal(9), utm_campaign="Spring|1201")
    fake.sell(50, ago(100))
    fake.change(sale, status=status)
    ordinary, key = Run(fake), fake.payment_id(sale)
    assert {key: one.status for key, one in ordinary.payments.items()} == {key: status}
    assert ordinary.payloads.items() <= Run(fake, 120).payloads.items()


def test_nothing_from_before_since_is_loaded(fake):
    fake.refund(fake.sell(200, ago(12)))
    kept = fake.sell(100, ago(8))
    fake.refund(kept)
    assert list(Run(fake, since=ago(10).date()).payments) == [fake.payment_id(kept)]


def test_a_sale_that_leaves_a_list_mid_scan_hides_no_other(fake):
    sales = [fake.sell(100, ago(2)) for _ in range(7)]
    first_listed = sales[0] if fake.source_type == "hotmart" else sales[-1]

    def drop_after_first_page(request):
        query = request.query
        is_second = "2" in (query.get("page"), query.get("page_number")) or "page_token" in query
        is_second |= query.get("offset") == "3"
        if fake.is_data_page(request) and is_second and first_listed in fake.sales:
            fake.sales.remove(first_listed)

    fake.intercept = drop_after_first_page
    assert len(read(fake)) == 7
    assert len(fake.sales) == 6


def test_a_page_without_its_list_is_an_error_and_not_an_empty_window(fake):
    fake.intercept = lambda request: fake.is_data_page(request) and Response({"message": "Hello"})
    with pytest.raises(SourceError, match="no list"):
        read(fake)


def test_a_throttled_call_is_tried_again(fake):
    fake.sell(100, ago(1))
    refusals = [Response({}, 429), Response({}, 429, {"RateLimit-Reset": "0"})]
    fake.intercept = lambda request: fake.is_data_page(request) and refusals and refusals.pop()
    assert len(read(fake)) == 1
    assert not refusals


def test_a_wrong_credential_names_its_variable(fake):
    right = fake.secrets()
    [name] = [name for name, value in right.items() if value == SECRET]
    fake.secrets = lambda: right | {name: "a-wrong-credential"}
    with pytest.raises(SourceError, match=name):
        read(fake)


def test_every_credential_in_a_header_is_masked(fake):
    read(fake)
    headers = [request.headers for request in fake.requests]
    sent = {one.get("authorization") or one.get("access_token") for one in headers} - {None}
    assert {mask(value).split()[-1] for value in sent} == {"***"}


@pytest.mark.parametrize("fake", [FakeHotmart, FakeKiwify], indirect=True)
def test_a_token_is_reused_until_it_is_refused_and_then_renewed(fake):
    for _ in range(7):
        fake.sell(100, ago(1))
    fake.intercept = lambda request: fake.tokens.clear() if len(fake.requests) == 3 else None
    assert len(read(fake)) == 7
    assert sum(request.method == "POST" for request in fake.requests) == 2


def spoilt(record):
    """Copies of a record, each with one value missing or of the wrong shape."""
    for name, value in record.items():
        inner = spoilt(value) if isinstance(value, dict) else []
        for wrong in (None, "?", [7], *inner):
            yield deepcopy(record) | {name: wrong}


def test_a_malformed_record_is_extracted_and_at_worst_rejected(fake):
    fake.sell(100, ago(1), refunded=Decimal(10), utm_campaign="Spring")

    def spoil(request):
        reply = fake.answer(request)
        if fake.is_data_page(request):
            rows = reply.body.get("items") or reply.body.get("data") or []
            rows += [None, "text", {}, *spoilt(rows[0])] if rows else []
        return reply

    fake.intercept = spoil
    run = Run(fake, 1.5)
    rejected = 0
    for raw in run.raws:
        try:
            list(run.source.normalise(raw.payload))
        except BadRecordError:
            rejected += 1
    assert rejected > 10
    assert sum(key.startswith("no-id-") for key in run.payloads) >= 4
