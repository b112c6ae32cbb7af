"""Shopify's Admin GraphQL orders and webhook. A sale's `extra` overrides fields of the order."""

import hmac
import re
from base64 import b64encode
from datetime import UTC, datetime, timedelta

from tests.fakes.server import SECRET, FakeGateway, Response, encode, now

CLIENT_ID = "app-client-id"
GRANTED_TOKEN = "shpat_granted-0123456789"
STATUSES = {
    "pending": "PENDING",
    "failed": "VOIDED",
    "paid": "PAID",
    "disputed": "PAID",
    "refunded": "REFUNDED",
    "charged_back": "PAID",
}
DISPUTES = {"disputed": "UNDER_REVIEW", "charged_back": "LOST"}
GATEWAYS = {"card": "shopify_payments", "pix": "Pix", "boleto": "Boleto", "other": "manual"}

# A part of the Admin schema 2026-07: each type's fields, and the type of those that are objects.
MONEY = {"amount": None, "currencyCode": None}
BAG = {"shopMoney": MONEY, "presentmentMoney": MONEY}
TRANSACTION = {
    **dict.fromkeys(("id", "kind", "status", "gateway", "paymentId", "processedAt", "test")),
    "amountSet": BAG,
    "fees": {"amount": MONEY, "taxAmount": MONEY, "type": None},
}
VISIT = {
    **dict.fromkeys(("landingPage", "referrerUrl", "occurredAt")),
    "utmParameters": dict.fromkeys(("source", "medium", "campaign", "content", "term")),
}
PAGE_INFO = dict.fromkeys(("hasNextPage", "endCursor"))
LINE = {
    **dict.fromkeys(("id", "sku", "name", "title", "quantity", "currentQuantity")),
    **dict.fromkeys(("originalUnitPriceSet", "discountedTotalSet"), BAG),
}
ORDER = {
    "lineItems": {"nodes": LINE, "pageInfo": PAGE_INFO},
    **dict.fromkeys(("id", "name", "test", "createdAt", "updatedAt", "cancelledAt", "email")),
    **dict.fromkeys(("displayFinancialStatus", "paymentGatewayNames")),
    **dict.fromkeys(("totalPriceSet", "totalReceivedSet", "totalRefundedSet"), BAG),
    "customAttributes": dict.fromkeys(("key", "value")),
    "disputes": dict.fromkeys(("id", "status", "initiatedAs")),
    "transactions": TRANSACTION,
    "customerJourneySummary": {"ready": None, "firstVisit": VISIT, "lastVisit": VISIT},
}
QUERY_ROOT = {
    "orders": {"nodes": ORDER, "pageInfo": PAGE_INFO},
    "order": ORDER,
    "currentAppInstallation": {"accessScopes": {"handle": None}},
}


def selection_of(query):
    """What a query asks for, in the shape of the schema above."""
    query, *fragments = re.sub(r"\([^)]*\)", "", query).split("fragment ")
    for fragment in fragments:
        name, fields = re.fullmatch(r"(\w+) on \w+\s*{(.*)}\s*", fragment, re.DOTALL).groups()
        query = query.replace(f"...{name}", fields)
    levels = [{}]
    for name, opens in re.findall(r"(\w+|})\s*({?)", query):
        if name == "}":
            levels.pop()
        elif opens:
            levels.append(levels[-1].setdefault(name, {}))
        else:
            levels[-1][name] = None
    return levels[0]["query"]


def undefined(selection, schema):
    for name, inner in selection.items():
        if name not in schema or (inner is None) != (schema[name] is None):
            yield name
        elif inner:
            yield from undefined(inner, schema[name])


def selected(value, selection):
    if isinstance(value, list):
        return [selected(each, selection) for each in value]
    if not (selection and isinstance(value, dict)):
        return value
    return {name: selected(value.get(name), inner) for name, inner in selection.items()}


def stamp(time):
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def bag(amount):
    return {"shopMoney": {"amount": str(amount), "currencyCode": "BRL"}}


def line(sku, name, quantity, amount, left=None):
    """For a sale's `extra["lineItems"]`."""
    counts = {"quantity": quantity, "currentQuantity": quantity if left is None else left}
    return {"sku": sku, "name": name, **counts, "discountedTotalSet": bag(amount)}


def transaction(kind, amount, at, status="SUCCESS", fee=None, payment_id=None):
    fees = [{"amount": bag(fee)["shopMoney"]}] if fee else []
    rest = {"processedAt": stamp(at), "paymentId": payment_id}
    return {"kind": kind, "status": status, "amountSet": bag(amount), "fees": fees, **rest}


