"""Who may come in: the token and its cookie, or, without a token, this machine alone."""

import hmac
import re
import time
from collections import Counter
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import urlencode

from fastapi import HTTPException, Request

from netroas.support import clock
from netroas.web.uploads import MOST_MEGABYTES

COOKIE = "netroas_session"
SESSION_SECONDS = 30 * 24 * 3600
SIGN_IN = "/sign-in"
UPLOADS = "/sources/uploads"

_PUBLIC = ("/healthz", SIGN_IN, "/static/base.css", "/static/icon.svg")
_FOR_PROGRAMS = ("/api", "/metrics", "/openapi.json", "/healthz")
_READS = ("GET", "HEAD", "OPTIONS")
_MOST_FORM_BYTES = 64_000


class _Guesses:
    """Wrong tokens by address, forgotten each minute."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._wrong: Counter[str] = Counter()
        self._since = clock.now()

    def judge(self, request: Request, given: str, token: bytes) -> bool:
        if not 0 <= (clock.now() - self._since).total_seconds() < 60:
            self._wrong, self._since = Counter(), clock.now()
        address = request.client.host if request.client else ""
        # The right token is refused too, or the limit would not slow a guesser.
        if self._wrong[address] >= self._most:
            raise HTTPException(429, "Too many wrong tokens. Wait a minute.", {"Retry-After": "60"})
        # Digests, so that not even the length shows in the time taken.
        is_right = hmac.compare_digest(_digest(given), token)
        self._wrong[address] += not is_right
        return is_right


class TokenAuth:
    def __init__(self, token: str) -> None:
        self._token = _digest(token)
        # Apart, so that a script with an old token does not lock people out.
        self._typed, self._sent = _Guesses(10), _Guesses(100)

    def sign_in(self, request: Request, token: str) -> str | None:
        """The cookie, for the right token. A new token ends every session."""
        if not self._typed.judge(request, token, self._token):
            return None
        return self._cookie(str(int(time.time()) + SESSION_SECONDS))

    def admits(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # Headers arrive as Latin-1, whatever was sent.
            given = token.encode("latin-1").decode(errors="replace")
            return self._sent.judge(request, given, self._token)
        cookie = request.cookies.get(COOKIE, "")
        until = cookie.partition(".")[0]
        is_ours = hmac.compare_digest(cookie.encode(), self._cookie(until).encode())
        return is_ours and time.time() < int(until)

    def _cookie(self, until: str) -> str:
        return f"{until}.{hmac.new(self._token, until.encode(), sha256).hexdigest()}"


def screen(request: Request, auth: TokenAuth | None) -> None:
    """Raises the answer to a request that may not go on."""
    headers, path = request.headers, request.scope["path"]
    host, is_write = headers.get("host", ""), request.method not in _READS
    is_foreign = "origin" in headers and headers["origin"].partition("://")[2] != host
    if auth is None:
        # Any web page can reach loopback, under a name of its own if it likes.
        if is_foreign or not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise HTTPException(403, "Without NETROAS_TOKEN, the server answers only at localhost.")
    elif path not in _PUBLIC and not auth.admits(request):
        if is_write or is_for_programs(request):
            detail = "Send the token as `Authorization: Bearer TOKEN`, or sign in."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        query = request.scope["query_string"].decode("latin-1")
        back = urlencode({"next": f"{path}?{query}".rstrip("?")})
        raise HTTPException(303, headers={"Location": f"{SIGN_IN}?{back}"})
    if is_write:
        # Browsers say where a form came from, and no page can make them lie.
        site = headers.get("sec-fetch-site")
        if site not in ("same-origin", "none") if site else is_foreign:
            raise HTTPException(403, "The form came from another site.")
        _limit_body(request, MOST_MEGABYTES * 10**6 if path == UPLOADS else _MOST_FORM_BYTES)


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(_FOR_PROGRAMS))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _limit_body(request: Request, most: int) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "State the Content-Length.")
    if int(request.headers.get("content-length", 0)) > most:
        raise HTTPException(413, f"The limit is {most:,} bytes. Try `netroas import`.")


def _digest(token: str) -> bytes:
    return sha256(token.strip().encode(errors="replace")).digest()
