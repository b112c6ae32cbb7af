"""The server's ports: one for everything, and perhaps one for webhooks alone."""

import socket
from contextlib import ExitStack, suppress
from typing import Self

from netroas.support.errors import NetroasError, UsageError
from netroas.support.translation import t

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8000, 8040, 2)


class Listeners(ExitStack):
    def __init__(self, host: str, port: int, hooks_port: int | None = None) -> None:
        super().__init__()
        self._host = host
        with ExitStack() as opened:
            self.main = opened.enter_context(_listen(host, port))
            self.hooks = None
            if hooks_port is not None:
                self.hooks = opened.enter_context(_listen(host, hooks_port))
            self.push(opened.pop_all())

    @classmethod
    def local(cls, port: int | None) -> Self:
        """Webhooks get the port that follows, so that a tunnel finds them there next time too."""
        if port is not None:
            with suppress(NetroasError):
                return cls(_LOOPBACK, port, port and port + 1)
            return cls(_LOOPBACK, port, 0)
        for usual in _USUAL_PORTS:
            with suppress(NetroasError):
                return cls(_LOOPBACK, usual, usual + 1)
        return cls(_LOOPBACK, 0, 0)

    def url_of(self, listener: socket.socket) -> str:
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"http://{host}:{listener.getsockname()[1]}"


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise UsageError("A port is a number from 0 to 65535, not {port}.", port=port)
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
