"""Mercado Pago's webhook: only the id in its address is signed, and it tells nothing else."""

import hmac
import re
from abc import abstractmethod
from collections.abc import Iterator

from netroas.records import LeftOut
from netroas.sources.base import Json, Raw
from netroas.sources.http.payloads import word
from netroas.sources.webhooks import (
    Delivery,
    W,
    WebhookSource,
    json_body,
    matches,
    signature_parts,
)
from netroas.support.errors import BadRecordError
from netroas.support.translation import t


class MercadoPagoWebhook(WebhookSource[W]):
    fetches_sales = True

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Mercado Pago's developer panel, open your application's Webhooks, put this address "
            "under production mode and tick Payments. The secret is the secret signature shown "
            "after saving."
        )

    @abstractmethod
    def fetch(self, payment_id: str) -> Raw | LeftOut:
        """The payment, as a sync would store it."""

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        """Of any age, as in Mercado Pago's SDK: a replay only has the payment read again."""
        parts = dict(signature_parts(delivery.headers.get("x-signature")))
        given, request = delivery.query.get("data.id", ""), delivery.headers.get("x-request-id")

        def signed(data_id: str) -> str:
            pairs = {"id": data_id, "request-id": request, "ts": parts["ts"]}
            manifest = "".join(f"{name}:{value};" for name, value in pairs.items() if value)
            return hmac.digest(secret.encode(), manifest.encode(errors="replace"), "sha256").hex()

        # An id with letters is signed in lower case by the guide, and as it came by the SDK.
        spellings = {given, given.lower()} if parts.get("ts") else set()
        return any(matches(parts.get("v1"), signed(data_id)) for data_id in spellings)

    def event_of(self, delivery: Delivery) -> Json:
        topic = delivery.query.get("type") or word(json_body(delivery), "type")
        return {"payment": delivery.query.get("data.id", "")} if topic == "payment" else {}

    def sales_in(self, event: Json) -> Iterator[Raw | LeftOut]:
        if "payment" not in event:
            yield LeftOut("", t("an event of no sale"))
        elif re.fullmatch("[0-9]{1,20}", event["payment"]):
            yield self.fetch(event["payment"])
        else:
            raise BadRecordError("the payment has no id")
