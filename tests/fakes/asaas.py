"""Asaas's v3 API and webhook. A sale's `extra` holds fields to send as they are."""

import re
from zlib import crc32
from zoneinfo import ZoneInfo

from tests.fakes.server import SECRET, FakeGateway, Response, encode

STATUSES = {
    "pending": "PENDING",
    "failed": "OVERDUE",
    "paid": "RECEIVED",
    "disputed": "CHARGEBACK_REQUESTED",
    "refunded": "REFUNDED",
    "charged_back": "REFUNDED",
}
CHARGEBACKS = {"disputed": "REQUESTED", "charged_back": "DONE"}
METHODS = {"card": "CREDIT_CARD", "pix": "PIX", "boleto": "BOLETO", "other": "TRANSFER"}
_DATES = ("dateCreated", "paymentDate", "estimatedCreditDate", "dueDate")
RANGES = {f"{field}[{bound}]" for field in _DATES for bound in ("ge", "le")}
FILTERS = {
    "payments": {
        *("offset", "limit", "status", "billingType", "customer", "externalReference"),
        *("installment", "subscription", "anticipated", "paymentDate", *RANGES),
    },
    "customers": {"offset", "limit", "name", "email", "cpfCnpj", "groupName", "externalReference"},
}
LISTABLE = {
    *("PENDING", "RECEIVED", "CONFIRMED", "OVERDUE", "RECEIVED_IN_CASH", "AWAITING_RISK_ANALYSIS"),
    *("REFUNDED", "REFUND_REQUESTED", "REFUND_IN_PROGRESS", "DUNNING_REQUESTED"),
    *("CHARGEBACK_REQUESTED", "CHARGEBACK_DISPUTE", "AWAITING_CHARGEBACK_REVERSAL"),
    "DUNNING_RECEIVED",
}
BRASILIA = ZoneInfo("America/Sao_Paulo")


class FakeAsaas(FakeGateway):
    source_type = "asaas"
    has_tracking = False

    def settings(self):
        return {"token_env": "ASAAS_TOKEN"}

    def secrets(self):
        return {"ASAAS_TOKEN": SECRET}

    def is_data_page(self, request):
        return request.path == "/v3/payments"

    def payment_id(self, sale):
        return f"pay_C{sale.number}"

    def answer(self, request):
        if request.headers.get("access_token") != SECRET:
            return _error(401, "invalid_access_token")
        if request.method != "GET" or request.body or "user-agent" not in request.headers:
            return _error(403, "forbidden")
        name, query = request.path.removeprefix("/v3/"), request.query
        if unknown := query.keys() - FILTERS.get(name, set()):
            return _error(400, f"invalid_{min(unknown)}")
        if query.get("status", "PENDING") not in LISTABLE:
            return _error(400, "invalid_status")
        if not all(re.fullmatch(r"\d{4}-\d\d-\d\d", query[key]) for key in RANGES & query.keys()):
            return _error(400, "invalid_date")
        if not 1 <= int(query.get("limit", 10)) <= 100:
            return _error(400, "invalid_limit")
        if name == "payments":
            payments = (self._payment(sale) for sale in reversed(self.sales))
            return self._page([one for one in payments if _matches(one, query)], query)
        emails = dict.fromkeys(sale.customer for sale in self.sales)
        customers = [{"id": _customer_id(email), "email": email} for email in emails]
        if name == "customers":
            return self._page(customers, query)
        found = [one for one in customers if name == f"customers/{one['id']}"]
        return Response(found[0]) if found else _error(404, "not_found")

    def event(self, sale):
        payment = self._payment(sale)
        card = {"creditCardNumber": "4444", "creditCardToken": "charges-the-card"}
        return {
            "id": f"evt_{payment['status']}&{sale.number}",
            "event": f"PAYMENT_{payment['status']}",
            "dateCreated": f"{sale.updated_at.astimezone(BRASILIA):%F %T}",
            "payment": {"object": "payment", **payment, "creditCard": card},
        }

    def sign(self, event, secret):
        return {"content": encode(event), "headers": {"asaas-access-token": secret}}

    def _page(self, found, query):
        offset, limit = (
            int(query.get("offset", 0)),
            min(int(query.get("limit", 10)), self.page_size),
        )
        more = {"hasMore": offset + limit < len(found), "totalCount": len(found)}
        return Response({**more, "limit": limit, "offset": offset, "data": found[offset:][:limit]})

    def _payment(self, sale):
        created, updated = (t.astimezone(BRASILIA) for t in (sale.created_at, sale.updated_at))
        # The only time that a sale has for a late payment is that of its last change.
        paid = updated if sale.status == "paid" and not sale.refunded else created
        paid_on = None if sale.status in ("pending", "failed") else f"{paid:%F}"
        refund = {"dateCreated": f"{updated:%F %T}", "status": "DONE", "value": sale.refunded}
        chargeback = {"status": CHARGEBACKS.get(sale.status), "disputeStartDate": f"{updated:%F}"}
        return {
            "id": self.payment_id(sale),
            "customer": _customer_id(sale.customer),
            "status": STATUSES.get(sale.status, sale.status),
            "billingType": METHODS[sale.method],
            "value": sale.amount,
            "netValue": sale.amount - sale.fee,
            "dateCreated": f"{created:%F}",
            "dueDate": f"{created:%F}",
            "confirmedDate": paid_on,
            "paymentDate": paid_on,
            "installment": None,
            "externalReference": None,
            "deleted": False,
            "chargeback": chargeback if sale.status in CHARGEBACKS else None,
            "refunds": [refund] if sale.refunded else None,
            **sale.extra,
        }


def _matches(payment, query):
    for name, value in query.items():
        field, _, bound = name.partition("[")
        own = payment.get(field)
        if bound and not (own and (own >= value if bound == "ge]" else own <= value)):
            return False
        if field in ("status", "subscription", "installment") and own != value:
            return False
    return True


def _customer_id(email):
    return f"cus_{crc32(str(email).encode())}"


def _error(status, code):
    return Response({"errors": [{"code": code, "description": code.replace("_", " ")}]}, status)
