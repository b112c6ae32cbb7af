"""Stable 64-bit digests. They are stored, so neither the hash nor its inputs may ever change."""

from itertools import repeat

import polars as pl
from xxhash import xxh3_64_intdigest

# Joins the parts of a key. No id or name holds it.
SEPARATOR = "\x1f"


def digest(*parts: object) -> int:
    text = SEPARATOR.join("" if part is None else str(part) for part in parts)
    return xxh3_64_intdigest(text.encode()) >> 1


def digests(texts: pl.Series, *, salt: str = "") -> pl.Series:
    """One digest per text, and none for a null. Polars' own hash changes between its versions."""
    if texts.null_count() == len(texts):
        return texts.cast(pl.Int64)
    values = texts.cast(pl.Binary).fill_null(b"").to_list()
    hashed = pl.Series(list(map(xxh3_64_intdigest, values, repeat(digest(salt)))), dtype=pl.UInt64)
    halved = (pl.lit(hashed) // 2).cast(pl.Int64)
    return pl.select(pl.when(texts.is_not_null()).then(halved).alias(texts.name)).to_series()
