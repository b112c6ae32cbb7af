"""What one charge of Stripe's API means, or a PaymentIntent that has none yet."""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal

from netroas.records import LeftOut, Method, Payment, Status
from netroas.records.values import currency, epoch, money, required, translated
from netroas.sources.base import Json
from netroas.sources.gateways.common import (
    ZERO,
    method_of,
)
from netroas.sources.gateways.stripe.objects import id_of
from netroas.sources.gateways.stripe.orders import order_of
from netroas.sources.http.payloads import key_of, word
from netroas.support.errors import BadRecordError
from netroas.support.translation import t

CHARGE_STATUSES: dict[str, Status] = {"pending": "pending", "failed": "failed", "succeeded": "paid"}
INTENT_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("requires_action", "requires_confirmation", "processing"), "pending"),
    **dict.fromkeys(("requires_payment_method", "canceled"), "failed"),
}
REFUND_STANDS = {
    **dict.fromkeys(("succeeded", "pending", "requires_action"), True),
    **dict.fromkeys(("failed", "canceled"), False),
}
DISPUTE_OUTCOMES = {
    **dict.fromkeys(("needs_response", "warning_needs_response", "appeal_needs_response"), "open"),
    **dict.fromkeys(("under_review", "warning_under_review", "appeal_under_review"), "open"),
    **dict.fromkeys(("won", "warning_closed"), "won"),
    "lost": "lost",
    "prevented": "prevented",
}
PAID_LATER: tuple[Method, ...] = ("pix", "boleto")
DECIMALS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"), 0),
    **dict.fromkeys(("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3),
}
# Until this API version, what a partial capture left was always booked as a refund.
BASIL_RELEASE = datetime(2025, 3, 31, tzinfo=UTC).timestamp()
SAME_MOMENT = 60  # seconds


def payments_in(payload: Json, *, is_linked: bool) -> Iterator[Payment | LeftOut | BadRecordError]:
    intent, charge = payload["intent"], payload.get("charge")
    order = order_of(payload, is_linked=is_linked)
    if charge is None:
        status = translated(intent.get("status"), INTENT_STATUSES)
        yield _intent_payment(intent, status, payload["method"], order)
        return
    if charge.get("livemode") is False:
        yield LeftOut(key_of(charge), t("test mode"))
        return
    payment, fees = _charge_payment(payload, order), _fees(payload)
    payment.fee_currency, payment.fee = next(iter(fees.items()), (None, None))
    yield payment
    if len(fees) > 1:
        yield BadRecordError(
            "the fees are in {currencies}; only the first counts", currencies=", ".join(fees)
        )
    # A Pix or boleto that waited may be stored as its intent, which the charge now replaces.
    # It is closed whether or not it was seen, so that the sale's day never depends on that.
    has_waited = intent.get("created", charge["created"]) < charge["created"]
    is_waiting = intent.get("status") == "requires_action"
    if payment.method in PAID_LATER and has_waited and not is_waiting:
        yield _intent_payment(charge | intent, "failed", payment.method, order)


def _intent_payment(intent: Json, status: Status, method: Method | None, order: Json) -> Payment:
    code = required(currency(intent.get("currency")), "currency")
    return Payment(
        payment_id=intent["id"],
        status=status,
        method=method,
        created_at=required(epoch(intent.get("created")), "created"),
        currency=code,
        amount=_amount(intent, code),
        **order,
    )


def _charge_payment(payload: Json, order: Json) -> Payment:
    charge = payload["charge"]
    status = translated(charge.get("status"), CHARGE_STATUSES)
    code = required(currency(charge.get("currency")), "currency")
    payment = Payment(
        payment_id=required(id_of(charge), "id"),
        status=status,
        method=method_of(word(charge, "payment_method_details.type")),
        created_at=required(epoch(charge.get("created")), "created"),
        currency=code,
        amount=_amount(charge, code),
        refunded_amount=ZERO,
        chargeback_amount=ZERO,
        **order,
    )
    if status == "paid" and charge.get("captured") is False:
        # Releasing an authorisation looks like a refund, though no money ever moved.
        is_released = charge.get("refunded") or payload["intent"].get("status") == "canceled"
        payment.status = "failed" if is_released else "pending"
    elif status == "paid":
        _settle(payment, payload, code)
    return payment


def _settle(payment: Payment, payload: Json, code: str) -> None:
    """What was captured, and what has gone back since."""
    charge, refunds, disputes = payload["charge"], payload["refunds"], payload["disputes"]
    amount = _amount(charge, code, "amount_captured" if charge.get("amount_captured") else "amount")
    refunded = _amount(charge, code, "amount_refunded") if charge.get("amount_refunded") else ZERO
    standing = [each for each in refunds if translated(each.get("status"), REFUND_STANDS)]
    if len(standing) < len(refunds):
        refunded = min(refunded, sum((_amount(each, code) for each in standing), ZERO))
    if release := _release(payload):
        standing = [each for each in standing if each != release]
        refunded = max(ZERO, refunded - _amount(release, code))
    outcomes = [_outcome(dispute) for dispute in disputes]
    lost = [each for each, outcome in zip(disputes, outcomes, strict=True) if outcome == "lost"]
    charged_back = min(sum((_amount(each, code) for each in lost), ZERO), amount - refunded)

    payment.amount, payment.refunded_amount = amount, refunded
    won = [each for each, outcome in zip(disputes, outcomes, strict=True) if outcome == "won"]
    payment.net_currency, payment.gateway_net = _net(charge, release, won)
    payment.paid_at = epoch(charge["balance_transaction"].get("created")) or payment.created_at
    payment.refunded_at = epoch(max((each.get("created", 0) for each in standing), default=0))
    if charged_back > 0:
        payment.status, payment.chargeback_amount = "charged_back", charged_back
        payment.charged_back_at = epoch(max(each.get("created", 0) for each in lost))
    elif refunded and refunded >= amount:
        payment.status = "refunded"
    elif "open" in outcomes or (charge.get("disputed") and not disputes):
        payment.status = "disputed"


def _release(payload: Json) -> Json | None:
    """The refund that only let go of what a partial capture left, if there is one.

    Whether there is depends on the API version of the capture, which a charge does not tell. A true
    refund may have the same size, so size alone proves nothing.
    """
    charge, transaction = payload["charge"], payload["charge"]["balance_transaction"]
    captured = charge.get("amount_captured") or charge["amount"]
    rest = charge["amount"] - captured
    if not 0 < rest <= (charge.get("amount_refunded") or 0):
        return None
    refunds: list[Json] = payload["refunds"] or [{"amount": rest}]
    first = min(refunds, key=lambda each: each.get("created", 0))
    captured_at = transaction.get("created", charge["created"])
    is_release = (
        charge["created"] < BASIL_RELEASE
        or charge["amount_refunded"] > captured
        or all(transaction.get(name) == charge[name] for name in ("amount", "currency"))
        or abs(first.get("created", 0) - captured_at) <= SAME_MOMENT
    )
    return first if is_release and first.get("amount") == rest else None


def _net(charge: Json, release: Json | None, won: list[Json]) -> tuple[str | None, Decimal | None]:
    """What reached the balance for a sale that stands. Even a won dispute may keep its fee."""
    transactions = [charge["balance_transaction"]]
    transactions += [release.get("balance_transaction", {})] if release else []
    transactions += [each for dispute in won for each in dispute.get("balance_transactions", ())]
    code, *others = {currency(each.get("currency")) for each in transactions}
    if not code or others or any("net" not in each for each in transactions):
        return None, None
    return code, sum((_amount(each, code, "net") for each in transactions), ZERO)


def _outcome(dispute: Json) -> str:
    outcome = translated(dispute.get("status"), DISPUTE_OUTCOMES, "dispute.status")
    if outcome != "prevented":
        return outcome
    moved = sum(each.get("amount", 0) for each in dispute.get("balance_transactions", ()))
    return "lost" if moved < 0 else "won"


def _fees(payload: Json) -> dict[str, Decimal]:
    """By settlement currency. Refunds and disputes have fees of their own, negative if returned."""
    transactions = [payload["charge"]["balance_transaction"]]
    for refund in payload["refunds"]:
        if REFUND_STANDS.get(refund.get("status")):
            transactions.append(refund.get("balance_transaction", {}))
    for dispute in payload["disputes"]:
        transactions += dispute.get("balance_transactions", ())
    fees: dict[str, Decimal] = {}
    for each in transactions:
        if each.get("fee") or ("fee" in each and not fees):
            code = required(currency(each.get("currency")), "currency")
            fees[code] = fees.get(code, ZERO) + _amount(each, code, "fee")
    return fees


def _amount(holder: Json, code: str, name: str = "amount") -> Decimal:
    return required(money(holder.get(name), decimals=DECIMALS.get(code, 2)), name)
