import os
from zoneinfo import ZoneInfo

import pytest

from netroas.sources.base import Context
from netroas.sources.files.folder import Folder, FolderSettings
from netroas.support.errors import SourceError
from netroas.support.secrets import Secrets


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "shop [2026]"
    (folder / "exports/old").mkdir(parents=True)
    clutter = ("~$b.xlsx", ".~lock.a.csv#", ".DS_Store", "c.csv.crdownload", "desktop.ini")
    for age, name in enumerate(("a.csv", "b.xlsx", "old/z [1].csv", *clutter)):
        (folder / "exports" / name).touch()
        os.utime(folder / "exports" / name, (1000 - age, 1000 - age))
    return folder


def names(folder, path):
    context = Context(folder=folder, zone=ZoneInfo("UTC"), currency="BRL", secrets=Secrets(folder))
    return [file.name for file in Folder(FolderSettings(type="files", path=path), context).files()]


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("exports/*", ["b.xlsx", "a.csv"]),
        ("exports", ["b.xlsx", "a.csv"]),
        ("exports/*.xlsx", ["b.xlsx"]),
        ("exports/**/*.csv", ["z [1].csv", "a.csv"]),
        ("exports/old/z [1].csv", ["z [1].csv"]),
    ],
)
def test_files_come_oldest_first_without_lock_files_and_other_clutter(project, path, found):
    assert names(project, path) == found


def test_a_path_may_be_absolute(project, tmp_path):
    (tmp_path / "elsewhere.csv").touch()
    assert names(project, f"{tmp_path}/*.csv") == ["elsewhere.csv"]


def test_no_match_is_an_error(project):
    with pytest.raises(SourceError, match=r"No file matches .*exports/\*\.tsv"):
        names(project, "exports/*.tsv")
