from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from netroas.sources.layouts import normalise, open_table
from netroas.sources.tables.reading import Reading, ReadOptions, Span
from netroas.support.errors import FileRefusedError


@dataclass
class Result:
    reading: Reading
    span: Span | None
    warnings: list[str]
    preview: dict
    raw: pl.DataFrame
    records: pl.DataFrame
    problems: dict[int, str]
    # Each as its order, SKU, product, quantity and amount.
    items: list[tuple]

    def __getitem__(self, field):
        """A column as short text: numbers without trailing zeros, times in UTC."""
        return [_short(value) for value in self.records[field]]


def _short(value):
    if hasattr(value, "normalize"):
        return f"{value.normalize():f}"
    return None if value is None else str(value).removesuffix(":00+00:00")


@pytest.fixture
def sample():
    return lambda name: (Path(__file__).parent / "samples" / f"{name}.csv").read_text("utf-8")


@pytest.fixture
def read(tmp_path):
    """Reads text, bytes or a path as an import would."""

    def read(content, name="file.csv", **options):
        path = content if isinstance(content, Path) else tmp_path / name
        if path is not content:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        project = {"zone": "America/Sao_Paulo", "currency": "BRL"}
        with open_table(path, ReadOptions(**options), **project) as table:
            none = pl.DataFrame(schema={"row": pl.Int64, "key": pl.String, "payload": pl.String})
            raw = pl.concat([none, *table.batches(1000)])
            assert len(raw) == table.row_count
            meaning = normalise(table.reading, raw)
            records, problems = meaning.frames[table.reading.kind], dict(meaning.problems.rows())
            is_whole = set(records["row"]) == set(raw["row"]) - set(problems)
            assert is_whole != any("were left out:" in text for text in table.warnings)
            about = table.reading, table.span, table.warnings, table.preview()
            items = meaning.frames["items"].drop("row").rows() if "items" in meaning.frames else []
            return Result(*about, raw, records, problems, items)

    return read


@pytest.fixture
def refusal(read):
    def refusal(*args, **options):
        with pytest.raises(FileRefusedError) as caught:
            read(*args, **options)
        return caught.value

    return refusal