class FakeShopify(FakeGateway):
    source_type = "shopify"
    scopes = ("read_orders", "read_all_orders")
    paging_stop = 25_000

    def settings(self):
        return {"account": "my-shop", "token_env": "SHOPIFY_TOKEN"}

    def secrets(self):
        return {"SHOPIFY_TOKEN": SECRET, "APP_ID": CLIENT_ID, "APP_SECRET": SECRET}

    def payment_id(self, sale):
        return str(1000 + sale.number)

    def is_data_page(self, request):
        return b"orders(" in request.body

    def answer(self, request):
        if request.path == "/admin/oauth/access_token":
            keys = {"client_id": CLIENT_ID, "client_secret": SECRET}
            if request.form != {"grant_type": "client_credentials", **keys}:
                return Response({"error": "invalid_client"}, 400)
            return Response({"access_token": GRANTED_TOKEN, "expires_in": 86_399})
        if request.path != "/admin/api/2026-07/graphql.json":
            return Response({"errors": "Not Found"}, 404)
        if request.headers.get("x-shopify-access-token") not in (SECRET, GRANTED_TOKEN):
            return Response({"errors": "[API] Invalid API key or access token"}, 401)
        selection = selection_of(request.json["query"])
        if name := next(undefined(selection, QUERY_ROOT), None):
            return Response({"errors": [{"message": f"Field '{name}' doesn't exist"}]})
        connections = re.findall(r"(?:orders|lineItems)\b(?:\(first:(\d+))?", request.json["query"])
        if not all(size and int(size) <= 250 for size in connections):
            return Response({"errors": [{"message": "You must provide first, at most 250"}]})
        if self.is_data_page(request):
            return self._orders(request.json["variables"], selection)
        if "order" in selection:
            return self._one(request.json, selection)
        scopes = [{"handle": scope} for scope in self.scopes]
        return Response({"data": {"currentAppInstallation": {"accessScopes": scopes}}})

    def event(self, sale):
        order = self._order(sale)
        return {
            "id": 7000 + sale.number,
            "admin_graphql_api_id": order["id"],
            "name": order["name"],
            "test": False,
            "financial_status": order["displayFinancialStatus"].lower(),
            "total_price": str(sale.amount),
            "email": sale.customer,
        }

    def sign(self, event, secret, topic="orders/updated"):
        body = encode(event)
        signature = b64encode(hmac.new(secret.encode(), body, "sha256").digest()).decode()
        headers = {"X-Shopify-Hmac-Sha256": signature, "X-Shopify-Topic": topic}
        return {"content": body, "headers": headers}

    def _one(self, request, selection):
        is_declared = re.match(
            r"query\(\$id:ID!(,\$after:String)?\){order\(id:\$id\)", request["query"]
        )
        asked = request["variables"].get("id", "")
        if not (is_declared and re.fullmatch(r"gid://shopify/Order/\d+", asked)):
            return Response({"errors": [{"message": "Variable $id of type ID! is invalid"}]})
        orders = (self._order(sale, request["variables"].get("after")) for sale in self.sales)
        order = next((one for one in orders if one["id"] == asked), None)
        return Response({"data": selected({"order": order}, selection)})

    def _orders(self, variables, selection):
        since = datetime.fromisoformat(re.fullmatch(r"updated_at:>='(.+)'", variables["q"])[1])
        count, _, after = (variables.get("after") or "0 ").partition(" ")
        if int(count) >= self.paging_stop:
            return Response({"errors": [{"message": "Platform limit for pagination exceeded"}]})
        is_cut = "read_all_orders" not in self.scopes
        found = sorted(
            (position, sale)
            for sale in self.sales
            if sale.updated_at >= since
            and (position := f"{stamp(sale.updated_at)}/{sale.number:09}") > after
            and not (is_cut and sale.created_at < now() - timedelta(days=60))
        )
        page = found[: self.page_size]
        cursor = f"{int(count) + len(page)} {page[-1][0]}" if page else None
        orders = {
            "pageInfo": {"hasNextPage": len(found) > len(page), "endCursor": cursor},
            "nodes": [self._order(sale) for _, sale in page],
        }
        bucket = {"currentlyAvailable": 1900, "restoreRate": 100}
        cost = {"requestedQueryCost": 100, "throttleStatus": bucket}
        return Response(
            {"data": selected({"orders": orders}, selection), "extensions": {"cost": cost}}
        )

    def _order(self, sale, lines_after=None):
        lines, start = sale.extra.get("lineItems", []), int(lines_after or 0)
        end = start + self.page_size
        more = {"hasNextPage": end < len(lines), "endCursor": str(end)}
        received = 0 if sale.status in ("pending", "failed") else sale.amount
        refunded = sale.refunded or (sale.amount if sale.status == "refunded" else 0)
        status = STATUSES.get(sale.status, sale.status)
        is_partly_refunded = refunded and status == "PAID"
        transactions = [transaction("SALE", received, sale.created_at, fee=sale.fee)] * bool(
            received
        )
        transactions += [transaction("REFUND", refunded, sale.updated_at)] * bool(refunded)
        dispute = {"id": "1", "status": DISPUTES.get(sale.status), "initiatedAs": "CHARGEBACK"}
        visit = {"landingPage": None, "utmParameters": {"campaign": sale.utm_campaign}}
        return {
            "id": f"gid://shopify/Order/{7000 + sale.number}",
            "name": f"#{self.payment_id(sale)}",
            "test": False,
            "createdAt": stamp(sale.created_at),
            "updatedAt": stamp(sale.updated_at),
            "cancelledAt": None,
            "displayFinancialStatus": "PARTIALLY_REFUNDED" if is_partly_refunded else status,
            "email": sale.customer,
            "paymentGatewayNames": [GATEWAYS[sale.method]],
            "customAttributes": [],
            "disputes": [dispute] if dispute["status"] else [],
            "totalPriceSet": bag(sale.amount),
            "totalReceivedSet": bag(received),
            "totalRefundedSet": bag(refunded),
            "transactions": transactions,
            "customerJourneySummary": {"ready": True, "lastVisit": sale.utm_campaign and visit},
            **sale.extra,
            "lineItems": {"nodes": lines[start:end], "pageInfo": more},
        }
