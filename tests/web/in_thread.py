"""A server in a thread of this process, which starts far sooner than the command does."""

from contextlib import contextmanager
from threading import Thread

import uvicorn

from netroas.web.app import create_app
from netroas.web.listeners import Listeners


@contextmanager
def served(state):
    """Gives its address."""
    server = uvicorn.Server(uvicorn.Config(create_app(state), log_config=None, ws="none"))
    with Listeners("127.0.0.1", 0) as listeners:
        thread = Thread(target=server.run, args=[[listeners.main]])
        thread.start()
        try:
            yield listeners.url_of(listeners.main)
        finally:
            server.should_exit = True
            thread.join()
