"""Asaas: whole days, no update time, and one quota of calls that the user's shop needs too."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from netroas.records import Payment, Status
from netroas.records.values import money, required, translated
from netroas.sources.base import Account, ApiSource, Json, Raw, Settings, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.common import (
    ZERO,
    credential_in,
    method_of,
    money_at,
    need,
    read_reference,
    time_at,
)
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, entries, key_of, word
from netroas.support.errors import BadRecordError, PassingError
from netroas.support.translation import t

REVERSALS: dict[str, Status] = {
    **dict.fromkeys(("CHARGEBACK_REQUESTED", "CHARGEBACK_DISPUTE"), "disputed"),
    "AWAITING_CHARGEBACK_REVERSAL": "paid",  # the seller won
    **dict.fromkeys(("REFUND_REQUESTED", "REFUND_IN_PROGRESS", "REFUNDED"), "refunded"),
}
STATUSES: dict[str, Status] = {
    **dict.fromkeys(("PENDING", "AWAITING_RISK_ANALYSIS", "AUTHORIZED"), "pending"),
    **dict.fromkeys(("OVERDUE", "DUNNING_REQUESTED"), "failed"),
    **dict.fromkeys(("CONFIRMED", "RECEIVED", "RECEIVED_IN_CASH", "DUNNING_RECEIVED"), "paid"),
    **REVERSALS,
}
COMING_REFUNDS = (
    "PENDING",
    "AWAITING_CRITICAL_ACTION_AUTHORIZATION",
    "AWAITING_CUSTOMER_EXTERNAL_AUTHORIZATION",
)
PADDING = timedelta(days=1)
# Of the account's 25,000 calls in 12 hours: how many a run spends on one customer or subscription.
LOOKUPS, SWEEP_LOOKUPS = 500, 5_000
# Listing this many customers, 100 to a call, is cheap enough for every run.
FEW_CUSTOMERS = 5_000


class AsaasSettings(Settings, kw_only=True, frozen=True):
    token_env: str = "ASAAS_TOKEN"
    timezone: str | None = "America/Sao_Paulo"


class Asaas(ApiSource[AsaasSettings]):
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
        payment_id = need(word, payload, "id")
        status = _status(payload)
        reference, tracking = read_reference(word(payload, "externalReference"))
        value, net = need(money_at, payload, "value"), money_at(payload, "netValue")
        refunded, charged_back = _gone_back(payload, status, value)
        refund_times = (self._time(refund, "dateCreated") for refund in _refunds(payload, "DONE"))
        disputed_at = self._time(payload, "chargeback.disputeStartDate")
        # The id stands in only where there is known to be no e-mail, or it could replace one.
        stand_in = word(payload, "customer") if "customer_email" in payload else None
        yield Payment(
            payment_id=payment_id,
            status=status,
            method=method_of(word(payload, "billingType")),
            created_at=need(self._time, payload, "dateCreated"),
            is_date_only=":" not in need(word, payload, "dateCreated") or None,
            paid_at=self._time(payload, "confirmedDate") or self._time(payload, "paymentDate"),
            refunded_at=max(filter(None, refund_times), default=None) if refunded else None,
            charged_back_at=disputed_at if charged_back else None,
            currency="BRL",
            amount=value,
            refunded_amount=refunded,
            chargeback_amount=charged_back,
            # Asaas states no fee, so its net is no evidence: there is no `gateway_net`.
            fee=None if net is None else value - net,
            commission=_split_off(payload, net),
            customer=word(payload, "customer_email") or stand_in,
            **_order_of(payload, reference),
            **tracking,
        )

    def _payments(self, window: Window, query: Json) -> Iterator[Raw]:
        for page, payment in self._list("payments", query):
            with suppress(BadRecordError):
                if rescan.is_too_old(self, window, self._time(payment, "dateCreated")):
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

    def _time(self, record: Any, path: str) -> datetime | None:
        return time_at(record, path, self.zone)


def _check_reply(reply: Reply) -> None:
    if reply.status == 429:
        quota = t("Asaas allows 25,000 calls in 12 hours, to all that uses the account.")
        raise PassingError(f"{quota} (HTTP 429: {reply.excerpt})")


def _status(payment: Json) -> Status:
    """A lost chargeback ends as REFUNDED, and only its `chargeback` tells it from a refund."""
    status = translated(word(payment, "status"), STATUSES)
    if payment.get("deleted"):
        return "failed"
    is_contested = payment.get("chargeback") and word(payment, "chargeback.status") != "REVERSED"
    return "charged_back" if word(payment, "status") == "REFUNDED" and is_contested else status


def _gone_back(payment: Json, status: Status, value: Decimal) -> tuple[Decimal, Decimal]:
    """What was refunded, and what was charged back."""
    done, coming = (
        sum((need(money_at, one, "value") for one in refunds), ZERO)
        for refunds in (_refunds(payment, "DONE"), _refunds(payment, *COMING_REFUNDS))
    )
    if status == "charged_back":
        taken = min(money_at(payment, "chargeback.value") or value, value)
        # Refunds of the whole value include the chargeback's own debit.
        return (value - taken, taken) if done >= value else (done, min(taken, value - done))
    if status == "refunded":
        done = done + coming if coming and word(payment, "status") != "REFUNDED" else value
    return min(done, value), ZERO


def _refunds(payment: Json, *statuses: str) -> list[Any]:
    return [one for one in entries(payment, "refunds") if dig(one, "status") in statuses]


def _split_off(payment: Json, net: Decimal | None) -> Decimal:
    """What other wallets keep. `netValue` is from before their shares."""
    given_back = [
        part
        for refund in _refunds(payment, "DONE")
        for part in entries(refund, "refundedSplits")
        if dig(part, "done")
    ]
    total = ZERO
    for split in entries(payment, "split"):
        if word(split, "status") not in ("CANCELLED", "REFUSED", "REFUNDED"):
            parts = (part for part in given_back if word(part, "id") == word(split, "id"))
            total += _share(split, net) - sum(money(part.get("value")) or ZERO for part in parts)
    return total


def _share(split: Any, net: Decimal | None) -> Decimal:
    if (total := money_at(split, "totalValue")) is not None:
        return total
    fixed, percent = (money_at(split, name) or ZERO for name in ("fixedValue", "percentualValue"))
    return fixed + round(required(net, "netValue") * percent / 100, 2)


def _order_of(payment: Json, reference: str | None) -> Json:
    own, subscription = word(payment, "id"), word(payment, "subscription")
    order_id = reference or word(payment, "installment") or subscription or own
    if not subscription or payment.get("first_payment") == own:
        return {"order_id": order_id}
    if payment.get("first_payment") is None:
        return {}  # an order of its own, unless an earlier version knew better
    return {"order_id": own, "kind": "renewal", "parent_order_id": order_id}


def _days(field: str, window: Window) -> Json:
    first, last = window.first_day - PADDING, window.last_day + PADDING
    return {f"{field}[ge]": first.isoformat(), f"{field}[le]": last.isoformat()}
