"""Asaas's webhook: the API's own payment, without what other calls would add to it."""

from collections.abc import Iterator

from msgspec.structs import replace

from netroas.records import LeftOut, Payment
from netroas.sources.base import Json
from netroas.sources.gateways.asaas.payment import payment_of
from netroas.sources.gateways.common import clock_zone, time_at
from netroas.sources.http.payloads import key_of, mapping
from netroas.sources.webhooks import Delivery, Pushed, W, WebhookSource, json_body, matches
from netroas.support.translation import t


class AsaasWebhook(WebhookSource[W]):
    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Asaas, open Integrations > Webhooks and add one with this address and all payment "
            "events. The secret is the authentication token that you generate there."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        return matches(delivery.headers.get("asaas-access-token"), secret)

    def event_of(self, delivery: Delivery) -> Json:
        body = json_body(delivery)
        mapping(body, "payment").pop("creditCard", None)  # its token can charge the card
        # Other events tell of transfers, documents and API keys.
        return {
            name: body[name] for name in body.keys() & {"id", "event", "dateCreated", "payment"}
        }

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        if event.get("payment") is None:
            yield LeftOut(key_of(event), t("an event of no sale"))
        else:
            yield Pushed(key_of(event, "payment.id"), event)

    def normalise_event(self, payload: Json) -> Iterator[Payment]:
        zone = clock_zone(self.settings)
        # The customer's id stands in, until the API tells the e-mail.
        payment = payment_of({**payload["payment"], "customer_email": None}, zone)
        yield replace(payment, is_event=True, updated_at=time_at(payload, "dateCreated", zone))
