"""What the Brazilian checkouts that only send webhooks share."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote_plus

from netroas.records import Order, Payment
from netroas.sources.base import Json, Settings
from netroas.sources.gateways.common import clock_zone, time_at
from netroas.sources.http.forms import nested_form
from netroas.sources.http.payloads import word
from netroas.sources.webhooks import AccountSettings, Delivery, json_body, matches

# A field of that name may also be among a checkout link's parameters.
_MOST_CANDIDATES = 3


def account_in(settings: Settings) -> str | None:
    return settings.account if isinstance(settings, AccountSettings) else None


def with_link(fields: Json, url: str | None) -> Json:
    """The checkout's link has the tracking that it keeps in no field."""
    query = dict(parse_qsl((url or "").partition("?")[2]))
    return query | {name: value for name, value in fields.items() if value}


def with_subscription(payment: Payment, code: str | None, *, is_first: bool) -> Iterator[Order]:
    """Renewals name only their subscription, so that becomes an order that leads to the first."""
    link = code and f"subscription-{code}"
    if link and payment.kind == "renewal":
        payment.parent_order_id = link
    elif link and is_first and payment.status == "paid":
        yield Order(order_id=link, kind="renewal", parent_order_id=payment.order_id)
    yield payment


def brasilia_time(record: Any, path: str, settings: Settings) -> datetime | None:
    if (word(record, path) or "").startswith("0000"):  # MySQL's way to say never
        return None
    return time_at(record, path, clock_zone(settings))


def json_or_form(delivery: Delivery) -> Json:
    return json_body(delivery) if _is_json(delivery) else nested_form(delivery.body)


def has_token(delivery: Delivery, field: str, secret: str) -> bool:
    """Found without parsing, which a stranger must not cost, and which a broken body would fail."""
    read: Callable[[str], str]
    if _is_json(delivery):
        pattern = rb'"%b"\s*:\s*("(?:[^"\\\0-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4}){1,500}")'
        body, read = delivery.body, json.loads
    else:
        pattern, body, read = rb"&%b=([^&]{1,1500})", b"&" + delivery.body, unquote_plus
    found = islice(re.finditer(pattern % field.encode(), body), _MOST_CANDIDATES)
    return any(matches(read(each[1].decode(errors="replace")), secret) for each in found)


def without(record: Json, *names: str) -> Json:
    return {name: value for name, value in record.items() if name not in names}


def _is_json(delivery: Delivery) -> bool:
    return delivery.body.lstrip().startswith((b"{", b"["))
