"""Which order a payment is for, who made it and where they came from."""

from netroas.records import OrderKind
from netroas.records.values import text, tracking_in
from netroas.sources.base import Json
from netroas.sources.gateways.common import order_named
from netroas.sources.gateways.stripe.objects import id_of
from netroas.sources.http.payloads import dig, mapping, word

# How Stripe describes a subscription's charges. It is all there is to go by without the invoice.
SUBSCRIPTION_KINDS: dict[str, OrderKind] = {
    "Subscription creation": "main",
    "Subscription update": "renewal",
}


def order_of(payload: Json, *, is_linked: bool) -> Json:
    charge, intent, sessions = payload.get("charge", {}), payload["intent"], payload["sessions"]
    invoice = mapping(payload, "invoice")
    own = [charge, intent, invoice]
    # These are the same for all of a subscription's payments, so they name only its first order.
    shared = [*sessions, mapping(invoice, "parent.subscription_details")]
    kind, parent_id = _kind(payload), None
    if kind == "renewal":
        first = mapping(payload, "first_order.intent")
        parent_id = _order_named([first, *shared], is_linked=is_linked) or id_of(first)
        named = _order_named(own, is_linked=is_linked)
        order_id = named if named and named != parent_id else id_of(intent)
    else:
        order_id = _order_named([*own, *shared], is_linked=is_linked) or id_of(intent)
    emails = (
        dig(charge, "billing_details.email"),
        *(dig(each, "customer_details.email") for each in sessions),
        charge.get("receipt_email") or intent.get("receipt_email"),
        invoice.get("customer_email"),
        id_of(charge.get("customer")),
    )
    return {
        "order_id": order_id,
        "kind": kind,
        "parent_order_id": parent_id if parent_id != order_id else None,
        "customer": text(next(filter(None, emails), None)),
        **tracking_in(*(each.get("metadata") for each in (*own, *shared))),
    }


def _kind(payload: Json) -> OrderKind | None:
    reason = word(payload, "invoice.billing_reason") or ""
    if not reason.startswith("subscription"):
        return SUBSCRIPTION_KINDS.get(word(payload, "charge.description") or "")
    first = mapping(payload, "first_order")
    # Stripe bills the end of a free trial as a new cycle, but it is the first sale.
    ends_trial = first.get("follows_trial") and first["invoice"] == id_of(payload["invoice"])
    return "main" if reason == "subscription_create" or ends_trial else "renewal"


def _order_named(places: list[Json], *, is_linked: bool) -> str | None:
    names = [word(each, "metadata.order_id") for each in places]
    if is_linked:  # otherwise it may well name a customer
        names += (word(each, "client_reference_id") for each in places)
    return order_named(next(filter(None, names), None))
