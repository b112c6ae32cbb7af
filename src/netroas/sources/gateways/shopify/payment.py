"""What one order of Shopify's API means, as its one payment."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from urllib.parse import parse_qsl

from netroas.records import LeftOut, Payment, Status
from netroas.records.values import currency, moment, money, required, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import (
    ZERO,
    money_at,
    need,
    order_named,
    time_at,
)
from netroas.sources.http.payloads import entries, mapping, word
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("PENDING", "AUTHORIZED"), "pending"),
    **dict.fromkeys(("VOIDED", "EXPIRED"), "failed"),
    **dict.fromkeys(("PAID", "PARTIALLY_REFUNDED"), "paid"),
    "REFUNDED": "refunded",
}
DISPUTE_OUTCOMES = {
    **dict.fromkeys(("NEEDS_RESPONSE", "UNDER_REVIEW"), "open"),
    **dict.fromkeys(("LOST", "ACCEPTED"), "lost"),
    **dict.fromkeys(("WON", "PREVENTED", "CHARGE_REFUNDED"), "closed"),  # refunds tell the rest
}


def payment_of(order: Json) -> Payment | LeftOut:
    name = required(order_named(word(order, "name")), "name")
    if order.get("test"):
        return LeftOut(name, t("test order"))
    status = _status(order)
    price = mapping(order, "totalPriceSet.shopMoney")
    created_at = need(time_at, order, "createdAt")
    gateways = " ".join(entries(order, "paymentGatewayNames")).lower()
    payment = Payment(
        payment_id=name,
        order_id=name,
        order_alias=(word(order, "id") or "").rpartition("/")[2] or None,
        payment_references=_references(order),
        status="failed" if status == "pending" and order.get("cancelledAt") else status,
        method="pix" if "pix" in gateways else "boleto" if "boleto" in gateways else None,
        ordered_at=created_at,
        created_at=created_at,
        updated_at=time_at(order, "updatedAt"),
        currency=currency(price.get("currencyCode")),
        amount=need(money_at, price, "amount"),
        refunded_amount=ZERO,
        chargeback_amount=ZERO,
        customer=word(order, "email"),
        **_tracking(order),
    )
    if status in ("paid", "refunded"):
        _settle(payment, order)
    return payment


def _status(order: Json) -> Status:
    stated = word(order, "displayFinancialStatus")
    if stated not in (None, "PARTIALLY_PAID"):
        return translated(stated, STATUSES)
    # The schema lets it be null, and then only the money tells.
    if not (received := _amount(order.get("totalReceivedSet"))):
        return "pending"
    return "refunded" if _amount(order.get("totalRefundedSet")) >= received else "paid"


def _references(order: Json) -> str | None:
    """Those of failed attempts too, which the gateway also lists."""
    ids = (word(each, "paymentId") for each in entries(order, "transactions"))
    # One with a space is made from the order's name, for a payment that no gateway took.
    return " ".join(sorted({each for each in ids if each and " " not in each})) or None


def _settle(payment: Payment, order: Json) -> None:
    """What was received, and what has gone back since."""
    transactions = entries(order, "transactions")
    done = [each for each in transactions if each.get("status") == "SUCCESS"]
    sales = [each for each in done if each.get("kind") in ("SALE", "CAPTURE")]
    refunds = [each for each in done if each.get("kind") == "REFUND"]
    amount = _amount(order.get("totalReceivedSet")) or payment.amount or ZERO
    refunded = _amount(order.get("totalRefundedSet"))
    if payment.status == "refunded":
        refunded = refunded or amount
    if sum(each.get("kind") == "REFUND" for each in transactions) > len(refunds):
        # A refund is on the books before its money moves, and the money may never move.
        refunded = min(refunded, sum((_amount(each.get("amountSet")) for each in refunds), ZERO))
        payment.status = "refunded" if refunded >= amount else "paid"
    payment.amount, payment.refunded_amount = amount, refunded
    payment.paid_at = min(_processing_times(sales), default=None)
    payment.refunded_at = max(_processing_times(refunds), default=None)
    if fees := [fee["amount"] for sale in sales for fee in entries(sale, "fees")]:
        payment.fee = sum((need(money_at, fee, "amount") for fee in fees), ZERO)
        payment.fee_currency = currency(fees[0].get("currencyCode"))
    outcomes = [
        translated(dispute.get("status"), DISPUTE_OUTCOMES, "disputes.status")
        for dispute in entries(order, "disputes")
    ]
    if "lost" in outcomes and amount > refunded:
        payment.status, payment.chargeback_amount = "charged_back", amount - refunded
    elif "open" in outcomes and payment.status == "paid":
        payment.status = "disputed"


def _tracking(order: Json) -> Json:
    journey = mapping(order, "customerJourneySummary")
    # An unfinished journey may name the wrong visit. The lookback reads the order again.
    visit = (journey.get("ready") is not False and journey.get("lastVisit")) or {}
    landing = word(visit, "landingPage")
    landing_query = (landing or "").partition("#")[0].partition("?")[2]
    found = tracking_in(
        {f"utm_{name}": value for name, value in mapping(visit, "utmParameters").items()},
        dict(parse_qsl(landing_query)),
        {each["key"]: each.get("value") for each in entries(order, "customAttributes")},
    )
    return tracking_in({"landing_page_url": landing}) | found


def _amount(bag: Json | None) -> Decimal:
    return (money(bag["shopMoney"]["amount"]) if bag else None) or ZERO


def _processing_times(transactions: list[Json]) -> Iterator[datetime]:
    return filter(None, (moment(each.get("processedAt")) for each in transactions))
