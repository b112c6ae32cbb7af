"""Kiwify's public API and its webhook. It shows no partial refund.

A sale's `extra` may hold `interest`, `partners` (shares by account), and `sale` or `payment` for
fields to send as they are.
"""

import hmac
from datetime import UTC, datetime, timedelta, timezone

from tests.fakes.server import SECRET, FakeGateway, Response, encode

ACCOUNT = "Acc0unt1"
STATUSES = {
    "pending": "waiting_payment",
    "failed": "refused",
    "disputed": "refund_requested",
    "charged_back": "chargedback",
}
EVENTS = {
    "pending": "pix_created",
    "failed": "order_rejected",
    "refunded": "order_refunded",
    "charged_back": "chargeback",
}
METHODS = {"card": "credit_card", "other": "paypal"}
FILTERS = {
    *("start_date", "end_date", "updated_at_start_date", "updated_at_end_date"),
    *("status", "payment_method", "product_id", "affiliate_id"),
    *("view_full_sale_details", "page_size", "page_number"),
}
BRASILIA = timezone(timedelta(hours=-3))


class FakeKiwify(FakeGateway):
    source_type = "kiwify"

    def __init__(self):
        super().__init__()
        self.tokens = set()  # those still valid

    def settings(self):
        return {
            "account": ACCOUNT,
            "client_id_env": "KIWIFY_CLIENT_ID",
            "client_secret_env": "KIWIFY_CLIENT_SECRET",
        }

    def secrets(self):
        return {"KIWIFY_CLIENT_ID": "kiwify-client", "KIWIFY_CLIENT_SECRET": SECRET}

    def is_data_page(self, request):
        return request.path == "/v1/sales"

    def payment_id(self, sale):
        return f"Ab{sale.number:05}"

    def uuid(self, sale):
        return f"0a1b2c3d-0000-4000-8000-{sale.number:012}"

    def answer(self, request):
        if (request.method, request.path) == ("POST", "/v1/oauth/token"):
            if request.form != {"client_id": "kiwify-client", "client_secret": SECRET}:
                return Response({"message": "Invalid client"}, 400)
            self.tokens.add(token := f"kiwify-token-{len(self.requests)}")
            return Response({"access_token": token, "expires_in": 86400})
        if request.headers.get("authorization", "").removeprefix("Bearer ") not in self.tokens:
            return Response({"message": "Invalid token"}, 401)
        if request.headers.get("x-kiwify-account-id") != ACCOUNT:
            return Response({"message": "No access to this account"}, 403)
        if request.method != "GET" or not self.is_data_page(request):
            return Response({"message": "Not found"}, 404)
        return self._list(request.query)

    def event(self, sale):
        def minute(time):
            return f"{time.astimezone(BRASILIA):%F %H:%M}"

        others = [share for one, share in sale.extra.get("partners", {}).items() if one != ACCOUNT]
        own = sale.amount - sale.fee - sum(others)
        stores = [("producer", own), *(("coproducer", share) for share in others)]
        is_paid = sale.status not in ("pending", "failed")
        return {
            "order_id": self.uuid(sale),
            "order_ref": self.payment_id(sale),
            "order_status": STATUSES.get(sale.status, sale.status),
            "webhook_event_type": EVENTS.get(sale.status, "order_approved"),
            "payment_method": METHODS.get(sale.method, sale.method),
            "sale_type": "producer",
            "created_at": minute(sale.created_at),
            "updated_at": minute(sale.updated_at),
            "approved_date": minute(sale.created_at) if is_paid else None,
            "refunded_at": minute(sale.updated_at) if sale.status == "refunded" else None,
            "Product": {"product_id": "p1", "product_name": "Course"},
            "Customer": {"full_name": "Ana", "email": sale.customer},
            "Commissions": {
                "charge_amount": int((sale.amount + sale.extra.get("interest", 0)) * 100),
                "product_base_price": int(sale.amount * 100),
                "product_base_price_currency": "BRL",
                "kiwify_fee": int(sale.fee * 100),
                "kiwify_fee_currency": "BRL",
                "commissioned_stores": [
                    {"type": kind, "custom_name": kind.title(), "value": str(int(share * 100))}
                    for kind, share in stores
                ],
                "currency": "BRL",
                "my_commission": int(own * 100),
            },
            "TrackingParameters": {
                "src": None,
                "utm_source": "FB" if sale.utm_campaign else None,
                "utm_campaign": sale.utm_campaign,
            },
            "access_url": "https://members.example.com/?token=signs-the-buyer-in",
        }

    def sign(self, event, secret):
        body = encode(event)
        signature = hmac.new(secret.encode(), body, "sha1").hexdigest()
        return {"content": body, "params": {"signature": signature}}

    def _list(self, query):
        if unknown := query.keys() - FILTERS:
            return Response({"message": f"{min(unknown)} is not allowed"}, 400)
        if missing := {"start_date", "end_date"} - query.keys():
            return Response({"message": f"{min(missing)} is required"}, 400)
        if query.get("view_full_sale_details", "true") not in ("true", "false"):
            return Response({"message": "view_full_sale_details must be a boolean"}, 400)
        number, size = int(query.get("page_number", 1)), int(query.get("page_size", 10))
        if number < 1 or not 1 <= size <= 100:
            return Response({"message": "No such page"}, 400)
        start, end = _time(query["start_date"]), _time(query["end_date"])
        if not timedelta(0) <= end - start <= timedelta(days=90):
            return Response({"message": "At most 90 days"}, 400)
        size = min(size, self.page_size)
        if number > 100:
            return Response({"message": "Internal error"}, 500)
        changed_from = _time(query.get("updated_at_start_date", "2000-01-01"))
        changed_to = _time(query.get("updated_at_end_date", "2100-01-01"))
        found = [
            sale
            for sale in reversed(self.sales)
            if start <= sale.created_at < end and changed_from <= sale.updated_at < changed_to
        ]
        is_full = query.get("view_full_sale_details") == "true"
        data = [self._render(sale, is_full) for sale in found[(number - 1) * size :][:size]]
        pagination = {"count": len(found), "page_number": number, "page_size": size}
        return Response({"pagination": pagination, "data": data})

    def _render(self, sale, is_full):
        extra = sale.extra
        net = int((sale.amount - sale.fee) * 100)
        is_paid = sale.status not in ("pending", "failed")
        shown = {
            "id": self.uuid(sale),
            "reference": self.payment_id(sale),
            "type": "product",
            "status": STATUSES.get(sale.status, sale.status),
            "payment_method": METHODS.get(sale.method, sale.method),
            "created_at": _iso(sale.created_at),
            "updated_at": _iso(sale.updated_at),
            "net_amount": net,
            "currency": "BRL",
            "product": {"id": "p1", "name": "Course"},
            "customer": {"id": f"c{sale.number}", "email": sale.customer},
        }
        if is_full:
            source = "FB" if sale.utm_campaign else None
            shown["tracking"] = {"utm_source": source, "utm_campaign": sale.utm_campaign}
            shown["sale_type"] = "producer"
            shown["approved_date"] = _iso(sale.created_at) if is_paid else None
            shown["refunded_at"] = _iso(sale.updated_at) if sale.status == "refunded" else None
            shown["revenue_partners"] = [
                {"account_id": account, "net_amount_split": int(share * 100)}
                for account, share in extra.get("partners", {}).items()
            ]
            shown["payment"] = {
                "charge_amount": int((sale.amount + extra.get("interest", 0)) * 100),
                "charge_currency": "BRL",
                "product_base_price": int(sale.amount * 100),
                "product_base_currency": "BRL",
                "fee": int(sale.fee * 100),
                "net_amount": net,
                "settlement_amount": int((sale.amount + extra.get("interest", 0)) * 100),
                "settlement_currency": "BRL",
                **extra.get("payment", {}),
            }
        return shown | extra.get("sale", {})


def _time(text):
    """The least helpful reading of a date: its first moment in Brasília, at either end."""
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=BRASILIA)


def _iso(time):
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
