"""Stripe's lists, its event feed and its webhook.

A sale's `extra` may hold `charge` and `intent` (fields to override; `charge=None` for an intent
that has none), `session` (its fields), `invoice` (its fields, for a sale of a subscription),
and the lists `refunds` and `disputes`. Parameters and versions are those of Stripe's Python SDK.
"""

from datetime import timedelta

from tests.fakes.server import SECRET, FakeGateway, Response, encode, now

DISPUTES = {"disputed": "needs_response", "charged_back": "lost"}
CAPTURED = ("paid", "disputed", "refunded", "charged_back")
VERSION = "2026-12-16.endive"
PAGING = {"limit", "starting_after", "ending_before", "expand[]"}
PAGING |= {f"created[{bound}]" for bound in ("gt", "gte", "lt", "lte")}
# Each list's filters, with the field that each one tests.
FILTERS = {
    "charges": {"payment_intent": "payment_intent"},
    "payment_intents": {},
    "refunds": {"charge": "charge"},
    "disputes": {"charge": "charge"},
    "checkout/sessions": {"payment_intent": "payment_intent", "subscription": "subscription"},
    "invoices": {"subscription": "parent.subscription_details.subscription"},
    "invoice_payments": {
        "invoice": "invoice",
        "payment[type]": "payment.type",
        "payment[payment_intent]": "payment.payment_intent",
    },
    "events": {"types[]": "type"},
}
EXPANDABLE = {
    "charges": ("balance_transaction", "payment_intent"),
    "refunds": ("balance_transaction",),
    "invoice_payments": ("payment.payment_intent",),
}


def cents(amount):
    return int(amount * 100)


def seconds(time):
    return int(time.timestamp())


def moved(amount, fee, currency="brl", **more):
    """A balance transaction."""
    money = {"amount": amount, "fee": fee, "net": amount - fee, "currency": currency}
    return {"id": "txn_0", **money, **more}


def billed(reason, subscription="sub_1", **metadata):
    """A subscription's invoice."""
    details = {"subscription": subscription, "metadata": metadata}
    parent = {"type": "subscription_details", "subscription_details": details}
    return {"billing_reason": f"subscription_{reason}", "parent": parent}


def value_at(row, path):
    for name in path.split("."):
        row = (row or {}).get(name)
    return row["id"] if isinstance(row, dict) else row


def collapsed(row, path):
    name, _, rest = path.partition(".")
    if not isinstance(row.get(name), dict):
        return row
    return row | {name: collapsed(row[name], rest) if rest else row[name]["id"]}


def error(status, message):
    return Response({"error": {"type": "invalid_request_error", "message": message}}, status)


