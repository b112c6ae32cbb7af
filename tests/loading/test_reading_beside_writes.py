"""On DuckDB, a process reads beside its own writes, and takes turns with other processes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from netroas.support.errors import WarehouseError
from netroas.warehouse.engines import duck_sharing
from netroas.warehouse.engines.duck import Duck
from netroas.warehouse.engines.patience import BusyError, waiting_at_most
from tests.unattended.cluster import until

TOTAL = "select sum(amount) as total from sales"
SELL = "insert into sales values (1)"
ANOTHER_WRITER = """
import pathlib, sys
from netroas.warehouse.engines.duck import Duck
with Duck(pathlib.Path(sys.argv[1])).writing() as session:
    session.run("insert into sales values (100)")
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def duck(tmp_path, monkeypatch):
    monkeypatch.setattr(duck_sharing, "_OLDER_READERS_SECONDS", 0)
    engine = Duck(tmp_path / "shop.duckdb")
    write(engine, "create schema control; create table control.runs (id int, state text)")
    write(engine, f"create table sales (amount int); {SELL}")
    return engine


def write(duck, script):
    with duck.writing() as session:
        session.run(script)


def total(duck):
    """Without waiting at all."""
    with waiting_at_most(0), duck.reading() as session:
        return session.lasting_rows(TOTAL)[0]["total"]


@contextmanager
def elsewhere(opened):
    """A session that another thread begins and ends."""
    with ThreadPoolExecutor(1) as thread:
        session = thread.submit(opened.__enter__).result()
        try:
            yield session
        finally:
            thread.submit(opened.__exit__, None, None, None).result()


def test_a_reader_beside_a_write_keeps_its_snapshot_and_its_answers(duck):
    with ExitStack() as readers:
        with elsewhere(duck.writing()) as writer:
            writer.run(f"{SELL}; create temp table mine as select 1")
            assert total(duck) == 1
            early = readers.enter_context(elsewhere(duck.reading()))
            early.run("create temp table mine as select 2")
        assert (early.value(TOTAL), early.lasting_rows(TOTAL)) == (1, [{"total": 1}])
        assert total(duck) == 2
        write(duck, "update sales set amount = 5")
        with pytest.raises(WarehouseError), duck.writing() as failing:
            failing.run(f"{SELL}; select error('halfway')")
        assert (early.value(TOTAL), early.value("from mine"), total(duck)) == (1, 2, 10)
    assert total(duck) == 10
    assert not duck.location.with_suffix(".duckdb.wal").exists()


def test_a_run_that_ends_after_the_snapshot_is_not_taken_for_dead(duck):
    with ExitStack() as readers:
        with duck.holding("shop"), duck.writing() as writer:
            writer.run("insert into control.runs values (1, 'running'), (2, 'running')")
            readers.enter_context(elsewhere(duck.reading()))
        reader = readers.enter_context(elsewhere(duck.reading()))
        with duck.holding("shop"):
            assert not reader.is_abandoned("shop", 1)
            write(duck, "update control.runs set state = 'ok' where id = 1")
        assert [reader.is_abandoned("shop", run) for run in (1, 2)] == [False, True]


def test_readers_pass_a_waiting_writer_only_while_it_has_to_wait_anyway(duck):
    with ThreadPoolExecutor(1) as thread, ExitStack() as late:
        with elsewhere(duck.reading()):
            written = thread.submit(write, duck, SELL)
            until(lambda: duck._shared._earlier)
            late.enter_context(elsewhere(duck.reading()))
            assert total(duck) == 1
        with pytest.raises(BusyError):
            total(duck)
        late.close()
        written.result()
    assert total(duck) == 2


def test_another_process_gets_its_turn_and_is_named_while_it_has_it(duck):
    command = [sys.executable, "-c", ANOTHER_WRITER, duck.location, "import", "private.csv"]
    with ExitStack() as stack:
        with elsewhere(duck.writing()):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            other = stack.enter_context(subprocess.Popen(command, **pipes))
            until(duck._locks.is_awaited)
            assert total(duck) == 1
            late = ExitStack()
            late.enter_context(elsewhere(duck.reading()))
        with late, pytest.raises(BusyError), waiting_at_most(0):
            write(duck, SELL)
        assert other.stdout.readline()
        with pytest.raises(BusyError, match=f"PID {other.pid}, ") as busy:
            total(duck)
        assert busy.value.holder.command == "import"
    assert total(duck) == 101


def test_an_instance_that_is_used_again_brings_nothing_of_its_last_file(duck, tmp_path):
    (tmp_path / "other").mkdir()
    other = Duck(tmp_path / "other" / "shop.duckdb")
    with duck.reading() as session:
        session.run("create temp table mine as from sales")
        session.look_at(7)
    with other.reading() as session:
        assert session.tuples("select table_name from duckdb_tables()") == []
        assert session.value("select getvariable('as_of')") is None
        assert session.value("select current_setting('temp_directory')") == f"{other.location}.tmp"
