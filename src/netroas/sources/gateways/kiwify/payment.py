"""What one sale of Kiwify's API means."""

import re
from datetime import tzinfo
from decimal import Decimal
from functools import partial

from netroas.records import OrderKind, Payment, Status
from netroas.records.values import currency, required, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import (
    ZERO,
    cents,
    method_of,
    need,
    time_at,
)
from netroas.sources.http.payloads import entries, mapping, word
from netroas.support.errors import BadRecordError

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("waiting_payment", "pending", "processing", "authorized"), "pending"),
    **dict.fromkeys(("paid", "approved"), "paid"),
    **dict.fromkeys(("refund_requested", "pending_refund"), "disputed"),
    "refused": "failed",
    "refunded": "refunded",
    "chargedback": "charged_back",
}
KINDS: dict[str, OrderKind] = {"bump": "bump", "order_bump": "bump", "upsell": "upsell"}
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def payment_of(sale: Json, account: str | None, zone: tzinfo) -> Payment:
    """The sale as `account` sees it."""
    time = partial(time_at, zone=zone)
    is_producer = word(sale, "sale_type") in ("producer", None)
    sale_id = need(word, sale, "id")
    status = translated(word(sale, "status"), STATUSES)
    kind = KINDS.get(word(sale, "type") or "")
    # The exports seen so far show a sale's short code. Other sales refer to its UUID.
    code = word(sale, "reference") if _UUID.fullmatch(sale_id) else None
    return Payment(
        payment_id=code or sale_id,
        payment_alias=sale_id if code else word(sale, "reference"),
        order_id=sale_id,
        status=status,
        method=method_of(word(sale, "payment_method")),
        created_at=need(time, sale, "created_at"),
        updated_at=time(sale, "updated_at"),
        paid_at=time(sale, "approved_date"),
        refunded_at=time(sale, "refunded_at") if status == "refunded" else None,
        customer=word(sale, "customer.email") or word(sale, "customer.id"),
        product=word(sale, "product.name"),
        kind=kind or ("bump" if sale.get("seems_a_bump") else None),
        parent_order_id=word(sale, "parent_order_id") if kind else None,
        affiliate=word(sale, "affiliate_commission.name"),
        **tracking_in(mapping(sale, "tracking")),
        **(_takings(sale, account) if is_producer else _earnings(sale, account)),
    )


def is_partner(sale: Json, account: str) -> bool:
    partners = sale.get("revenue_partners")
    return isinstance(partners, list) and any(word(p, "account_id") == account for p in partners)


def _takings(sale: Json, account: str | None) -> Json:
    """A producer's money: the price without the buyer's interest, and what others take of it."""
    payout = _payout_currency(sale)
    amount = need(cents, sale, "payment.product_base_price")
    code = currency(word(sale, "payment.product_base_currency")) or payout
    charged = cents(sale, "payment.charge_amount")
    is_comparable = currency(word(sale, "payment.charge_currency")) == code
    if charged is not None and is_comparable and not sale.get("two_cards"):
        amount = min(amount, charged)  # a coupon
    fee = cents(sale, "payment.fee")

    own, others = _splits(sale, account)
    affiliates = cents(sale, "affiliate_commission.amount") or ZERO
    if own is None and (net := _net(sale)) is not None:
        # Kiwify does not say whether its net is before or after the affiliate's share.
        is_before = fee is not None and net == amount - fee
        own = net - others - (affiliates if is_before else ZERO)
    commission = others + affiliates
    is_said = commission or "revenue_partners" in sale
    return {
        "amount": amount,
        "currency": code,
        "fee": fee,
        "fee_currency": currency(word(sale, "payment.fee_currency")) or payout,
        "commission": commission if is_said else None,
        "commission_currency": payout if commission else None,
        "gateway_net": own,
        "net_currency": payout,
    }


def _earnings(sale: Json, account: str | None) -> Json:
    """An affiliate's or co-producer's money: its own share, from which nothing is taken."""
    own, others = _splits(sale, account)
    if own is None and word(sale, "sale_type") == "affiliate":
        own = cents(sale, "affiliate_commission.amount")
    if own is None:
        own = required(_net(sale), "net_amount") - others
    return {"amount": own, "currency": _payout_currency(sale), "fee": ZERO, "commission": ZERO}


def _splits(sale: Json, account: str | None) -> tuple[Decimal | None, Decimal]:
    """The account's own share, if the partners list it, and the sum of the others'."""
    own, others = None, ZERO
    for partner in entries(sale, "revenue_partners"):
        share = cents(partner, "net_amount_split") or ZERO
        if account and word(partner, "account_id") == account:
            own = (own or ZERO) + share
        else:
            others += share
    # Partners who share the whole net, but for rounding, include the account.
    if others and not account and (_net(sale) or ZERO) - others < Decimal("0.05"):
        raise BadRecordError(
            "its own share cannot be told without the source's `account` in netroas.toml"
        )
    return own, others


def _net(sale: Json) -> Decimal | None:
    """Before the partners' split."""
    net = cents(sale, "net_amount")
    return cents(sale, "payment.net_amount") if net is None else net


def _payout_currency(sale: Json) -> str | None:
    return currency(word(sale, "payment.settlement_currency") or word(sale, "currency"))
