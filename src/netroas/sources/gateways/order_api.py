"""Any checkout or script that sends orders as UTMify's order API takes them."""

from collections.abc import Iterator
from datetime import UTC
from functools import partial

from netroas.records import LeftOut, Payment, Status
from netroas.records.values import currency, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import ZERO, cents, method_of, need, time_at
from netroas.sources.http.payloads import entries, key_of, mapping, word
from netroas.sources.webhooks import Delivery, Pushed, WebhookSettings, WebhookSource, matches
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("waiting_payment", "pending"), "pending"),
    **dict.fromkeys(("refused", "cancelled", "canceled"), "failed"),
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
        key, is_test = key_of(event, "orderId"), word(event, "isTest") in ("True", "true", "1")
        yield LeftOut(key, t("a test event")) if is_test else Pushed(key, event)

    def normalise_event(self, payload: Json) -> Iterator[Payment]:
        time = partial(time_at, zone=self.zone if self.settings.timezone else UTC)
        status = translated(word(payload, "status"), STATUSES)
        is_returned = status in ("refunded", "charged_back")
        email, returned_at = word(payload, "customer.email"), time(payload, "refundedAt")
        products = entries(payload, "products") or [payload.get("product")]
        yield Payment(
            payment_id=need(word, payload, "orderId"),
            order_id=word(payload, "orderId"),
            status=status,
            is_event=True,
            method=method_of(word(payload, "paymentMethod")),
            created_at=need(time, payload, "createdAt"),
            paid_at=time(payload, "approvedDate"),
            refunded_at=returned_at if status == "refunded" else None,
            charged_back_at=returned_at if status == "charged_back" else None,
            customer=email if email and "@" in email else None,
            product=word(products[0], "name"),
            **tracking_in(mapping(payload, "trackingParameters")),
            **_money(payload, is_returned=is_returned),
        )


def _money(order: Json, *, is_returned: bool) -> Json:
    amount = need(cents, order, "commission.totalPriceInCents")
    if is_returned and not amount:  # the sender no longer had it at hand
        return {}
    fee = cents(order, "commission.gatewayFeeInCents")
    net = cents(order, "commission.userCommissionInCents")
    # Senders that withhold the seller's net give zero, or the total.
    rest = amount - (fee or ZERO) - net if net and net != amount else None
    return {
        "currency": currency(word(order, "commission.currency")) or "BRL",
        "amount": amount,
        "fee": fee,
        "commission": rest and max(rest, ZERO),
        "gateway_net": net if rest and rest < 0 else None,
    }
