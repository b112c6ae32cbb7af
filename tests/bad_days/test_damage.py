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
