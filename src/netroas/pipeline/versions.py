"""From raw records that were just kept to the versions, and the figures, that follow from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from netroas.pipeline.payloads import decode
from netroas.records import LeftOut, Record
from netroas.records.frames import KINDS, PROBLEMS, Kind, Normalised, to_frame
from netroas.sources.base import ApiSource, Json
from netroas.sources.webhooks import WebhookSource
from netroas.support.errors import BadRecordError
from netroas.warehouse import raw
from netroas.warehouse.commit import Commit
from netroas.warehouse.folds import bank_rates, goods, leads, sales, spend, visits
from netroas.warehouse.history import erasure

# What a webhook brought is stored under one of these keys, since its shape is not the API's.
PUSHED, UNREAD = "pushed_sale", "unread_event"
# What reading JSON of the wrong shape raises.
SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)

Platform = ApiSource[Any] | WebhookSource[Any]


def normalise_payloads(source: Platform, batch: pl.DataFrame) -> Normalised:
    records: dict[Kind, list[Record]] = defaultdict(list)
    rows: dict[Kind, list[int]] = defaultdict(list)
    problems: dict[int, str] = {}
    for row, payload in zip(batch["row"].to_list(), batch["payload"].to_list(), strict=True):
        try:
            found = list(_normalise(source, decode(payload)))
        except SHAPE_ERRORS as error:
            found = [as_bad_record(error)]
        for record in found:
            if isinstance(record, BadRecordError):
                problems.setdefault(row, str(record))
            elif isinstance(record, LeftOut):
                source.leave_out(record)
            else:
                kind = KINDS[type(record)]
                records[kind].append(record)
                rows[kind].append(row)
    return Normalised(
        {kind: to_frame(records[kind], rows[kind], kind) for kind in records},
        pl.DataFrame(list(problems.items()), PROBLEMS, orient="row"),
    )


def as_bad_record(error: Exception) -> BadRecordError:
    if isinstance(error, BadRecordError):
        return error
    return BadRecordError("the record has an unexpected shape: {error}", error=repr(error))


def _normalise(source: Platform, payload: Json) -> Iterable[Record | LeftOut | BadRecordError]:
    if UNREAD in payload:
        return [BadRecordError(payload["reason"])]
    if isinstance(source, ApiSource) and PUSHED not in payload:
        return source.normalise(payload)
    assert isinstance(source, WebhookSource)
    return source.normalise_event(payload[PUSHED])


def add_records(commit: Commit, source: str, kept: pl.DataFrame, normalised: Normalised) -> int:
    """Write records that each stand by themselves. Gives how many are sales, items or leads.

    Nothing is folded yet, since the caller may have more to write.
    """
    frames = raw.traced(normalised, kept)
    if "spend" in frames:
        spend.add_versions(commit, source, frames["spend"])
    if "rates" in frames:
        spend.add_rates(commit, frames["rates"])
    else:
        bank_rates.cover(commit, frames.values())
    if "unit_costs" in frames:
        goods.add_unit_costs(commit, frames["unit_costs"])
    if "items" in frames:
        goods.add_items(commit, source, frames)
    if "leads" in frames:
        leads.add_versions(commit, source, frames["leads"])
    if "sales" in frames:
        commit.unfolded_sales.append(sales.add_versions(commit, source, frames["sales"]))
    counted = [frames[kind]["record_id"] for kind in frames.keys() & {"sales", "items", "leads"}]
    return pl.concat(counted).n_unique() if counted else 0


def fold_added(commit: Commit, progress: Callable[[float], None] = lambda share: None) -> None:
    """Fold the sales that `add_records` has written."""
    if commit.unfolded_sales:
        sales.refold(commit, pl.concat(commit.unfolded_sales), progress)
        commit.unfolded_sales.clear()
    erasure.keep_up(commit)


def whole_days(kept: pl.DataFrame, normalised: Normalised) -> pl.DataFrame:
    """The `day` that each record replaces, with the account's own `spend` if it tells that."""
    # A day of which nothing could be understood replaces nothing.
    understood = [row for frame in normalised.frames.values() for row in frame["row"].unique()]
    days = kept.filter(
        pl.col("row").is_in(understood) | ~pl.col("row").is_in(normalised.problems["row"].to_list())
    ).select("row", "record_id", "run_id", day=pl.col("key").str.to_date("%F"))
    if "totals" in normalised.frames:
        days = days.join(normalised.frames["totals"].select("row", "spend"), on="row", how="left")
    return days.drop("row")


def add_days(
    commit: Commit, source: str, kind: Kind, kept: pl.DataFrame, normalised: Normalised
) -> int:
    """Write records that are each a whole day, in place of it. Gives how many rows changed."""
    frames, days = raw.traced(normalised, kept), whole_days(kept, normalised)
    if kind != "spend":
        return visits.replace_days(commit, source, kind, days["day"], frames.get(kind))
    spend.clear_days(commit, source, days)
    if "spend" in frames:
        spend.add_versions(commit, source, frames["spend"])
    return spend.refold(commit, first_record=kept["record_id"].min())
