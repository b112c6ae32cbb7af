"""Hubla's webhook, version 2: the whole invoice at each change."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from netroas.records import LeftOut, Method, OrderKind, Payment, Status
from netroas.records.values import count, currency, required, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.checkouts import account_in, with_link
from netroas.sources.gateways.common import ZERO, cents, method_of, need, time_at
from netroas.sources.gateways.shares import Share, money_of, share_of, total
from netroas.sources.http.payloads import dig, entries, key_of, mapping, word
from netroas.sources.webhooks import (
    AccountSettings,
    Delivery,
    Pushed,
    WebhookSettings,
    WebhookSource,
    json_body,
    matches,
)
from netroas.support.errors import BadRecordError
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("draft", "unpaid", "overdue"), "pending"),
    **dict.fromkeys(("canceled", "expired"), "failed"),
    "paid": "paid",
    "disputed": "disputed",
    "refunded": "refunded",
    "chargeback": "charged_back",
}
METHODS: dict[str, Method] = {"bank_slip": "boleto"}
KINDS: dict[str | None, OrderKind] = {"renewal": "renewal", "upgrade": "upsell"}
# Beside the real invoice, compatibility mode makes one up for each of its products.
_MADE_UP = re.compile(r"-offer-[0-9]+$")
# What the buyer pays on top of the price: interest, and the VAT of a sale abroad.
_ON_TOP = ("installmentFeeCents", "taxAmountCents")
_ROUNDING = Decimal("0.02")


class Hubla(WebhookSource[WebhookSettings]):
    settings_type = AccountSettings
    example = """\
# Hubla: Integrações > Webhook > Autenticação shows the token.
webhook_secret_env = "HUBLA_TOKEN"
# account = "you@example.com"  # an affiliate's or co-producer's e-mail at Hubla
"""

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Hubla, open Integrações > Webhook and add a rule with this address, every product "
            "and every event of Fatura. The secret is the token under Autenticação. Hubla does "
            "not tell the size of a partial refund, so one counts as a whole refund."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        return matches(delivery.headers.get("x-hubla-token"), secret)

    def event_of(self, delivery: Delivery) -> Json:
        is_sandbox = delivery.headers.get("x-hubla-sandbox", "").lower() == "true"
        return {**json_body(delivery), "is_sandbox": is_sandbox}

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        key, name = key_of(event, "event.invoice.id"), word(event, "type") or ""
        if event["is_sandbox"] or key.endswith("-tester"):
            yield LeftOut(key, t("a test event"))
        elif "." not in name:
            raise BadRecordError("it is no event of version 2; choose those in Hubla's rule")
        elif not name.startswith("invoice."):
            yield LeftOut(key, t("an event of no sale"))
        elif _MADE_UP.search(key):
            yield LeftOut(key, t("a part of a sale that also comes whole"))
        else:
            yield Pushed(key, mapping(event, "event"))

    def normalise_event(self, payload: Json) -> Iterator[Payment]:
        invoice = mapping(payload, "invoice")
        invoice_id = need(word, invoice, "id")
        status = translated(word(invoice, "status"), STATUSES)
        steps = sorted(
            (need(time_at, step, "when"), word(step, "status") or "")
            for step in entries(invoice, "statusAt")
        )
        first = {name: when for when, name in reversed(steps)}
        last = {name: when for when, name in steps}
        created_at = time_at(invoice, "createdAt") or time_at(invoice, "saleDate")
        # Each charge of a "smart" instalment plan is an invoice, and they are one order.
        plan = word(invoice, "smartInstallment.sourceInvoiceId")
        parent = None if plan else word(invoice, "parentInvoiceId")
        kind = None if plan else KINDS.get(word(invoice, "type"), "upsell" if parent else None)
        receivers = entries(invoice, "receivers")
        affiliates = (word(one, "name") for one in receivers if word(one, "role") == "affiliate")
        yield Payment(
            payment_id=invoice_id,
            order_id=plan or invoice_id,
            status=status,
            method=method_of(word(invoice, "paymentMethod"), METHODS),
            created_at=required(created_at or min(first.values(), default=None), "createdAt"),
            updated_at=_updated_at(invoice, last),
            paid_at=first.get("paid"),
            refunded_at=last.get("refunded") if status == "refunded" else None,
            charged_back_at=last.get("chargeback") if status == "charged_back" else None,
            customer=word(invoice, "payer.email") or word(payload, "user.email"),
            product=_main_product(payload),
            kind=kind,
            parent_order_id=parent,
            affiliate=next(affiliates, None),
            **tracking_in(*map(_tracking, _sessions(invoice))),
            **_money(invoice, receivers, status, account_in(self.settings)),
        )


def _updated_at(invoice: Json, steps: dict[str, datetime]) -> datetime | None:
    """Hubla's times are in milliseconds, which leaves room for `version` to break their ties."""
    latest = max(filter(None, (time_at(invoice, "modifiedAt"), *steps.values())), default=None)
    return latest and latest + timedelta(microseconds=min(count(dig(invoice, "version")) or 0, 999))


def _main_product(payload: Json) -> str | None:
    products = entries(payload, "products") or [dig(payload, "product")]
    mains = (
        word(product, "name")
        for product in products
        if not any(dig(offer, "isOrderBump") for offer in entries(product, "offers"))
    )
    return next(mains, None)


def _sessions(invoice: Json) -> list[Json]:
    """A renewal has only that of its subscription's first payment."""
    return [mapping(invoice, name) for name in ("paymentSession", "firstPaymentSession")]


def _tracking(session: Json) -> Json:
    utms = {f"utm_{name}": value for name, value in mapping(session, "utm").items()}
    return with_link(mapping(session, "params") | utms, word(session, "url"))


def _money(invoice: Json, receivers: list[Any], status: Status, account: str | None) -> Json:
    # A sale abroad is split in the currency that it is paid out in.
    stated = mapping(invoice, "amount.settlement") or mapping(invoice, "amount")
    code = currency(word(stated, "currency") or word(invoice, "currency")) or "BRL"
    if any(currency(word(one, "currency")) not in (code, None) for one in receivers):
        raise BadRecordError("the commissions are in several currencies")
    shares = [_share(one, word(invoice, "sellerId"), account) for one in receivers]
    paid, fee = need(cents, stated, "totalCents"), total(shares, "platform")
    on_top = sum((cents(stated, name) or ZERO for name in _ON_TOP), ZERO)
    if fee is not None and abs(sum(share.amount for share in shares) - paid) <= _ROUNDING:
        # The shares include it. Where Hubla's is too small for that, the seller kept it.
        on_top = on_top if on_top <= fee else ZERO
        fee -= on_top
    return {"currency": code, **money_of(paid - on_top, shares, status, fee=fee)}


def _share(receiver: Any, seller: str | None, account: str | None) -> Share:
    role, amount = word(receiver, "role"), cents(receiver, "totalCents") or ZERO
    if role == "platform":
        return Share("platform", amount)
    is_sellers = role == "seller" and seller in (word(receiver, "id") or seller, None)
    return share_of(amount, word(receiver, "email"), account, is_sellers)
