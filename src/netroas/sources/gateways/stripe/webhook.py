"""Stripe's webhook: it names a charge or a PaymentIntent, and tells no fee."""

from abc import abstractmethod
from collections.abc import Iterator

from netroas.records import LeftOut
from netroas.sources.base import Json, Raw
from netroas.sources.gateways.stripe.events import named_in
from netroas.sources.http.payloads import word
from netroas.sources.webhooks import (
    Delivery,
    W,
    WebhookSource,
    is_freshly_signed,
    json_body,
    signature_parts,
)
from netroas.support.translation import t

# Invoices and the rest repeat the money of a charge, which has events of its own.
SALE_EVENTS = ("charge.", "refund.", "payment_intent.", "checkout.session.")


class StripeWebhook(WebhookSource[W]):
    fetches_sales = True

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Stripe, open Developers > Webhooks and add a destination with this address, "
            "snapshot payloads and all events of Charge, Checkout, Payment Intent and Refund. The "
            "secret is its signing secret (whsec_...)."
        )

    @abstractmethod
    def fetch(self, charge_id: str | None, intent_id: str | None) -> Iterator[Raw | LeftOut]:
        """Whichever is named, as a sync would store it."""

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        header = delivery.headers.get("stripe-signature")
        time = next((value for name, value in signature_parts(header) if name == "t"), "")
        return is_freshly_signed(delivery.body, time, header, secret)

    def event_of(self, delivery: Delivery) -> Json:
        event = json_body(delivery)
        is_sale = (word(event, "type") or "").startswith(SALE_EVENTS)
        return {"is_test": event.get("livemode") is False, **(named_in(event) if is_sale else {})}

    def sales_in(self, event: Json) -> Iterator[Raw | LeftOut]:
        key = event.get("charge") or event.get("intent") or ""
        if event["is_test"]:
            yield LeftOut(key, t("a test event"))
        elif key:
            yield from self.fetch(event.get("charge"), event.get("intent"))
        else:
            yield LeftOut(key, t("an event of no sale"))
