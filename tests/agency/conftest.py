from contextlib import ExitStack

import pytest
from starlette.testclient import TestClient

from netroas.web.agency import Agency
from tests.shop import Shop
from tests.web.apps import app_of


class Office(ExitStack):
    """A folder of projects."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        folder.mkdir()

    def shop(self, name, database=None):
        return Shop(self.folder / name, database)

    def visit(self, token=None, **options):
        """Serve it in this process, and give a client of that."""
        served = Agency(self.folder, token, **options)
        self.callback(served.close)
        return self.enter_context(TestClient(app_of(served), "http://127.0.0.1:8000"))


@pytest.fixture
def office(tmp_path, head_start):
    with Office(tmp_path / "clients") as opened:
        yield opened
