"""Stable 64-bit digests. They are stored, so neither the hash nor its inputs may ever change."""

from collections.abc import Iterable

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
    seed = digest(salt)
    values: Iterable[bytes | None] = texts.cast(pl.Binary).to_list()
    hashed = [None if value is None else xxh3_64_intdigest(value, seed) >> 1 for value in values]
    return pl.Series(texts.name, hashed, dtype=pl.Int64)
