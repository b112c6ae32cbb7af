"""Requests as Monetizze, Cakto, Hubla and Perfect Pay send them, with invented values.

Each `*_sale` is a body: 200.00 by Pix at 23:30 of 1 March in Brasília, of which the checkout keeps
20.00, an affiliate 60.00 and the producer 120.00. Each `*_request` proves one as its vendor does.
"""

import hashlib
import hmac
import json
import re
import time
from urllib.parse import urlencode

from tests.live.hooks import SECRET

PRODUCT_KEY = "d166bc9efec4b99953fa17aa5912d000"
UTMS = {"utm_source": "FB", "utm_campaign": "Spring|1201"}
NO_UTMS = dict.fromkeys(UTMS)


def dumps(body):
    """With a `Decimal` as a number, whatever its size."""
    return re.sub(r'"<decimal (.*?)>"', r"\1", json.dumps(body, default="<decimal {}>".format))


def as_json(body, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return {
        "content": dumps(body).encode(),
        "headers": {"content-type": "application/json", **headers},
    }


def as_form(body):
    """As PHP's http_build_query does it, which leaves nulls out."""

    def fields(value, key):
        if isinstance(value, dict | list):
            for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from fields(inner, f"{key}[{name}]" if key else name)
        elif value is not None:
            yield key, int(value) if isinstance(value, bool) else value

    return {
        "content": urlencode(list(fields(body, "")), errors="replace").encode(),
        "headers": {"content-type": "application/x-www-form-urlencoded"},
    }


def monetizze_sale(code="700001", status="paid", venda=(), **fields):
    number, name = {
        "pending": (1, "Aguardando pagamento"),
        "paid": (2, "Finalizada"),
        "failed": (3, "Cancelada"),
        "refunded": (4, "Devolvida"),
        "disputed": (5, "Bloqueada"),
    }.get(status, (8, status))
    return {
        "venda": {
            "codigo": code,
            "dataInicio": "2026-03-01 23:30:00",
            "dataFinalizada": None if number in (1, 3) else "2026-03-01 23:31:00",
            "meioPagamento": "Monetizze",
            "formaPagamento": "Pix",
            "status": name,
            "valor": "200.00",
            "valorRecebido": "120.00",
            "onebuyclick": "0",
            "venda_upsell": None,
            "frete": "0.00",
            "src": "",
            **UTMS,
            **dict(venda),
        },
        "produto": {"codigo": "145000", "chave": PRODUCT_KEY, "nome": "Course"},
        "produtos": [{"chave": PRODUCT_KEY, "nome": "Course", "valor": "200.00", "principal": "1"}],
        "comprador": {"nome": "Ana Conceição", "email": "ana@example.com"},
        "tipoEvento": {"codigo": number, "descricao": name},
        "tipoPostback": {"codigo": 2, "descricao": "Produtor"},
        "comissoes": [
            {"refAfiliado": "", "nome": "Monetizze", "tipo_comissao": "Sistema", "valor": "20.00"},
            {"refAfiliado": "", "nome": "Pat", "tipo_comissao": "Produtor", "valor": "120.00"},
            {"refAfiliado": "Q1", "nome": "Bo", "tipo_comissao": "Último Clique", "valor": "60.00"},
        ],
        "order_bump": 0,
        "ecommerce": False,
        **fields,
    }


def monetizze_request(body, secret=SECRET, encode=as_form):
    body = {**body, "chave_unica": secret}
    return encode({**body, "json": dumps(body)})


def cakto_order(code="700001", status="paid", **fields):
    own = {"pending": "waiting_payment", "failed": "refused", "disputed": "in_protest"}
    return {
        "id": code,
        "refId": f"R{code}",
        "status": {**own, "charged_back": "chargedback"}.get(status, status),
        "offer_type": "main",
        "parent_order": "",
        "checkoutUrl": "https://pay.cakto.com.br/a8BcHrY_1101000",
        "affiliate": "bo@example.com",
        "baseAmount": 250,
        "discount": "50.00",
        "charged_fees": "0.99",
        "amount": 200.99,
        "fees": 20.0,
        "paymentMethod": "pix",
        "pix": {"qrCode": "000201", "expirationDate": "2026-03-02 03:30:00.387619+00:00"},
        "customer": {"name": "Ana Conceição", "email": "ana@example.com", "docType": "cpf"},
        "product": {"id": "cd287b31", "name": "Course", "type": "unique"},
        "offer": {"id": "a8BcHrY", "name": "Oferta", "price": 250, "currency": "BRL"},
        "commissions": [
            {"user": "pat@example.com", "type": "producer", "totalAmount": 120.0},
            {"user": "bo@example.com", "type": "affiliate", "totalAmount": 60.0},
        ],
        "subscription": None,
        "subscription_period": None,
        "sck": None,
        **UTMS,
        "createdAt": "2026-03-01T23:30:00.596836-03:00",
        "paidAt": None if status in ("pending", "failed") else "2026-03-01T23:31:00.123456-03:00",
        "refundedAt": "2026-03-04T10:00:00.000000-03:00" if status == "refunded" else None,
        "chargedbackAt": "2026-03-20T10:00:00-03:00" if status == "charged_back" else None,
        **fields,
    }


def cakto_sale(code="700001", status="paid", **fields):
    events = {"pending": "pix_gerado", "failed": "purchase_refused", "refunded": "refund"}
    event = events.get(status, "purchase_approved")
    return {"event": event, "data": cakto_order(code, status, **fields)}


def cakto_request(body, secret=SECRET, age=0):
    request, now = as_json({**body, "secret": secret}), str(int(time.time()) - age)
    signed = hmac.new(secret.encode(), now.encode() + b"." + request["content"], hashlib.sha256)
    request["headers"] |= {
        "X-Cakto-Timestamp": now,
        "X-Cakto-Signature": f"v1={signed.hexdigest()}",
    }
    return request


def hubla_sale(code="700001", status="paid", after=None, products=None, **fields):
    """`after` has the statuses that came before, if they are not the usual ones."""
    own = {"pending": "unpaid", "failed": "canceled", "charged_back": "chargeback"}
    usual = {"pending": [], "failed": ["unpaid"], "paid": ["unpaid"]}
    history = [*(after or usual.get(status, ["unpaid", "paid"])), own.get(status, status)]
    steps = [{"status": s, "when": f"2026-03-02T02:3{n}:00.671Z"} for n, s in enumerate(history)]
    events = {"pending": "created", "paid": "payment_succeeded", "refunded": "refunded"}
    products = products or [{"name": "Course", "offers": [{"id": "o1", "isOrderBump": False}]}]
    invoice = {
        "id": code,
        "parentInvoiceId": None,
        "sellerId": "u-pat",
        "payer": {"firstName": "Ana", "lastName": "Conceição", "email": "ana@example.com"},
        "paymentMethod": "pix",
        "currency": "BRL",
        "type": "sell",
        "status": history[-1],
        "statusAt": steps,
        "amount": hubla_amount(20000),
        "receivers": hubla_receivers(2000, 12000, 6000),
        "paymentSession": {"ip": "192.0.2.1", "utm": {"source": "FB", "campaign": "Spring|1201"}},
        "saleDate": steps[0]["when"],
        "createdAt": steps[0]["when"],
        "modifiedAt": steps[-1]["when"],
        "version": len(steps),
        **fields,
    }
    return {
        "type": f"invoice.{events.get(status, 'status_updated')}",
        "version": "2.0.0",
        "event": {"product": products[0], "products": products, "invoice": invoice},
    }


def hubla_amount(price, interest=0):
    parts = {"subtotalCents": price + 5000, "discountCents": 5000, "installmentFeeCents": interest}
    return {**parts, "prorataCents": 0, "totalCents": price + interest}


def hubla_receivers(*cents, currency="BRL"):
    people = [("platform", "Hubla"), ("seller", "Pat"), ("affiliate", "Bo")]
    return [
        {
            "id": f"u-{name.lower()}",
            "name": name,
            "email": f"{name.lower()}@example.com",
            "role": role,
            "paysForFees": role == "seller",
            "totalCents": amount,
            "currency": currency,
        }
        for (role, name), amount in zip(people, cents, strict=False)
    ]


def hubla_request(body, secret=SECRET, sandbox="FALSE"):
    return as_json(body, x_hubla_token=secret, x_hubla_sandbox=sandbox, x_hubla_idempotency="n-1")


def perfect_pay_sale(code="700001", status="paid", **fields):
    number, name = {
        "pending": (1, "pending"),
        "paid": (2, "approved"),
        "disputed": (4, "in_mediation"),
        "failed": (5, "rejected"),
        "refunded": (7, "refunded"),
        "charged_back": (9, "charged_back"),
    }.get(status, (99, status))
    producer = {"affiliation_code": "PPA1", "affiliation_type_enum": 1, "name": "Pat"}
    affiliate = {"affiliation_code": "PPA2", "affiliation_type_enum": 5, "name": "Bo"}
    return {
        "code": code,
        "sale_amount": 200,
        "currency_enum": 1,
        "currency_enum_key": "BRL",
        "payment_method_enum": 0,
        "payment_type_enum": 7,
        "payment_format_enum_key": "regular",
        "original_code": None,
        "sale_status_enum": number,
        "sale_status_enum_key": name,
        "sale_status_detail": name,
        "date_created": "2026-03-01 23:30:00",
        "date_approved": None if number in (1, 5) else "2026-03-01 23:31:00",
        "product": {"code": "PPPB0001", "name": "Course", "guarantee": 7},
        "plan_itens": [],
        "customer": {"full_name": "Ana Conceição", "email": "ana@example.com"},
        "metadata": {"src": None, "sck": None, **UTMS, "ref": "PPA2"},
        "webhook_owner": "PPA1",
        "commission": [
            {**producer, "commission_amount": 120, "currency_enum": 1},
            {**affiliate, "commission_amount": 60.0, "currency_enum": 1},
            {"name": "PerfectPay", "commission_amount": 20, "affiliation_type_enum": 0},
        ],
        **fields,
    }


def perfect_pay_request(body, secret=SECRET, encode=as_json):
    return encode({"token": secret, **body})


CHECKOUTS = {
    "monetizze": (monetizze_sale, monetizze_request),
    "cakto": (cakto_sale, cakto_request),
    "hubla": (hubla_sale, hubla_request),
    "perfect_pay": (perfect_pay_sale, perfect_pay_request),
}
