"""Payments and orders: their versions, and the fold that makes silver.sales of them."""

from collections.abc import Callable

import polars as pl

from netroas.records.frames import known_customer
from netroas.records.keys import digests
from netroas.warehouse.commit import ALL_DAYS, Commit
from netroas.warehouse.engines.base import Row, Session
from netroas.warehouse.folds import fold
from netroas.warehouse.folds.dimensions import with_stored_trackings

# For a fold of more than these, looking at everything is cheaper than finding what it touches.
_MANY = 20_000
# Enough to reach an order's parent and siblings. More mean renewals that each name the one before.
_FEW_ROUNDS = 4
_UNFINISHED = "select count(further) from inherited"
_VERSIONS = "select count(*) from silver.sale_versions"
_ANY_ALIAS = "select min(alias_ref) is not null from silver.sale_versions"
_HAS_ONE_VERSION = "ref in (select ref from counted where versions = 1)"
_BASKET = "order_ref bigint, order_source text, units bigint, largest_product text"
_FOLDED_DAYS = "select min(day), max(day) from silver.sales where ref in (select ref from scope)"


def add_versions(
    commit: Commit, source: str, frame: pl.DataFrame, into: str = "silver.sale_versions"
) -> pl.Series:
    """Store a frame of sales with its `record_id`, `run_id` and `read_at`. Gives their refs."""
    # Shops write an order as #1001, and their gateways as either that or 1001.
    bare_ids = pl.col("order_id", "parent_order_id").str.strip_prefix("#")
    frame = with_stored_trackings(commit, frame).with_columns(bare_ids)
    frame = _with_references_as_aliases(frame)
    order_records = frame.select(
        pl.when(pl.col("payment_id").is_null()).then("order_id")
    ).to_series()
    frame = frame.with_columns(
        source=pl.lit(source),
        customer=known_customer(),
        ref=pl.coalesce(
            payment_refs(source, frame["payment_id"]),
            digests(order_records, salt=f"{source}/orders"),
        ),
        alias_ref=payment_refs(source, frame["payment_alias"]),
        # Without the source, since `orders_from` can change which source an order is in.
        order_ref=digests(frame["order_id"].fill_null(frame["payment_id"])),
        parent_ref=digests(frame["parent_order_id"].fill_null(frame["order_alias"])),
    )
    commit.session.append(into, frame)
    return frame["ref"]


def _with_references_as_aliases(frame: pl.DataFrame) -> pl.DataFrame:
    """Each payment reference becomes a version of its order that tells nothing else."""
    kept = [name for name in ("record_id", "run_id", "read_at", "is_forgotten") if name in frame]
    aliases = frame.drop_nulls("payment_references").select(
        *kept,
        order_id=pl.coalesce("order_id", "payment_id"),
        order_alias=pl.col("payment_references").str.extract_all(r"\S+").list.unique(),
    )
    frame = frame.drop("payment_references")
    if aliases.is_empty():
        return frame
    return pl.concat(
        [frame, aliases.explode("order_alias").drop_nulls("order_alias")], how="diagonal"
    )


def payment_refs(source: str, payment_ids: pl.Series) -> pl.Series:
    return digests(payment_ids, salt=source)


def refold(
    commit: Commit, refs: pl.Series, progress: Callable[[float], None] = lambda share: None
) -> None:
    """Fold these payments and orders again, with all whose figures depend on them."""
    size = commit.session.fold_size
    commit.folded_count += len(refs)
    for first in range(0, len(refs), size):
        progress(first / len(refs))
        commit.session.adapt_to_growth()
        fold_versions(commit.session, refs.slice(first, size))
        _fold_items(commit)
        _fold_orders(commit.session)
        commit.run(fold("fold_sales"), has_folded_before=commit.has_folded_sales)
        commit.has_folded_sales = True
        days = ALL_DAYS if len(refs) > _MANY else commit.session.tuples(_FOLDED_DAYS)[0]
        commit.folded_days += filter(None, days)


def fold_versions(session: Session, refs: pl.Series) -> bool:
    """The part of the fold that writes only temporary tables: `scope`, `counted` and `items`.

    Gives whether anything has several versions. Only then is there also `ranked`.
    """
    has_links = bool(session.value("select 1 from control.order_links limit 1"))
    has_aliases = bool(session.value(_ANY_ALIAS))
    # As in a first load: these are all that is stored, and no two versions share a ref.
    is_everything = len(refs) > _MANY and refs.n_unique() == session.value(_VERSIONS)
    session.run(fold("begin_scope"), is_everything=is_everything)
    if not is_everything:
        _widen_scope(session, refs, has_links=has_links, has_aliases=has_aliases)
    may_have_several = has_aliases or not is_everything
    session.run(fold("count_versions"), is_needed=may_have_several)
    if has_aliases:
        session.run(fold("join_aliases"))
    if has_several := bool(session.value("select 1 from counted where versions > 1 limit 1")):
        session.run(fold("rank_versions"))
        session.run(fold("merge_versions"))
    script = fold("fold_versions").format(
        has_one_version=_HAS_ONE_VERSION if may_have_several else "true",
        and_merged="union all select * from merged" if has_several else "",
    )
    session.run(script, has_links=has_links)
    return has_several


def _widen_scope(session: Session, refs: pl.Series, *, has_links: bool, has_aliases: bool) -> None:
    session.stage("touched", "ref bigint", refs.to_frame("ref"))
    rounds = 0
    while session.value("select 1 from touched limit 1"):
        if (rounds := rounds + 1) > _FEW_ROUNDS:
            session.run(fold("widen_scope_by_chains"))
        if has_aliases:
            session.run(fold("widen_scope_by_aliases"))
        session.run(fold("widen_scope"))
        if has_links:
            session.run(fold("widen_scope_by_links"))


def _fold_orders(session: Session) -> None:
    session.run(fold("fold_orders"))
    # No chain is longer than their number, which also ends one that goes round in a loop.
    for _ in range(session.value(_UNFINISHED).bit_length()):
        session.run(fold("inherit_further"))
        if not session.value(_UNFINISHED):
            break


def _fold_items(commit: Commit) -> None:
    """Writes silver.items, and leaves a row for each order that has any in `baskets`."""
    commit.run(f"drop table if exists baskets;\ncreate temp table baskets ({_BASKET})")
    if commit.session.value("select control.has_items()"):
        commit.run(fold("fold_items"))
        within = "order_ref in (select order_ref from scope)"
        commit.bring_up_to_date("silver.items", "folded_items", "order_ref, order_source", within)
    commit.run("analyze baskets")


def refold_source(commit: Commit, source: str) -> None:
    query = """
        select ref from silver.sale_versions where source = $source
        union
        select ref from silver.sale_versions
        where order_ref in (select order_ref from silver.item_versions where source = $source)
    """
    refold(commit, refs_of(commit.session, query, source=source))


def refs_of(session: Session, query: str, /, **params: object) -> pl.Series:
    return pl.Series([ref for (ref,) in session.tuples(query, **params)], dtype=pl.Int64)


def clashes(commit: Commit, first_record: int) -> list[Row]:
    commit.session.adapt_to_growth()
    zone = commit.config.timezone
    return commit.session.rows(fold("second_gateway"), first_record=first_record, zone=zone)
