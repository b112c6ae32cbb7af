"""Serving, and stopping cleanly."""

import signal
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

import uvicorn

from netroas.support.translation import t
from netroas.web.app import Served, create_app
from netroas.web.listeners import Listeners

_GRACE_SECONDS = 5


def serve(
    open_state: Callable[..., Served], listeners: Listeners, first_page: str | None = None
) -> None:
    """`open_state` takes the `hooks_port`. `first_page` is opened in this machine's browser."""
    state = open_state(hooks_port=listeners.hooks and listeners.hooks.getsockname()[1])
    config = uvicorn.Config(
        create_app(state),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with _stopping_on_signals(server), closing(state):
        url = listeners.url_of(listeners.main)
        print(t("The dashboard is at {url} (Ctrl+C stops it).", url=url), file=sys.stderr)
        if listeners.hooks:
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
