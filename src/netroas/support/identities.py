"""Customers' identities, kept from a reader who may not see them.

They come out in three ways. A report's `personal` fields name people. A stored message may quote a
record, and `retelling` leaves that out. And an address may stand in any text that strangers wrote.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

T = TypeVar("T")

HIDDEN = "[…]"
# As a URL carries it too. A name such as "Reels @shop.br" has nothing before its @.
_ADDRESS = re.compile(r"(?<![\w.+'%-])[\w.+'%-]+(?:@|%(?:25)*40)[\w-]+(?:\.[\w-]+)+")

_are_hidden: ContextVar[bool] = ContextVar("customers_are_hidden", default=False)


def customers_are_hidden() -> bool:
    return _are_hidden.get()


@contextmanager
def hiding_customers(is_so: bool = True) -> Iterator[None]:
    """Within this, `report`, `explain`, `status` and `check` name no customer."""
    token = _are_hidden.set(is_so)
    try:
        yield
    finally:
        _are_hidden.reset(token)


def discreet(result: T) -> T:
    """A text or a result, without e-mail addresses if customers are hidden."""
    return cast(T, _without_addresses(result)) if customers_are_hidden() else result


def _without_addresses(value: Any) -> Any:
    match value:
        case str():
            return _ADDRESS.sub(HIDDEN, value)
        case dict():
            return {key: _without_addresses(each) for key, each in value.items()}
        case list():
            return [_without_addresses(each) for each in value]
    return value
