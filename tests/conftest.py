import os
import shutil
from contextlib import ExitStack
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from netroas.warehouse.database import DUCKDB_FILE
from netroas.warehouse.engines.duck import Duck
from tests.postgres import empty_database, throwaway_postgres
from tests.shop import Shop

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A developer's own project must never be the one that tests write to.
for variable in ("NETROAS_DATABASE", "NETROAS_PROJECT", "NETROAS_TOKEN"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    """A DuckDB file with the tables and views, that belongs to no project yet."""
    shop = Shop(tmp_path_factory.mktemp("migrated"))
    with shop.session(write=True) as session:
        session.run(
            "delete from control.project; delete from control.editions where name != 'views'"
        )
    return shop.folder / DUCKDB_FILE


@pytest.fixture
def head_start(migrated_file, monkeypatch):
    """Spares each new shop its migrations. Commands in other processes still run them."""
    monkeypatch.setattr(Duck, "_create", lambda duck: shutil.copy(migrated_file, duck.location))


@pytest.fixture(scope="session")
def postgres():
    with throwaway_postgres() as url:
        yield url


@pytest.fixture
def new_database(postgres):
    """Makes empty PostgreSQL databases, and gives each one's URL."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(empty_database(postgres))


@pytest.fixture(params=["duckdb", "postgres"])
def new_shop(request, tmp_path, head_start):
    """Makes empty shops. A test that uses it, or `shop`, runs on both engines."""
    database = request.getfixturevalue("new_database") if request.param == "postgres" else None
    numbers = count(1)
    return lambda: Shop(tmp_path / f"shop-{next(numbers)}", database and database())


@pytest.fixture
def shop(new_shop):
    return new_shop()


@pytest.fixture
def duck_shop(tmp_path, head_start):
    """For what does not depend on the engine."""
    return Shop(tmp_path / "shop")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of the tests that build a database, the fast part keeps only the money rules on DuckDB."""
    for item in items:
        is_kept = item.path.match("money/test_figures.py") and "postgres" not in item.name
        if {"new_shop", "duck_shop", "postgres"} & set(item.fixturenames) and not is_kept:
            item.add_marker(pytest.mark.slow)
