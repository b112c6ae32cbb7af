"""Orders' items and unit costs: their versions. Items are folded with their sales."""

import polars as pl

from netroas.records.frames import Kind
from netroas.records.keys import digests
from netroas.warehouse.commit import Commit
from netroas.warehouse.folds import fold, rollups, sales
from netroas.warehouse.folds.dimensions import with_stored_goods

_SALES_OF_ITEMS = """
    select distinct ref from silver.sale_versions
    where order_ref in (select order_ref from silver.item_versions where {within})
"""


def add_items(
    commit: Commit,
    source: str,
    frames: dict[Kind, pl.DataFrame],
    into: str = "silver.item_versions",
) -> None:
    """`frames` has the items, and the sales that came in the same records."""
    items = frames["items"].with_columns(
        pl.col("order_id").str.strip_prefix("#"), source=pl.lit(source)
    )
    if "sales" in frames:
        dated_at = pl.coalesce("updated_at", pl.selectors.matches("^read_at$"))
        listings = frames["sales"].group_by("record_id").agg(dated_at=dated_at.max())
        items = items.join(listings, on="record_id", how="left").with_columns(listed_in="record_id")
    items = items.with_columns(order_ref=digests(items["order_id"]))
    commit.session.append(into, with_stored_goods(commit, items))
    rollups.switch_on(commit.session, "has_items")


def sales_of(commit: Commit, within: str, /, **params: object) -> pl.Series:
    """The refs of the sales whose orders have items that are `within`."""
    commit.session.adapt_to_growth()
    return sales.refs_of(commit.session, _SALES_OF_ITEMS.format(within=within), **params)


def add_unit_costs(
    commit: Commit, frame: pl.DataFrame, into: str = "silver.unit_cost_versions"
) -> None:
    commit.session.append(into, frame)
    rollups.switch_on(commit.session, "prices_goods")


def refold_unit_costs(commit: Commit) -> int:
    commit.run(fold("fold_unit_costs"))
    return commit.bring_up_to_date(
        "silver.unit_costs", "folded_unit_costs", keys="is_sku, target, since"
    )
