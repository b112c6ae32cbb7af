"""Any cell gives a value or a clear error. Durations and UTMs are fuzzed beside their own tests."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netroas.sources.layouts import fields_of, normalise, open_table
from netroas.sources.tables.reading import ReadOptions

SAMPLES = Path(__file__).parents[1] / "files/samples"
PIECES = st.sampled_from(
    [
        *"0 1 12 31 999 2026 999999999998 0.0000001 1E+99 46086.5 9999999999999 ٣ ²".split(),
        *". , - + / : T Z ( ) R$ USD pm % [ | mar Total paid 2026-03-05 23:59:60 -23:59".split(),
        *(" ", "\n", "\0", '"', "1980-01-01", "2099-12-31", "99999"),
    ]
)
CELLS = st.lists(PIECES | st.text(max_size=2), max_size=4).map("".join)


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
@settings(max_examples=5)
@given(cells=st.lists(CELLS, min_size=6, max_size=6, unique=True))
def test_a_row_with_any_text_in_any_column_is_a_record_or_a_named_problem(tmp_path, sample, cells):
    text = (SAMPLES / sample).read_text("utf-8")
    separator = ";" if ";" in text else ","
    rows = list(csv.reader(io.StringIO(text), delimiter=separator))
    good = rows[3 if sample == "google.csv" else 2]
    rows += [[*good[:at], cell, *good[at + 1 :]] for cell in cells for at in range(len(good))]
    path = tmp_path / sample
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)

    options = ReadOptions(locale="pt-BR")
    with open_table(path, options, zone="America/Sao_Paulo", currency="BRL") as table:
        assert table.span
        for batch in table.batches(1000):
            meaning = normalise(table.reading, batch)
            read, refused = meaning.frames[table.reading.kind]["row"], meaning.problems["row"]
            fields = fields_of(table.reading, batch)
            reasons = table.header.layout.left_out(fields).values()
            left_out = {row for is_so in reasons for row in fields.rows.filter(is_so)} - {*refused}
            assert sorted([*set(read), *refused, *left_out]) == batch["row"].to_list()
            assert meaning.problems["error"].str.contains('^column ".+" has ".*": .+').all()
