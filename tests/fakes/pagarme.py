"""Pagar.me's v5 API, and the webhook of its dashboard.

A sale's `extra` may hold `code`, `instalments`, `ordered_at`, `payout`, `split` (other recipients'
parts of the amount), `payables` to list instead, and `charge` for fields to send as they are.
"""

from base64 import b64encode
from datetime import UTC, datetime, timedelta

from tests.fakes.server import SECRET, FakeGateway, Response, encode, now

# Pagar.me shows no open dispute: the charge stays paid until it is lost.
STATUSES = {"disputed": "paid", "refunded": "canceled", "charged_back": "chargedback"}
METHODS = {"card": "credit_card", "other": "voucher"}
OWN_RECIPIENT = "re_own"
_COMMON = {"size", "status", "created_since", "created_until"}
FILTERS = {
    "charges": {*_COMMON, "page", "code", "payment_method", "customer_id", "order_id"},
    "orders": {*_COMMON, "page", "code", "customer_id"},
    "payables": {*_COMMON, "forward_cursor", "charge_id", "recipient_id", "type", "split_id"},
}
CHARGE_STATUSES = {"pending", "paid", "canceled", "processing", "failed"}
CHARGE_STATUSES |= {"overpaid", "underpaid", "chargedback"}


class FakePagarme(FakeGateway):
    source_type = "pagarme"

    def settings(self):
        return {"token_env": "PAGARME_TOKEN"}

    def secrets(self):
        return {"PAGARME_TOKEN": SECRET}

    def is_data_page(self, request):
        return request.path == "/core/v5/charges"

    def payment_id(self, sale):
        return f"ch_B{sale.number}"

    def answer(self, request):
        basic = "Basic " + b64encode(f"{SECRET}:".encode()).decode()
        if request.headers.get("authorization") != basic:
            return Response({"message": "Authorization has been denied for this request."}, 401)
        name, query = request.path.removeprefix("/core/v5/"), request.query
        if request.method != "GET":
            return Response({"message": "Method not allowed"}, 405)
        if unknown := query.keys() - FILTERS.get(name, set()):
            return _invalid(min(unknown))
        if name == "charges" and query.get("status", "paid") not in CHARGE_STATUSES:
            return _invalid("status")
        if int(query.get("page", 1)) < 1:
            return _invalid("page")
        if name == "recipients/default":
            return Response({"id": OWN_RECIPIENT, "status": "active"})
        size = min(int(query.get("size", 10)), self.page_size, 30)
        if name == "payables":
            return self._payables(query, size)
        if name in ("charges", "orders"):
            return self._list(name, query, size)
        for sale in self.sales:
            if name == f"orders/or_B{sale.number}":
                return Response(self._order(sale))
            if name == f"charges/{self.payment_id(sale)}":
                return Response(self._charge(sale))
        return Response({"message": "Not found"}, 404)

    def event(self, sale):
        verb = {"failed": "payment_failed", "charged_back": "chargedback"}
        kind = f"charge.{verb.get(sale.status, sale.status)}"
        return {
            "id": "hook_1",
            "account": {"id": "acc_1"},
            "type": kind,
            "data": self._charge(sale),
        }

    def sign(self, event, secret):
        return {"content": encode(event), "auth": ("netroas", secret)}

    def _list(self, name, query, size):
        since, until = (datetime.fromisoformat(query[f"created_{e}"]) for e in ("since", "until"))
        render = self._charge if name == "charges" else self._order
        found = [
            record
            for sale in reversed(self.sales)
            if since <= (sale.created_at if name == "charges" else _ordered_at(sale)) <= until
            and query.get("status") in (None, (record := render(sale))["status"])
        ]
        page, paging = int(query.get("page", 1)), {"total": len(found)}
        if page * size < len(found):
            paging["next"] = f"{self.url}/not-to-be-followed?page={page + 1}"
        return Response({"data": found[(page - 1) * size :][:size], "paging": paging})

    def _payables(self, query, size):
        sales = (sale for sale in self.sales if self.payment_id(sale) == query["charge_id"])
        found = [one for sale in sales if _was_paid(sale) for one in self._payables_of(sale)]
        found = [one for one in found if one["created_at"] > _iso(now() - timedelta(days=730))]
        end = int(query.get("forward_cursor", "at0")[2:]) + size
        cursor = f"at{end}" if end < len(found) else None
        return Response({"data": found[end - size : end], "paging": {"forward_cursor": cursor}})

    def _payables_of(self, sale):
        listed = sale.extra["payables"] if "payables" in sale.extra else _credits(sale)
        for place, payable in enumerate(listed):
            yield {
                "id": f"pb_{sale.number}_{place}",
                "charge_id": self.payment_id(sale),
                "type": "credit",
                "status": sale.extra.get("payout", "waiting_funds"),
                "recipient_id": OWN_RECIPIENT,
                "split_id": "sr_1" if "split" in sale.extra else None,
                "created_at": _iso(sale.created_at),
                **dict.fromkeys(("fee", "anticipation_fee", "fraud_coverage_fee"), 0),
                **payable,
            }

    def _charge(self, sale):
        charge = {
            "id": self.payment_id(sale),
            "code": sale.extra.get("code", str(sale.number)),
            "status": STATUSES.get(sale.status, sale.status),
            "payment_method": METHODS.get(sale.method, sale.method),
            "currency": "BRL",
            "amount": int(sale.amount * 100),
            "created_at": _iso(sale.created_at),
            "updated_at": _iso(sale.updated_at),
            "order": {"id": f"or_B{sale.number}"},
            "metadata": {},
            "customer": {"id": f"cus_B{sale.number}", "email": sale.customer},
            "last_transaction": {"status": sale.status},
        }
        if _was_paid(sale):
            charge |= {"paid_amount": charge["amount"], "paid_at": charge["created_at"]}
        if refunded := sale.refunded or (sale.amount if sale.status == "refunded" else 0):
            charge |= {"canceled_amount": int(refunded * 100), "canceled_at": charge["updated_at"]}
        return charge | sale.extra.get("charge", {})

    def _order(self, sale):
        utms = {"utm_source": "FB", "utm_campaign": sale.utm_campaign}
        return {
            "id": f"or_B{sale.number}",
            "code": sale.extra.get("code", str(sale.number)),
            "status": "paid" if _was_paid(sale) else "pending",
            "created_at": _iso(_ordered_at(sale)),
            "items": [{"description": "Course"}],
            "metadata": utms if sale.utm_campaign else {},
            "charges": [self._charge(sale)],
        }


def _credits(sale):
    """The seller's, one for each instalment and bearing the fee, and then the other recipients'."""
    parts, split = sale.extra.get("instalments", 1), sale.extra.get("split", {})
    amount, odd_cents = divmod(int((sale.amount - sum(split.values())) * 100), parts)
    fee, odd_fee = divmod(int(sale.fee * 100), parts)
    yield {"amount": amount + odd_cents, "fee": fee, "fraud_coverage_fee": odd_fee}
    yield from [{"amount": amount, "fee": fee}] * (parts - 1)
    for recipient, share in split.items():
        yield {"amount": int(share * 100), "recipient_id": recipient}


def _invalid(name):
    return Response({"message": "The request is invalid.", "errors": {name: ["Invalid."]}}, 422)


def _was_paid(sale):
    return sale.status not in ("pending", "failed", "canceled")


def _ordered_at(sale):
    return sale.extra.get("ordered_at", sale.created_at)


def _iso(time):
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0Z")
