"""Cakto's webhook: an order at each change or, in its version 2, all those of one checkout."""

from collections.abc import Iterator
from typing import Any

from netroas.records import LeftOut, Method, Order, OrderKind, Payment, Status
from netroas.records.values import count, currency, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.checkouts import (
    account_in,
    has_token,
    with_link,
    with_subscription,
    without,
)
from netroas.sources.gateways.common import ZERO, method_of, money_at, need, time_at
from netroas.sources.gateways.shares import Share, money_of, share_of
from netroas.sources.http.payloads import dig, entries, key_of, word
from netroas.sources.webhooks import (
    AccountSettings,
    Delivery,
    Pushed,
    WebhookSettings,
    WebhookSource,
    is_freshly_signed,
    json_body,
)
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("waiting_payment", "processing", "authorized", "partially_paid"), "pending"),
    **dict.fromkeys(("scheduled", "retrying"), "pending"),
    **dict.fromkeys(("refused", "blocked", "acquirer_error", "canceled"), "failed"),
    "paid": "paid",
    **dict.fromkeys(("refund_requested", "in_settlement", "in_protest"), "disputed"),
    **dict.fromkeys(("prechargeback", "med"), "disputed"),
    "refunded": "refunded",
    **dict.fromkeys(("chargedback", "chargeback"), "charged_back"),
}
METHODS: dict[str, Method] = {
    **dict.fromkeys(("threeDs", "googlepay", "applepay"), "card"),
    **dict.fromkeys(("pix_auto", "pix_automatico"), "pix"),
}
KINDS: dict[str | None, OrderKind] = {"orderbump": "bump", "upsell": "upsell", "downsell": "upsell"}
_RENEWALS = ("subscription_renewed", "subscription_renewal_refused")
_NO_SALE = ("checkout_abandonment", "initiate_checkout", "subscription_")
_EXAMPLE_ORDER = "87956abe-940e-4e8b-8a27-82c482920f64"


class Cakto(WebhookSource[WebhookSettings]):
    settings_type = AccountSettings
    example = """\
# Cakto: Integrações > Webhooks shows the webhook's secret key.
webhook_secret_env = "CAKTO_SECRET"
# account = "you@example.com"  # an affiliate's or co-producer's e-mail at Cakto
"""

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Cakto, open Integrações > Webhooks and add this address, with every product and "
            "every event. The secret is that webhook's chave secreta."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        signatures = delivery.headers.get("x-cakto-signature")
        if signatures is None:  # Cakto offers the secret in the body as a proof too
            return has_token(delivery, "secret", secret)
        time = delivery.headers.get("x-cakto-timestamp", "")
        return is_freshly_signed(delivery.body, time, signatures, secret)

    def event_of(self, delivery: Delivery) -> Json:
        return without(json_body(delivery), "secret")

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        name, data = word(event, "event") or "", event.get("data")
        if name.startswith(_NO_SALE) and name not in _RENEWALS:
            yield LeftOut(key_of(event), t("an event of no sale"))
            return
        orders = data if isinstance(data, list) and data else [data]
        mains = (word(order, "refId") for order in orders if word(order, "offer_type") == "main")
        checkout = {"main_order": next(mains, None), "is_renewal": name in _RENEWALS}
        for order in orders:
            payload = {"order": order, **checkout}
            key = key_of(payload, "order.id")
            yield LeftOut(key, t("a test event")) if _is_test(order) else Pushed(key, payload)

    def normalise_event(self, payload: Json) -> Iterator[Order]:
        order = payload["order"]
        order_id = need(word, order, "id")
        status = translated(word(order, "status"), STATUSES)
        period = count(dig(order, "subscription_period")) or 1
        is_first = period == 1 and not payload["is_renewal"]
        kind = KINDS.get(word(order, "offer_type")) if is_first else "renewal"
        payment = Payment(
            payment_id=order_id,
            payment_alias=word(order, "refId"),
            order_id=word(order, "refId") or order_id,  # by which other orders name it
            status=status,
            method=method_of(word(order, "paymentMethod"), METHODS),
            created_at=need(time_at, order, "createdAt"),
            paid_at=time_at(order, "paidAt"),
            refunded_at=time_at(order, "refundedAt") if status == "refunded" else None,
            charged_back_at=time_at(order, "chargedbackAt") if status == "charged_back" else None,
            currency=currency(word(order, "currency") or word(order, "offer.currency")) or "BRL",
            customer=word(order, "customer.email"),
            product=word(order, "product.name"),
            kind=kind,
            parent_order_id=kind and (word(order, "parent_order") or payload["main_order"]),
            affiliate=word(order, "affiliate"),
            **tracking_in(with_link(order, word(order, "checkoutUrl"))),
            **_money(order, status, account_in(self.settings)),
        )
        return with_subscription(payment, word(order, "subscription.id"), is_first=is_first)


def _is_test(order: Any) -> bool:
    """A real order has the block of its own payment method alone."""
    has_every_method = all(dig(order, name) for name in ("card", "boleto", "pix", "picpay"))
    return has_every_method or word(order, "id") == _EXAMPLE_ORDER


def _money(order: Json, status: Status, account: str | None) -> Json:
    shares = [_share(line, account) for line in entries(order, "commissions")]
    # `amount` adds the interest and the service charge that the buyer pays to Cakto.
    price = need(money_at, order, "baseAmount") - (money_at(order, "discount") or ZERO)
    return money_of(price, shares, status, fee=money_at(order, "fees"))


def _share(line: Any, account: str | None) -> Share:
    amount = money_at(line, "totalAmount") or ZERO
    return share_of(amount, word(line, "user"), account, word(line, "type") == "producer")
