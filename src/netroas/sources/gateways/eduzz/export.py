"""Eduzz's export of sales."""

import polars as pl

from netroas.sources.gateways.exports import rest_by_net
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.layout import load_layouts
from netroas.sources.tables.sales import SalesLayout


class EduzzExport(SalesLayout):
    def money(self, fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
        frame = super().money(fields, frame)
        # No column has the partners' shares.
        rest = rest_by_net(fields, frame["amount"], frame["fee"], frame["amount"].is_not_null())
        return frame.with_columns(order_id="payment_id", commission=rest)


LAYOUTS = load_layouts(__file__, eduzz=EduzzExport)
