"""What the gateways share."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import parse_qsl
from zoneinfo import ZoneInfo

from netroas.records import LeftOut, Method
from netroas.records.values import moment, money, required, text, tracking_in
from netroas.sources.base import Settings
from netroas.sources.http.payloads import dig, word
from netroas.support.errors import SourceError
from netroas.support.translation import t

T = TypeVar("T")

ZERO = Decimal(0)
# In a list by update time, a record that changes during the scan moves to just past its end.
OVERRUN = timedelta(minutes=10)
_METHODS: dict[str, Method] = {
    **dict.fromkeys(("card", "card_present", "credit_card", "debit_card", "prepaid_card"), "card"),
    "pix": "pix",
    "boleto": "boleto",
}


def credential_in(*variables: str | None) -> str:
    """For messages that say what to check."""
    return t("the credential in {variables}", variables=" + ".join(filter(None, variables)))


def in_test_mode() -> str:
    return t("Test-mode payments are not sales, and were left out. Use a live credential.")


def before_since(key: str) -> LeftOut:
    return LeftOut(key, t("a sale from before this source's first day"))


def not_in_account(key: str) -> LeftOut:
    """A test names a made-up sale, and one secret may serve several accounts."""
    return LeftOut(key, t("an event of a sale that the account does not have, such as a test"))


def too_many(platform: str, count: int, time: datetime) -> SourceError:
    return SourceError(
        "{platform} has more sales at {time} than it will list (at least {count}). "
        "Import its export of those days, and set `since` after them.",
        platform=platform,
        count=count,
        time=in_utc(time),
    )


def need(read: Callable[[Any, str], T | None], record: Any, path: str) -> T:
    """What must be there. The error names it as the platform does."""
    return required(read(record, path), path)


def clock_zone(settings: Settings) -> ZoneInfo:
    """A Brazilian gateway's times with no zone are Brasília's, wherever the project is."""
    return ZoneInfo(settings.timezone or "America/Sao_Paulo")


def time_at(record: Any, path: str, zone: tzinfo = UTC) -> datetime | None:
    return moment(word(record, path), zone)


def money_at(record: Any, path: str) -> Decimal | None:
    return money(dig(record, path))


def cents(record: Any, path: str) -> Decimal | None:
    return money(dig(record, path), decimals=2)


def method_of(name: str | None, own: Mapping[str, Method] = {}) -> Method | None:
    """`own` has the words that only this gateway uses."""
    return own.get(name) or _METHODS.get(name.lower(), "other") if name else None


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
