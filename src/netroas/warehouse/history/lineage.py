"""How the fold sees one payment and its order. It asks the fold's own SQL, and writes nothing."""

import polars as pl
from msgspec import Struct

from netroas.warehouse.engines.base import Row, Session, sql_file
from netroas.warehouse.folds import sales


class Lineage(Struct):
    """Of the payments with one id, and of all that share an order with them, or a parent."""

    # Every version there has been, oldest first. One that stands has its `place`: 1 wins.
    versions: list[Row]
    # A row per payment and order record, as its versions fold.
    items: list[Row]
    rejected: list[Row]


def lineage_of(session: Session, payment_id: str) -> Lineage:
    sources = session.tuples("select distinct source from control.runs")
    refs = [sales.payment_refs(source, pl.Series([payment_id]))[0] for (source,) in sources]
    is_ranked = sales.fold_versions(session, pl.Series(refs, dtype=pl.Int64))
    ranking = session.tuples("select record_id, ref, place from ranked") if is_ranked else []
    places = {(record, ref): place for record, ref, place in ranking}
    main_refs = dict(session.tuples("select ref, main_ref from counted where main_ref is not null"))
    versions = session.rows(sql_file(__file__, "lineage_versions"))
    for version in versions:
        # The fold does not rank an only version.
        place = places.get((version["record_id"], version["ref"]), 1)
        version["place"] = place if version["state"] == "standing" else None
        version["ref"] = main_refs.get(version["ref"], version["ref"])
    items = session.rows("select * from items")
    return Lineage(
        versions, items, session.rows(sql_file(__file__, "lineage_rejected"), payment=payment_id)
    )
