"""Runs the blocks of docs/deployment.md as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from tests.postgres import program
from tests.shop import Shop

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs" / "deployment.md").read_text()


def block(heading):
    return re.search(f"# {heading}\n.*?```\\w+\n(.*?)```", PAGE, re.DOTALL)[1]


def run_script(script, folder, **variables):
    homes = (Path(sys.executable).parent, Path(program("pg_dump")).parent, os.environ["PATH"])
    variables["PATH"] = os.pathsep.join(map(str, homes))
    subprocess.run(["sh", "-ec", script], cwd=folder, env=os.environ | variables, check=True)


def follow(heading, shop):
    run_script(block(heading), shop.folder, NETROAS_DATABASE=shop.database or "")


def fill(shop, gateway, ads):
    shop.connect(gateway)
    shop.connect(ads, "ads")
    shop.project.sync()
    assert shop.total()["profit"] == "60.00"


def contents(shop):
    raw = shop.sql("select * from bronze.records order by id")
    return raw, shop.gold(), shop.project.status(runs=10)


def test_a_restored_backup_holds_everything_and_syncs_on(shop, gateway, ads, request):
    engine = "PostgreSQL" if shop.database else "DuckDB"
    fill(shop, gateway, ads)
    before = contents(shop)
    follow(f"Backing up {engine}", shop)

    gateway.refund(gateway.sales[0])
    shop.sync("source")
    if shop.database:
        shop.move_to(request.getfixturevalue("new_database")())
    follow(f"Restoring {engine}", shop)
    assert contents(shop) == before

    shop.sync("source")
    assert shop.total()["refunds"] == "100.00"
    assert not shop.failed_checks()


def test_the_bi_role_reads_both_views_and_nothing_else(tmp_path, new_database, gateway, ads):
    url = new_database()
    owner, reader = (f"{name}_{uuid4().hex}" for name in ("owner", "bi"))
    shop = Shop(tmp_path / "shop", url.replace("postgres:", f"{owner}:", 1))
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"create role {owner} login")
        admin.execute(f"alter database {admin.info.dbname} owner to {owner}")
        fill(shop, gateway, ads)
        admin.execute(re.sub(r"\bbi\b", reader, block("BI tools")).replace("netroas", owner))
        others = admin.execute(
            "select table_schema || '.' || table_name from information_schema.tables "
            "where table_schema not in ('gold', 'pg_catalog', 'information_schema')"
        ).fetchall()
    assert ("bronze.records",) in others
    with shop.session(write=True) as upgrade:
        view = upgrade.value("select pg_get_viewdef('gold.spend')")
        upgrade.run(f"drop view gold.spend;\ncreate view gold.spend as {view}")

    with psycopg.connect(url, user=reader, autocommit=True) as tool:
        assert tool.execute("select sum(net_revenue) from gold.sales").fetchone() == (100,)
        assert tool.execute("select sum(spend) from gold.spend").fetchone() == (40,)
        views = (tool.execute(f"table gold.{name}").fetchall() for name in ("sales", "spend"))
        assert list(map(set, views)) == list(map(set, shop.gold()))
        for statement in (*(f"table {name}" for (name,) in others), "create table gold.x ()"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                tool.execute(statement)
