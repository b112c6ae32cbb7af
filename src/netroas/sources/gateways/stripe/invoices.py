"""The way from a PaymentIntent to its subscription, which only an invoice names."""

from collections.abc import Iterator
from functools import lru_cache

from netroas.sources.base import Json
from netroas.sources.gateways.stripe.calls import Calls, NotPermittedError
from netroas.sources.gateways.stripe.objects import id_of, kept
from netroas.sources.gateways.stripe.related import Related
from netroas.sources.http.payloads import dig

SUBSCRIPTION = "parent.subscription_details.subscription"
SUBSCRIPTIONS_REMEMBERED = 10_000


class Invoices:
    """A key that may not read invoices still reads all the money, so that is no error."""

    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self.are_withheld = False
        self._sessions = lru_cache(SUBSCRIPTIONS_REMEMBERED)(self._read_sessions)
        self._beginning = lru_cache(SUBSCRIPTIONS_REMEMBERED)(self._read_beginning)

    def payments(self, query: Json) -> Related:
        rows = self._each("invoice_payments", query)
        return Related(rows, "payment.payment_intent", "invoice_payment")

    def listed(self, query: Json) -> Related:
        return Related(self._each("invoices", query), "id", "invoice")

    def describe(self, invoice_id: str, listed: list[Json]) -> Json:
        """What an invoice adds to a payload. It is fetched unless a list has brought it."""
        invoice = (
            listed[0] if listed else kept(self._calls.one("invoices", invoice_id, {}), "invoice")
        )
        found: Json = {"invoice": invoice}
        if subscription := id_of(dig(invoice, SUBSCRIPTION)):
            found["sessions"] = self._sessions(subscription)
            if invoice.get("billing_reason") != "subscription_create":
                found["first_order"] = self._beginning(subscription)
        return found

    def _read_sessions(self, subscription: str) -> list[Json]:
        rows = self._calls.each_if_any("checkout/sessions", {"subscription": subscription})
        return [kept(row, "session") for row in rows]

    def _read_beginning(self, subscription: str) -> Json:
        """The first invoice that asked for money, and the PaymentIntent that paid it."""
        invoices = list(self._each("invoices", {"subscription": subscription}))[::-1]
        first = next((each for each in invoices if each.get("total") != 0), None)
        if first is None:
            return {}
        query = {"invoice": id_of(first), "expand[]": "data.payment.payment_intent"}
        payments = [
            each for each in self._each("invoice_payments", query) if each.get("status") == "paid"
        ]
        intent = kept(dig(payments[-1], "payment.payment_intent"), "intent") if payments else {}
        return {
            "invoice": id_of(first),
            "follows_trial": first is not invoices[0],
            "intent": intent,
        }

    def _each(self, name: str, query: Json) -> Iterator[Json]:
        if not self.are_withheld:
            try:
                yield from self._calls.each_if_any(name, query)
            except NotPermittedError:
                self.are_withheld = True
