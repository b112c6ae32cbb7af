"""The gateways that have both an API and a webhook, and their exports of the fakes' sales."""

from datetime import UTC, timedelta
from decimal import Decimal

import pytest

from netroas.records import LeftOut
from netroas.sources.base import Raw
from netroas.sources.webhooks import Delivery
from tests.fakes.asaas import FakeAsaas
from tests.fakes.hotmart import FakeHotmart
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.pagarme import FakePagarme
from tests.fakes.server import ago
from tests.fakes.shopify import FakeShopify
from tests.fakes.stripe import FakeStripe
from tests.live.hooks import SECRET
from tests.sources.reading import source_for

TEST, NO_SALE = "a test event", "an event of no sale"
PUSHING = (FakeHotmart, FakeKiwify, FakeAsaas)
POINTING = (FakeStripe, FakeMercadoPago, FakeShopify, FakePagarme)


def serving(*kinds):
    """A fixture of this fake, or of each of these."""

    @pytest.fixture(params=kinds, ids=lambda kind: kind.source_type)
    def fixture(request):
        with request.param() as fake:
            yield fake

    return fixture


def yesterday(minutes=0):
    return ago(1).replace(hour=10, minute=0, second=20, microsecond=0) + timedelta(minutes=minutes)


def sell(fake, amount=200, **details):
    """Each to another buyer, or a sale could be taken for a bump."""
    usual = {"fee": Decimal("20.47"), "customer": f"buyer{len(fake.sales) + 1}@example.com"}
    return fake.sell(amount, details.pop("at", yesterday()), **usual | details)


def connect(shop, fake, **settings):
    shop.connect(fake, webhook_secret_env="HOOK", **{"since": ago(5).date(), **settings})
    shop.keep_secrets(HOOK=SECRET)


def send(hooks, fake, *events):
    """Deliver these events, or those of these sales, and wait until they are loaded."""
    for event in events:
        body = event if isinstance(event, dict) else fake.event(event)
        assert hooks.post(**fake.sign(body, SECRET)) == 200
    hooks.wait_until_loaded()


def told(fake, event, request=None, **settings):
    """What one event means, with no server or database: its records, or why it is left out."""
    source = source_for(fake, **settings)
    with source.resources:
        if source.fetches_sales:
            source.connect()
        kept = source.event_of(delivery_of(request or fake.sign(event, SECRET)))
        found = []
        for sale in source.sales_in(kept):
            if isinstance(sale, LeftOut):
                found.append(sale.reason)
            else:
                read = source.normalise if isinstance(sale, Raw) else source.normalise_event
                found += read(sale.payload)
    return found


def delivery_of(request):
    headers = {name.lower(): value for name, value in request.get("headers", {}).items()}
    return Delivery(headers, request.get("params", {}), request["content"])


def stored(shop, columns):
    """By payment id, with money as text."""
    rows = shop.sql(f"select payment_id, {columns} from gold.sales")
    assert len({row[0] for row in rows}) == len(rows), rows
    return {
        key: tuple(f"{value:.2f}" if isinstance(value, Decimal) else value for value in values)
        for key, *values in rows
    }


def export(fake, sales, payment_id=None):
    """Of paid sales."""
    rows = [EXPORTS[type(fake)](sale, (payment_id or fake.payment_id)(sale)) for sale in sales]
    return "\n".join(",".join(map(str, line)) for line in [rows[0], *(r.values() for r in rows)])


def _hotmart(sale, code):
    return {
        "Código da transação": code,
        "Status da transação": "Aprovado",
        "Data da transação": f"{sale.created_at:%d/%m/%Y %T}",
        "Produto": "Course",
        "Email do(a) Comprador(a)": sale.customer,
        "Moeda de compra": "BRL",
        "Faturamento bruto (sem impostos)": f"{sale.amount:.2f}",
        "Taxa de processamento": sale.fee,
        "Faturamento líquido": sale.amount - sale.fee,
        "Método de pagamento": "Cartão de Crédito",
    }


def _kiwify(sale, code):
    return {
        "ID da venda": code,
        "Status": sale.status,
        "Produto": "Course",
        "Email": sale.customer,
        "Pagamento": "mastercard",
        "Moeda": "BRL",
        "Preço base do produto": sale.amount,
        "Taxas": sale.fee,
        "Valor líquido": sale.amount - sale.fee,
        "Data de Criação": f"{sale.created_at:%d/%m/%Y %T}",
        "Data de Atualização": f"{sale.updated_at:%d/%m/%Y %T}",
    }


def _stripe(sale, code):
    return {
        "id": code,
        "Created date (UTC)": f"{sale.created_at.astimezone(UTC):%F %T}",
        "Amount": f"{sale.amount:.2f}",
        "Amount Refunded": "0.00",
        "Currency": "brl",
        "Captured": "true",
        "Converted Amount": f"{sale.amount:.2f}",
        "Converted Currency": "brl",
        "Fee": sale.fee,
        "Status": "Paid",
        "Customer Email": sale.customer,
        "PaymentIntent ID": f"pi_{sale.number:06}",
    }


def _mercado_pago(sale, code):
    return {
        "SOURCE_ID": code,
        "PAYMENT_METHOD_TYPE": "credit_card",
        "TRANSACTION_TYPE": "SETTLEMENT",
        "TRANSACTION_AMOUNT": f"{sale.amount:.2f}",
        "TRANSACTION_CURRENCY": "BRL",
        "TRANSACTION_DATE": sale.created_at.isoformat(timespec="milliseconds"),
        "FEE_AMOUNT": -sale.fee,
        "SETTLEMENT_NET_AMOUNT": sale.amount - sale.fee,
    }


def _shopify(sale, code):
    return {
        "Name": f"#{code}",
        "Email": sale.customer,
        "Financial Status": "paid",
        "Currency": "BRL",
        "Total": f"{sale.amount:.2f}",
        "Created at": f"{sale.created_at:%F %T %z}",
        "Lineitem name": "Course",
        "Id": 7000 + sale.number,
    }


EXPORTS = {
    FakeHotmart: _hotmart,
    FakeKiwify: _kiwify,
    FakeStripe: _stripe,
    FakeMercadoPago: _mercado_pago,
    FakeShopify: _shopify,
}
