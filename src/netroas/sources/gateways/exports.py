"""What the gateways' exports share."""

import polars as pl

from netroas.sources.tables.fields import Fields
from netroas.sources.tables.numbers import only
from netroas.sources.tables.words import each_distinct, fold
from netroas.support.translation import t


def rest_by_net(
    fields: Fields, amount: pl.Series, others: pl.Series, is_comparable: pl.Series
) -> pl.Series:
    """A deduction that has no column is what neither the seller nor the others got."""
    net = fields.number("net", signed=True)
    kept = amount - net - others.fill_null(0)
    return only(kept, is_comparable & (net > 0) & (kept >= 0))


def as_partner(fields: Fields, frame: pl.DataFrame) -> pl.DataFrame:
    """In an affiliate's or co-producer's own account, a sale is worth the commission earned."""
    role = each_distinct(fields.text("role"), fold)
    is_partner = role.str.contains("^(?:afiliad|affiliate|coprodu)").fill_null(False)
    if not is_partner.any():
        return frame
    net = fields.number("net")
    fields.reject(is_partner & net.is_null(), "net", lambda: t("it must be filled in."))
    own = {
        "amount": pl.lit(net),
        "currency": pl.lit(fields.code("net_currency")).fill_null(pl.col("currency")),
        "fee": pl.lit(0),
        "commission": pl.lit(0),
    }
    if "gateway_net" in frame.columns:  # the net cannot vouch for an amount that is made of it
        own["gateway_net"] = pl.lit(None)
    return frame.with_columns(
        **{name: pl.when(is_partner).then(value).otherwise(name) for name, value in own.items()}
    )
