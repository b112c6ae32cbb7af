"""A charge's payables: one for each instalment, recipient and movement. Only they tell its fees."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

from netroas.sources.base import Json
from netroas.sources.gateways.common import ZERO, cents
from netroas.sources.http.payloads import entries, word

# Pagar.me lists those of the last 24 months.
REACH = timedelta(days=730)
_FEES = ("fee", "anticipation_fee", "fraud_coverage_fee")
_LASTING = ("type", "amount", "recipient_id", "split_id", *_FEES)


def lasting_part(payable: Json) -> Json:
    """The rest changes as each instalment is paid out."""
    return {name: payable.get(name) for name in _LASTING}


def is_split(payables: list[Json]) -> bool:
    return len(recipients(payables)) > 1 or any(payable["split_id"] for payable in payables)


def recipients(payables: list[Json]) -> set[str | None]:
    return {word(payable, "recipient_id") for payable in payables}


def deductions(charge: Json) -> Json:
    """A payment's fee, commission and net. What went back has payables of the opposite sign."""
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
    return sum((cents(payable, name) or ZERO for payable in payables for name in _FEES), ZERO)


def _net(payables: list[Json]) -> Decimal:
    return sum((cents(payable, "amount") or ZERO for payable in payables), ZERO) - _fees(payables)
