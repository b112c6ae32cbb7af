"""Erasing a person from what is stored. This alone rewrites history, and it moves no money."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import Session, sql_file
from netroas.warehouse.folds import histories, rollups, sales
from netroas.warehouse.history.forgotten import MASK, pseudonym_of

_PLACE = ("channel", "campaign_id", "campaign", "adset_id", "adset", "ad_id", "ad")
# Where an address may stand in someone else's record, or in a message.
_FREE_TEXT = {
    "control.runs": ("error", "warnings", "file_name"),
    "bronze.records": ("error",),
    "silver.sale_versions": ("affiliate", "product"),
    "silver.sales": ("affiliate", "product", "largest_product"),
    "silver.goods": ("sku", "product"),
    "silver.trackings": ("description", "value", "bare_channel", *_PLACE),
    "silver.clues": ("value",),
    "silver.tracking_fields": ("value",),
    "silver.attributions": ("campaign_key", "adset_key", "ad_key", *_PLACE),
    "silver.traffic": ("utm_medium",),
    "silver.search": ("query", "page"),
}


def erase_customer(commit: Commit, customer: str, source: str | None, records: list[int]) -> None:
    """Erase the customer wherever it is stored, these records, and all that belongs with either."""
    session = commit.session
    session.stage("erased", "id bigint", pl.DataFrame({"id": records}, {"id": pl.Int64}))
    commit.run(
        sql_file(__file__, "erase_customer"),
        customer=customer,
        source=source,
        erased=MASK,
        pseudonym=pseudonym_of(customer, source),
    )
    _spread(commit)
    histories.discard(session)  # since no commit tells whose payments these were
    # Another customer, from a lower version, may now be the order's.
    marked = "select distinct ref from silver.sale_versions where is_forgotten"
    commit.is_revising = True
    sales.refold(commit, sales.refs_of(session, marked))


def keep_up(commit: Commit) -> None:
    """After a load: erase what has come to belong with the records of forgotten people."""
    if commit.session.value("select 1 from control.forgotten limit 1"):
        reached = _spread(commit)
        if not reached.is_empty():
            histories.discard(commit.session)
        sales.refold(commit, reached)


def rewrite_payloads(session: Session, payloads: pl.DataFrame) -> None:
    """`payloads` has each record's `id` and new `payload`."""
    session.stage("rewritten", "id bigint, payload text", payloads)
    session.run(
        "update bronze.records set payload = rewritten.payload from rewritten "
        "where records.id = rewritten.id and records.payload is not null"
    )


def mask_free_text(session: Session, needle: str, mask: Callable[[str], str]) -> None:
    """Mask every text that holds `needle`, which is in lower case."""
    for table, columns in _FREE_TEXT.items():
        for column in columns:
            query = f"select distinct {column} from {table} where strpos(lower({column}), $s) > 0"
            for (text,) in session.tuples(query, s=needle):
                if (masked := mask(text)) != text:
                    update = f"update {table} set {column} = $masked where {column} = $text"
                    session.run(update, masked=masked, text=text)
                    if table in ("silver.sales", "silver.goods"):
                        rollups.discard(session)  # which has their names too


def _spread(commit: Commit) -> pl.Series:
    """Gives the refs that it reached."""
    reached = pl.Series(dtype=pl.Int64)
    while True:
        commit.run(sql_file(__file__, "spread_forgetting"))
        kin = sales.refs_of(commit.session, "select ref from kin")
        if kin.is_empty():
            commit.run(sql_file(__file__, "erase_marked"), erased=MASK)
            return reached
        reached = pl.concat([reached, kin])


def counts(session: Session) -> tuple[int, ...]:
    """The erased records and payments, and those of the payments that still name an address."""
    return session.tuples(sql_file(__file__, "erased_counts"))[0]


def mentions(session: Session, address: str, needle: str) -> Iterator[list[tuple[Any, ...]]]:
    return session.stream(sql_file(__file__, "mentions"), address=address, needle=needle)


def rejected_with(session: Session, customer: str, source: str) -> list[tuple[Any, ...]]:
    return session.tuples(
        sql_file(__file__, "rejected_with_text"), customer=customer, source=source
    )


def sources_of(session: Session, customer: str) -> set[str]:
    query = " union ".join(
        f"select source from silver.{table} where customer = $customer"
        for table in ("sale_versions", "lead_versions")
    )
    return {name for (name,) in session.tuples(query, customer=customer)}
