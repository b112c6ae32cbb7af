"""Raw records: which of a batch are new, and keeping those.

A batch is a frame with `row`, `key` and `payload`. One from an API also has `page` and `read_at`.
"""

from collections.abc import Iterable, Iterator

import polars as pl

from netroas.records.frames import Kind, Normalised
from netroas.records.keys import digests
from netroas.warehouse.engines.base import Session, sql_file

_INCOMING = "batch_row bigint, ref bigint, fingerprint bigint"


_BATCH_RECORDS = 50_000
_BATCH_BYTES = 32 * 2**20
_COLUMNS = {
    **dict.fromkeys(("row", "run_id"), pl.Int64),
    **dict.fromkeys(("key", "payload", "error", "read_at"), pl.String),
}


def stored(session: Session, source: str) -> Iterator[pl.DataFrame]:
    """A source's records in batches, oldest first. A record's `row` is its `record_id`."""
    following = "select min(id) from bronze.records where source = $source and id > $last"
    read_at = pl.col("read_at").str.to_datetime("%F %T%.f%#z", time_unit="us", time_zone="UTC")
    last = 0
    while first := session.value(following, source=source, last=last):
        span = {"source": source, "first": first, "last": first + _BATCH_RECORDS - 1}
        span["last"] = last = session.value(
            sql_file(__file__, "batch_end"), **span, most=_BATCH_BYTES
        )
        rows = pl.DataFrame(
            session.tuples(sql_file(__file__, "stored"), **span), _COLUMNS, orient="row"
        )
        yield rows.with_columns(read_at, record_id="row")


def identify(batch: pl.DataFrame, source: str, reading: str = "") -> pl.DataFrame:
    """`batch` with each record's `ref` and `fingerprint`."""
    return batch.with_columns(
        ref=digests(batch["key"], salt=source), fingerprint=digests(batch["payload"], salt=reading)
    )


def without_repeats(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Identified batches, in which each record comes only the first time."""
    identity = ["ref", "fingerprint"]
    seen = pl.DataFrame(schema=dict.fromkeys(identity, pl.Int64))
    for batch in batches:
        # Narrowed first, since a join would hash all that was seen, for every batch.
        alike = seen.filter(pl.col("fingerprint").is_in(batch["fingerprint"].implode()))
        if alike.height or batch["fingerprint"].n_unique() < batch.height:
            batch = batch.unique(identity, keep="first", maintain_order=True)
            batch = batch.join(alike, on=identity, how="anti", maintain_order="left")
        seen = seen.vstack(batch.select(identity))
        yield batch


def ever_read(session: Session, batch: pl.DataFrame, *, before: int) -> pl.DataFrame:
    """The `row` and `record_id` of the rows that a record below the id `before` holds already."""
    return _stored(session, batch, sql_file(__file__, "ever_read"), before=before)


def same_as_latest(session: Session, batch: pl.DataFrame) -> pl.DataFrame:
    return _stored(session, batch, sql_file(__file__, "same_as_latest"))


def next_record_id(session: Session) -> int:
    return int(session.value("select coalesce(max(id), 0) + 1 from bronze.records"))


def keep(
    session: Session, run_id: int, source: str, batch: pl.DataFrame, problems: pl.DataFrame
) -> pl.DataFrame:
    """Store the batch, and give it back with each record's `record_id` and `run_id`."""
    first = next_record_id(session)
    batch = batch.with_columns(
        record_id=pl.int_range(first, first + batch.height), run_id=pl.lit(run_id)
    )
    records = batch.rename({"record_id": "id", "key": "record_key", "row": "file_row"})
    if problems.height:
        records = records.join(
            problems, left_on="file_row", right_on="row", how="left", maintain_order="left"
        )
    records = records.with_columns(source=pl.lit(source))
    session.append("bronze.records", records.drop("file_row") if "page" in batch else records)
    return batch


def traced(normalised: Normalised, kept: pl.DataFrame) -> dict[Kind, pl.DataFrame]:
    """Each frame that has rows, with a `record_id` and `run_id` in place of `row`."""
    frames = {}
    for kind, frame in normalised.frames.items():
        if frame.height:
            # A live read dates a sale that has no update time.
            dating = ["read_at"] if kind == "sales" and "read_at" in kept else []
            origins = kept.select("row", "record_id", "run_id", *dating)
            frames[kind] = frame.join(origins, on="row", maintain_order="left").drop("row")
    return frames


def note_sightings(session: Session, run_id: int, record_ids: pl.Series) -> None:
    record = pl.col("record")
    ranges = (
        record_ids.unique()
        .sort()
        .to_frame("record")
        .group_by(stretch=record - pl.int_range(pl.len()))
        .agg(first_record=record.min(), last_record=record.max())
    )
    session.append("bronze.sightings", ranges.drop("stretch").with_columns(run_id=pl.lit(run_id)))


def _stored(session: Session, batch: pl.DataFrame, query: str, **params: int) -> pl.DataFrame:
    session.stage("incoming", _INCOMING, batch.select("ref", "fingerprint", batch_row="row"))
    columns = {"row": pl.Int64, "record_id": pl.Int64}
    return pl.DataFrame(session.tuples(query, **params), columns, orient="row")
