"""The same table, saved or damaged in the ways that users' files are."""

import csv
import io
import random
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter

from netroas.sources.layouts import layouts
from netroas.sources.tables import grid, packing, spool


def rewritten(text, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAVED = {
    "semicolons in cp1252": lambda text: rewritten(text, delimiter=";").encode("cp1252"),
    "tabs in UTF-16": lambda text: rewritten(text, delimiter="\t").encode("utf-16"),
    "all quoted, with a mark": lambda text: "\ufeff" + rewritten(text, quoting=csv.QUOTE_ALL),
    "a stated separator": lambda text: "sep=|\n" + rewritten(text, delimiter="|"),
    "titles": lambda text: "Sales, March;;\n\n" + text + "\n,,,\n",
    "old line ends": lambda text: text.replace("\n", "\r").rstrip(),
    "padding": lambda text: rewritten(text, delimiter=";", quoting=1).replace(";", " ; "),
    "a trailing separator": lambda text: text.replace("\n", ",\n"),
    "a repeated header": lambda text: text + text.splitlines()[0].upper() + "\n",
    "a total": lambda text: text + "Total,,,1444.40\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, sample, way):
    result = read(SAVED[way](sample("payments")))
    assert result.records.drop("row").equals(read(sample("payments")).records.drop("row"))
    assert not result.problems
    assert not result.warnings


@pytest.mark.parametrize("name", ["−", "€", "Verão", "📍", "É", "–", "é charset=cp1252"])
def test_one_odd_character_does_not_change_the_encoding(read, name):
    assert read(f"day,spend,campaign\n2026-03-05,1,A{name}\n")["campaign"] == [f"A{name}"]


def test_utf_16_without_its_mark_must_be_named(read, refusal):
    content = "day,spend,campaign\n2026-03-05,1,A – B\n".encode("utf-16-le")
    assert refusal(content).options == ("encoding",)
    assert read(content, encoding="utf-16-le")["campaign"] == ["A – B"]


def test_the_encoding_may_show_only_far_into_the_file(read):
    text = "day,spend,campaign\n" + "2026-03-05,1,A\n" * 9000 + "2026-03-05,1,Verão\n"
    assert read(text.encode("cp1252"))["campaign"][-1] == "Verão"


def test_rows_and_cells_survive_chunks_and_the_disk(read, monkeypatch):
    monkeypatch.setattr(grid, "_BLOCK", 300)
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 1000)
    rng = random.Random(1)
    notes = ["".join(rng.choices('ab"",\né', k=rng.randrange(6))) for _ in range(150)]
    out = io.StringIO()
    rows = [[f"p{n}", "paid", note] for n, note in enumerate(notes)]
    csv.writer(out).writerows([["payment_id", "status", "note"], *rows])
    raw = read(out.getvalue() + 'last,paid,a 5" screen\n').raw
    assert [payload.split("\x1f") for payload in raw["payload"]] == [
        *rows,
        ["last", "paid", 'a 5" screen'],
    ]
    assert raw["row"].to_list() == list(range(2, 153))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        ("\n,,\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "neither a workbook nor text"),
        ("just,some\nwords,here\n", "No header"),
        ('payment_id,status,product\np1,paid,"Cour', "quote in row 2"),
        ('payment_id,status,product\np1,paid,"A\np2,paid,"B"\n', "quote in row 2"),
        ("payment_id,status,amount,fee\np1,paid,97,5\np2,paid,9", "middle of row 3"),
        ("payment_id,status" + ",x" * 2000 + "\n", "limits"),
        ("payment_id,status\np1," + "x" * 100_001 + "\n", "Row 2 is past the limits"),
        (b"PK\x03\x04 and no more", "cut short"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_file_is_refused_by_name(refusal, content, cause):
    message = str(refusal(content, "sales.csv"))
    assert message.startswith("sales.csv: ")
    assert cause in message


def test_a_folder_or_a_missing_file_is_refused(refusal, tmp_path):
    assert "folder" in str(refusal(tmp_path))
    assert "cannot be read" in str(refusal(tmp_path / "gone.csv"))


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    made.save(out)
    return out.getvalue()


HEADER = ["payment_id", "status", "amount", "created_at"]


def test_typed_cells_and_text_cells_mix_in_a_workbook(read):
    rows = [
        [],
        [None, *HEADER],
        [None, 123.0, "paid", 1.234, datetime.fromisoformat("2026-03-05 10:00")],
        [None, "p2", "paid", "1.234,50", date(2026, 3, 6)],
        [None, "p3", "paid", 0.1 + 0.2, 46088.75],
        [None, 1.2021e17, "paid", 1, None],
    ]
    result = read(book(Notes=[["Read me"]], Sales=rows))
    assert result["payment_id"] == ["123", "p2", "p3"]
    assert result["amount"] == ["1.234", "1234.5", "0.3"]
    assert result["created_at"] == ["2026-03-05 13:00", "2026-03-06 15:00", "2026-03-07 21:00"]
    assert "dropped digits" in result.problems[6]


@pytest.mark.parametrize("cell", ["#DIV/0!", "=2*5"])
def test_an_error_or_a_formula_without_its_value_warns(read, cell):
    assert "read as blank" in read(book(Sales=[HEADER, ["p1", "paid", cell, None]])).warnings[0]


def test_a_formula_gives_the_value_that_was_saved_with_it(read):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as made:
        sheet = made.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["p1", "paid"])
        sheet.write_formula(1, 2, "=2*5", value=10)
    result = read(out.getvalue())
    assert (result["amount"], result.warnings) == (["10"], [])


def test_a_workbook_with_two_tables_is_not_half_loaded(refusal):
    rows = [HEADER, ["p1", "paid", 1, None]]
    assert "March, April" in str(refusal(book(March=rows, April=rows)))


def test_a_workbook_past_the_limits_is_refused_before_it_is_loaded(refusal, monkeypatch):
    far = [HEADER, {"XFD": 1}, *[[]] * 3000, ["p1"]]
    assert "limits" in str(refusal(book(Sales=far)))
    monkeypatch.setattr(packing, "MAX_UNPACKED_BYTES", 1000)
    assert "limits" in str(refusal(book(Sales=[HEADER])))


@pytest.mark.parametrize("cell", ['[{"a":"x","b":[1,2]}]', '{"a":1}', '["a","b"]', "[{}]"])
@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("quote", ['"', '""'])
def test_json_in_a_cell_is_read_with_its_quotes_doubled_or_not(read, cell, separator, quote):
    row = ["p1", '"{}"'.format(cell.replace('"', quote)), "paid", '"9"']
    result = read(
        "\n".join(map(separator.join, [["payment_id", "product", "status", "amount"], row]))
    )
    assert (result["product"], result["amount"]) == ([cell], ["9"])


@pytest.mark.parametrize("name", [name for name, one in layouts().items() if one.has_payments])
def test_an_export_of_a_period_without_sales_is_just_empty(read, name):
    layout = layouts()[name]
    signs = layout.signs.split("|")[0].split("+")
    header = dict.fromkeys([*signs, *(names.split("|")[0] for names in layout.columns.values())])
    result = read(";".join(header) + "\n")
    assert (result.reading.layout, len(result.records), result.warnings) == (name, 0, [])