class FakeStripe(FakeGateway):
    source_type = "stripe"
    # The lists that a restricted key may not read.
    withheld = ()

    def settings(self):
        return {"token_env": "STRIPE_TOKEN"}

    def secrets(self):
        return {"STRIPE_TOKEN": SECRET}

    def payment_id(self, sale):
        return f"ch_{sale.number:06}"

    def is_data_page(self, request):
        return request.path in ("/v1/charges", "/v1/events")

    def answer(self, request):
        if request.headers.get("authorization") != f"Bearer {SECRET}":
            return error(401, "Invalid API Key provided")
        if request.headers.get("stripe-version") != VERSION:
            return error(400, "Invalid Stripe API version")
        if not 1 <= int(request.query.get("limit", 10)) <= 100:
            return error(400, "Invalid limit")
        if ("payment[type]" in request.query) != ("payment[payment_intent]" in request.query):
            return error(400, "Missing required param: payment[type]")
        if len(request.query_lists.get("types[]", ())) > 20:
            return error(400, "You may pass at most 20 types")
        renderers = {
            "charges": self._charges,
            "payment_intents": self._intents,
            "refunds": self._refunds,
            "disputes": self._disputes,
            "checkout/sessions": self._sessions,
            "invoices": self._invoices,
            "invoice_payments": self._invoice_payments,
            "events": self._events,
        }
        name = request.path.removeprefix("/v1/")
        name, object_id = (name, None) if name in renderers else name.rpartition("/")[::2]
        if name not in renderers:
            return error(404, "Unrecognized request URL")
        if name in self.withheld:
            return error(403, "The provided key does not have the required permissions")
        allowed = {"expand[]"} if object_id else PAGING | set(FILTERS[name])
        if unknown := set(request.query) - allowed:
            return error(400, f"Received unknown parameter: {min(unknown)}")
        expandable = {("" if object_id else "data.") + path for path in EXPANDABLE.get(name, ())}
        if unknown := set(request.query_lists.get("expand[]", ())) - expandable:
            return error(400, f"This property cannot be expanded ({min(unknown)})")
        rows = [row for sale in self.sales for row in renderers[name](sale)]
        if object_id is None:
            return self._page(name, request, rows)
        found = [self._expanded(name, row, request, "") for row in rows if row["id"] == object_id]
        return Response(found[0]) if found else error(404, f"No such object: {object_id}")

    def event(self, sale):
        subject = (self._charges(sale) or self._intents(sale))[0]
        kind = "charge.succeeded" if "object" in subject else "payment_intent.requires_action"
        for path in EXPANDABLE["charges"]:
            subject = collapsed(subject, path)
        if refunds := self._refunds(sale):
            kind, subject = "refund.created", refunds[-1]
        if disputes := self._disputes(sale):
            kind, subject = "charge.dispute.updated", disputes[-1]
        return {
            "id": f"evt_{sale.number}_{seconds(sale.updated_at)}",
            "object": "event",
            "type": kind,
            "created": seconds(sale.updated_at),
            "livemode": True,
            "data": {"object": subject},
        }

    def sign(self, event, secret, at=None):
        from stripe import WebhookSignature

        body = encode(event)
        header = WebhookSignature.generate_signature_header(
            body.decode(), secret, at and seconds(at)
        )
        return {"content": body, "headers": {"Stripe-Signature": header}}

    def _page(self, name, request, rows):
        query, asked = request.query, request.query_lists
        filters = {path: asked[key] for key, path in FILTERS[name].items() if key in asked}
        start, end = int(query.get("created[gte]", 0)), int(query.get("created[lt]", 2**40))
        rows = sorted(rows, key=lambda row: row["created"])[::-1]
        if "starting_after" in query:
            rows = rows[[row["id"] for row in rows].index(query["starting_after"]) + 1 :]
        rows = [
            row
            for row in rows
            if start <= row["created"] < end
            and all(value_at(row, path) in values for path, values in filters.items())
        ]
        size = min(int(query.get("limit", 10)), self.page_size)
        data = [self._expanded(name, row, request, "data.") for row in rows[:size]]
        return Response({"object": "list", "has_more": len(rows) > size, "data": data})

    def _expanded(self, name, row, request, prefix):
        for path in EXPANDABLE.get(name, ()):
            if prefix + path not in request.query_lists.get("expand[]", ()):
                row = collapsed(row, path)
        return row

    def _charges(self, sale):
        if (overrides := sale.extra.get("charge", {})) is None:
            return []
        is_captured, amount = sale.status in CAPTURED, cents(sale.amount)
        standing = [each for each in self._refunds(sale) if each["status"] != "failed"]
        refunded = sum(each["amount"] for each in standing)
        transaction = moved(amount, cents(sale.fee), id=f"txn_{sale.number}")
        charge = {
            "id": self.payment_id(sale),
            "object": "charge",
            "created": seconds(sale.created_at),
            "livemode": True,
            "status": "succeeded" if is_captured else sale.status,
            "captured": is_captured,
            "currency": "brl",
            "amount": amount,
            "amount_captured": amount if is_captured else 0,
            "amount_refunded": refunded,
            "refunded": 0 < amount <= refunded,
            "disputed": bool(self._disputes(sale)),
            "billing_details": {"email": sale.customer},
            "payment_method_details": {"type": "link" if sale.method == "other" else sale.method},
            "metadata": {},
            "receipt_url": f"https://pay.example.com/receipts/{len(self.requests)}",
            "payment_intent": self._intents(sale)[0],
            "balance_transaction": transaction if is_captured else None,
        }
        return [charge | overrides]

    def _intents(self, sale):
        has_charge = sale.extra.get("charge", {}) is not None
        waiting = "processing" if has_charge else "requires_action"
        unpaid = {"pending": waiting, "failed": "requires_payment_method"}
        intent = {
            "id": f"pi_{sale.number:06}",
            "created": seconds(sale.created_at),
            "livemode": True,
            "status": unpaid.get(sale.status, "succeeded"),
            "amount": cents(sale.amount),
            "currency": "brl",
            "client_secret": f"pi_{sale.number:06}_secret_for_the_browser",
            "latest_charge": self.payment_id(sale) if has_charge else None,
            "payment_method_types": [sale.method],
            "metadata": {"utm_campaign": sale.utm_campaign} if sale.utm_campaign else {},
        }
        return [intent | sale.extra.get("intent", {})]

    def _sessions(self, sale):
        session = {
            "id": f"cs_{sale.number}",
            "created": seconds(sale.created_at - timedelta(hours=20)),
            "payment_intent": f"pi_{sale.number:06}",
        }
        if "invoice" in sale.extra:
            subscription = value_at(sale.extra["invoice"], FILTERS["invoices"]["subscription"])
            session |= {"payment_intent": None, "subscription": subscription}
        return [session | sale.extra["session"]] if "session" in sale.extra else []

    def _invoices(self, sale):
        invoice = {
            "id": f"in_{sale.number}",
            "created": seconds(sale.created_at - timedelta(hours=1)),
            "total": cents(sale.amount),
            "customer_email": sale.customer,
            "hosted_invoice_url": f"https://invoice.example.com/{len(self.requests)}",
        }
        return [invoice | sale.extra["invoice"]] if "invoice" in sale.extra else []

    def _invoice_payments(self, sale):
        payment = {
            "id": f"inpay_{sale.number}",
            "created": seconds(sale.created_at),
            "invoice": f"in_{sale.number}",
            "status": "paid" if sale.status in CAPTURED else "open",
            "payment": {"type": "payment_intent", "payment_intent": self._intents(sale)[0]},
        }
        return [payment] if "invoice" in sale.extra and sale.amount else []

    def _refunds(self, sale):
        amount = sale.refunded or (sale.amount if sale.status == "refunded" else 0)
        implied = [{"amount": cents(amount)}] if amount else []
        return self._movements(sale, "re", "succeeded", sale.extra.get("refunds", implied))

    def _disputes(self, sale):
        implied = [{"amount": cents(sale.amount - sale.refunded)}] * (sale.status in DISPUTES)
        status = DISPUTES.get(sale.status)
        return self._movements(sale, "dp", status, sale.extra.get("disputes", implied))

    def _movements(self, sale, prefix, status, movements):
        common = {"charge": self.payment_id(sale), "created": seconds(sale.updated_at)}
        return [
            {"id": f"{prefix}_{sale.number}_{number}", "status": status, **common, **movement}
            for number, movement in enumerate(movements)
        ]

    def _events(self, sale):
        happenings = [("refund.updated", sale.updated_at, each) for each in self._refunds(sale)]
        for dispute in self._disputes(sale):
            happenings.append(("charge.dispute.updated", sale.updated_at, dispute))
        charges = self._charges(sale)
        if charges and not happenings and sale.updated_at != sale.created_at:
            happenings.append(("charge.updated", sale.updated_at, charges[0]))
        if charges:
            happenings.append(("charge.succeeded", sale.created_at, charges[0]))
        elif sale.status == "failed":
            intent = self._intents(sale)[0]
            happenings.append(("payment_intent.payment_failed", sale.updated_at, intent))
        return [
            {
                "id": f"evt_{sale.number}_{number}",
                "type": kind,
                "created": seconds(time),
                # Only the references: the rest is frozen in time, and must not be trusted.
                "data": {"object": {key: body[key] for key in ("id", "charge") if key in body}},
            }
            for number, (kind, time, body) in enumerate(happenings)
            if time > now() - timedelta(days=30)
        ]
