"""Who is asking: a person, the holder of the token, or, with neither set up, this machine."""

import hmac
import secrets
from asyncio import Semaphore
from collections.abc import Callable, Collection
from hashlib import sha256

from fastapi import HTTPException, Request

from netroas.people import proving
from netroas.people.managing import People
from netroas.people.store import LINKS, OpenSidecar, digest_of
from netroas.support.callers import Caller
from netroas.support.errors import UsageError
from netroas.support.translation import t
from netroas.warehouse.sidecar import passes, people
from netroas.web.access.guesses import SENT_TOKENS, TYPED_TOKENS, Guesses
from netroas.web.access.requests import (
    SIGN_IN,
    caller_of,
    check_write,
    inner_path,
    is_local,
    is_loopback,
)

# All that a stranger reaches. At any other path they do not learn whether there is a route.
_PUBLIC_PATHS = ("/healthz", SIGN_IN, "/static/base.css", "/static/icon.svg")
_HASHES_AT_ONCE = 2
_AT_THIS_MACHINE = Caller(role="admin", via="browser")


class Gate:
    def __init__(
        self,
        token: str | None,
        sidecar: OpenSidecar,
        place: str = "",
        projects: Callable[[], Collection[str]] | None = None,
    ) -> None:
        """`projects` names those of the served folder, unless that is itself a project."""
        self._token = digest_of(token) if token else ""
        self.sidecar, self.has_token = sidecar, bool(token)
        self.people = People(sidecar, projects)
        # A browser sends a host's cookies to all of its ports, so each `place` names its own.
        self.cookie = "netroas_session_" + self._keyed(place)[:8]
        self.guesses = Guesses()
        self.hashing = Semaphore(_HASHES_AT_ONCE)
        self._has_had_people = False

    def has_people(self) -> bool:
        """Once true it stays so, or a store that was lost would let everyone in."""
        if not self._has_had_people:
            with self.sidecar() as sidecar:
                self._has_had_people |= people.exist(sidecar)
        return self._has_had_people

    def is_locked(self) -> bool:
        return self.has_token or self.has_people()

    def admit(self, request: Request) -> None:
        """Put the caller on the request, or raise the answer to one that may not go on."""
        request.scope["gate"], path = self, request.scope["path"]
        is_public = inner_path(request) in _PUBLIC_PATHS or path.startswith(LINKS)
        if not is_local(request) and not self.is_locked():
            detail = t("Without NETROAS_TOKEN, the server answers only at localhost.")
            raise HTTPException(403, detail)
        if not is_public:
            request.scope["caller"] = self._caller(request)
            caller_of(request)
        check_write(request)

    def sign_in_by_token(self, request: Request, token: str) -> str | None:
        """The cookie's value, for the right token."""
        if not self.guesses.at_token(request, TYPED_TOKENS, lambda: self._is_token(token)):
            return None
        session = secrets.token_urlsafe()
        with self.sidecar() as sidecar:
            passes.add(sidecar, "session", self._keyed(session), None)
        return session

    def sign_out(self, request: Request) -> None:
        session = request.cookies.get(self.cookie, "")
        with self.sidecar() as sidecar:
            for digest in (digest_of(session), self._keyed(session)):
                passes.end(sidecar, digest)

    def _caller(self, request: Request) -> Caller | None:
        if not self.is_locked():
            return _AT_THIS_MACHINE
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # Headers arrive as Latin-1, whatever was sent.
            given = token.encode("latin-1").decode(errors="replace")
            return self.guesses.at_token(request, SENT_TOKENS, lambda: self._bearer(given))
        if not (session := request.cookies.get(self.cookie)):
            return None
        with self.sidecar() as sidecar:
            held = self.has_token and passes.find(sidecar, "session", self._keyed(session))
            if held and held.email is None:
                return Caller(role="admin", via="browser", alias="NETROAS_TOKEN")
            return proving.holder(sidecar, "session", session)

    def _bearer(self, token: str) -> Caller | None:
        if self._is_token(token):
            return Caller(role="admin", via="token", alias="NETROAS_TOKEN")
        with self.sidecar() as sidecar:
            return proving.holder(sidecar, "token", token)

    def _is_token(self, given: str) -> bool:
        # Digests, so that not even the length shows in the time taken.
        return hmac.compare_digest(digest_of(given), self._token)

    def _keyed(self, text: str) -> str:
        """By the token, so that a new token ends the sessions that the old one began."""
        return hmac.new(self._token.encode(), text.encode(errors="replace"), sha256).hexdigest()


def gate_of(request: Request) -> Gate:
    gate: Gate = request.scope["gate"]
    return gate


def require_safe_host(host: str, token: str | None, sidecar: OpenSidecar) -> None:
    if not is_loopback(host) and not Gate(token, sidecar).is_locked():
        raise UsageError(
            "Other machines could read your figures on {host!r}. Add a user, "
            "set NETROAS_TOKEN to a long random text, or leave out --host.",
            host=host,
        )
