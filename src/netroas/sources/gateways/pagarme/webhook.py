"""Pagar.me's webhook, as its dashboard sets one up: with a password, and with no fee."""

from abc import abstractmethod
from base64 import b64decode
from collections.abc import Iterator

from netroas.records import LeftOut
from netroas.records.values import required
from netroas.sources.base import Json, Raw
from netroas.sources.gateways.common import need
from netroas.sources.http.payloads import entries, word
from netroas.sources.webhooks import Delivery, W, WebhookSource, json_body, matches
from netroas.support.translation import t


class PagarmeWebhook(WebhookSource[W]):
    fetches_sales = True

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Pagar.me, open Settings > Webhooks and create one with this address and all charge "
            "events. Turn on authentication, with any user and a long password. The secret is that "
            "password."
        )

    @abstractmethod
    def fetch(self, charge_id: str) -> Raw | LeftOut:
        """The charge, as a sync would store it."""

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        """The secret is the password, or `user:password`."""
        scheme, _, encoded = delivery.headers.get("authorization", "").partition(" ")
        try:
            pair = b64decode(encoded).decode() if scheme.lower() == "basic" else ""
        except ValueError:
            return False
        return matches(pair, secret) | matches(pair.partition(":")[2], secret)

    def event_of(self, delivery: Delivery) -> Json:
        event = json_body(delivery)
        if need(word, event, "type").startswith("charge."):
            return {"charges": [word(event, "data.id")]}
        # An order lists its charges, and an invoice or a chargeback names one.
        listed = [word(charge, "id") for charge in entries(event, "data.charges")]
        named = word(event, "data.charge.id") or word(event, "data.charge_id")
        return {"charges": sorted(filter(None, {*listed, named}))}

    def sales_in(self, event: Json) -> Iterator[Raw | LeftOut]:
        if not event["charges"]:
            yield LeftOut("", t("an event of no sale"))
        for charge_id in event["charges"]:
            yield self.fetch(required(charge_id, "data.id"))
