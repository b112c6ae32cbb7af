"""Records that a replay reads differently. Their old versions stay, marked as replaced."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from netroas.warehouse.commit import Commit
from netroas.warehouse.engines.base import sql_file
from netroas.warehouse.folds import sales


class Revision:
    def __init__(self, commit: Commit) -> None:
        self._commit, self._session = commit, commit.session
        self._changed = pl.Series(dtype=pl.Int64)

    @property
    def changed_records(self) -> int:
        """One that gives both a sale and its items counts once."""
        return self._changed.n_unique()

    @contextmanager
    def of_records(
        self, table: str, record_ids: pl.Series, *, only_lines: bool = False
    ) -> Iterator[str]:
        """Gives a table to fill with what these records mean now, and then has `table` agree."""
        self._session.stage("reread_records", "id bigint", record_ids.to_frame("id"))
        within = (
            "record_id between $first and $last and record_id in (select id from reread_records)"
        )
        within += " and line_key is not null" * only_lines
        with self._revising(table, within, first=record_ids.min(), last=record_ids.max()) as fresh:
            yield fresh
        self._changed.append(sales.refs_of(self._session, "select record_id from revised"))

    def keep_base_currencies(self) -> None:
        self._session.run(sql_file(__file__, "keep_base_currencies"))

    def clear_listed_days(self, source: str) -> None:
        within = "line_key is null and run_id in (select id from clearing_runs)"
        with self._revising("silver.spend_versions", within):
            self._session.run(sql_file(__file__, "reread_cleared_days"), source=source)

    def note_errors(self, stored: pl.DataFrame, problems: pl.DataFrame) -> None:
        """Both frames have `row`, which is the record's id, and `error`."""
        both = stored.select("row", was="error").join(problems, on="row", how="left")
        changed = both.filter(pl.col("error").ne_missing(pl.col("was")))
        if changed.height:
            self._session.stage(
                "errors", "id bigint, error text", changed.select("error", id="row")
            )
            self._session.run(
                "update bronze.records set error = errors.error from errors "
                "where records.id = errors.id"
            )

    @contextmanager
    def _revising(self, table: str, within: str, /, **params: object) -> Iterator[str]:
        self._session.run(
            "drop table if exists reread;\n"
            f"create temp table reread as select * from {table} limit 0"
        )
        yield "reread"
        self._commit.run(sql_file(__file__, "revise").format(table=table, within=within), **params)
