"""A project's folder or database that cannot be used says what to do."""

import os
import subprocess
import sys

import pytest

from netroas.support.errors import WarehouseError
from netroas.warehouse.database import DUCKDB_FILE
from tests.bad_days.limits import SALES, assert_fails_clearly


def test_a_database_cut_at_any_place_can_be_moved_away(duck_shop):
    duck_shop.load(f"{SALES}\np1,paid,7,2026-03-05")
    path = duck_shop.folder / DUCKDB_FILE
    whole = path.read_bytes()
    for size in (0, 100, 5000, 20_000, len(whole) // 2):
        path.write_bytes(whole[:size])
        with pytest.raises(WarehouseError, match="is cut short or damaged"):
            duck_shop.total()
        assert "Put a backup" in str(attempted(duck_shop))
        assert path.read_bytes() == whole[:size]
    path.rename(duck_shop.folder.parent / DUCKDB_FILE)
    duck_shop.load(f"{SALES}\np1,paid,7,2026-03-05")
    assert duck_shop.total()["net_revenue"] == "7.00"


def attempted(shop):
    return shop.attempt(f"{SALES}\np2,paid,1,2026-03-05")["error"]


def test_a_read_only_folder(duck_shop):
    duck_shop.add_source("folder", type="files", path="*.csv")
    duck_shop.load(f"{SALES}\np1,paid,7,2026-03-05")
    for path in (*duck_shop.folder.rglob("*"), duck_shop.folder):
        path.chmod(path.stat().st_mode & ~0o222)
    # Root may write anywhere, until it gives that up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    for words in (["report", "roas"], ["sync"]):
        command = [*as_user, sys.executable, "-m", "netroas", *words]
        result = subprocess.run(command, cwd=duck_shop.folder, capture_output=True, text=True)
        assert_fails_clearly(result, "Give this user write permission")
