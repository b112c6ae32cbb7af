"""Customers' identities, kept from a reader who may not see them.

They come out in three ways. A report's `personal` fields name people. A stored message may quote a
record, and `retelling` leaves that out. And an address may stand in any text that strangers wrote.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from netroas.support.context import set_to

T = TypeVar("T")

HIDDEN = "[…]"
# As a URL carries it too. A name such as "Reels @shop.br" has nothing before its @.
_EMAIL = r"(?<![\w.+'%-])[\w.+'%-]+(?:@|%(?:25)*40)[\w-]+(?:\.[\w-]+)+"
# Spelt as no id or figure is: a CPF, and a Brazilian mobile with its country or its brackets.
_CPF = r"(?<!\d)\d{3}\.\d{3}\.\d{3}-\d\d(?!\d)"
_MOBILE = r"(?<![\da-f])(?:55 ?[1-9]{2}|\([1-9]{2}\)) ?9\d{4}[ -]?\d{4}(?![\da-f])"
_ADDRESS = re.compile("|".join((_EMAIL, _CPF, _MOBILE)))

_are_hidden: ContextVar[bool] = ContextVar("customers_are_hidden", default=False)


def customers_are_hidden() -> bool:
    return _are_hidden.get()


@contextmanager
def hiding_customers(is_so: bool = True) -> Iterator[None]:
    """Within this, `report`, `explain`, `status` and `check` name no customer."""
    with set_to(_are_hidden, is_so):
        yield


def discreet(result: T) -> T:
    """A text or a result, without e-mails, CPFs and phones if customers are hidden."""
    return cast(T, _without_addresses(result)) if customers_are_hidden() else result


def may_be_personal(id_: object) -> bool:
    """Bare, a mobile and a CPF have eleven digits. So have some of Google's ids."""
    return bool(re.fullmatch(r"\d{11}", str(id_)))


def _without_addresses(value: Any) -> Any:
    match value:
        case str():
            return _ADDRESS.sub(HIDDEN, value)
        case dict():
            return {key: _without_addresses(each) for key, each in value.items()}
        case list():
            return [_without_addresses(each) for each in value]
    return value
