"""Site visits and searches. A day that was read again replaces the stored one."""

import polars as pl

from netroas.records.frames import Kind
from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import Session
from netroas.warehouse.folds.dimensions import with_stored_trackings


def replace_days(
    commit: Commit, source: str, kind: Kind, days: pl.Series, frame: pl.DataFrame | None
) -> int:
    """Gives how many rows were written."""
    commit.session.run(
        f"delete from silver.{kind} where source = $source and day = any(cast($days as date[]))",
        source=source,
        days=days.to_list(),
    )
    if frame is None:
        return 0
    if kind == "traffic":
        # Here the medium is a medium ("cpc", "organic"), and no clue to an ad set.
        tracked = with_stored_trackings(commit, frame.drop("utm_medium"))
        frame = tracked.with_columns(frame["utm_medium"])
    commit.session.append(
        f"silver.{kind}", frame.drop("run_id").with_columns(source=pl.lit(source))
    )
    return frame.height


def clear(session: Session, source: str, kind: str) -> None:
    session.run(f"delete from silver.{kind} where source = $source", source=source)
