"""Telling order bumps from their main sales, since Kiwify lists each as a sale of its own.

This is a guess. It sets `kind` and never a parent, so no money and no attribution depend on it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

Key = TypeVar("Key")

# A card is charged once for each item, one after the other.
CHECKOUT_LASTS = timedelta(seconds=30)
MOST_BUMPS = 5
# The rate differs between accounts, and this part of the fee is due once in a checkout.
FIXED_FEE = Decimal("2.49")
_ROUNDING = Decimal("0.006")


class Item(NamedTuple, Generic[Key]):
    key: Key
    buyer: Hashable  # who paid, and how
    created_at: datetime
    amount: Decimal
    fee: Decimal


def bumps_among(items: Iterable[Item[Key]]) -> Iterator[Key]:
    """Those made within seconds of a sale of the same buyer, and spared its fixed fee."""
    by_buyer: dict[Hashable, list[Item[Key]]] = defaultdict(list)
    for item in items:
        by_buyer[item.buyer].append(item)
    for bought in by_buyer.values():
        bought.sort(key=lambda item: item.created_at)
        for place, item in enumerate(bought):
            neighbours = bought[max(0, place - MOST_BUMPS) : place + MOST_BUMPS + 1]
            if any(_is_bump_of(item, main) for main in neighbours):
                yield item.key


def _is_bump_of(item: Item[Key], main: Item[Key]) -> bool:
    if not item.amount or abs(item.created_at - main.created_at) > CHECKOUT_LASTS:
        return False
    scale = main.amount / item.amount
    # If the item's fee is the bare rate, this is the fixed part of the main sale's.
    fixed, doubt = main.fee - item.fee * scale, _ROUNDING * (1 + scale)
    # A fixed fee weighs more on a lower price. So a cheaper item that pays a smaller share of its
    # price was spared it, whatever it is. A dearer one pays a smaller share anyway.
    return abs(fixed - FIXED_FEE) <= doubt < FIXED_FEE or (scale >= 1 and fixed > doubt)
