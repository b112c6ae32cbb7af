"""What a source that takes webhooks is: how an event proves its origin, and what it tells."""

import hmac
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import ClassVar, TypeGuard, TypeVar

import msgspec
from msgspec import Struct

from netroas.records import LeftOut, Record
from netroas.sources.base import Json, Provides, Raw, Settings, Source
from netroas.support import clock
from netroas.support.errors import BadRecordError

_decode = msgspec.json.Decoder(Json, float_hook=Decimal).decode
_MOST_SIGNATURE_PARTS = 10
_TOLERANCE_SECONDS = 300


class WebhookSettings(Settings, kw_only=True, frozen=True):
    """A gateway's subclass adds its API's keys. A block that names none of them is of this type."""

    webhook_secret_env: str | None = None


class AccountSettings(WebhookSettings, kw_only=True, frozen=True):
    """For a checkout with no API, whose events list all shares and do not say whose they are."""

    account: str | None = None


W = TypeVar("W", bound=WebhookSettings)


class Delivery(Struct, frozen=True):
    """One request, as it came. Nothing in it can be trusted yet."""

    headers: Mapping[str, str]  # by lower-case name
    query: Mapping[str, str]
    body: bytes


class Pushed(Struct, gc=False):
    """One sale as an event tells it. The key is the one that its API's record has."""

    key: str
    payload: Json


class WebhookSource(Source[W]):
    """`is_authentic` and `event_of` run while the vendor waits, and the rest once it is answered.

    A gateway that has an API too is both this and an `ApiSource`.
    """

    provides: ClassVar[Provides] = "sales"
    # Its events only name a sale, which `sales_in` fetches. The pipeline connects first.
    fetches_sales: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def webhook_help() -> str:
        """Where to paste the address, which events to choose, and where the secret comes from."""

    @abstractmethod
    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        """By the vendor's own proof, in constant time. The secret is never empty."""

    def event_of(self, delivery: Delivery) -> Json:
        """What the inbox keeps: no proof, and where sales are fetched, nothing but ids."""
        return json_body(delivery)

    @abstractmethod
    def sales_in(self, event: Json) -> Iterator[Pushed | Raw | LeftOut]:
        """A `Raw` is what the API gave just now. Tests, and events of no sale, are `LeftOut`."""

    def normalise_event(self, payload: Json) -> Iterable[Record | LeftOut | BadRecordError]:
        """As `ApiSource.normalise`, for a `Pushed`. Without `updated_at`, a version is undated."""
        raise NotImplementedError


def takes_webhooks(settings: Settings) -> TypeGuard[WebhookSettings]:
    return isinstance(settings, WebhookSettings) and settings.webhook_secret_env is not None


def has_only_webhooks(settings: Settings) -> bool:
    return type(settings) in (WebhookSettings, AccountSettings)


def json_body(delivery: Delivery) -> Json:
    try:
        return _decode(delivery.body)
    except (ValueError, RecursionError):
        raise BadRecordError("the body is not a JSON object") from None


def signature_parts(header: str | None) -> list[tuple[str, str]]:
    """The names and values in a header such as `t=1772366400,v1=5257a8`."""
    parts = (part.partition("=") for part in (header or "").split(",", _MOST_SIGNATURE_PARTS))
    return [(name.strip(), value.strip()) for name, _, value in parts]


def is_freshly_signed(body: bytes, time: str, header: str | None, secret: str) -> bool:
    """A `v1` is the HMAC-SHA256 of `<time>.<body>`. While a secret is rolled, there are two."""
    if not re.fullmatch("[0-9]{1,11}", time):
        return False
    if abs(clock.now().timestamp() - int(time)) > _TOLERANCE_SECONDS:
        return False
    signed = hmac.digest(secret.encode(), f"{time}.".encode() + body, "sha256").hex()
    return any(matches(value, signed) for name, value in signature_parts(header) if name == "v1")


def matches(given: object, expected: str) -> bool:
    """Compares digests, so that not even the length shows in the time taken."""
    return isinstance(given, str) and hmac.compare_digest(
        *(hmac.digest(b"", text.encode(errors="replace"), "sha256") for text in (given, expected))
    )
