"""Joining a list of records to those that they refer to, in flat memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from decimal import Decimal

import msgspec

from netroas.sources.base import Json
from netroas.sources.gateways.stripe.objects import id_of, kept
from netroas.sources.http.payloads import dig

_encode = msgspec.json.Encoder(decimal_format="number").encode
_decode = msgspec.json.Decoder(float_hook=Decimal).decode


class Related(AbstractContextManager["Related"]):
    """Finds records by their owner, reading their newest-first list only as far as needed.

    That takes a request per page of them, where asking by owner takes one per owner. `owner` is
    the path of the reference that they are found by. A record has an `id` and `created`.
    """

    def __init__(self, rows: Iterator[Json], owner: str, kind: str) -> None:
        self._rows = ((id_of(dig(row, owner)), kept(row, kind)) for row in rows)
        self._reached = float("inf")
        # With no name, SQLite keeps a small cache, and the rest in a file that leaves no trace.
        self._read = sqlite3.connect("")
        self._read.execute("create table records (owner, id, record, primary key (owner, id))")

    def to(self, owner: str | None, since: int) -> list[Json]:
        while self._reached >= since and (row := next(self._rows, None)):
            owned_by, record = row
            if isinstance(record.get("created"), int):
                self._reached = record["created"]
            if owned_by:
                stored = _encode(record)
                values = owned_by, str(record.get("id", stored)), stored
                self._read.execute("replace into records values (?, ?, ?)", values)
        query = "select record from records where owner = ? order by id"
        return [_decode(record) for (record,) in self._read.execute(query, (owner,))]

    def __exit__(self, *error: object) -> None:
        self._read.close()
