"""What one charge of Pagar.me's API means."""

from collections.abc import Iterable
from decimal import Decimal

from netroas.records import Payment, Status
from netroas.records.values import currency, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import (
    ZERO,
    cents,
    method_of,
    need,
    order_named,
    time_at,
)
from netroas.sources.http.payloads import dig, entries, mapping, word

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("pending", "processing"), "pending"),
    **dict.fromkeys(("paid", "overpaid", "underpaid"), "paid"),
    **dict.fromkeys(("failed", "canceled"), "failed"),  # but see `_status`
    "refunded": "refunded",
    "chargedback": "charged_back",
}
FEES = ("fee", "anticipation_fee", "fraud_coverage_fee")


def payment_of(charge: Json) -> Payment:
    charge_id = need(word, charge, "id")
    status = _status(charge)
    is_captured = status not in ("pending", "failed")
    paid = cents(charge, "paid_amount") if is_captured else None
    amount = paid or need(cents, charge, "amount")
    refunded = _refunded(charge, status, amount) if is_captured else ZERO
    places = ("order_details.metadata", "order.metadata", "metadata")
    return Payment(
        payment_id=charge_id,
        status=status,
        method=method_of(word(charge, "payment_method")),
        created_at=need(time_at, charge, "created_at"),
        updated_at=time_at(charge, "updated_at"),
        paid_at=time_at(charge, "paid_at"),
        refunded_at=time_at(charge, "canceled_at") if refunded else None,
        currency=currency(word(charge, "currency")) or "BRL",
        amount=amount,
        refunded_amount=refunded,
        chargeback_amount=amount - refunded if status == "charged_back" else ZERO,
        customer=word(charge, "customer.email") or word(charge, "customer.id"),
        product=word(charge, "order_details.product"),
        **_deductions(charge),
        **_order_of(charge),
        **tracking_in(*(mapping(charge, place) for place in places)),
    )


def _status(charge: Json) -> Status:
    """`canceled` is a refund once the charge has been paid, and otherwise a failure."""
    status = word(charge, "status")
    if status == "canceled" and charge.get("paid_at"):
        return "refunded"
    # With the same update time, an expired version outranks the pending one by its progress.
    return "failed" if charge.get("expired") else translated(status, STATUSES)


def _refunded(charge: Json, status: Status, amount: Decimal) -> Decimal:
    cancelled = min(cents(charge, "canceled_amount") or ZERO, amount)
    if status == "charged_back" and cancelled == amount:
        return ZERO  # it is the chargeback that cancelled it
    return cancelled or (amount if status == "refunded" else ZERO)


def _order_of(charge: Json) -> Json:
    codes = (word(charge, path) for path in ("order_details.code", "order.code", "code"))
    code = order_named(next(filter(None, codes), None)) or word(charge, "order.id")
    cycle = _cycle(charge)
    # Every cycle of a subscription may carry the code of its first.
    own = word(charge, "invoice.id") or word(charge, "order.id") or word(charge, "id")
    if cycle == "subsequent":
        return {
            "order_id": own,
            "kind": "renewal",
            "parent_order_id": code if code != own else None,
        }
    return {"order_id": own if not code or (charge.get("invoice") and not cycle) else code}


def _cycle(charge: Json) -> str | None:
    """Pagar.me's SDK and its reference spell the field differently, and an invoice counts too."""
    stated = word(charge, "recurrency_cycle") or word(charge, "recurrence_cycle")
    if not stated and isinstance(number := dig(charge, "invoice.cycle.cycle"), int) and number > 1:
        return "subsequent"
    return stated


def _deductions(charge: Json) -> Json:
    """Only payables tell them: one for each instalment, recipient and movement, with its sign."""
    if not (payables := entries(charge, "payables")):
        return {}
    seller = word(charge, "own_recipient")
    own = [one for one in payables if seller in (None, word(one, "recipient_id"))]
    credits = [one for one in own if word(one, "type") == "credit"]
    has_amounts = bool(credits) and all(cents(one, "amount") is not None for one in credits)
    return {
        "fee": _fees(payables),
        "commission": _net(payables) - _net(own) if seller else None,
        "gateway_net": _net(credits) if has_amounts else None,
    }


def _fees(payables: Iterable[Json]) -> Decimal:
    return sum((cents(payable, name) or ZERO for payable in payables for name in FEES), ZERO)


def _net(payables: list[Json]) -> Decimal:
    return sum((cents(payable, "amount") or ZERO for payable in payables), ZERO) - _fees(payables)
