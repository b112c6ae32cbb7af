"""Stripe: charges, which have no update time, so the event feed says which to read again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from netroas.records import LeftOut, Payment
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways.common import (
    before_since,
    in_test_mode,
    not_in_account,
)
from netroas.sources.gateways.stripe.calls import Calls
from netroas.sources.gateways.stripe.events import named_in_events
from netroas.sources.gateways.stripe.invoices import Invoices
from netroas.sources.gateways.stripe.objects import DAY, day_before, id_of, kept, object_of
from netroas.sources.gateways.stripe.orders import SUBSCRIPTION_KINDS
from netroas.sources.gateways.stripe.payment import PAID_LATER, payments_in
from netroas.sources.gateways.stripe.related import Related
from netroas.sources.gateways.stripe.webhook import StripeWebhook
from netroas.sources.http.client import UnavailableError
from netroas.sources.http.payloads import dig, key_of, word
from netroas.sources.webhooks import WebhookSettings
from netroas.support.errors import BadRecordError

EXPANDED = ("balance_transaction", "payment_intent")


class Origins(NamedTuple):
    """The lists that tell where some PaymentIntents came from."""

    sessions: Related
    invoice_payments: Related
    invoices: Related | None = None


class Returns(NamedTuple):
    """The lists that tell what went back of some charges."""

    refunds: Related
    disputes: Related


class StripeSettings(WebhookSettings, kw_only=True, frozen=True):
    token_env: str = "STRIPE_TOKEN"


class Stripe(StripeWebhook[StripeSettings], ApiSource[StripeSettings]):
    settings_type = StripeSettings
    finds_changes = "events"
    whole_since_edition = 2  # invoices, subscriptions and the net
    feed_reach = timedelta(days=29)
    example = """\
