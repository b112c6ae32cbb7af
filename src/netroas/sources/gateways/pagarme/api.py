"""Pagar.me v5: charges, with their orders' metadata and their payables' fees."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from netroas.records import LeftOut, Payment
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.common import (
    before_since,
    credential_in,
    in_utc,
    not_in_account,
)
from netroas.sources.gateways.pagarme.payment import FEES, STATUSES, payment_of
from netroas.sources.gateways.pagarme.webhook import PagarmeWebhook
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, key_of, mapping, time_if_any, word
from netroas.sources.http.tokens import basic
from netroas.sources.webhooks import WebhookSettings
from netroas.support import clock

LATE_STATUSES = ("canceled", "chargedback")
PAGE_SIZE = 30
# A payment's payables may be listed some time after it.
PAYABLES_LAG = timedelta(days=2)
PAYABLES_REACH = timedelta(days=730)  # 24 months
# The rest of a payable changes as each instalment is paid out.
LASTING = ("type", "amount", "recipient_id", "split_id", *FEES)
# Each list has its own limit: 200, 200 and 700.
CALLS_A_MINUTE = {"charges": 190, "orders": 190, "payables": 680}
# An order is usually made just before its charge. An older one is asked for by its id.
ORDER_LEAD = timedelta(hours=1)


class PagarmeSettings(WebhookSettings, kw_only=True, frozen=True):
    token_env: str = "PAGARME_TOKEN"


class Pagarme(PagarmeWebhook[PagarmeSettings], ApiSource[PagarmeSettings]):
    settings_type = PagarmeSettings
    finds_changes = "created"
    whole_since_edition = 2  # the amounts and recipients of payables
    window_days = 15
    example = """\
