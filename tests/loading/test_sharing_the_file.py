"""A process that has read a DuckDB file must hold nothing of it afterwards."""

import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor

import pytest

from netroas import NetroasError, Project, UsageError
from tests.shop import Shop

SALE = "payment_id,status,amount,created_at\n{id},paid,{amount},2026-01-05 10:00"


def net_revenue(folder):
    return str(Project(folder).report()["total"]["net_revenue"])


def test_another_process_writes_between_two_reports_and_the_second_sees_it(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    assert net_revenue(duck_shop.folder) == "10.00"
    imported = duck_shop.cli("import", duck_shop.file(SALE.format(id="b", amount="5.00")))
    assert imported.returncode == 0, imported.stderr
    assert net_revenue(duck_shop.folder) == "15.00"


def test_a_backup_put_in_place_of_a_damaged_file_is_read_without_a_restart(duck_shop, tmp_path):
    file, backup = duck_shop.folder / "netroas.duckdb", tmp_path / "backup"
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    shutil.copy(file, backup)
    duck_shop.load(SALE.format(id="b", amount="5.00"))
    assert net_revenue(duck_shop.folder) == "15.00"
    shutil.copy(backup, file)
    assert net_revenue(duck_shop.folder) == "10.00"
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
    with duck_shop.session() as past:
        past.look_at(0)
        assert net_revenue(duck_shop.folder) == "10.00"
        assert past.value("select count(*) from gold.sales") == 0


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


def test_a_forked_worker_reads_what_its_parent_has_just_read(duck_shop):
    duck_shop.load(SALE.format(id="a", amount="10.00"))
    assert net_revenue(duck_shop.folder) == "10.00"
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pool.submit(net_revenue, duck_shop.folder).result(timeout=60) == "10.00"
