"""Files that were cut short or damaged on their way."""

import random

import pytest

from netroas.sources.layouts import open_table
from netroas.sources.tables.reading import ReadOptions
from netroas.support.errors import FileRefusedError
from tests.bad_days.workbooks import SHEET, TEXTS, edited, replacing, sound_workbook


@pytest.fixture
def outcome(tmp_path):
    """The rows of a workbook, or why it is refused."""

    def outcome(content):
        path = tmp_path / "sales.xlsx"
        path.write_bytes(content)
        try:
            with open_table(path, ReadOptions(), zone="UTC", currency="BRL") as table:
                return [row for batch in table.batches(1000) for row in batch["payload"]]
        except FileRefusedError as error:
            return str(error)

    return outcome


def test_a_workbook_cut_at_any_place_is_refused(outcome):
    whole = sound_workbook()
    for size in range(4, len(whole), 97):
        assert outcome(whole[:size]).startswith("sales.xlsx: This workbook is cut short")


def test_a_changed_byte_never_changes_a_row(outcome):
    chance, whole = random.Random(1), sound_workbook()
    rows = outcome(whole)
    assert len(rows) == 120
    for _ in range(300):
        changed = bytearray(whole)
        changed[chance.randrange(4, len(whole))] = chance.randrange(256)
        found = outcome(changed)
        assert found == rows or found.startswith("sales.xlsx: This workbook is")


@pytest.mark.parametrize(
    ("part", "edit"),
    [
        (SHEET, lambda xml: [xml[: xml.index(b'<row r="50"')]]),
        (SHEET, lambda xml: [xml[: len(xml) // 2]]),
        (TEXTS, lambda xml: [xml[: len(xml) // 2]]),
        (TEXTS, lambda xml: [b"<sst></sst>"]),
        (SHEET, replacing(b"46086", b"-9e18")),
    ],
    ids=["cut at a row", "cut in a row", "texts cut", "texts gone", "a date that panics"],
)
def test_damage_inside_a_sound_archive_is_refused(outcome, part, edit):
    assert "cut short, damaged" in outcome(edited(sound_workbook(), part, edit))


def with_row(row):
    return edited(sound_workbook(), SHEET, replacing(b"</sheetData>", row, b"</sheetData>"))


@pytest.mark.parametrize(
    ("row", "reach"),
    [
        (b'<row r="1048576"><c r="AB1048576"><v>1</v></c></row>', "row 1048576 and column 28"),
        (b'<row r="900"><c r="XFD900"><v>1</v></c></row>', "row 900 and column 16384"),
        (b'<row r="999999">' + b"<c><v>1</v></c>" * 2 + b"</row>", "row 999999 and column 5"),
        (b'<row r="999999">' + b"<c/>" * 20 + b"<c><v>1</v></c></row>", "row 999999 and column 21"),
    ],
)
def test_a_stray_cell_is_refused_before_the_sheet_is_filled_out_to_it(outcome, row, reach):
    assert reach in outcome(with_row(row))


def test_far_formatting_and_a_false_dimension_are_no_cells(outcome):
    styled = b'<row r="1048576"><c r="Z1048576" s="1"/><c r="AB1048576" s="1"></c></row>'
    assert (
        len(outcome(edited(with_row(styled), SHEET, replacing(b'E121"/>', b'XFD1048576"/>'))))
        == 120
    )
