"""Perfect Pay's webhook: the whole sale at each change, as JSON or as a form."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netroas.records import LeftOut, Method, Order, OrderKind, Payment, Status
from netroas.records.values import count, currency, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.checkouts import (
    brasilia_time,
    has_token,
    json_or_form,
    with_subscription,
    without,
)
from netroas.sources.gateways.common import ZERO, method_of, money_at, need
from netroas.sources.gateways.shares import Share, money_of, share_of, total
from netroas.sources.http.payloads import dig, entries, key_of, mapping, word
from netroas.sources.webhooks import Delivery, Pushed, WebhookSettings, WebhookSource
from netroas.support.errors import BadRecordError
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("1", "3"), "pending"),
    **dict.fromkeys(("5", "6", "11", "13", "15"), "failed"),
    **dict.fromkeys(("2", "8", "10", "16"), "paid"),
    "4": "disputed",
    **dict.fromkeys(("7", "18", "19", "20"), "refunded"),
    **dict.fromkeys(("9", "17"), "charged_back"),
}
METHODS: dict[str, Method] = {
    **dict.fromkeys(("1", "4", "6", "10", "11"), "card"),
    **dict.fromkeys(("2", "8"), "boleto"),
    "7": "pix",
}
CURRENCIES = {"1": "BRL", "2": "USD", "3": "EUR"}
KINDS: dict[str | None, OrderKind] = {"orderbump": "bump", "upsell": "upsell"}
_ABANDONED, _COMPLETED = ("0", "12"), "10"
_ONE_CLICK_CARD = "6"
_PLATFORM, _PRODUCER, _AFFILIATE = "0", "1", "5"
_EXAMPLE_SALE = "PPCPMTB58MNF4E"


class PerfectPay(WebhookSource[WebhookSettings]):
    settings_type = WebhookSettings
    example = """\
# Perfect Pay: Ferramentas > Webhook - Vendas shows the webhook's token.
webhook_secret_env = "PERFECT_PAY_TOKEN"
"""

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Perfect Pay, open Ferramentas > Webhook - Vendas and add this address, with every "
            "product and every event. The secret is that webhook's token."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        return has_token(delivery, "token", secret)

    def event_of(self, delivery: Delivery) -> Json:
        return without(json_or_form(delivery), "token")

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        key = key_of(event, "code")
        if key == _EXAMPLE_SALE:
            yield LeftOut(key, t("a test event"))
        elif word(event, "sale_status_enum") in _ABANDONED:
            yield LeftOut(key, t("an event of no sale"))
        else:
            yield Pushed(key, event)

    def normalise_event(self, payload: Json) -> Iterator[Order]:
        time = partial(brasilia_time, settings=self.settings)
        code = need(word, payload, "code")
        status = translated(word(payload, "sale_status_enum"), STATUSES)
        method = word(payload, "payment_type_enum")
        kind = KINDS.get(word(payload, "payment_format_enum_key"))
        kind = kind or ("upsell" if method == _ONE_CLICK_CARD else None)
        charge = _charge_number(payload, status)
        lines = entries(payload, "commission")
        affiliates = (word(line, "name") for line in lines if _role(line) == _AFFILIATE)
        payment = Payment(
            payment_id=code,
            order_id=code,
            status=status,
            method=method_of(method, METHODS),
            created_at=need(time, payload, "date_created"),
            paid_at=time(payload, "date_approved"),
            currency=_currency(payload, lines),
            customer=word(payload, "customer.email"),
            product=word(payload, "product.name"),
            kind="renewal" if (charge or 0) > 1 else kind,
            parent_order_id=word(payload, "original_code") if kind else None,
            affiliate=next(affiliates, None),
            **tracking_in(mapping(payload, "metadata")),
            **_money(payload, lines, status),
        )
        return with_subscription(payment, word(payload, "subscription.code"), is_first=charge == 1)


def _charge_number(payload: Json, status: Status) -> int | None:
    """The count is the subscription's, so later news of a sale may include later charges."""
    said = (word(payload, name) for name in ("sale_status_enum_key", "sale_status_detail"))
    is_completed = word(payload, "sale_status_enum") == _COMPLETED or "completed" in said
    is_fresh = status in ("pending", "failed", "paid") and not is_completed
    return count(dig(payload, "subscription.charges_made")) if is_fresh else None


def _currency(payload: Json, lines: list[Any]) -> str:
    code = word(payload, "currency_enum")
    if any(word(line, "currency_enum") not in (code, None) for line in lines):
        raise BadRecordError("the commissions are in several currencies")
    # A sale abroad gives its money as the buyer paid it.
    return currency(word(payload, "currency_paid")) or translated(code, CURRENCIES, "currency")


def _money(payload: Json, lines: list[Any], status: Status) -> Json:
    shares = [_share(line, word(payload, "webhook_owner")) for line in lines]
    price = need(money_at, payload, "sale_amount")
    return money_of(price, shares, status, fee=total(shares, "platform"))


def _share(line: Any, account: str | None) -> Share:
    amount = money_at(line, "commission_amount") or ZERO
    if _role(line) == _PLATFORM:
        return Share("platform", amount)
    return share_of(amount, word(line, "affiliation_code"), account, _role(line) == _PRODUCER)


def _role(line: Any) -> str | None:
    return word(line, "affiliation_type_enum")
