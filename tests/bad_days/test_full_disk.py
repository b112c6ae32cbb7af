"""A load that runs out of room says so, changes nothing, and is mended by the next one."""

import errno
import io
import os

import pytest

from netroas.sources.tables import spool, table
from tests.bad_days.limits import SALES, assert_fails_clearly, run_capped
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import ago
from tests.shop import Shop


@pytest.fixture
def gateway():
    with FakeMercadoPago() as fake:
        fake.page_size = 100
        fake.sell(100, ago(2))
        yield fake


@pytest.mark.slow
@pytest.mark.parametrize("room", [0, 20_000])
def test_a_sync_on_a_full_disk(duck_shop, gateway, room):
    shop = duck_shop
    shop.connect(gateway, since=ago(5).date())
    shop.sync()
    before = shop.gold(), shop.state()["watermark"]
    for _ in range(300):
        gateway.sell(1, ago(0.01))

    # Past this size a write fails, as it does on a full disk.
    assert_fails_clearly(run_capped(shop, "sync", FSIZE=room), "too large")
    assert (shop.gold(), shop.state()["watermark"]) == before
    shop.sync()
    assert (shop.total()["net_revenue"], shop.failed_checks()) == ("400.00", {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("room", "cause"), [(0, "temporary directory"), (5000, "too large"), (20_000, "too large")]
)
def test_a_first_import_on_a_full_disk(duck_shop, room, cause):
    path = duck_shop.file(f"{SALES}\np1,paid,7,2026-03-05")
    assert_fails_clearly(run_capped(duck_shop, "import", path, FSIZE=room), cause)
    duck_shop.project.import_files(path)
    assert (duck_shop.total()["net_revenue"], duck_shop.failed_checks()) == ("7.00", {})


def test_a_postgresql_server_whose_disk_is_full(tmp_path, new_database, gateway):
    shop = Shop(tmp_path, new_database())
    shop.load(f"{SALES}\np1,paid,7,2026-03-05")
    shop.connect(gateway, since=ago(5).date())
    before = shop.gold(), shop.sql("select * from bronze.records")
    with shop.session(write=True) as session:
        session.run("""
            create function fail() returns trigger language plpgsql as $$
                begin raise disk_full using message = 'No space left on device'; end $$;
            create trigger fail before insert on silver.sales for each row execute function fail()
        """)
    path = shop.file(f"{SALES}\np1,refunded,7,2026-03-05")

    def load():
        return shop.project.import_files(path)["runs"] + shop.project.sync()["runs"]

    for run in load():
        assert "No space left" in run["error"]
        assert "Unexpected" not in run["error"]
    assert (shop.gold(), shop.sql("select * from bronze.records")) == before
    assert shop.state()["state"] == "failed"
    with shop.session(write=True) as session:
        session.run("drop function fail cascade")
    assert [run["state"] for run in load()] == ["ok", "ok"]
    assert (shop.total()["net_revenue"], shop.failed_checks()) == ("100.00", {})


def test_a_full_folder_for_temporary_files_is_named(duck_shop, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(table, "TemporaryFile", Full)
    error = duck_shop.attempt(f"{SALES}\np1,paid,7,2026-03-05")["error"]
    assert "(No space left on device). Make room there, or set TMPDIR" in error
