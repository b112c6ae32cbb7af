import re
import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from netroas.web.state import ServerState
from tests.web.apps import app_of


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert path, "Install Chromium, and put it on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit():
    """Gives a client of a shop's application, in this process."""
    with ExitStack() as stack:

        def connect(shop, token=None):
            state = ServerState.alone(shop.project, token)
            stack.callback(state.close)
            return stack.enter_context(TestClient(app_of(state), "http://127.0.0.1:8000"))

        yield connect


@pytest.fixture
def serving():
    """Runs the real command, and gives its process and address."""

    @contextmanager
    def start(shop, *options):
        with shop.start("serve", "--port", 0, *options) as process:
            try:
                found = (re.search(r"http://[\d.:]+", line) for line in process.stderr)
                yield process, next(filter(None, found))[0]
            finally:
                process.terminate()

    return start
