"""Asaas: whole days, no update time, and one quota of calls that the user's shop needs too."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from urllib.parse import quote

from netroas.records import Payment
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.asaas.payment import REVERSALS, payment_of
from netroas.sources.gateways.asaas.webhook import AsaasWebhook
from netroas.sources.gateways.common import (
    credential_in,
    time_at,
)
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, key_of, word
from netroas.sources.webhooks import WebhookSettings
from netroas.support.errors import BadRecordError, PassingError
from netroas.support.translation import t

PADDING = timedelta(days=1)
# Of the account's 25,000 calls in 12 hours: how many a run spends on one customer or subscription.
LOOKUPS, SWEEP_LOOKUPS = 500, 5_000
# Listing this many customers, 100 to a call, is cheap enough for every run.
FEW_CUSTOMERS = 5_000


class AsaasSettings(WebhookSettings, kw_only=True, frozen=True):
    token_env: str = "ASAAS_TOKEN"
    timezone: str | None = "America/Sao_Paulo"


class Asaas(AsaasWebhook[AsaasSettings], ApiSource[AsaasSettings]):
    settings_type = AsaasSettings
    finds_changes = "created"
    example = """\
# Asaas: Integrations > API keys. This names the variable that holds the key ($aact_...).
token_env = "ASAAS_TOKEN"
"""

    def connect(self) -> Account:
        key = self.context.secrets[self.settings.token_env]
        self._client = Client(
            self,
            "Asaas",
            "https://api.asaas.com",
            credential=credential_in(self.settings.token_env),
            headers=lambda: {"access_token": key},
            check_reply=_check_reply,
        )
        self._emails: dict[str | None, str | None] = {}
        self._first_payments: dict[str, str | None] = {}
        self._listed_for_sweep: bool | None = None
        self._lookups = 0
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        yield from self._payments(window, _days("dateCreated", window))
        if before := rescan.older(self, window):
            paid_now = _days("dateCreated", before) | _days("paymentDate", window)
            yield from self._payments(window, paid_now)
        if before := rescan.older(self, window, self.settings.sweep):
            for status in REVERSALS:
                yield from self._payments(window, _days("dateCreated", before) | {"status": status})

    def normalise(self, payload: Json) -> Iterator[Payment]:
        yield payment_of(payload, self.zone)

    def _payments(self, window: Window, query: Json) -> Iterator[Raw]:
        for page, payment in self._list("payments", query):
            with suppress(BadRecordError):
                if rescan.is_too_old(self, window, time_at(payment, "dateCreated", self.zone)):
                    continue
            payload = dict(payment)
            if (customer := word(payment, "customer")) and self._find_email(customer, window):
                payload["customer_email"] = self._emails[customer]
            if subscription := word(payment, "subscription"):
                payload["first_payment"] = self._first_payment(subscription, window)
            yield Raw(key_of(payment), payload, page=str(page))

    def _find_email(self, customer: str, window: Window) -> bool:
        if customer not in self._emails and self._listed_for_sweep not in (True, window.is_sweep):
            self._listed_for_sweep = window.is_sweep
            with suppress(UnavailableError):
                self._list_customers(window)
        if customer not in self._emails and self._may_look_up(window):
            self._emails[customer] = None
            with suppress(UnavailableError):
                found = self._client.get(f"/v3/customers/{quote(customer, safe='')}")
                self._emails[customer] = word(found, "email")
        return customer in self._emails

    def _list_customers(self, window: Window) -> None:
        if not window.is_sweep:
            total = dig(self._client.get("/v3/customers", {"limit": 1}), "totalCount")
            if isinstance(total, int) and total > FEW_CUSTOMERS:
                return
        for _, customer in self._list("customers", {}):
            self._emails[word(customer, "id")] = word(customer, "email")

    def _first_payment(self, subscription: str, window: Window) -> str | None:
        if subscription not in self._first_payments and self._may_look_up(window):
            self._first_payments[subscription] = None
            with suppress(UnavailableError):
                cycles = (
                    (word(payment, "dueDate") or "", key_of(payment))
                    for _, payment in self._list("payments", {"subscription": subscription})
                    if word(payment, "subscription") == subscription
                )
                self._first_payments[subscription] = min(cycles, default=(None, None))[1]
        return self._first_payments.get(subscription)

    def _may_look_up(self, window: Window) -> bool:
        if self._lookups < (SWEEP_LOOKUPS if window.is_sweep else LOOKUPS):
            self._lookups += 1
            return True
        self.warn("To spare the Asaas quota, some e-mails or renewals were not looked up this run.")
        return False

    def _list(self, name: str, query: Json) -> Iterator[tuple[int, Json]]:
        return listed(
            lambda offset: self._client.get(
                f"/v3/{name}", {**query, "limit": 100, "offset": offset}
            ),
            lambda page, offset: offset + len(page["data"]) if page.get("hasMore") else None,
            rows="data",
            total="totalCount",
            first=0,
        )


def _check_reply(reply: Reply) -> None:
    if reply.status == 429:
        quota = t("Asaas allows 25,000 calls in 12 hours, to all that uses the account.")
        raise PassingError(f"{quota} (HTTP 429: {reply.excerpt})")


def _days(field: str, window: Window) -> Json:
    first, last = window.first_day - PADDING, window.last_day + PADDING
    return {f"{field}[ge]": first.isoformat(), f"{field}[le]": last.isoformat()}
