"""Which charges and PaymentIntents changed, by Stripe's event feed."""

from contextlib import suppress

from netroas.sources.base import Json
from netroas.sources.gateways.stripe.calls import Calls
from netroas.sources.gateways.stripe.objects import id_of, object_of
from netroas.sources.http.client import UnavailableError
from netroas.sources.http.payloads import dig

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


def named_in(event: Json) -> dict[str, str | None]:
    """Only an id: an event's object is frozen as it was, in the API version of its day."""
    subject = object_of(dig(event, "data.object"))
    match str(event.get("type")).split("."):
        case ["charge", _]:
            return {"charge": id_of(subject)}
        case ["payment_intent", _]:
            return {"intent": id_of(subject)}
        case _ if subject.get("charge"):
            return {"charge": id_of(subject["charge"])}
    return {"intent": id_of(subject.get("payment_intent"))}


def named_in_events(calls: Calls, since: int) -> tuple[set[str | None], set[str | None]]:
    charges: set[str | None] = set()
    intents: set[str | None] = set()

    def follow(types: list[str]) -> None:
        for event in calls.each("events", {"created[gte]": since, "types[]": types}):
            named = named_in(event)
            charges.add(named.get("charge"))
            intents.add(named.get("intent"))

    follow(CHARGE_EVENTS)
    with suppress(UnavailableError):  # the sweep finds expired intents too
        follow(INTENT_EVENTS)
    return charges, intents
