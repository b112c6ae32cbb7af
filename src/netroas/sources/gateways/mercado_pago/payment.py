"""What one payment of Mercado Pago's API means."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from netroas.records import Method, Payment, Status
from netroas.records.values import currency, tracking_in, translated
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
from netroas.support.translation import t

SELLER = "collector"
CYCLE = "recurring_payment"
SALES = ("regular_payment", CYCLE, "pos_payment")
# The description of a buyer's freight that was paid apart from the order.
FREIGHT = "marketplace_shipment"
# The detail of what reads as a refund, though buyer protection paid and the seller kept all.
COVERED = "bpp_covered"

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("pending", "in_process", "authorized"), "pending"),
    **dict.fromkeys(("rejected", "cancelled"), "failed"),
    "approved": "paid",
    "in_mediation": "disputed",
    "refunded": "refunded",
    "charged_back": "charged_back",
}
# The status stays `charged_back` whoever wins, and the detail tells.
OUTCOMES: dict[str, Status] = {
    "in_process": "disputed",
    "settled": "charged_back",
    "reimbursed": "paid",
}
METHODS: dict[str, Method] = {"bank_transfer": "pix", "ticket": "boleto"}


def is_plain_pix(row: Json) -> bool:
    """Whether it was sent to the account's Pix key, through no checkout."""
    return word(row, "point_of_interaction.type") == "PSP_TRANSFER"


def why_no_sale(row: Json) -> str | None:
    if row.get("live_mode") is False:
        return t("test mode")
    if is_plain_pix(row):
        return t("a plain Pix to the account's key")
    if (operation := word(row, "operation_type")) and operation not in SALES:
        return t("an operation that is no sale ({operation})", operation=operation)
    if word(row, "description") == FREIGHT:
        return t("a buyer's freight, paid apart from the order")
    return None


def payment_of(row: Json, *, has_shop: bool) -> Payment:
    """`has_shop` says that references name the orders of another source."""
    payment_id = need(word, row, "id")
    is_covered = word(row, "status_detail") == COVERED
    status = "paid" if is_covered else _status(row)
    amount = need(money_at, row, "transaction_amount")
    amount += money_at(row, "shipping_amount") or ZERO
    refunded = ZERO if is_covered else money_at(row, "transaction_amount_refunded")
    if status == "refunded":
        refunded = refunded or amount
    is_captured = status not in ("pending", "failed")
    reference, tracking = read_reference(word(row, "external_reference"))
    return Payment(
        payment_id=payment_id,
        status=status,
        method=method_of(word(row, "payment_type_id"), METHODS),
        created_at=need(time_at, row, "date_created"),
        updated_at=time_at(row, "date_last_updated"),
        paid_at=time_at(row, "date_approved"),
        refunded_at=_refund_time(row) if refunded else None,
        currency=currency(row.get("currency_id")),
        amount=amount,
        refunded_amount=refunded,
        chargeback_amount=amount - (refunded or ZERO) if status == "charged_back" else ZERO,
        fee=_fee(row, is_covered=is_covered),
        gateway_net=money_at(row, "transaction_details.net_received_amount")
        if is_captured
        else None,
        customer=word(row, "payer.email"),
        **_order(row, payment_id, reference, has_shop=has_shop),
        **(tracking_in(row.get("metadata")) or tracking),
    )


def _status(row: Json) -> Status:
    status = translated(row.get("status"), STATUSES)
    if status == "charged_back":
        return translated(row.get("status_detail"), OUTCOMES, "status_detail")
    return status


def _order(row: Json, payment_id: str, reference: str | None, *, has_shop: bool) -> dict[str, Any]:
    """All cycles of a subscription share its reference, yet each is an order on its own day."""
    origin = row.get("point_of_interaction")
    if row.get("operation_type") != CYCLE and word(origin, "type") != "SUBSCRIPTIONS":
        return {"order_id": reference}
    if number := money_at(origin, "transaction_data.subscription_sequence.number"):
        is_first = number == 1
    else:
        is_first = dig(origin, "transaction_data.first_time_use")
    if is_first is False:
        return {"order_id": payment_id, "kind": "renewal", "parent_order_id": reference}
    # Without a shop, the reference may name a plan that many have subscribed to.
    return {"order_id": reference if is_first and has_shop else payment_id}


def _fee(row: Json, *, is_covered: bool) -> Decimal | None:
    """What left the seller, less what came to them: a buyer's interest does both, and cancels."""
    charges = entries(row, "charges_details")
    if not charges:
        return _listed_fee(row)
    fee = ZERO
    for charge in charges:
        size = need(money_at, charge, "amounts.original")
        if not is_covered:
            size -= money_at(charge, "amounts.refunded") or ZERO
        if word(charge, "accounts.from") == SELLER:
            fee += size
        if word(charge, "accounts.to") == SELLER:
            fee -= size
    return fee


def _listed_fee(row: Json) -> Decimal | None:
    """`fee_details` repeats a part of the charges, so it serves only where there are none."""
    if row.get("fee_details") is None:
        return None
    fees = (fee for fee in entries(row, "fee_details") if word(fee, "fee_payer") == SELLER)
    return sum((money_at(fee, "amount") or ZERO for fee in fees), ZERO)


def _refund_time(row: Json) -> datetime | None:
    refunds = (each for each in entries(row, "refunds") if word(each, "status") != "rejected")
    return max(filter(None, (time_at(each, "date_created") for each in refunds)), default=None)