token_env = "STRIPE_TOKEN"  # the variable that holds a restricted, read-only key
# orders_from = "shop"      # when metadata's order_id names the orders of another source
"""

    def connect(self) -> Account:
        self._calls = calls = Calls(self, self.settings.token_env)
        self._invoices = Invoices(calls)
        # A refund or dispute may come at any time after its charge, so one listing serves the run.
        self._all_returns = self.resources.enter_context(self._returns({}))
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        start, end = int(window.start.timestamp()), int(window.end.timestamp()) + 1
        created = {"created[gte]": start, "created[lt]": end}
        expand = {"expand[]": [f"data.{name}" for name in EXPANDED]}
        unsettled = set()  # intents whose charge stands for them
        with self._origins_before(end + DAY) as origins:
            for charge in self._calls.each("charges", created | expand):
                if charge.get("status") != "succeeded":
                    unsettled.add(id_of(charge.get("payment_intent")))
                yield self._charge(charge, origins, self._all_returns)
            for intent in self._calls.each_if_any("payment_intents", created):
                if intent.get("status") == "requires_action" or id_of(intent) not in unsettled:
                    yield from self._unpaid(intent, origins)

    def changes(self, window: Window) -> Iterator[Raw]:
        return (raw for raw in self._changed(window) if not self._is_too_old(raw))

    def fetch(self, charge_id: str | None, intent_id: str | None) -> Iterator[Raw | LeftOut]:
        found: list[Raw] = []
        if intent_id:
            intent = self._calls.one("payment_intents", intent_id, {})
            if "status" not in intent:
                yield not_in_account(intent_id)
                return
            found += self._lone_intent(intent)
            charge_id = id_of(intent.get("latest_charge"))
        if charge_id:
            charge = self._calls.one("charges", charge_id, {"expand[]": EXPANDED})
            if "status" not in charge:
                yield not_in_account(charge_id)
                return
            with self._returns({"charge": charge_id}) as returns:
                found.append(self._lone_charge(charge, returns))
        yield from (before_since(raw.key) if self._is_too_old(raw) else raw for raw in found)

    def _is_too_old(self, raw: Raw) -> bool:
        created = dig(raw.payload.get("charge", raw.payload["intent"]), "created")
        return bool(self.origin and isinstance(created, int) and created < self.origin.timestamp())

    def _changed(self, window: Window) -> Iterator[Raw]:
        charges, intents = named_in_events(self._calls, int(window.start.timestamp()))
        # Most events are about new charges, which a list gives a hundred at a time.
        for raw in self.extract(window):
            charges.discard(raw.key)
            intents.discard(id_of(raw.payload["intent"]))
            yield raw
        for intent_id in sorted(filter(None, intents)):
            intent = self._calls.one("payment_intents", intent_id, {})
            charges.add(id_of(intent.get("latest_charge")))
            yield from self._lone_intent(intent)
        for charge_id in sorted(filter(None, charges)):
            charge = self._calls.one("charges", charge_id, {"expand[]": EXPANDED})
            yield self._lone_charge(charge, self._all_returns)

    def _lone_intent(self, intent: Json) -> Iterator[Raw]:
        with self._origins_of(id_of(intent)) as origins:
            yield from self._unpaid(intent, origins)

    def _lone_charge(self, charge: Json, returns: Returns) -> Raw:
        with self._origins_of(id_of(charge.get("payment_intent"))) as origins:
            return self._charge(charge, origins, returns)

    def _charge(self, charge: Json, origins: Origins, returns: Returns) -> Raw:
        intent = object_of(charge.pop("payment_intent", None))
        charge.pop("receipt_url", None)
        charge["balance_transaction"] = kept(charge.get("balance_transaction"), "transaction")
        if charge.get("livemode") is False:
            self.warn(in_test_mode())
        key, since = key_of(charge), day_before(charge)
        payload = {
            "charge": charge,
            **self._with_origin(intent, origins, day_before(charge | intent)),
            "refunds": returns.refunds.to(key, since) if charge.get("amount_refunded") else [],
            "disputes": returns.disputes.to(key, since),
        }
        if self._invoices.are_withheld and word(charge, "description") in SUBSCRIPTION_KINDS:
            self.warn(
                "Subscriptions have lost their UTMs, because the key in {variable} may not "
                "read invoices. Give it that access.",
                variable=self.settings.token_env,
            )
        return Raw(key, payload)

    def _unpaid(self, intent: Json, origins: Origins) -> Iterator[Raw]:
        """An issued Pix or boleto that has no charge. Carts that were only opened are none."""
        status, offered = intent.get("status"), str(intent.get("payment_method_types"))
        if intent.get("latest_charge") or status in ("succeeded", "requires_capture"):
            return
        if action := word(intent, "next_action.type"):
            offered = action
        elif status in ("requires_payment_method", "requires_confirmation") and "card" in offered:
            offered = offered if intent.get("last_payment_error") else ""
        method = next((method for method in PAID_LATER if method in offered), None)
        is_sale = method or "payment_method_types" not in intent
        if is_sale and intent.get("livemode") is not False and (key := id_of(intent)):
            found = self._with_origin(intent, origins, day_before(intent))
            yield Raw(key, {"method": method, **found})

    def _with_origin(self, intent: Json, origins: Origins, since: int) -> Json:
        found: Json = {"intent": kept(intent, "intent"), "sessions": []}
        if intent_id := id_of(intent):
            found["sessions"] = origins.sessions.to(intent_id, since)
            for payment in origins.invoice_payments.to(intent_id, since)[:1]:
                invoice_id = id_of(payment.get("invoice")) or ""
                listed = origins.invoices.to(invoice_id, since) if origins.invoices else []
                found |= self._invoices.describe(invoice_id, listed)
        return found

    @contextmanager
    def _origins_before(self, end: int) -> Iterator[Origins]:
        query = {"created[lt]": end}
        with (
            self._sessions(query) as sessions,
            self._invoices.payments(query) as payments,
            self._invoices.listed(query) as invoices,
        ):
            yield Origins(sessions, payments, invoices)

    @contextmanager
    def _origins_of(self, intent_id: str | None) -> Iterator[Origins]:
        by_intent = {"payment[type]": "payment_intent", "payment[payment_intent]": intent_id}
        with (
            self._sessions({"payment_intent": intent_id}) as sessions,
            self._invoices.payments(by_intent) as payments,
        ):
            yield Origins(sessions, payments)

    def _sessions(self, query: Json) -> Related:
        rows = self._calls.each_if_any("checkout/sessions", query)
        return Related(rows, "payment_intent", "session")

    @contextmanager
    def _returns(self, query: Json) -> Iterator[Returns]:
        with (
            Related(self._list_refunds(query), "charge", "refund") as refunds,
            Related(self._calls.each_if_any("disputes", query), "charge", "dispute") as disputes,
        ):
            yield Returns(refunds, disputes)

    def _list_refunds(self, query: Json) -> Iterator[Json]:
        # A refund's own transaction says whether any of the fee came back.
        expand = {"expand[]": "data.balance_transaction"}
        try:
            yield from self._calls.each_if_any("refunds", query | expand)
        except UnavailableError:
            yield from self._calls.each_if_any("refunds", query)

    def normalise(self, payload: Json) -> Iterator[Payment | LeftOut | BadRecordError]:
        return payments_in(payload, is_linked=bool(self.settings.orders_from))
