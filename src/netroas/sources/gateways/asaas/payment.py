"""What one payment of Asaas means. Its API and its webhook give the same object."""

from datetime import tzinfo
from decimal import Decimal
from functools import partial
from typing import Any

from netroas.records import Payment, Status
from netroas.records.values import money, required, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import (
    ZERO,
    method_of,
    money_at,
    need,
    read_reference,
    time_at,
)
from netroas.sources.http.payloads import dig, entries, word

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


def payment_of(payload: Json, zone: tzinfo) -> Payment:
    time = partial(time_at, zone=zone)
    payment_id = need(word, payload, "id")
    status = _status(payload)
    reference, tracking = read_reference(word(payload, "externalReference"))
    value, net = need(money_at, payload, "value"), money_at(payload, "netValue")
    refunded, charged_back = _gone_back(payload, status, value)
    refund_times = (time(refund, "dateCreated") for refund in _refunds(payload, "DONE"))
    disputed_at = time(payload, "chargeback.disputeStartDate")
    # The id stands in only where there is known to be no e-mail, or it could replace one.
    stand_in = word(payload, "customer") if "customer_email" in payload else None
    return Payment(
        payment_id=payment_id,
        status=status,
        method=method_of(word(payload, "billingType")),
        created_at=need(time, payload, "dateCreated"),
        is_date_only=":" not in need(word, payload, "dateCreated") or None,
        paid_at=time(payload, "confirmedDate") or time(payload, "paymentDate"),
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
