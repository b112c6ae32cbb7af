"""A server in a thread of this process, which starts far sooner than the command does."""

from contextlib import contextmanager
from threading import Thread

import uvicorn

from netroas.web.listeners import Listeners
from tests.web.apps import app_of


@contextmanager
def served(state):
    """Gives its address."""
    server = uvicorn.Server(uvicorn.Config(app_of(state), log_config=None, ws="none"))
    with Listeners("127.0.0.1", 0) as listeners:
        thread = Thread(target=server.run, args=[[listeners.main]])
        thread.start()
        try:
            yield listeners.url_of(listeners.main)
        finally:
            server.should_exit = True
            thread.join()
