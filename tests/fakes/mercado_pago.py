"""Mercado Pago's payments and webhook. A sale's `extra` overrides fields of the payment."""

import hmac
import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from tests.fakes.server import SECRET, FakeGateway, Response, encode, now

SELLER = 5550001
ZONE = timezone(timedelta(hours=-4))  # the API's own offset, which is not Brasília's
STATUSES = {
    "pending": ("pending", "pending_waiting_transfer"),
    "failed": ("cancelled", "expired"),
    "paid": ("approved", "accredited"),
    "disputed": ("in_mediation", "pending"),
    "refunded": ("refunded", "refunded"),
    "charged_back": ("charged_back", "settled"),
}
METHODS = {
    "card": ("visa", "credit_card"),
    "pix": ("pix", "bank_transfer"),
    "boleto": ("bolbradesco", "ticket"),
    "other": ("account_money", "account_money"),
}
TIMES = ("date_created", "date_last_updated", "date_approved", "money_release_date")
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}(Z|[+-]\d\d:\d\d)"
# The search's parameters in the vendor's OpenAPI file and reference, with their form and the
# cause of the error that another form gets.
PARAMETERS = {
    "sort": ("|".join(("id", *TIMES)), 1003),
    "criteria": ("asc|desc", 1004),
    "range": ("|".join(TIMES), None),
    "begin_date": (TIME, 1001),
    "end_date": (TIME, 1001),
    "limit": ("[1-9][0-9]?|100", None),
    "offset": ("[0-9]+", None),
}


def stamp(time):
    return time.astimezone(ZONE).isoformat(timespec="milliseconds")


def error(status, message, cause=None):
    causes = [{"code": cause, "description": message}] if cause else []
    body = {"status": status, "error": "bad_request", "message": message, "cause": causes}
    return Response(body, status)


def charge(name, original, refunded=0, payer="collector", payee="mp"):
    """An entry of `charges_details`."""
    amounts = {"original": Decimal(original), "refunded": Decimal(refunded)}
    return {"name": name, "accounts": {"from": payer, "to": payee}, "amounts": amounts}


class FakeMercadoPago(FakeGateway):
    source_type = "mercado_pago"
    max_offset = 10_000

    def settings(self):
        return {"token_env": "MP_TOKEN"}

    def secrets(self):
        return {"MP_TOKEN": SECRET}

    def payment_id(self, sale):
        return str(90_000_000_000 + sale.number)

    def is_data_page(self, request):
        return request.path == "/v1/payments/search"

    def answer(self, request):
        if request.headers.get("authorization") != f"Bearer {SECRET}":
            return error(401, "invalid access token")
        if request.path == "/users/me":
            return Response({"id": SELLER, "site_id": "MLB"})
        if self.is_data_page(request):
            return self._search(request.query)
        for sale in self.sales:
            if (request.method, request.url) == ("GET", f"/v1/payments/{self.payment_id(sale)}"):
                return Response(self._payment(sale))
        return error(404, "Payment not found", 2000)

    def event(self, sale):
        about = {"type": "payment", "data": {"id": self.payment_id(sale)}}
        return {"id": 12, "action": "payment.updated", "live_mode": True, **about}

    def sign(self, event, secret):
        """The SDK does not sign, so it is asked whether it would accept this."""
        from mercadopago.webhook.validator import WebhookSignatureValidator

        data_id, request_id, time = event["data"]["id"], "bb56a2f1-6aae", int(now().timestamp())
        manifest = f"id:{data_id};request-id:{request_id};ts:{time};"
        digest = hmac.new(secret.encode(), manifest.encode(), "sha256").hexdigest()
        headers = {"x-signature": f"ts={time},v1={digest}", "x-request-id": request_id}
        WebhookSignatureValidator.validate(*headers.values(), data_id, secret)
        query = {"data.id": data_id, "type": event["type"]}
        return {"content": encode(event), "headers": headers, "params": query}

    def _search(self, query):
        if unknown := set(query) - set(PARAMETERS):
            return error(400, f"unknown parameters: {sorted(unknown)}")
        for name, (form, cause) in PARAMETERS.items():
            if (name in query or name in ("sort", "criteria")) and not re.fullmatch(
                form, query.get(name, "")
            ):
                return error(400, f"invalid {name}", cause)
        begin, end = (datetime.fromisoformat(query[name]) for name in ("begin_date", "end_date"))
        offset, limit = (
            int(query.get("offset", 0)),
            min(int(query.get("limit", 30)), self.page_size),
        )
        if end - begin >= timedelta(days=365):
            return error(400, "the range must be under 365 days")
        if offset + limit > self.max_offset:
            return error(400, "too many rows", 1000)

        def time_of(sale, name):
            time = {"date_last_updated": sale.updated_at, "date_created": sale.created_at}[name]
            return time.replace(microsecond=time.microsecond // 1000 * 1000)

        found = [
            sale
            for sale in self.sales
            if begin <= time_of(sale, query["range"]) <= end
            and sale.created_at > now() - timedelta(days=365)
        ]
        if query["sort"] != "id":
            found.sort(key=lambda sale: (time_of(sale, query["sort"]), -sale.number))
        if query["criteria"] == "desc":
            found.reverse()
        paging = {"total": len(found), "limit": limit, "offset": offset}
        results = [self._payment(sale) for sale in found[offset : offset + limit]]
        return Response({"paging": paging, "results": results})

    def _payment(self, sale):
        status, detail = STATUSES.get(sale.status, (sale.status, sale.status))
        is_captured = sale.status not in ("pending", "failed")
        refunded = sale.refunded or (sale.amount if sale.status == "refunded" else 0)
        refund = {"amount": refunded, "status": "approved", "date_created": stamp(sale.updated_at)}
        fee = {"type": "mercadopago_fee", "fee_payer": "collector", "amount": sale.fee}
        return {
            "id": int(self.payment_id(sale)),
            "status": status,
            "status_detail": "partially_refunded" if refunded and status == "approved" else detail,
            "operation_type": "regular_payment",
            "live_mode": True,
            "collector_id": SELLER,
            "date_created": stamp(sale.created_at),
            "date_approved": stamp(sale.created_at) if is_captured else None,
            "date_last_updated": stamp(sale.updated_at),
            "payment_method_id": METHODS[sale.method][0],
            "payment_type_id": METHODS[sale.method][1],
            "currency_id": "BRL",
            "transaction_amount": sale.amount,
            "transaction_amount_refunded": refunded,
            "shipping_amount": 0,
            "transaction_details": {
                "total_paid_amount": sale.amount,
                "net_received_amount": sale.amount - sale.fee if is_captured else 0,
            },
            "fee_details": [fee] if is_captured else [],
            "charges_details": [charge("mercadopago_fee", sale.fee)],
            "point_of_interaction": {"type": "CHECKOUT"},
            "refunds": [refund] if refunded else [],
            "payer": {"id": "81", "email": sale.customer if is_captured else None},
            "external_reference": None,
            "metadata": {"utm_campaign": sale.utm_campaign} if sale.utm_campaign else {},
            **sale.extra,
        }
