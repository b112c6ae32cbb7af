"""Rows of payments and orders as records."""

import polars as pl

from netroas.i18n import t
from netroas.normalise.values import TRACKING_FIELDS
from netroas.records import MAX_MONEY
from netroas.sources.tables import gateways, words
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.layouts import TIMES


def read(fields: Fields) -> pl.DataFrame:
    layout = fields.header.layout
    key = "payment_id" if layout.has_payments else "order_id"
    fields.id(key)
    fields.require(fields.key(), key)
    kinds = words.vocabulary(words.KINDS)
    if words.fold(fields.header.name("kind")) == "tipo":  # as often the type of something else
        is_kind = words.each_distinct(fields.text("kind"), words.fold).is_in(list(kinds))
        fields.forget("kind", ~is_kind)
    frame = pl.DataFrame(
        {
            "row": fields.rows,
            **{name: fields.id(name) for name in ("order_id", "parent_order_id")},
            **{name: fields.id(name) for name in (*TRACKING_FIELDS, "customer") if name in fields},
            **{name: fields.name(name) for name in ("product", "affiliate")},
            **{name: fields.time(name) for name in TIMES},
            "kind": fields.word("kind", kinds),
        }
    )
    if not layout.has_payments:
        ordered_at = fields.require(frame["created_at"], "created_at")
        return frame.drop("created_at").with_columns(ordered_at=ordered_at).filter(fields.is_good)
    statuses = words.vocabulary(words.STATUSES, layout.statuses)
    frame = frame.with_columns(
        payment_id=fields.key(),
        status=fields.require(fields.word("status", statuses), "status"),
        method=words.each_distinct(fields.text("method"), words.method_of),
    )
    frame = gateways.MONEY.get(layout.name, gateways.plain)(fields, frame)
    # Each cell is within the limit, but what is worked out from several may not be.
    for amounts in frame.select(pl.selectors.decimal()):
        fields.reject(
            amounts.abs().round(6) >= MAX_MONEY,
            "amount",
            lambda: t("the row's amounts come to more than can be stored. Correct them."),
        )
    if "refunded_amount" in frame.columns:
        is_partial = words.each_distinct(fields.text("status"), _is_partial_refund, pl.Boolean)
        fields.reject(
            is_partial & (frame["refunded_amount"].fill_null(0) == 0),
            "status",
            lambda: t("the row does not say how much went back. Add the refunded amount."),
        )
    return frame.filter(fields.is_good)


def _is_partial_refund(status: str) -> bool:
    word = words.fold(status)
    return "parcial" in word or ("partial" in word and "refund" in word)
