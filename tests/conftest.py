import gc
import os
import shutil
from contextlib import ExitStack
from datetime import UTC
from functools import cache
from itertools import count
from zoneinfo import ZoneInfo

import httpcore2
import pytest
from _pytest.runner import runtestprotocol
from hypothesis import HealthCheck, settings

from netroas.settings.locating import FILE_NAME
from netroas.settings.models import Config
from netroas.settings.reading import load_config
from netroas.support import clock
from netroas.warehouse.database import DUCKDB_FILE
from netroas.warehouse.engines import duck_file
from netroas.warehouse.engines.duck import Duck
from netroas.warehouse.upgrade import _editions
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

# Each of thousands of HTTP clients would spend 50 ms on reading the same certificates.
httpcore2.default_ssl_context = cache(httpcore2.default_ssl_context)

# Over a few rows, more threads only wait for each other. Commands in other processes keep theirs.
duck_file._SETTINGS["threads"] = 1


def migrated(shop):
    """Gives it the tables and views, in a database that belongs to no project yet."""
    with shop.session(write=True) as session:
        session.run(
            "delete from control.project; delete from control.editions where name != 'views'"
        )
    return shop


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    return migrated(Shop(tmp_path_factory.mktemp("migrated"))).folder / DUCKDB_FILE


@pytest.fixture(scope="session")
def default_file(tmp_path_factory, migrated_file):
    """One that has also adopted the default settings, which most shops keep."""
    shop = Shop(tmp_path_factory.mktemp("default"))
    shutil.copy(migrated_file, shop.folder)
    with shop.session(write=True):
        return shop.folder / DUCKDB_FILE


@pytest.fixture
def head_start(migrated_file, default_file, monkeypatch):
    """Spares each new shop its migrations. Commands in other processes still run them."""

    def create(duck):
        folder = duck.location.parent
        is_project = (folder / FILE_NAME).exists()  # a scratch database has no settings beside it
        is_default = is_project and _editions(load_config(folder)) == _editions(Config())
        shutil.copy(default_file if is_default else migrated_file, duck.location)

    monkeypatch.setattr(Duck, "_create", create)


@pytest.fixture(scope="session")
def postgres():
    with throwaway_postgres() as url:
        yield url


@pytest.fixture(scope="session")
def migrated_database(postgres, tmp_path_factory):
    with empty_database(postgres) as url:
        yield migrated(Shop(tmp_path_factory.mktemp("migrated"), url)).database


@pytest.fixture
def new_database(postgres):
    """Makes empty PostgreSQL databases, and gives each one's URL."""
    with ExitStack() as stack:
        yield lambda like=None: stack.enter_context(empty_database(postgres, like))


@pytest.fixture(params=["duckdb", "postgres"])
def new_shop(request, tmp_path, head_start):
    """Makes migrated, empty shops. A test that uses it, or `shop`, runs on both engines."""
    folders = (tmp_path / f"shop-{number}" for number in count(1))
    if request.param == "duckdb":
        return lambda: Shop(next(folders))
    template, database = map(request.getfixturevalue, ("migrated_database", "new_database"))
    return lambda: Shop(next(folders), database(like=template))


@pytest.fixture
def shop(new_shop):
    return new_shop()


@pytest.fixture
def unmigrated_shop(request, shop):
    """For a test that fills the database itself, or in which commands race to migrate it."""
    if shop.database:
        shop.move_to(request.getfixturevalue("new_database")())
    return shop


@pytest.fixture
def duck_shop(tmp_path, head_start):
    """For what does not depend on the engine."""
    return Shop(tmp_path / "shop")


@pytest.fixture(scope="module")
def module_shop(tmp_path_factory, migrated_file):
    """One shop on DuckDB for all of a file's tests, which only read it."""
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shutil.copy(migrated_file, shop.folder)
    return shop


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays to the end, so searching it for garbage is time lost."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of the tests that build a database, the fast part keeps only the money rules on DuckDB."""
    for item in items:
        is_kept = item.path.match("money/test_figures.py") and "postgres" not in item.name
        if {"migrated_file", "postgres"} & set(item.fixturenames) and not is_kept:
            item.add_marker(pytest.mark.slow)


def todays():
    return [clock.today(zone) for zone in (UTC, ZoneInfo("America/Sao_Paulo"))]


def pytest_runtest_protocol(item, nextitem):
    """A test that fails with a midnight inside it runs again, since its "yesterday" has moved."""
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    began, reports = todays(), runtestprotocol(item, log=False, nextitem=nextitem)
    if any(report.failed for report in reports) and todays() != began:
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True
