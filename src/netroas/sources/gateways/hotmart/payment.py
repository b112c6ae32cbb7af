"""What one sale of Hotmart's API means."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from netroas.records import Method, Payment, Status
from netroas.records.values import count, currency, epoch, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import (
    ZERO,
    method_of,
    money_at,
    need,
)
from netroas.sources.gateways.hotmart.orders import Charge, place_of
from netroas.sources.http.payloads import dig, entries, word
from netroas.support.errors import BadRecordError
from netroas.support.translation import t

# Asked for in this order, so that a sale that moves on mid-scan is met again further down.
STATUSES: dict[str, Status] = {
    **dict.fromkeys(("STARTED", "PRE_ORDER", "WAITING_PAYMENT", "PRINTED_BILLET"), "pending"),
    **dict.fromkeys(("PROCESSING_TRANSACTION", "UNDER_ANALISYS", "OVERDUE"), "pending"),
    **dict.fromkeys(("NO_FUNDS", "BLOCKED", "EXPIRED", "CANCELLED"), "failed"),
    **dict.fromkeys(("APPROVED", "COMPLETE"), "paid"),
    "PROTESTED": "disputed",
    "PARTIALLY_REFUNDED": "paid",
    "REFUNDED": "refunded",
    "CHARGEBACK": "charged_back",
}
METHODS: dict[str, Method] = {
    **dict.fromkeys(("GOOGLE_PAY", "SAMSUNG_PAY", "APPLE_PAY"), "card"),
    **dict.fromkeys(("BILLET", "FINANCED_BILLET"), "boleto"),
}


def payment_of(payload: Json) -> Payment:
    sale = payload.get("purchase")
    code = need(word, sale, "transaction")
    status = translated(word(sale, "status"), STATUSES)
    customer = word(payload, "buyer.email") or word(payload, "buyer.ucode")
    charge = Charge(
        code=code,
        number=count(dig(sale, "recurrency_number")),
        instalments=count(dig(sale, "payment.installments_number")),
        is_one_purchase=dig(sale, "is_subscription") is False,
        is_unpaid=is_unpaid(sale),
        buyer=customer,
        product=word(payload, "product.id"),
        offer=word(sale, "offer.code"),
    )
    shares = entries(payload, "commissions")
    affiliates = (word(one, "user.name") for one in shares if dig(one, "source") == "AFFILIATE")
    return Payment(
        payment_id=code,
        **place_of(charge)._asdict(),
        status=status,
        method=method_of(word(sale, "payment.type"), METHODS),
        created_at=need(time_of, sale, "order_date"),
        paid_at=time_of(sale, "approved_date"),
        customer=customer,
        product=word(payload, "product.name"),
        affiliate=next(affiliates, None),
        src=word(sale, "tracking.source"),
        sck=word(sale, "tracking.source_sck"),
        xcod=word(sale, "tracking.external_code"),
        **(_takings(payload, shares) if is_producer(sale) else _earnings(sale, shares)),
    )


def partial_refund_doubt() -> str:
    return t(
        "Hotmart does not say how much of a partly refunded sale went back, so each counts in full "
        "until you import its refunded_amount."
    )


def _takings(payload: Json, shares: list[Any]) -> Json:
    """A producer's money: the price, and what others take of it."""
    sale = payload["purchase"]
    amount, price_currency = _price(payload)
    own = [one for one in shares if dig(one, "source") == "PRODUCER"]
    partners = [one for one in shares if dig(one, "source") not in ("PRODUCER", "MARKETPLACE")]
    (net, net_currency), (commission, commission_currency) = total_of(own), total_of(partners)
    fee = money_at(sale, "hotmart_fee.total")
    # The fee is in the currency of the payout. Its own `currency_code` is only that of its base.
    is_home = (word(sale, "hotmart_fee.currency_code") or price_currency) == "BRL"
    fee_currency = net_currency or commission_currency or ("BRL" if is_home else "USD")
    costs = {
        "fee": fee,
        "fee_currency": fee_currency,
        "commission": commission if shares else None,
        "commission_currency": commission_currency,
    }
    is_converted = net_currency not in (None, price_currency)
    if is_converted and net > 0 and fee is not None and commission_currency in (None, net_currency):
        # Hotmart converts well below the market's rate, so at ours the profit would be too high.
        # The amount is then made of the net, which can no longer vouch for it.
        return {"amount": net + fee + commission, "currency": net_currency, **costs}
    stated = {"gateway_net": net, "net_currency": net_currency} if own else {}
    return {"amount": amount, "currency": price_currency, **costs, **stated}


def _price(payload: Json) -> tuple[Decimal, str | None]:
    """Without the interest and the foreign VAT that the buyer pays on top."""
    sale = payload["purchase"]
    code = currency(word(sale, "price.currency_code"))
    paid = need(money_at, sale, "price.value")
    if _has_base(sale):
        return money_at(sale, "hotmart_fee.base") or paid, code
    if currency(word(payload, "base_price.currency_code")) == code:
        return money_at(payload, "base_price.value") or paid, code
    return paid, code


def _earnings(sale: Any, shares: list[Any]) -> Json:
    """An affiliate's or co-producer's money: its own commission, from which nothing is taken."""
    role = word(sale, "commission_as")
    own = [one for one in shares if dig(one, "source") == role]
    if len(own) > 1:
        raise BadRecordError(
            "Hotmart does not say which {role} of the sale is this account", role=role
        )
    if not own and not is_unpaid(sale):
        raise BadRecordError("the sale lists no commission for this account, its {role}", role=role)
    amount, code = total_of(own)
    code = code or currency(word(sale, "price.currency_code"))
    return {"amount": amount, "currency": code, "fee": ZERO, "commission": ZERO}


def total_of(shares: list[Any]) -> tuple[Decimal, str | None]:
    codes = {
        currency(word(one, "commission.currency_value") or word(one, "commission.currency_code"))
        for one in shares
    }
    if len(codes) > 1:
        raise BadRecordError("the commissions are in several currencies")
    values = (need(money_at, one, "commission.value") for one in shares)
    return sum(values, ZERO), next(iter(codes), None)


def is_producer(sale: Any) -> bool:
    return word(sale, "commission_as") in ("PRODUCER", None)


def is_unpaid(sale: Any) -> bool:
    return STATUSES.get(word(sale, "status") or "") in ("pending", "failed")


def _has_base(sale: Any) -> bool:
    """Whether the fee's base, which leaves interest out, is there in the price's currency."""
    currencies = (word(sale, "price.currency_code"), None)
    is_alike = word(sale, "hotmart_fee.currency_code") in currencies
    return is_alike and bool(dig(sale, "hotmart_fee.base"))


def may_hide_interest(sale: Any) -> bool:
    is_split = word(sale, "payment.installments_number") not in (None, "0", "1")
    return is_split and is_producer(sale) and not _has_base(sale) and not is_unpaid(sale)


def time_of(sale: Any, name: str) -> datetime | None:
    return epoch(dig(sale, name), per_second=1000)
