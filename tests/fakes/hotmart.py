"""Hotmart's sales API, and its webhook 2.0.0.

A sale's `extra` may hold `interest`, `instalments`, `role`, `shares` (pairs), `code`, `recurrence`
(a subscription's charge), `instalment` (a purchase's), `abroad` (the buyer's currency, and its
units to a dollar; the sale's own money is then dollars), `withheld` (from the net, unexplained),
`without` (fields left out), and `purchase` for fields to send as they are.
"""

from base64 import b64encode

from tests.fakes.server import SECRET, FakeGateway, Response, encode

STATUSES = {
    "pending": "WAITING_PAYMENT",
    "failed": "CANCELLED",
    "paid": "APPROVED",
    "disputed": "PROTESTED",
    "refunded": "REFUNDED",
    "charged_back": "CHARGEBACK",
}
FILTERS = {
    *STATUSES.values(),
    *("STARTED", "PRINTED_BILLET", "PROCESSING_TRANSACTION", "UNDER_ANALISYS", "PRE_ORDER"),
    *("OVERDUE", "COMPLETE", "PARTIALLY_REFUNDED", "EXPIRED", "NO_FUNDS", "BLOCKED"),
}
METHODS = {"card": "CREDIT_CARD", "pix": "PIX", "boleto": "BILLET", "other": "PAYPAL"}
# An event's name, and the status in it.
EVENTS = {
    "pending": ("BILLET_PRINTED", "BILLET_PRINTED"),
    "failed": ("CANCELED", "CANCELED"),
    "paid": ("APPROVED", "APPROVED"),
    "complete": ("COMPLETE", "COMPLETED"),
    "disputed": ("PROTEST", "DISPUTE"),
    "refunded": ("REFUNDED", "REFUNDED"),
    "charged_back": ("CHARGEBACK", "CHARGEBACK"),
}
SALES = "/payments/api/v1/sales/"
NUMBERS = {"max_results", "product_id", "start_date", "end_date"}
EVERYWHERE = {*NUMBERS, "page_token", "transaction", "transaction_status"}
PARAMETERS = {
    "history": {
        *EVERYWHERE,
        *("sales_source", "buyer_name", "buyer_email", "payment_type", "offer_code"),
        "commission_as",
    },
    "commissions": {*EVERYWHERE, "commission_as"},
    "price/details": {*EVERYWHERE, "payment_type"},
}


