"""Stripe: charges, which have no update time, so the event feed says which to read again."""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from netroas.errors import BadRecordError, PassingError, SourceError
from netroas.normalise.values import currency, epoch, money, required, text, tracking_in, translated
from netroas.records import Method, Payment, Status
from netroas.sources.base import Account, ApiSource, Json, Raw, Settings, Window
from netroas.sources.gateways.common import TEST_MODE, ZERO, method_of, order_named
from netroas.sources.gateways.stripe.related import Related
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, key_of, word

API_VERSION = "2026-12-16.endive"
DAY = 86_400  # a Checkout Session lives no longer

# Two lists, since a request takes 20 types at most.
CHARGE_EVENTS = [
    *(f"charge.{verb}" for verb in ("succeeded", "pending", "failed", "captured", "expired")),
    *("charge.updated", "charge.refunded", "refund.created", "refund.updated", "refund.failed"),
    *(f"charge.dispute.{verb}" for verb in ("created", "updated", "closed")),
    *("charge.dispute.funds_withdrawn", "charge.dispute.funds_reinstated"),
    *("checkout.session.completed", "checkout.session.expired"),
    *("checkout.session.async_payment_succeeded", "checkout.session.async_payment_failed"),
]
INTENT_EVENTS = ["payment_intent.payment_failed", "payment_intent.canceled"]
EXPANDED = ("balance_transaction", "payment_intent")

