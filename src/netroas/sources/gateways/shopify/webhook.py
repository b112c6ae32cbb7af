"""Shopify's webhook: it names an order, and tells no fee, dispute or journey."""

import hmac
import re
from abc import abstractmethod
from base64 import b64encode
from collections.abc import Iterator

from netroas.records import LeftOut
from netroas.sources.base import Json, Raw
from netroas.sources.http.payloads import word
from netroas.sources.webhooks import Delivery, W, WebhookSource, json_body, matches
from netroas.support.errors import BadRecordError
from netroas.support.translation import t

# By a topic's first word, where its body has the order's id.
ORDER_IDS = {
    "orders": "id",
    **dict.fromkeys(("refunds", "order_transactions", "disputes"), "order_id"),
}
SAMPLE_ORDER = "820982911946154508"


class ShopifyWebhook(WebhookSource[W]):
    fetches_sales = True

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Shopify, open Settings > Notifications > Webhooks and create one with this address "
            "for the event Order update, in JSON. The secret is the signing key shown under the "
            "list."
        )

    @abstractmethod
    def fetch(self, order_id: str) -> Raw | LeftOut:
        """The order with this number, as a sync would store it."""

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        signed = b64encode(hmac.digest(secret.encode(), delivery.body, "sha256"))
        return matches(delivery.headers.get("x-shopify-hmac-sha256"), signed.decode())

    def event_of(self, delivery: Delivery) -> Json:
        path = ORDER_IDS.get(delivery.headers.get("x-shopify-topic", "").partition("/")[0])
        if not path:
            return {}
        event = json_body(delivery)
        # An order's edit has the order inside it.
        order_id = word(event, path) or word(event, "order_edit.order_id")
        is_test = event.get("test") is True or delivery.headers.get("x-shopify-test") == "true"
        return {"order": order_id, "is_test": is_test or order_id == SAMPLE_ORDER}

    def sales_in(self, event: Json) -> Iterator[Raw | LeftOut]:
        if not event:
            yield LeftOut("", t("an event of no sale"))
        elif event["is_test"]:
            yield LeftOut("", t("a test event"))
        elif re.fullmatch("[0-9]{1,20}", event["order"] or ""):
            yield self.fetch(event["order"])
        else:
            raise BadRecordError("the order has no id")
