"""Behind a real PgBouncer, whose backends other clients get too."""

import psycopg
import pytest

from netroas.support.errors import WarehouseError
from netroas.warehouse.engines.base import AlreadyRunningError
from netroas.warehouse.engines.postgres import Postgres
from tests.postgres import pgbouncer
from tests.shop import Shop
from tests.unattended.waiting import Gate, until

LOCKS = """
    select count(*) from pg_locks where locktype = 'advisory'
    and database = (select oid from pg_database where datname = current_database())
"""
LEFT_BEHIND = """
    select name from pg_settings where source = 'session' and setting != reset_val
        and name != 'application_name'
    union all select relname from pg_class where relpersistence = 't'
"""


def ask(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        return connection.execute(query).fetchall()


def test_syncs_work_in_transaction_mode_and_a_killed_one_frees_its_lock(
    tmp_path, new_database, ads, gateway
):
    direct = new_database()
    # Each transaction gets another backend than the last, wherever there is one.
    with pgbouncer(direct, pool_mode="transaction", server_round_robin=1) as pooled:
        shop = Shop(tmp_path / "shop", pooled)
        shop.connect(ads)
        gate = Gate(ads)
        with shop.start("sync") as killed:
            gate.wait()
            assert shop.state()["state"] == "running"
            killed.kill()
        gate.open()
        until(lambda: ask(direct, LOCKS) == [(0,)])
        assert shop.state()["state"] == "dead"

        shop.connect(gateway, "gateway")
        assert [run["error"] for run in shop.project.sync()["runs"]] == [None, None]
        assert shop.total()["net_roas"] == 2.5
        assert (ask(direct, LOCKS), ask(pooled, LEFT_BEHIND)) == ([(0,)], [])


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_a_lock_outlasts_commits_and_faults_and_nothing_outlasts_the_lock(mode, new_database):
    direct = new_database()
    with pgbouncer(direct, pool_mode=mode, default_pool_size=1) as pooled:
        engine = Postgres(pooled)
        with engine.holding("source") as held:
            with held.writing() as session:
                session.run("create table public.kept as select 1 as n; create temp table t ()")
            with pytest.raises(WarehouseError, match="by zero"), held.writing() as session:
                session.run("insert into public.kept values (2); select 1 / 0")
            with held.reading() as session:
                assert session.value("show transaction_isolation") == "repeatable read"
            with held.writing() as session:
                assert session.value("show transaction_isolation") == "read committed"
                assert session.value("show search_path") == "control, pg_catalog"
            assert ask(direct, "select n from public.kept") == [(1,)]
            snapshots = "select count(backend_xmin) from pg_stat_activity where state like 'idle%'"
            assert ask(direct, f"{snapshots} and datname = current_database()") == [(0,)]
            with pytest.raises(AlreadyRunningError), Postgres(direct).holding("source"):
                pass
        with engine.writing() as session:
            session.run("create temp table t ()")
        assert (ask(direct, LOCKS), ask(pooled, LEFT_BEHIND)) == ([(0,)], [])


def test_statement_mode_is_refused_before_anything_is_taken(new_database):
    direct = new_database()
    with pgbouncer(direct, pool_mode="statement") as pooled:
        refusal = pytest.raises(WarehouseError, match="not allowed in statement pooling mode")
        with refusal, Postgres(pooled).holding("source"):
            pass
        assert (ask(direct, LOCKS), ask(pooled, LEFT_BEHIND)) == ([(0,)], [])