# Whole objects would bring client secrets, and links that differ on every read.
KEPT = {
    "intent": ("id", "created", "status", "amount", "currency", "metadata", "receipt_email"),
    "session": ("id", "metadata", "customer_details", "client_reference_id"),
    "refund": ("id", "created", "status", "amount", "balance_transaction"),
    "dispute": ("id", "created", "status", "amount", "balance_transactions"),
    "transaction": ("id", "created", "amount", "fee", "currency"),
}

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
METHODS: dict[str, Method] = {
    "card": "card",
    "card_present": "card",
    "pix": "pix",
    "boleto": "boleto",
}
PAID_LATER: tuple[Method, ...] = ("pix", "boleto")
DECIMALS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"), 0),
    **dict.fromkeys(("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3),
}


class StripeSettings(Settings, kw_only=True, frozen=True):
    token_env: str = "STRIPE_TOKEN"


class Stripe(ApiSource[StripeSettings]):
    settings_type = StripeSettings
    finds_changes = "events"
    feed_reach = timedelta(days=29)
    example = """\
token_env = "STRIPE_TOKEN"  # the variable that holds a restricted, read-only key
# orders_from = "shop"      # when metadata's order_id names the orders of another source
"""

    def connect(self) -> Account:
        key = self.context.secrets[self.settings.token_env]
        self._client = Client(
            self,
            "Stripe",
            "https://api.stripe.com",
            credential=f"the key in {self.settings.token_env}",
            headers=lambda: {"Authorization": f"Bearer {key}", "Stripe-Version": API_VERSION},
            judge=_judge,
        )
        # A refund or dispute may come at any time after its charge, so one listing serves the run.
        refunds = _related(self._list_refunds(), "charge", "refund")
        disputes = _related(self._list_if_any("disputes", {}), "charge", "dispute")
        self._refunds, self._disputes = map(self.resources.enter_context, (refunds, disputes))
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        start, end = int(window.start.timestamp()), int(window.end.timestamp()) + 1
        created = {"created[gte]": start, "created[lt]": end}
        expand = {"expand[]": [f"data.{name}" for name in EXPANDED]}
        unsettled = set()  # intents whose charge stands for them
        with self._sessions({"created[lt]": end + DAY}) as sessions:
            for charge in self._list("charges", created | expand):
                if charge.get("status") != "succeeded":
                    unsettled.add(_id(charge.get("payment_intent")))
                yield self._charge(charge, sessions)
            for intent in self._list_if_any("payment_intents", created):
                if intent.get("status") == "requires_action" or _id(intent) not in unsettled:
                    yield from _unpaid(intent, sessions)

    def changes(self, window: Window) -> Iterator[Raw]:
        origin = self.origin.timestamp() if self.origin else 0
        for raw in self._changed(window):
            created = dig(raw.payload.get("charge", raw.payload["intent"]), "created")
            if not (isinstance(created, int) and created < origin):
                yield raw

    def _changed(self, window: Window) -> Iterator[Raw]:
        charges, intents = self._named_in_events(int(window.start.timestamp()))
        # Most events are about new charges, which a list gives a hundred at a time.
        for raw in self.extract(window):
            charges.discard(raw.key)
            intents.discard(_id(raw.payload["intent"]))
            yield raw
        for intent_id in sorted(filter(None, intents)):
            intent = self._fetch("payment_intents", intent_id, {})
            charges.add(_id(intent.get("latest_charge")))
            with self._sessions({"payment_intent": intent_id}) as sessions:
                yield from _unpaid(intent, sessions)
        for charge_id in sorted(filter(None, charges)):
            charge = self._fetch("charges", charge_id, {"expand[]": EXPANDED})
            with self._sessions({"payment_intent": _id(charge.get("payment_intent"))}) as sessions:
                yield self._charge(charge, sessions)

    def _named_in_events(self, since: int) -> tuple[set[str | None], set[str | None]]:
        """Only ids: an event's object is frozen as it was, in the API version of its day."""
        charges: set[str | None] = set()
        intents: set[str | None] = set()

        def follow(types: list[str]) -> None:
            for event in self._list("events", {"created[gte]": since, "types[]": types}):
                subject = _object(dig(event, "data.object"))
                match str(event.get("type")).split("."):
                    case ["charge", _]:
                        charges.add(_id(subject))
                    case ["payment_intent", _]:
                        intents.add(_id(subject))
                    case _ if subject.get("charge"):
                        charges.add(_id(subject["charge"]))
                    case _:
                        intents.add(_id(subject.get("payment_intent")))

        follow(CHARGE_EVENTS)
        with suppress(UnavailableError):  # the sweep finds expired intents too
            follow(INTENT_EVENTS)
        return charges, intents

    def _charge(self, charge: Json, sessions: Related) -> Raw:
        intent = _object(charge.pop("payment_intent", None))
        charge.pop("receipt_url", None)
        charge["balance_transaction"] = _kept(charge.get("balance_transaction"), "transaction")
        if charge.get("livemode") is False:
            self.warn(TEST_MODE)
        key, since = key_of(charge), _day_before(charge)
        payload = {
            "charge": charge,
            "intent": _kept(intent, "intent"),
            "sessions": sessions.to(_id(intent), _day_before(charge | intent)) if intent else [],
            "refunds": self._refunds.to(key, since) if charge.get("amount_refunded") else [],
            "disputes": self._disputes.to(key, since),
        }
        return Raw(key, payload)

    def _sessions(self, query: Json) -> closing[Related]:
        return _related(self._list_if_any("checkout/sessions", query), "payment_intent", "session")

    def _list_refunds(self) -> Iterator[Json]:
        try:  # a refund's own transaction says whether any of the fee came back
            yield from self._list_if_any("refunds", {"expand[]": "data.balance_transaction"})
        except UnavailableError:
            yield from self._list_if_any("refunds", {})

    def _list_if_any(self, name: str, query: Json) -> Iterator[Json]:
        has_begun = False
        try:
            for row in self._list(name, query):
                has_begun = True
                yield row
        except UnavailableError as error:
            if has_begun or error.status != 404:
                raise

    def _list(self, name: str, query: Json) -> Iterator[Json]:
        def fetch(after: str | None) -> Any:
            cursor = {"starting_after": after} if after else {}
            return self._client.get(f"/v1/{name}", {"limit": 100, **query, **cursor})

        def following(page: Json, after: str | None) -> str | None:
            last = next(filter(None, map(_id, reversed(page["data"]))), after or "")
            return last if page.get("has_more") else None

        return (row for _, row in listed(fetch, following, rows="data"))

    def _fetch(self, name: str, object_id: str, query: Json) -> Json:
        try:
            return _object(self._client.get(f"/v1/{name}/{quote(object_id, safe='')}", query))
        except UnavailableError:
            return {"id": object_id}  # for `normalise` to reject, so that the feed moves on

    def normalise(self, payload: Json) -> Iterator[Payment | BadRecordError]:
        intent, charge = payload["intent"], payload.get("charge")
        order = _order_of(payload, is_linked=bool(self.settings.orders_from))
        if charge is None:
            status = translated(intent.get("status"), INTENT_STATUSES)
            yield _intent_payment(intent, status, payload["method"], order)
            return
        if charge.get("livemode") is False:
            return
        payment, fees = _charge_payment(payload, order), _fees(payload)
        payment.fee_currency, payment.fee = next(iter(fees.items()), (None, None))
        yield payment
        if len(fees) > 1:
            yield BadRecordError(f"the fees are in {' and '.join(fees)}; only the first counts")
        # A Pix or boleto that waited may be stored as its intent, which the charge now replaces.
        # It is closed whether or not it was seen, so that the sale's day never depends on that.
        has_waited = intent.get("created", charge["created"]) < charge["created"]
        is_waiting = intent.get("status") == "requires_action"
        if payment.method in PAID_LATER and has_waited and not is_waiting:
            yield _intent_payment(charge | intent, "failed", payment.method, order)


def _judge(reply: Reply) -> None:
    should_retry = reply.headers.get("stripe-should-retry")
    answer = f"Stripe answered HTTP {reply.status}: {reply.excerpt}"
    if should_retry == "true" and reply.status >= 400:
        raise PassingError(answer)
    if should_retry == "false" and reply.status >= 500:
        raise SourceError(answer)


def _related(rows: Iterator[Json], reference: str, kind: str) -> closing[Related]:
    return closing(Related((_id(row.get(reference)), _kept(row, kind)) for row in rows))


def _day_before(record: Json) -> int:
    """Nothing that belongs to the record is older."""
    return created - DAY if isinstance(created := record.get("created"), int) else 0


def _unpaid(intent: Json, sessions: Related) -> Iterator[Raw]:
    """A Pix or boleto that was issued and has no charge. Carts that were only opened are none."""
    status, offered = intent.get("status"), str(intent.get("payment_method_types"))
    if intent.get("latest_charge") or status in ("succeeded", "requires_capture"):
        return
    if action := word(intent, "next_action.type"):
        offered = action
    elif status in ("requires_payment_method", "requires_confirmation") and "card" in offered:
        offered = offered if intent.get("last_payment_error") else ""
    method = next((method for method in PAID_LATER if method in offered), None)
    is_sale = method or "payment_method_types" not in intent
    if is_sale and intent.get("livemode") is not False and (key := _id(intent)):
        found = sessions.to(key, _day_before(intent))
        yield Raw(key, {"intent": _kept(intent, "intent"), "method": method, "sessions": found})


def _order_of(payload: Json, *, is_linked: bool) -> Json:
    charge, intent, sessions = payload.get("charge", {}), payload["intent"], payload["sessions"]
    notes = [each["metadata"] for each in (charge, intent, *sessions) if each.get("metadata")]
    names = [word(each, "order_id") for each in notes]
    if is_linked:  # otherwise it may well name a customer
        names += (word(each, "client_reference_id") for each in sessions)
    emails = (
        dig(charge, "billing_details.email"),
        *(dig(each, "customer_details.email") for each in sessions),
        charge.get("receipt_email") or intent.get("receipt_email"),
        _id(charge.get("customer")),
    )
    return {
        "order_id": order_named(next(filter(None, names), None)) or _id(intent),
        "customer": text(next(filter(None, emails), None)),
        **tracking_in(*notes),
    }


def _intent_payment(intent: Json, status: Status, method: Method | None, order: Json) -> Payment:
    code = required(currency(intent.get("currency")), "currency")
    return Payment(
        payment_id=intent["id"],
        status=status,
        method=method,
        created_at=required(epoch(intent.get("created")), "creation time"),
        currency=code,
        amount=_amount(intent, code),
        **order,
    )


def _charge_payment(payload: Json, order: Json) -> Payment:
    charge = payload["charge"]
    status = translated(charge.get("status"), CHARGE_STATUSES)
    code = required(currency(charge.get("currency")), "currency")
    payment = Payment(
        payment_id=required(_id(charge), "charge id"),
        status=status,
        method=method_of(word(charge, "payment_method_details.type"), METHODS),
        created_at=required(epoch(charge.get("created")), "creation time"),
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
    outcomes = [_outcome(dispute) for dispute in disputes]
    lost = [each for each, outcome in zip(disputes, outcomes, strict=True) if outcome == "lost"]
    charged_back = min(sum((_amount(each, code) for each in lost), ZERO), amount - refunded)

    payment.amount, payment.refunded_amount = amount, refunded
    payment.paid_at = epoch(charge["balance_transaction"].get("created")) or payment.created_at
    payment.refunded_at = epoch(max((each.get("created", 0) for each in standing), default=0))
    if charged_back > 0:
        payment.status, payment.chargeback_amount = "charged_back", charged_back
        payment.charged_back_at = epoch(max(each.get("created", 0) for each in lost))
    elif refunded and refunded >= amount:
        payment.status = "refunded"
    elif "open" in outcomes or (charge.get("disputed") and not disputes):
        payment.status = "disputed"


def _outcome(dispute: Json) -> str:
    outcome = translated(dispute.get("status"), DISPUTE_OUTCOMES, "dispute status")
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
            code = required(currency(each.get("currency")), "fee's currency")
            fees[code] = fees.get(code, ZERO) + _amount(each, code, "fee")
    return fees


def _amount(holder: Json, code: str, name: str = "amount") -> Decimal:
    return required(money(holder.get(name), decimals=DECIMALS.get(code, 2)), name)


def _object(value: object) -> Json:
    """A reference is the object itself when expanded, and else only its id."""
    return value if isinstance(value, dict) else {"id": value} if value else {}


def _id(value: object) -> str | None:
    return text(_object(value).get("id"))


def _kept(value: object, kind: str) -> Json:
    whole = _object(value)
    kept = {name: whole[name] for name in KEPT[kind] if whole.get(name) is not None}
    if "balance_transaction" in kept:
        kept["balance_transaction"] = _kept(kept["balance_transaction"], "transaction")
    if isinstance(transactions := kept.get("balance_transactions"), list):
        kept["balance_transactions"] = [_kept(each, "transaction") for each in transactions]
    return kept