class FakeHotmart(FakeGateway):
    source_type = "hotmart"

    def __init__(self):
        super().__init__()
        self.tokens = set()  # those still valid

    def settings(self):
        return {"client_id_env": "HOTMART_CLIENT_ID", "client_secret_env": "HOTMART_CLIENT_SECRET"}

    def secrets(self):
        return {"HOTMART_CLIENT_ID": "hotmart-client", "HOTMART_CLIENT_SECRET": SECRET}

    def is_data_page(self, request):
        return request.path == SALES + "history"

    def payment_id(self, sale):
        return sale.extra.get("code", f"HP{sale.number:010}")

    def answer(self, request):
        authorisation = request.headers.get("authorization", "")
        if (request.method, request.path) == ("POST", "/security/oauth/token"):
            if authorisation != "Basic " + b64encode(f"hotmart-client:{SECRET}".encode()).decode():
                return _error(401, "unauthorized")
            if (request.form | request.query).get("grant_type") != "client_credentials":
                return _error(400, "invalid_parameter")
            self.tokens.add(token := f"H4sI%2Bhotmart-token-{len(self.requests)}%3D")
            return Response({"access_token": token, "token_type": "bearer", "expires_in": 86400})
        if authorisation.removeprefix("Bearer ") not in self.tokens:
            return _error(401, "token_expired")
        render = {
            SALES + "history": self._history,
            SALES + "commissions": self._commissions,
            SALES + "price/details": self._price,
        }.get(request.path)
        if not render or request.method != "GET":
            return _error(404, "not_found")
        query = request.query
        if (
            query.keys() - PARAMETERS[request.path.removeprefix(SALES)]
            or query.get("transaction_status", "APPROVED") not in FILTERS
            or not all(query[name].isdigit() for name in NUMBERS & query.keys())
            or int(query.get("max_results", 10)) > 500
        ):
            return _error(400, "invalid_parameter")
        found = [sale for sale in self.sales if self._matches(sale, query)]
        start = int(query.get("page_token", "at0")[2:])
        end = start + min(self.page_size, int(query.get("max_results", 10)))
        info = {"total_results": len(found), "results_per_page": end - start}
        if end < len(found):
            info["next_page_token"] = f"at{end}"
        return Response({"items": [render(sale) for sale in found[start:end]], "page_info": info})

    def event(self, sale):
        """As captured ones do, it lists only Hotmart's commission and the account's own."""
        name, status = EVENTS.get(sale.status, (sale.status, sale.status))
        listed, extra = self._history(sale), sale.extra
        api, role = listed["purchase"], extra.get("role", "PRODUCER")
        own = next(one for one in self._commissions(sale)["commissions"] if one["source"] == role)
        code = api["price"]["currency_code"]
        purchase = {
            **{field: api[field] for field in ("transaction", "order_date", "payment", "offer")},
            "approved_date": api.get("approved_date"),
            "status": status,
            "price": {"value": api["hotmart_fee"]["base"], "currency_value": code},
            "full_price": {"value": api["price"]["value"], "currency_value": code},
            "order_bump": {"is_order_bump": False},
            "is_funnel": False,
        }
        if "recurrency_number" in api:
            purchase["recurrence_number"] = api["recurrency_number"]
        if sale.utm_campaign:
            purchase["origin"] = {"sck": api["tracking"]["source_sck"]}
        if role == "AFFILIATE":
            del purchase["price"], purchase["full_price"]
        has_affiliate = "AFFILIATE" in dict(extra.get("shares", []))
        return {
            "id": f"e-{sale.number}-{name}",
            "creation_date": int(sale.updated_at.timestamp() * 1000),
            "event": f"PURCHASE_{name}",
            "version": "2.0.0",
            "data": {
                "product": listed["product"],
                "buyer": {"email": sale.customer, "name": "Ana"},
                "affiliates": [{"affiliate_code": "Q1" * has_affiliate, "name": "Affiliate"}],
                "commissions": [
                    {**own["commission"], "source": "MARKETPLACE", "value": sale.fee},
                    {**own["commission"], "source": role},
                ],
                "purchase": purchase,
            },
        }

    def sign(self, event, secret):
        body = encode({**event, "hottok": secret})
        return {"content": body, "headers": {"X-HOTMART-HOTTOK": secret}}

    def _matches(self, sale, query):
        if "transaction" in query:
            return query["transaction"] == self.payment_id(sale)
        asked = query.get("transaction_status")
        # No filter names an unknown status. It comes with the approved, so that tests can meet it.
        status = _status(sale) if _status(sale) in FILTERS else "APPROVED"
        is_asked = status == asked if asked else status in ("APPROVED", "COMPLETE")
        return is_asked and int(query["start_date"]) <= _ms(sale) <= int(query["end_date"])

    def _history(self, sale):
        extra, base = sale.extra, self._price(sale)["base"]
        purchase = {
            "transaction": self.payment_id(sale),
            "status": _status(sale),
            "order_date": _ms(sale),
            "commission_as": extra.get("role", "PRODUCER"),
            "is_subscription": "recurrence" in extra,
            "price": base | {"value": base["value"] + extra.get("interest", 0)},
            "offer": {"code": "k2offer", "payment_mode": "UNIQUE_PAYMENT"},
            "payment": {
                "type": METHODS[sale.method],
                "installments_number": extra.get("instalments", 1),
            },
            "hotmart_fee": {
                "base": base["value"],
                "fixed": min(sale.fee, 1),
                "total": sale.fee,
                "currency_code": base["currency_code"],  # even where the total is dollars
            },
        }
        if number := extra.get("recurrence") or extra.get("instalment"):
            purchase["recurrency_number"] = number
        for name in extra.get("without", ()):
            del purchase[name]
        if sale.status not in ("pending", "failed"):
            purchase["approved_date"] = _ms(sale)
        if sale.utm_campaign:
            slots = ("FB", sale.utm_campaign, "", "", "")
            purchase["tracking"] = {"source_sck": "hQwK21wXxR".join(slots)}
        return {
            "product": {"id": 1000001, "name": "Course"},
            "buyer": {"ucode": f"u-{sale.number}", "email": sale.customer},
            "purchase": purchase | extra.get("purchase", {}),
        }

    def _commissions(self, sale):
        others = sale.extra.get("shares", [])
        taken = sale.fee + sum(value for _, value in others) + sale.extra.get("withheld", 0)
        shares = [("PRODUCER", sale.amount - taken), *others]
        paid_out_in = "USD" if "abroad" in sale.extra else "BRL"
        commissions = [
            {
                "source": source,
                "user": {"ucode": f"u-{source}", "name": source.title()},
                "commission": {"value": value, "currency_value": paid_out_in},
            }
            for source, value in shares
        ]
        return {"transaction": self.payment_id(sale), "commissions": commissions}

    def _price(self, sale):
        code, rate = sale.extra.get("abroad", ("BRL", 1))
        base = {"value": sale.amount * rate, "currency_code": code}
        return {"transaction": self.payment_id(sale), "base": base}


def _status(sale):
    if sale.status == "paid" and sale.refunded:
        return "PARTIALLY_REFUNDED"
    return STATUSES.get(sale.status, sale.status)


def _ms(sale):
    return int(sale.created_at.timestamp() * 1000)


def _error(status, name):
    return Response({"error": name, "error_description": name.replace("_", " ")}, status)
