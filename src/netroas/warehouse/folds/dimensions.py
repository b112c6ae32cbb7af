"""The distinct trackings, places and goods that many rows share, each stored under its digest."""

import msgspec
import polars as pl

from netroas.records.keys import SEPARATOR, digests
from netroas.records.tracking import Clue, slug, with_tracking_keys
from netroas.warehouse.commit import Commit

_OF_TRACKINGS = ("silver.trackings", "silver.clues", "silver.tracking_fields")
_LEVELS = ("campaign", "adset", "ad")
_PLACE = ("source", "channel", "campaign_id", "campaign", "adset_id", "adset", "ad_id", "ad")


def with_stored_trackings(commit: Commit, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with a `tracking_key` in place of its ids and UTMs."""
    frame, trackings = with_tracking_keys(frame)
    by_key = {tracking.tracking_key: tracking for tracking in trackings}
    keys = _unknown(commit, "tracking_key", list(by_key), *_OF_TRACKINGS)
    if keys:
        rows = [msgspec.structs.asdict(by_key[key]) for key in keys]
        clues = [(row["tracking_key"], *clue) for row in rows for clue in row.pop("clues")]
        fields = [
            (row["tracking_key"], *field) for row in rows for field in row.pop("fields").items()
        ]
        commit.session.append(
            "silver.tracking_fields",
            pl.DataFrame(fields, ["tracking_key", "field", "value"], orient="row"),
        )
        columns = ["tracking_key", *Clue._fields]
        commit.session.append("silver.trackings", pl.DataFrame(rows, infer_schema_length=None))
        commit.session.append("silver.clues", pl.DataFrame(clues, columns, orient="row"))
        commit.has_new_trackings = True
    return frame


def with_stored_places(commit: Commit, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with a `place_key` in place of its ids and names, and the `line_key` of each row.

    A line goes by its ids where it has them, so that a rename restates it.
    """

    def key_of(*parts: pl.Expr | str, salt: str) -> pl.Series:
        texts = (pl.coalesce(part, pl.lit("")) for part in parts)
        return digests(
            frame.select(pl.concat_str(texts, separator=SEPARATOR)).to_series(), salt=salt
        )

    levels = (pl.coalesce(f"{level}_id", "~" + pl.col(level)) for level in _LEVELS)
    frame = frame.with_columns(
        place_key=key_of(*_PLACE, salt="place"),
        line_key=key_of("channel", *levels, "currency", salt="line"),
    )
    places = frame.select("place_key", *_PLACE).unique()
    keys = _unknown(commit, "place_key", places["place_key"].to_list(), "silver.places")
    places = places.filter(pl.col("place_key").is_in(keys))
    slugs = {
        f"{level}_slug": pl.Series([name and slug(name) for name in places[level]], dtype=pl.String)
        for level in _LEVELS
    }
    commit.session.append("silver.places", places.with_columns(**slugs))
    return frame.drop(_PLACE[1:])


def with_stored_goods(commit: Commit, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with a `good_key` in place of its `sku` and `product`."""
    names = ["sku", "product"]
    goods = frame.select(names).unique()
    texts = goods.select(pl.concat_str(pl.all().fill_null(""), separator=SEPARATOR)).to_series()
    goods = goods.with_columns(good_key=digests(texts, salt="good"))
    keys = _unknown(commit, "good_key", goods["good_key"].to_list(), "silver.goods")
    commit.session.append("silver.goods", goods.filter(pl.col("good_key").is_in(keys)))
    return frame.join(goods, on=names, nulls_equal=True, maintain_order="left").drop(names)


def _unknown(commit: Commit, column: str, keys: list[int], *tables: str) -> list[int]:
    session = commit.session
    if not keys:
        return []
    session.stage("offered", "digest bigint", pl.DataFrame({"digest": keys}))
    if commit.is_replay:
        # Today's code may make something else of the same key.
        for table in tables:
            session.run(f"delete from {table} where {column} in (select digest from offered)")
    query = f"select digest from offered except select {column} from {tables[0]}"
    return [key for (key,) in session.tuples(query)]
