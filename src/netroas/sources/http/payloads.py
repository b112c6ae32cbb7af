"""Looking into a platform's JSON, which may have any shape."""

from datetime import datetime
from typing import Any

import msgspec
import xxhash

from netroas.records.values import moment, text
from netroas.sources.base import Json
from netroas.support.errors import BadRecordError


def dig(record: Any, path: str) -> Any:
    """The value at a dotted path, or `None` where the record has another shape."""
    if "." not in path:  # as for most of the dozens of fields of every record
        return record.get(path) if isinstance(record, dict) else None
    for name in path.split("."):
        record = record.get(name) if isinstance(record, dict) else None
    return record


def word(record: Any, path: str) -> str | None:
    return None if (value := dig(record, path)) is None else text(value)


def mapping(record: Any, path: str) -> Json:
    return found if isinstance(found := dig(record, path), dict) else {}


def entries(record: Any, path: str) -> list[Any]:
    if not isinstance(found := dig(record, path) or [], list):
        raise BadRecordError("{field} is not a list", field=path)
    return found


def time_if_any(record: Any, path: str) -> datetime | None:
    """For `extract`, which leaves it to `normalise` to reject a bad time."""
    try:
        return moment(word(record, path))
    except BadRecordError:
        return None


def key_of(record: Json, path: str = "id") -> str:
    """The record's id. One without is keyed by its content, and so is rejected only once."""
    if found := word(record, path):
        return found
    return "no-id-" + xxhash.xxh3_64_hexdigest(msgspec.json.encode(record, order="sorted"))
