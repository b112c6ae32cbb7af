"""Sign-ups: their versions, and the fold that makes silver.leads of them."""

import polars as pl

from netroas.records.frames import known_customer
from netroas.warehouse import views
from netroas.warehouse.commit import Commit
from netroas.warehouse.folds.dimensions import with_stored_trackings


def add_versions(
    commit: Commit, source: str, frame: pl.DataFrame, into: str = "silver.lead_versions"
) -> None:
    customer = pl.coalesce(pl.selectors.matches("^pseudonym$"), known_customer())
    frame = with_stored_trackings(commit, frame).with_columns(
        source=pl.lit(source), customer=customer
    )
    commit.session.append(into, frame.drop("pseudonym", "is_forgotten", strict=False))
    views.switch_on(commit.session, "has_leads")
    commit.touch_leads(from_record=frame["record_id"].to_list()[0])
