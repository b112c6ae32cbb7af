"""Any checkout or script that sends orders as UTMify's order API takes them."""

from collections.abc import Iterator

from netroas.records import LeftOut, Payment, Status
from netroas.records.values import currency, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import ZERO, cents, method_of, need, time_at
from netroas.sources.http.payloads import entries, key_of, mapping, word
from netroas.sources.webhooks import Delivery, Pushed, WebhookSettings, WebhookSource, matches
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("waiting_payment", "pending"), "pending"),
    **dict.fromkeys(("refused", "cancelled"), "failed"),
    "paid": "paid",
    "refunded": "refunded",
    "chargedback": "charged_back",
}


class OrderApi(WebhookSource[WebhookSettings]):
    settings_type = WebhookSettings
    example = """\
webhook_secret_env = "PUSH_TOKEN"  # holds a long random text, which senders give as x-api-token
"""

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In the checkout or script that sends orders to UTMify, put this address in place of "
            "UTMify's, and this source's secret in place of the API token."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        return matches(delivery.headers.get("x-api-token"), secret)

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        key = key_of(event, "orderId")
        yield LeftOut(key, t("a test event")) if event.get("isTest") else Pushed(key, event)

    def normalise_event(self, payload: Json) -> Iterator[Payment]:
        status = translated(word(payload, "status"), STATUSES)
        amount = need(cents, payload, "commission.totalPriceInCents")
        fee = cents(payload, "commission.gatewayFeeInCents")
        # The seller's net. Senders that withhold it give the total, or zero.
        net = cents(payload, "commission.userCommissionInCents")
        email, returned_at = word(payload, "customer.email"), time_at(payload, "refundedAt")
        yield Payment(
            payment_id=need(word, payload, "orderId"),
            order_id=word(payload, "orderId"),
            status=status,
            method=method_of(word(payload, "paymentMethod")),
            created_at=need(time_at, payload, "createdAt"),
            paid_at=time_at(payload, "approvedDate"),
            refunded_at=returned_at if status == "refunded" else None,
            charged_back_at=returned_at if status == "charged_back" else None,
            currency=currency(word(payload, "commission.currency")) or "BRL",
            amount=amount,
            fee=fee,
            commission=max(amount - (fee or ZERO) - net, ZERO) if net else None,
            customer=email if email and "@" in email else None,
            product=next((word(item, "name") for item in entries(payload, "products")), None),
            **tracking_in(mapping(payload, "trackingParameters")),
        )
