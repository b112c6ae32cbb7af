"""Values of an API's JSON as canonical ones. Nothing gives `None`, and nonsense is an error."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal, DecimalException
from typing import Any, TypeVar

from netroas.records import MAX_MONEY
from netroas.support.clock import noon_of
from netroas.support.errors import BadRecordError

T = TypeVar("T")

TRACKING_FIELDS = (
    *("campaign_id", "adset_id", "ad_id"),
    *("utm_source", "utm_medium", "utm_campaign", "utm_content", "utm_term", "src", "sck", "xcod"),
    *("utm_id", "landing_page_url"),
)


def required(value: T | None, what: str) -> T:
    if value is None:
        raise BadRecordError("the {what} is missing", what=what)
    return value


def text(value: object) -> str | None:
    """Trimmed text. Ids come as numbers or as strings, and are always kept as text."""
    return None if value is None else str(value).replace("\0", "").strip() or None


def money(value: str | int | Decimal | None, *, decimals: int = 0) -> Decimal | None:
    """An exact amount. `decimals=2` reads whole cents, and 6 reads micros."""
    if value is None or not (spelled := str(value)):
        return None
    try:
        amount = Decimal(spelled).scaleb(-decimals)
        if abs(amount) <= MAX_MONEY:
            return amount
    except DecimalException:
        pass
    raise BadRecordError("{value} is not an amount", value=repr(value))


def count(value: str | int | Decimal | None) -> int | None:
    number = money(value)
    return None if number is None else int(number)


def currency(value: str | None) -> str | None:
    code = text(value)
    if code and not (len(code) == 3 and code.isalpha()):
        raise BadRecordError("{value} is not a currency code", value=repr(value))
    return code and code.upper()


def moment(value: str | None, zone: tzinfo = UTC) -> datetime | None:
    """An ISO 8601 time or date. `zone` applies where the text has none."""
    if not value:
        return None
    try:
        if len(value) == len("2026-01-31"):
            return noon_of(date.fromisoformat(value), zone)
        parsed = datetime.fromisoformat(value)
    except ValueError:
        raise BadRecordError("{value} is not a time", value=repr(value)) from None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)


def epoch(value: int | str | None, *, per_second: int = 1) -> datetime | None:
    try:
        # Through a float, since `int` would spell out every digit of 1e999999999.
        return datetime.fromtimestamp(int(float(value)) / per_second, UTC) if value else None
    except (TypeError, ValueError, OverflowError, OSError):
        raise BadRecordError("{value} is not a time", value=repr(value)) from None


def translated(word: object, words: Mapping[Any, T], what: str = "status") -> T:
    """The canonical word for a platform's own. An unknown one is never guessed."""
    if word not in words:
        raise BadRecordError("unknown {what} {value}", what=what, value=repr(word))
    return words[word]


def tracking_in(*places: Mapping[str, Any] | None) -> dict[str, Any]:
    """The tracking fields of the first of `places` that has any, ready to pass to a record."""
    for place in places:
        fields = {key.lower(): value for key, value in (place or {}).items()}
        given = filter(fields.__contains__, TRACKING_FIELDS)
        found = {name: value for name in given if (value := text(fields[name]))}
        if found:
            return found
    return {}
