"""A process that has read a DuckDB file must neither hold it, nor miss a later change."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from netroas import NetroasError, Project, UsageError
from netroas.warehouse.engines import duck_file
from tests.shop import Shop

SALE = "payment_id,status,amount,created_at\n{id},paid,{amount},2026-01-05 10:00"
RUNS = "select count(*) as runs from control.runs"


@pytest.fixture(autouse=True)
def _settled_at_once(monkeypatch):
    """Or no test's file would be old enough for anything to be remembered."""
    monkeypatch.setattr(duck_file, "_SETTLED_SECONDS", -1)


def runs(shop):
    with shop.session() as session:
        return session.lasting_rows(RUNS)[0]["runs"]


def net_revenue(folder):
    return str(Project(folder).report()["total"]["net_revenue"])


def test_another_process_writes_between_two_reports_and_the_second_sees_it(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    assert (net_revenue(duck_shop.folder), runs(duck_shop)) == ("10.00", 1)
    imported = duck_shop.cli("import", duck_shop.file(SALE.format(id="b", amount="5.00")))
    assert imported.returncode == 0, imported.stderr
    assert (net_revenue(duck_shop.folder), runs(duck_shop)) == ("15.00", 2)


def test_a_commit_of_a_writer_that_died_before_its_checkpoint_is_seen(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    assert runs(duck_shop) == 1
    dying = (
        "import duckdb, os; open = duckdb.connect('netroas.duckdb');"
        "open.execute('delete from control.runs'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying], cwd=duck_shop.folder, check=True)
    assert runs(duck_shop) == 0


@pytest.mark.parametrize(("settled_seconds", "different"), [(-1, 1), (3600, 2)])
def test_answers_are_remembered_only_once_the_file_has_lain_still(
    duck_shop, monkeypatch, settled_seconds, different
):
    monkeypatch.setattr(duck_file, "_SETTLED_SECONDS", settled_seconds)
    answers = set()
    for _ in range(2):
        with duck_shop.session() as session:
            answers.add(session.lasting_rows("select uuid() as id")[0].pop("id"))
    assert len(answers) == different


def test_a_file_whose_times_are_whole_seconds_must_lie_still_for_longer(tmp_path, time_machine):
    (file := tmp_path / "file").touch()
    stamped = []
    for nanoseconds in (10**9, 10**9 + 1):
        os.utime(file, ns=(nanoseconds, nanoseconds))
        time_machine.move_to(file.stat().st_ctime + 0.5, tick=False)
        stamped.append(duck_file._stamp_of(file) is not None)
    assert stamped == [False, True]


def test_a_backup_put_in_place_of_a_damaged_file_is_read_without_a_restart(duck_shop, tmp_path):
    file, backup = duck_shop.folder / "netroas.duckdb", tmp_path / "backup"
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    shutil.copy(file, backup)
    duck_shop.load(SALE.format(id="b", amount="5.00"))
    assert (net_revenue(duck_shop.folder), runs(duck_shop)) == ("15.00", 2)
    shutil.copy2(backup, file)
    assert (net_revenue(duck_shop.folder), runs(duck_shop)) == ("10.00", 1)
    file.write_text("not a database" * 1000)
    with pytest.raises(NetroasError, match=r"netroas\.duckdb"):
        net_revenue(duck_shop.folder)
    shutil.copy(backup, file)
    assert net_revenue(duck_shop.folder) == "10.00"


def test_a_reader_that_ends_first_does_not_take_the_file_from_another(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    with duck_shop.session() as session:
        assert net_revenue(duck_shop.folder) == "10.00"
        assert session.value("select sum(net_revenue) from gold.sales") == 10


def test_a_report_of_the_past_leaves_other_readers_in_the_present(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    count = "select count(*) as sales from gold.sales"
    with duck_shop.session() as past, duck_shop.session() as present:
        past.look_at(0)
        found = [session.lasting_rows(count)[0]["sales"] for session in (past, present, past)]
    assert found == [0, 1, 0]


@pytest.mark.slow
def test_projects_in_oddly_named_folders_keep_their_own_figures(tmp_path):
    names = ["d'Ávila", 'a "b"; --', "100% #1", "md:x", "$1", "[a]*"]
    for amount, name in enumerate(names, start=1):
        Shop(tmp_path / name).load(SALE.format(id="a", amount=f"{amount}.00"))
    found = [net_revenue(tmp_path / name) for name in names * 2]
    assert found == ["1.00", "2.00", "3.00", "4.00", "5.00", "6.00"] * 2


def test_a_folder_that_duckdb_cannot_write_in_is_named_before_anything_is_made(tmp_path):
    shop = Shop(tmp_path / "deu lucro?")
    with pytest.raises(UsageError, match=r"with a \? in it. Rename .*deu lucro\?"):
        net_revenue(shop.folder)
    assert not (shop.folder / "netroas.duckdb").exists()


def test_a_project_moved_to_such_a_folder_is_read_unless_its_log_would_be_missed(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    moved = Shop(duck_shop.folder.rename(duck_shop.folder.with_name("deu lucro?")))
    assert net_revenue(moved.folder) == "10.00"
    with pytest.raises(UsageError, match="Rename"):
        moved.project.replay()
    (moved.folder / "netroas.duckdb.wal").touch()
    with pytest.raises(UsageError, match="Rename"):
        net_revenue(moved.folder)


def test_a_forked_worker_reads_what_its_parent_has_just_read(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    assert net_revenue(duck_shop.folder) == "10.00"
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pool.submit(net_revenue, duck_shop.folder).result(timeout=60) == "10.00"
