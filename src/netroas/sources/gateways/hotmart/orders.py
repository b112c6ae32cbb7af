"""Which order a Hotmart transaction belongs to. The API and the exports share these rules."""

import re
from typing import NamedTuple

import xxhash

from netroas.records import OrderKind

# The items of one checkout share a code and end in C1, C2, …; C1 is the main product.
BUMP_CODE = r"^(HP[0-9]+)C(?:[2-9]|[1-9][0-9]+)$"


class Charge(NamedTuple):
    """What a transaction tells of its place among others."""

    code: str
    number: int | None  # in its series of charges; an ordinary sale has none
    instalments: int | None
    is_one_purchase: bool  # known to be no subscription
    is_unpaid: bool
    buyer: str | None
    product: str | None
    offer: str | None


class Place(NamedTuple):
    order_id: str
    kind: OrderKind | None
    parent_order_id: str | None


def place_of(charge: Charge) -> Place:
    if (charge.number or 1) > 1 and not charge.is_one_purchase:
        return Place(charge.code, "renewal", None)
    order_id = _plan_id(charge) if _is_instalment(charge) else charge.code
    if bump := re.match(BUMP_CODE, charge.code):
        return Place(order_id, "bump", f"{bump[1]}C1")
    return Place(order_id, None, None)


def _is_instalment(charge: Charge) -> bool:
    if not (charge.is_one_purchase and charge.number and charge.buyer and charge.product):
        return False
    # An attempt that came to nothing must not lend its day to a later purchase.
    return charge.number > 1 or ((charge.instalments or 1) > 1 and not charge.is_unpaid)


def _plan_id(charge: Charge) -> str:
    """No instalment names the first, so they meet under an id made of what they have in common."""
    shared = f"{charge.buyer} {charge.product} {charge.offer or ''}".lower()
    return "plan-" + xxhash.xxh3_64_hexdigest(shared.encode())
