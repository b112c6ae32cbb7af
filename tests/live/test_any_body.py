"""No authentic body, whatever its shape, is refused, vanishes, or holds up those behind it."""

import json
from contextlib import ExitStack
from copy import deepcopy
from decimal import Decimal
from functools import reduce
from itertools import count
from operator import getitem
from random import Random

import pytest
from msgspec import Raw

from netroas.records import Payment
from netroas.records.values import epoch
from netroas.sources import SOURCE_TYPES, source_class
from netroas.sources.webhooks import WebhookSource
from netroas.support.errors import BadRecordError
from tests.fakes.server import encode
from tests.live.checkouts import CHECKOUTS, as_json, dumps
from tests.live.gateways import POINTING, PUSHING, connect, sell
from tests.live.hooks import SECRET, order, take_webhooks

BODIES = 20  # of each source, and others on each engine
ODD = [
    *(None, True, False, "", " ", [], {}, [None], [[]], [{}], {"": {}}, {"0": "x", "a": [1]}),
    *(0, -1, -0.0, 0.1 + 0.2, 1e-30, 1e308, 2**63, 10**400, 99999999999999, -99999999999999),
    *("999999999999.9999999", "999999999999.99", "-999999999999.99"),
    *(Decimal("1e999999999"), Decimal("1e-999999999"), Random(0).randbytes(10_000).hex()),
    *("1e999999999", "1E+3", "0e-999999", "NaN", "sNaN", "-Infinity", "1_0", "1.234,56", "²", "٣"),
    *("\0", "a\0b", "\\u0000", "\ud800", "\U0001f4b8", "{0} {x!r} %s $a", "'; --"),
    *("0000-00-00 00:00:00", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999999-23:59"),
    *("2026-02-30", "2026-03-01", "2026-W09-7", "2026-03-01T12:00:00+03:00:01", "1980-01-01"),
    *("2026-03-01T12:00:00.1234567891Z", "2099-12-31 23:59:59", "01/03/2026 12:00", 1772366400000),
    *(reduce(lambda inner, _: [{"a": inner}], range(depth), 1) for depth in (20, 100)),
]


class Checkout:
    def __init__(self, shop, name, sale, request):
        self.name, self._sale, self.request, self._numbers = name, sale, request, count()
        take_webhooks(shop, name, name)

    def sell(self):
        """A new paid sale's id, and the body that tells of it."""
        code = f"{self.name}-{next(self._numbers)}"
        return code, self._sale(code)


class Gateway:
    def __init__(self, shop, fake):
        self.name, self._fake = fake.source_type, fake
        connect(shop, fake, name=self.name)

    def sell(self):
        sale = sell(self._fake, utm_campaign="Spring|1201")
        self._event = json.loads(encode(self._fake.event(sale)))
        return self._fake.payment_id(sale), self._event

    def request(self, body):
        if self.name == "mercado_pago":  # which signs no body
            return self._fake.sign(self._event, SECRET) | {"content": as_json(body)["content"]}
        return self._fake.sign({key: Raw(dumps(value)) for key, value in body.items()}, SECRET)


@pytest.fixture
def senders(shop):
    pushed = (
        lambda code: json.loads(order(code)["content"]),
        lambda body: as_json(body, x_api_token=SECRET),
    )
    with ExitStack() as stack:
        yield [
            *(
                Checkout(shop, name, *own)
                for name, own in {"order_api": pushed, **CHECKOUTS}.items()
            ),
            *(Gateway(shop, stack.enter_context(kind())) for kind in (*PUSHING, *POINTING)),
        ]


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for name in value if isinstance(value, dict) else range(len(value)):
            yield (*path, name)
            yield from paths_in(value[name], (*path, name))


def spoiled(body, random):
    body = deepcopy(body)
    for _ in range(random.choice((1, 1, 1, 3))):
        *path, name = random.choice(list(paths_in(body)))
        place = reduce(getitem, path, body)
        if random.random() < 0.05:
            del place[name]
        else:
            place[name] = deepcopy(random.choice(ODD))
    return body


def watch_for_silence(monkeypatch, source_type, silent):
    """An event must give a sale, a reason to leave it out, or an error."""
    sales_in = source_class(source_type).sales_in

    def watched(source, event):
        found = list(sales_in(source, event))
        if not found:
            silent.append((source_type, event))
        return iter(found)

    monkeypatch.setattr(source_class(source_type), "sales_in", watched)


def test_any_body_ends_as_a_sale_left_out_or_rejected(shop, senders, receiver, monkeypatch):
    hooked = {name for name in SOURCE_TYPES if issubclass(source_class(name), WebhookSource)}
    assert {sender.name for sender in senders} == hooked
    silent, last = [], set()
    for name in hooked:
        watch_for_silence(monkeypatch, name, silent)
    hooks = receiver(shop).hold()
    for sender in senders:
        random = Random(f"{sender.name} {bool(shop.database)}")
        for _ in range(BODIES):
            body = spoiled(sender.sell()[1], random)
            assert hooks.post(sender.name, **sender.request(body)) == 200, body
        code, body = sender.sell()
        assert hooks.post(sender.name, **sender.request(body)) == 200
        last.add((sender.name, code))
    hooks.wait_until_loaded()

    assert silent == []
    assert last <= set(
        shop.sql("select source, payment_id from gold.sales where net_revenue = 200")
    )
    unaccounted = """
        select payload from bronze.records
        where error is null and id not in (select record_id from silver.sale_versions)
    """
    assert shop.sql(unaccounted) == []
    assert shop.total()["orders"] > len(senders)
    assert "no_rejected_rows" in shop.failed_checks()


@pytest.mark.parametrize("field", ["amount", "fee", "commission", "gateway_net"])
def test_money_that_no_column_could_hold_is_rejected_by_itself(field):
    with pytest.raises(BadRecordError, match="is not an amount"):
        Payment(payment_id="1", status="paid", currency="BRL", **{field: Decimal(10**12)})


@pytest.mark.parametrize("value", [Decimal("1e999999999"), 2**63, "NaN", [1]])
def test_a_time_of_any_size_is_rejected_at_once(value):
    with pytest.raises(BadRecordError, match="is not a time"):
        epoch(value)
