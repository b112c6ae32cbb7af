"""Rows of sign-ups as records."""

import polars as pl

from netroas.records.values import TRACKING_FIELDS
from netroas.sources.tables.fields import Cells, Fields
from netroas.sources.tables.layout import Layout


class LeadsLayout(Layout):
    kind = "leads"

    def is_total(self, cells: Cells) -> pl.Series:
        return cells.nothing.is_not_null()

    def key(self, cells: Cells) -> pl.Series:
        """Not the customer, since a key is never erased."""
        return cells.text("created_at")

    def read(self, fields: Fields) -> pl.DataFrame:
        frame = pl.DataFrame(
            {
                "row": fields.rows,
                "customer": fields.require(fields.id("customer"), "customer"),
                "created_at": fields.require(fields.time("created_at"), "created_at"),
                "is_date_only": fields.is_date_only("created_at"),
                **{name: fields.id(name) for name in TRACKING_FIELDS if name in fields},
            }
        )
        return frame.filter(fields.is_good)
