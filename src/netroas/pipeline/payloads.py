"""A platform's JSON, as the text and the batches in which it is stored."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

import msgspec
import polars as pl

from netroas.records.frames import TIME
from netroas.support.secrets import hidden
from netroas.warehouse import raw

# A shorter secret could be part of an id or an amount by chance.
_SHORTEST_SECRET = 12
_COLUMNS = {"key": pl.String(), "payload": pl.Binary(), "page": pl.String(), "read_at": TIME}

encode = msgspec.json.Encoder(decimal_format="number", order="sorted").encode
decode = msgspec.json.Decoder(float_hook=Decimal).decode

# A record's key, payload and page, and when it was read if that is what dates it.
Line = tuple[str, bytes, str, datetime | None]


def as_batch(lines: Iterable[Line], source: str) -> pl.DataFrame:
    frame = pl.DataFrame(list(zip(*lines, strict=True)) or None, _COLUMNS, orient="col")
    texts = pl.col("key", "payload", "page").cast(pl.String)
    masked = texts.str.replace_many({"\0": "", **dict.fromkeys(_secrets(), "***")}, leftmost=True)
    return raw.identify(frame.with_columns(masked, row=pl.int_range(frame.height)), source)


def without_secrets(payload: str) -> str:
    for secret in _secrets():
        payload = payload.replace(secret, "***")
    return payload


def _secrets() -> list[str]:
    return [secret for secret in hidden() if len(secret) >= _SHORTEST_SECRET]
