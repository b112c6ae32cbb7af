"""Records that a replay reads differently. Their old versions stay, marked as replaced."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from netroas.warehouse.commit import Commit

_CLEARING_FILES = """
    select id from control.runs
    where source = :source and file_reading is not null and (overlap = 'replace' or kind = 'file')
"""


class Revision:
    def __init__(self, commit: Commit) -> None:
        self._commit, self._session = commit, commit.session
        self.changed_records = 0

    @contextmanager
    def of_records(self, table: str, record_ids: pl.Series, only: str = "true") -> Iterator[str]:
        """Gives a table to fill with what these records mean now, and then has `table` agree."""
        self._session.stage("reread_records", "id bigint", record_ids.to_frame("id"))
        within = f"""
            record_id between :first and :last and record_id in (select id from reread_records)
            and {only}
        """
        with self._revising(table, within, first=record_ids.min(), last=record_ids.max()) as fresh:
            yield fresh
        self.changed_records += self._session.value("select count(*) from revised")

    def keep_base_currencies(self, fresh: str) -> None:
        """A rate is in the currency that the project had when its file was loaded."""
        self._session.run(
            f"""
            update {fresh} set base_currency = stored.base_currency
            from (select distinct run_id, base_currency from silver.rate_versions) as stored
            where {fresh}.run_id = stored.run_id
            """
        )

    def clear_listed_days(self, source: str) -> None:
        """A file that replaced its days does so from where it came, on the days it now lists."""
        runs = f"run_id in ({_CLEARING_FILES})"
        within = f"line_key is null and {runs}"
        with self._revising("silver.spend_versions", within, source=source) as fresh:
            self._session.run(
                f"""
                insert into {fresh} (record_id, run_id, source, day)
                select distinct firsts.first_record, run_id, versions.source, versions.day
                from silver.spend_versions as versions
                inner join (
                    select run_id, min(first_record) as first_record
                    from bronze.sightings
                    group by run_id
                ) as firsts using (run_id)
                where versions.replaced_in is null and versions.line_key is not null and {runs}
                """,
                source=source,
            )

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
        current = f"replaced_in is null and {within}"
        self._session.run(
            f"""
            drop table if exists revised;
            create temp table revised as
            with stored as (select * from {table} where {current})
            select distinct record_id from (
                (select * from stored except all select * from reread)
                union all
                (select * from reread except all select * from stored)
            ) as differences;
            analyze revised;
            update {table} set replaced_in = :commit
            where {current} and record_id in (select record_id from revised);
            insert into {table}
            select * from reread where record_id in (select record_id from revised)
            """,
            commit=self._commit.id,
            **params,
        )
