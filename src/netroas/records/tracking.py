"""What an order's ids and UTMs could refer to.

This only reads them, into clues. Which campaign a clue finds depends on the spend that is stored,
and is decided in SQL.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote_plus

import polars as pl
from msgspec import Struct

from netroas.records.channels import AD_CHANNELS, UNPAID_MEDIUMS, channel_of, paid_channel_of
from netroas.records.keys import digest
from netroas.records.values import TRACKING_FIELDS

Level = Literal["campaign", "adset", "ad"]

_UTMS_OF: dict[Level, tuple[str, ...]] = {
    "campaign": ("utm_campaign",),
    "adset": ("utm_medium", "utm_term"),
    "ad": ("utm_content",),
}
# Checkout scripts pack the five UTMs into one field, in this order, with this separator.
_PACKED_UTMS = ("utm_source", "utm_campaign", "utm_medium", "utm_content", "utm_term")
_PACKED_SEPARATOR = "hQwK21wXxR"
_PACKED_FIELDS = ("xcod", "sck", "src")
_ONE_VISITORS = r"[0-9a-fA-F]{12}|[0-9]{8}|[A-Za-z0-9]{20}"
_NOTHING = r"(?i)^(|-+|null|undefined|\(none\)|\(not set\)|\(direct\))$"
# An id of Meta, Google or TikTok inside a label, unless all of that is a visitor's id.
_ID_IN_LABEL = re.compile(r"^[0-9]+_[0-9]+$|(?<![0-9])([0-9]{9,19})(?![0-9])")
# Meta's {{ad.id}}, Google's {campaignid} and TikTok's __CID__, left as they were typed.
_MACRO = re.compile(r"\{\{[^{}]*\}\}|\{[A-Za-z_.]+\}|__[A-Z_]+__")


class Clue(NamedTuple):
    level: Level
    # Of the clues of a level that find anything, the lowest wins.
    preference: int
    # `idless_name` finds only what an export listed without ids.
    kind: Literal["id", "name", "idless_name"]
    value: str
    # A platform's id holds whatever the channel or the other clues say.
    is_decisive: bool = False


class Tracking(Struct, kw_only=True):
    """A row of silver.trackings, with its clues."""

    tracking_key: int = 0
    channel: str | None
    # Its channel where no campaign is found, if that differs.
    bare_channel: str | None = None
    # The medium, if it says that no ad was paid for. An ad set of that name says otherwise.
    unpaid_medium: str | None = None
    # Ids that make a row of their own if no spend knows them, and the names beside them.
    campaign_id: str | None = None
    campaign: str | None = None
    adset_id: str | None = None
    adset: str | None = None
    ad_id: str | None = None
    ad: str | None = None
    names_campaign: bool = False
    has_macro: bool
    # Says too little to stand against the tracking of a parent order.
    is_blank: bool = False
    # For people: the value at fault when no campaign is found, and all that was given.
    value: str | None
    description: str
    clues: list[Clue] = []
    fields: dict[str, str] = {}  # as rules see them


class _Value(NamedTuple):
    """One UTM value: a name, `name|id`, or a bare id."""

    whole: str | None
    name: str | None
    tail: str | None

    @property
    def id(self) -> str | None:
        return self.tail if self.tail and self.tail.isascii() and self.tail.isdigit() else None


@lru_cache(maxsize=50_000)
def slug(name: str) -> str:
    """A name with its case, spacing and URL encoding set aside."""
    return " ".join(unicodedata.normalize("NFKC", _decoded(name)).casefold().split())


def with_tracking_keys(frame: pl.DataFrame) -> tuple[pl.DataFrame, list[Tracking]]:
    """`frame` with a `tracking_key` in place of its tracking fields, and what each key means."""
    given = [name for name in TRACKING_FIELDS if name in frame.columns]
    filled = [name for name in given if frame[name].null_count() < frame.height] or given[:1]
    # Orders share their spellings, so each is cleaned once.
    rows = frame.select(filled).with_row_index().group_by(filled).agg("index")
    cleaned = _clean(rows.select(filled))
    distinct = cleaned.unique()
    trackings = [_parse(values) for values in distinct.iter_rows()]
    keys = pl.Series([tracking and tracking.tracking_key for tracking in trackings], dtype=pl.Int64)
    keyed = cleaned.join(
        distinct.with_columns(tracking_key=keys),
        on=cleaned.columns,
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    by_row = keyed.select("tracking_key", rows["index"]).explode("index").sort("index")
    found = [tracking for tracking in trackings if tracking]
    return frame.drop(given).with_columns(by_row["tracking_key"]), found


def _clean(fields: pl.DataFrame) -> pl.DataFrame:
    """Unpack, and drop what differs on every click, so that few distinct rows are left to parse."""

    def trimmed(value: pl.Expr) -> pl.Expr:
        value = value.str.strip_chars()
        return pl.when(~value.str.contains(_NOTHING)).then(value).name.keep()

    absent = {name: pl.lit(None, pl.String) for name in TRACKING_FIELDS if name not in fields}
    is_packed = {name: pl.col(name).str.contains(_PACKED_SEPARATOR) for name in _PACKED_FIELDS}
    packed = pl.coalesce(pl.when(test).then(name) for name, test in is_packed.items())
    has_no_utms = pl.all_horizontal(pl.col("utm_campaign", "utm_content").is_null())
    url = pl.col("landing_page_url")
    from_url = [
        pl.coalesce(name, url.str.extract(rf"(?i)(?:[?&#]|&amp;){name}=([^&#]*)"))
        for name in TRACKING_FIELDS
        if name != "landing_page_url" and "landing_page_url" in fields
    ]
    slots = pl.col("packed").list
    return (
        fields.lazy()
        .with_columns(trimmed(pl.all()), **absent)
        .with_columns(from_url)
        .with_columns(trimmed(pl.all()))
        .with_columns(packed=pl.when(has_no_utms).then(packed).str.split(_PACKED_SEPARATOR))
        .with_columns(
            *(
                pl.coalesce(name, slots.get(slot, null_on_oob=True))
                for slot, name in enumerate(_PACKED_UTMS)
            ),
            *(pl.when(~test).then(name).alias(name) for name, test in is_packed.items()),
        )
        .with_columns(
            # A lead id follows the source, and a click id the content.
            url.str.replace(r"(?s)[?#].*", "").str.replace_all(r"\/", "/", literal=True),
            pl.col("utm_source").str.replace(r"jLj[0-9a-fA-F]*$", ""),
            pl.col("utm_content").str.replace(r"(?s)(::|%3[Aa]%3[Aa]).*", ""),
        )
        .with_columns(trimmed(pl.col(_PACKED_UTMS)))
        # Beside UTMs, only a rule reads the free labels. Those that differ on every order go.
        .with_columns(
            pl.when(has_no_utms | ~pl.col(name).str.contains(_ONE_VISITORS)).then(name).alias(name)
            for name in _PACKED_FIELDS
        )
        .with_columns(pl.when(~url.str.contains(_ONE_VISITORS)).then(url))
        .select(TRACKING_FIELDS)
        .collect()
    )


@lru_cache(maxsize=20_000)  # each batch brings much the same ones
def _parse(values_of_fields: tuple[str | None, ...]) -> Tracking | None:
    given = zip(TRACKING_FIELDS, values_of_fields, strict=True)
    fields = {name: _decoded(value) for name, value in given if value}
    if not fields:
        return None
    usable = {name: value for name, value in fields.items() if not _MACRO.search(value)}
    shown = (
        "campaign_id",
        "utm_campaign",
        "utm_content",
        "sck",
        "xcod",
        "src",
        "utm_id",
        "utm_source",
    )
    source, medium = usable.get("utm_source"), slug(usable.get("utm_medium", ""))
    tracking = Tracking(
        channel=paid_channel_of(source),
        bare_channel=channel_of(source),
        fields=fields,
        has_macro=len(usable) < len(fields),
        value=next((fields[name] for name in shown if name in fields), None),
        description=" ".join(f"{name}={value}" for name, value in fields.items()),
    )
    has_own_ids = any(f"{level}_id" in usable for level in _UTMS_OF)
    for level, utms in _UTMS_OF.items():
        values = [_split(fields[utm]) for utm in utms if utm in fields]
        own_id = usable.get(f"{level}_id")
        tracking.clues += _clues(level, own_id, values, has_own_ids)
        named = next((value for value in values if value.id and own_id in (None, value.id)), None)
        setattr(tracking, f"{level}_id", own_id or (named and named.id))
        setattr(tracking, level, named and named.name)
    if (utm_id := usable.get("utm_id")) and "campaign_id" not in usable:
        tracking.clues.append(Clue("campaign", 5, "id", utm_id, is_decisive=not has_own_ids))
        tracking.campaign_id = tracking.campaign_id or (utm_id if utm_id.isdigit() else None)
    if medium.replace(" ", "_") in UNPAID_MEDIUMS:
        tracking.unpaid_medium = medium
        if tracking.channel in (None, *AD_CHANNELS):
            tracking.bare_channel = "_".join(filter(None, (slug(source or ""), medium)))
    levels = {clue.level for clue in tracking.clues}
    tracking.names_campaign = "campaign" in levels
    if not levels & {"campaign", "ad"} and not tracking.adset_id:
        tracking.is_blank = tracking.bare_channel in (None, *AD_CHANNELS)
        _read_labels(tracking, usable)
    tracking.tracking_key = digest(
        tracking.description, tracking.channel, *map(tuple, tracking.clues)
    )
    return tracking


def _clues(
    level: Level, own_id: str | None, values: list[_Value], has_own_ids: bool
) -> Iterator[Clue]:
    if own_id:
        yield Clue(level, 0, "id", own_id, is_decisive=True)
    for position, value in enumerate(values, start=1):
        rank = position * 10
        if value.tail and not own_id:
            # "Launch | 2026" may be a whole name, and so is tried as one before its tail is.
            preference = rank + (2 if value.name else 0)
            yield Clue(level, preference, "id", value.tail, bool(value.id) and not has_own_ids)
        if value.whole:
            yield Clue(level, rank + 1, "idless_name" if own_id else "name", slug(value.whole))
        if value.name and value.id:
            yield Clue(level, rank + 3, "idless_name", slug(value.name))


def _read_labels(tracking: Tracking, fields: Mapping[str, str]) -> None:
    """A label counts only as a known name, by a known id in it, or by names after a channel."""
    for label in filter(None, map(fields.get, _PACKED_FIELDS)):
        first, *rest = label.split("|")
        for known in filter(None, _ID_IN_LABEL.findall(label)):  # in whichever part it stands
            tracking.clues += [Clue(level, 4, "id", known, is_decisive=True) for level in _UTMS_OF]
        if channel_of(first) in AD_CHANNELS:
            tracking.channel = tracking.channel or channel_of(first)
            tracking.bare_channel = tracking.bare_channel or tracking.channel
            for level in _UTMS_OF:
                tracking.clues += [Clue(level, 50, "id", part.strip()) for part in rest]
                tracking.clues += [Clue(level, 51, "name", slug(part)) for part in rest]
        else:
            clues = _clues("campaign", None, [_split(label)], has_own_ids=True)
            tracking.clues += clues


def _split(text: str) -> _Value:
    # Names hold pipes too, so only the last one can come before an id.
    head, _, tail = (part.strip() for part in text.rpartition("|"))
    name = None if _MACRO.search(head) else head or None
    if not tail or _MACRO.search(tail):
        return _Value(name, None, None)
    return _Value(None if _MACRO.search(text) else text, name, tail)


def _decoded(text: str) -> str:
    # Redirects encode a value again.
    for _ in range(3 if "%" in text else 1):
        text = unquote_plus(text)
    return text.replace("\0", "").strip()
