"""What the gateways share."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl

from netroas.records import Method
from netroas.records.values import money, text, tracking_in
from netroas.sources.http.payloads import dig

ZERO = Decimal(0)
# In a list by update time, a record that changes during the scan moves to just past its end.
OVERRUN = timedelta(minutes=10)
TEST_MODE = "Test-mode payments are not sales, and were left out. Use a live credential."


def cents(record: Any, path: str) -> Decimal | None:
    return money(dig(record, path), decimals=2)


def method_of(name: str | None, methods: Mapping[str, Method]) -> Method | None:
    return methods.get(name, "other") if name else None


def order_named(reference: str | None) -> str | None:
    """A shop prints its order as #1001, and its export as 1001."""
    return text(reference.removeprefix("#")) if reference else None


def read_reference(reference: str | None) -> tuple[str | None, dict[str, Any]]:
    """The order and the tracking in a gateway's one free field.

    Many sales share their UTMs, so a query string of those must never be taken for an order's id.
    """
    if reference and "=" in reference:
        fields = dict(parse_qsl(reference.removeprefix("?")))
        if tracking := tracking_in(fields):
            return order_named(fields.get("order_id")), tracking
    return order_named(reference), {}


def in_utc(time: datetime, timespec: str = "seconds") -> str:
    return time.astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z")
