"""What each release stored opens whole, and takes new data, on both engines."""

import gzip
import json
import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import psycopg
import pytest

from tests.release.record import HEADER, figures

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/netroas.toml"))


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def known(request, shop, unmigrated_shop):
    """Puts a release's project in `shop`, and gives what that release said of it."""
    engine = "postgres" if shop.database else "duckdb"
    stored = gzip.decompress((request.param / f"{engine}.gz").read_bytes())
    if shop.database:
        with psycopg.connect(shop.database) as connection:
            connection.execute(stored)
    else:
        (shop.folder / "netroas.duckdb").write_bytes(stored)
        for sidecar in request.param.glob("sidecar.gz"):
            (shop.folder / "netroas.duckdb.sidecar").write_bytes(
                gzip.decompress(sidecar.read_bytes())
            )
    shutil.copy(request.param / "netroas.toml", shop.folder)
    return json.loads((request.param / f"{engine}.json").read_text())


def without_additions(found, expected):
    """A later version may add fields."""
    if isinstance(expected, dict):
        return {name: without_additions(found[name], expected[name]) for name in expected}
    if isinstance(expected, list):
        return [without_additions(*pair) for pair in zip(found, expected, strict=True)]
    return found


def corrected(figures):
    """0.1.0 left the upsell p2 unplaced, since its own UTM names no campaign. Its parent's does."""
    sales = {sale["payment_id"]: sale for sale in figures["gold.sales"]}
    if sales["p2"]["campaign"]:
        return figures
    sales["p2"] |= {
        key: sales["p1"][key] for key in ("channel", "account", "campaign_id", "campaign")
    }
    moved = {
        "gross_revenue": "97",
        "refunds": "97",
        "fees": "4.85",
        "product_cost": "5",
        "profit": "-9.85",
    }
    for row in figures["roas"]:
        if sign := {sales["p1"]["campaign_id"]: 1, None: -1}.get(row["id"]):
            row |= {key: str(Decimal(row[key]) + sign * Decimal(by)) for key, by in moved.items()}
            del row["gross_roas"], row["break_even_roas"]
    return figures


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


def test_it_gives_the_same_figures_and_history(shop, known):
    expected = corrected(known["figures"])
    assert without_additions(figures(shop, known["before"]), expected) == expected
    replayed = shop.project.replay(dry_run=True)
    assert (replayed["rows_different"], replayed["rows_compared"] > 15) == (0, True)


def test_new_loads_meet_what_it_holds(shop, known):
    def net_revenue():
        return Decimal(shop.total()["net_revenue"])

    before = net_revenue()
    shop.project.undo(known["last_import"])
    assert net_revenue() == before - 40
    shop.load("payment_id,status,updated_at\np1,refunded,2026-04-01 10:00")
    assert net_revenue() == before - 40 - Decimal("1297.50")

    shop.load(f"{HEADER}\nagain,paid,10.00,2026-04-02 10:00,bia@example.com")
    assert "bia@" not in shop.stored_text()
    assert sorted(shop.failed_checks()) == known["figures"]["failed checks"]


def test_a_users_view_on_gold_survives_the_upgrade(shop, known):
    create = "create view gold.mine as select sum(spend) as spend from gold.spend"
    with (
        psycopg.connect(shop.database)
        if shop.database
        else duckdb.connect(shop.folder / "netroas.duckdb") as connection
    ):
        connection.execute(create)
        before = connection.execute("select * from gold.mine").fetchall()
    assert shop.sql("select * from gold.mine") == before
