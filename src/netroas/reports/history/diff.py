"""`diff`: two whole outputs, row by row. A replay compares its before and after in the same way."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from netroas.records.keys import SEPARATOR
from netroas.reports.history.output import NULL, OUTPUTS, Output, lines_of
from netroas.support.errors import UsageError
from netroas.support.money import EXACT, cents
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, Session, sql_file
from netroas.warehouse.engines.duck import Duck

LISTED = 50

_LINE = {"key": pl.String, "line": pl.String}


class Comparison:
    """Both outputs go to a scratch database, which spills to disk, so memory stays bounded."""

    def __init__(self, scratch: Session) -> None:
        self._scratch = scratch
        scratch.run("create temp table lines (side integer, output integer, key text, line text)")

    def note(self, session: Session, *, is_after: bool) -> None:
        for number, output in enumerate(OUTPUTS.values()):
            for lines in lines_of(session, output):
                frame = pl.DataFrame(lines, _LINE, orient="row")
                self._scratch.append("lines", frame.with_columns(side=int(is_after), output=number))

    def result(self) -> Row:
        self._scratch.run(sql_file(__file__, "diff_compare"))
        counts = "select sum(size), sum(size) filter (where differs) from compared"
        compared, different = self._scratch.tuples(counts)[0]
        return {
            "rows_compared": compared or 0,
            "rows_different": different or 0,
            "differences": [
                _difference(row)
                for row in self._scratch.rows(sql_file(__file__, "diff_sample"), listed=LISTED)
            ],
        }


@contextmanager
def comparing() -> Iterator[Comparison]:
    with (
        TemporaryDirectory(prefix="netroas-") as folder,
        Duck(Path(folder) / "comparison.duckdb").writing() as scratch,
    ):
        yield Comparison(scratch)


def diff(own: Warehouse, other: Warehouse, *, is_same_project: bool) -> Row:
    if own.location == other.location and not is_same_project:
        raise UsageError(
            "Both projects lead to the same database, so nothing could differ. Give each its "
            "own variable with database_env, or put each URL in its own .env alone."
        )
    with comparing() as comparison:
        for warehouse in (own, other):
            with warehouse.reading_without_changes() as session:
                if session:
                    comparison.note(session, is_after=warehouse is other)
        return comparison.result()


def _difference(row: Row) -> Row:
    name, output = list(OUTPUTS.items())[row["output"]]
    lines = row["before"] or [], row["after"] or []
    before, after = (
        _fields(output, next((line for line in own if line not in other), own[0])) if own else None
        for own, other in (lines, lines[::-1])
    )
    if before and after:
        changed = [field for field in before if before[field] != after[field]]
        before, after = ({field: side[field] for field in changed} for side in (before, after))
    return {"table": name, "key": _named(output.keys, row["key"]), "before": before, "after": after}


def _fields(output: Output, line: str) -> Row:
    fields = _named((*output.texts, *output.amounts), line)
    for name in output.amounts:
        if fields[name] is not None:
            exact = Decimal(fields[name])
            fields[name] = cents(exact) if cents(exact) == exact else exact.normalize(EXACT)
    return fields


def _named(names: tuple[str, ...], line: str) -> Row:
    # From the right, so that a separator inside a text cannot shift the amounts.
    values = line.rsplit(SEPARATOR, len(names) - 1) if names else []
    return {name: None if text == NULL else text for name, text in zip(names, values, strict=True)}
