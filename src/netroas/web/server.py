"""Serving, and stopping cleanly."""

import signal
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn

from netroas.support.translation import t
from netroas.web.app import create_app
from netroas.web.listeners import Listeners
from netroas.web.scheduler import Scheduler
from netroas.web.state import ServerState

_GRACE_SECONDS = 5


def serve(
    state: ServerState, listeners: Listeners, *, schedule: bool, first_page: str | None
) -> None:
    """`first_page` is opened in this machine's browser."""
    config = uvicorn.Config(
        state.hooks.ahead_of(create_app(state)),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with ExitStack() as stack:
        stack.enter_context(_stopping_on_signals(server))
        stack.callback(state.close)
        if schedule:
            stack.enter_context(Scheduler(state.open_project(language=state.language), state.syncs))
        url = listeners.url_of(listeners.main)
        print(t("The dashboard is at {url} (Ctrl+C stops it).", url=url), file=sys.stderr)
        if listeners.hooks:
            state.hooks.port = listeners.hooks.getsockname()[1]
            hooks_url = listeners.url_of(listeners.hooks)
            print(t("Webhooks, and nothing else, are at {url}", url=hooks_url), file=sys.stderr)
        if first_page:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[url + first_page], daemon=True).start()
        server.run(list(filter(None, (listeners.main, listeners.hooks))))


@contextmanager
def _stopping_on_signals(server: uvicorn.Server) -> Iterator[None]:
    """Uvicorn raises a signal again once it has stopped, which would kill the syncs mid-way."""
    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM) if is_main else ():
            earlier = signal.signal(number, lambda *_: setattr(server, "should_exit", True))
            stack.callback(signal.signal, number, earlier)
        yield
