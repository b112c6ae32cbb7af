"""Listening, and stopping cleanly."""

import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import uvicorn

from netroas.support.errors import NetroasError, UsageError
from netroas.support.translation import t
from netroas.web.access import is_loopback
from netroas.web.app import create_app
from netroas.web.scheduler import Scheduler
from netroas.web.state import OpenProject, ServerState

_GRACE_SECONDS = 5


def serve(
    open_project: OpenProject, token: str | None, *, host: str, port: int, schedule: bool
) -> None:
    if token is None and not is_loopback(host):
        raise UsageError(
            "Other machines could read your figures on {host!r}. "
            "Set NETROAS_TOKEN to a long random text, or leave out --host.",
            host=host,
        )
    if not 0 <= port < 2**16:
        raise UsageError("A port is a number from 0 to 65535, not {port}.", port=port)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        state = ServerState(open_project, token)
        config = uvicorn.Config(
            create_app(state),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        stack.enter_context(_stopping_on_signals(server))
        stack.callback(state.close)
        if schedule:
            stack.enter_context(Scheduler(open_project(language=state.language), state.syncs))
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(t("The dashboard is at {url} (Ctrl+C stops it).", url=url), file=sys.stderr)
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        facts = {"host": host, "port": port, "why": error.strerror}
        fault = t("Cannot listen on {host}, port {port}: {why}. Try another --port.", **facts)
        raise NetroasError(fault) from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _stopping_on_signals(server: uvicorn.Server) -> Iterator[None]:
    """Uvicorn raises a signal again once it has stopped, which would kill the syncs mid-way."""
    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM) if is_main else ():
            earlier = signal.signal(number, lambda *_: setattr(server, "should_exit", True))
            stack.callback(signal.signal, number, earlier)
        yield