# Pagar.me: Settings > Keys. This names the variable that holds the secret key (sk_...).
token_env = "PAGARME_TOKEN"
"""

    def connect(self) -> Account:
        signed = basic(self.context.secrets[self.settings.token_env])
        self._clients = {
            name: Client(
                self,
                "Pagar.me",
                "https://api.pagar.me",
                credential=credential_in(self.settings.token_env),
                headers=lambda: signed,
                check_reply=_check_payables if name == "payables" else lambda reply: None,
                rate=(calls, 60),
            )
            for name, calls in CALLS_A_MINUTE.items()
        }
        self._recipient: Json | None = None
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        orders = None
        for page, charge in self._list("charges", _created(window.start, window.end)):
            if orders is None:
                orders = self._orders(window.start, window.end)
            yield self._complete(charge, orders, str(page))
        if before := rescan.older(self, window, self.settings.sweep):
            for status in LATE_STATUSES:
                yield from self._changed(before, status)

    def fetch(self, charge_id: str) -> Raw | LeftOut:
        try:
            charge = self._clients["charges"].get(f"/core/v5/charges/{quote(charge_id, safe='')}")
        except UnavailableError:
            return not_in_account(charge_id)
        created_at = time_if_any(charge, "created_at")
        if self.origin and created_at and created_at < self.origin:
            return before_since(charge_id)
        return self._complete(charge, {}, "")

    def normalise(self, payload: Json) -> Iterator[Payment]:
        yield payment_of(payload)

    def _changed(self, before: Window, status: str) -> Iterator[Raw]:
        query = {**_created(before.start, before.end), "status": status}
        for page, charge in self._list("charges", query):
            # Most were seen by earlier runs, and their details cost two calls each.
            if (time_if_any(charge, "updated_at") or before.end) >= before.end:
                created_at = time_if_any(charge, "created_at")
                orders = self._orders(created_at, created_at) if created_at else {}
                yield self._complete(charge, orders, f"{status} {page}")

    def _complete(self, charge: Json, orders: dict[str | None, Json], page: str) -> Raw:
        payload = dict(charge)
        if order_id := word(charge, "order.id"):
            payload["order_details"] = orders.get(order_id) or self._order(order_id)
        status = STATUSES.get(word(charge, "status") or "")
        if status == "pending":
            payload["expired"] = _has_expired(charge)
        elif (charge_id := word(charge, "id")) and (status != "failed" or charge.get("paid_at")):
            payload["payables"] = found = self._payables(charge_id, charge)
            recipients = {word(payable, "recipient_id") for payable in found or ()}
            if len(recipients) > 1 or any(payable["split_id"] for payable in found or ()):
                payload["own_recipient"] = self._own_recipient(recipients)
        return Raw(key_of(charge), payload, page=page)

    def _orders(self, start: datetime, end: datetime) -> dict[str | None, Json]:
        with suppress(UnavailableError):
            found = self._list("orders", _created(start - ORDER_LEAD, end))
            return {word(order, "id"): _details(order) for _, order in found}
        return {}

    def _order(self, order_id: str) -> Json | None:
        with suppress(UnavailableError):
            path = f"/core/v5/orders/{quote(order_id, safe='')}"
            return _details(self._clients["orders"].get(path))
        return None

    def _payables(self, charge_id: str, charge: Json) -> list[Json] | None:
        paid_at = time_if_any(charge, "paid_at") or time_if_any(charge, "created_at")
        age = clock.now() - (paid_at or clock.now())
        # Past the reach, a refund's payables could come without the sale's, and spoil a stored fee.
        if age > PAYABLES_REACH:
            self.warn(
                "Pagar.me gives fees for the last 24 months only. Older charges have none, "
                "unless an earlier sync stored them, so their profit is too high."
            )
            return None
        try:
            listing = self._list("payables", {"charge_id": charge_id})
            found = {
                word(payable, "id") or str(place): {name: payable.get(name) for name in LASTING}
                for place, (_, payable) in enumerate(listing)
                if word(payable, "charge_id") in (charge_id, None)
            }
        except UnavailableError:
            self.warn(
                "Pagar.me did not give its payables, so fees are missing and profit is too "
                "high. Let the key in {variable} read financial data.",
                variable=self.settings.token_env,
            )
            return None
        if not found and age > PAYABLES_LAG and word(charge, "status") == "paid":
            self.warn(
                "Some paid charges have no payables at Pagar.me, as on its gateway model, so "
                "their fees are missing and profit is too high."
            )
        return [found[key] for key in sorted(found)]

    def _own_recipient(self, recipients: set[str | None]) -> str | None:
        if self._recipient is None:
            self._recipient = {}
            with suppress(UnavailableError):
                self._recipient = self._clients["payables"].get("/core/v5/recipients/default")
        if (own := word(self._recipient, "id")) and own in recipients:
            return own
        self.warn(
            "Some Pagar.me charges are split, and which share is yours could not be told. "
            "Other recipients' shares count as yours, so profit may be too high."
        )
        return None

    def _list(self, name: str, query: Json) -> Iterator[tuple[int, Json]]:
        def fetch(cursor: int | str | None) -> Any:
            place = {"page" if isinstance(cursor, int) else "forward_cursor": cursor}
            return self._clients[name].get(f"/core/v5/{name}", query | (place if cursor else {}))

        # Payables have their own paging, by cursor or by number, which their first page tells.
        first = None if name == "payables" else 1
        query = {**query, "size": PAGE_SIZE} if first else query
        return listed(fetch, _following, rows="data", total="paging.total", first=first)


def _check_payables(reply: Reply) -> None:
    if reply.status == 403:
        raise UnavailableError(reply.excerpt, reply.status)


def _following(page: Json, cursor: Any) -> int | str | None:
    """The link in `paging.next` is never followed: it could lead the key elsewhere."""
    if "forward_cursor" in mapping(page, "paging") or isinstance(cursor, str):
        return word(page, "paging.forward_cursor")
    number: int = cursor or 1
    total = dig(page, "paging.total")
    is_short = bool(page["data"]) and isinstance(total, int) and number * PAGE_SIZE < total
    return number + 1 if dig(page, "paging.next") or is_short else None


def _details(order: Any) -> Json:
    items = dig(order, "items")
    product = word(items[0], "description") if isinstance(items, list) and items else None
    return {"code": dig(order, "code"), "metadata": dig(order, "metadata"), "product": product}


def _has_expired(charge: Json) -> bool:
    """An unpaid Pix or boleto may stay `pending` for good."""
    if expires_at := time_if_any(charge, "last_transaction.expires_at"):
        return expires_at < clock.now()
    due_at = time_if_any(charge, "last_transaction.due_at")
    due_at = due_at or time_if_any(charge, "due_at")
    can_lapse = word(charge, "payment_method") in ("boleto", "pix")
    return can_lapse and due_at is not None and due_at < clock.now() - timedelta(days=1)


def _created(start: datetime, end: datetime) -> Json:
    return {"created_since": in_utc(start), "created_until": in_utc(end + timedelta(seconds=1))}
