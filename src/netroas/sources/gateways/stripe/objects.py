"""Stripe's objects: their references, and the parts of them that are stored."""

from netroas.records.values import text
from netroas.sources.base import Json

DAY = 86_400  # a Checkout Session lives no longer

# Whole objects would bring client secrets, and links that differ on every read.
KEPT = {
    "intent": ("id", "created", "status", "amount", "currency", "metadata", "receipt_email"),
    "session": ("id", "metadata", "customer_details", "client_reference_id"),
    "invoice": ("id", "created", "billing_reason", "customer_email", "metadata", "parent"),
    "invoice_payment": ("id", "created", "invoice"),
    "refund": ("id", "created", "status", "amount", "balance_transaction"),
    "dispute": ("id", "created", "status", "amount", "balance_transactions"),
    "transaction": ("id", "created", "amount", "fee", "net", "currency"),
}


def object_of(reference: object) -> Json:
    """A reference is the object itself when expanded, and else only its id."""
    return reference if isinstance(reference, dict) else {"id": reference} if reference else {}


def id_of(reference: object) -> str | None:
    return text(object_of(reference).get("id"))


def kept(reference: object, kind: str) -> Json:
    whole = object_of(reference)
    part = {name: whole[name] for name in KEPT[kind] if whole.get(name) is not None}
    if "balance_transaction" in part:
        part["balance_transaction"] = kept(part["balance_transaction"], "transaction")
    if isinstance(transactions := part.get("balance_transactions"), list):
        part["balance_transactions"] = [kept(each, "transaction") for each in transactions]
    return part


def day_before(record: Json) -> int:
    """Nothing that belongs to the record is older."""
    return created - DAY if isinstance(created := record.get("created"), int) else 0
