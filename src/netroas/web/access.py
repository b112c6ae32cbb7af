"""Who may come in: the token and its cookie, or, without a token, this machine alone."""

import hmac
import re
import secrets
from datetime import timedelta
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from fastapi import HTTPException, Request
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from netroas.support.errors import UsageError
from netroas.support.translation import t
from netroas.warehouse.sidecar import sessions
from netroas.web.live import LiveProject
from netroas.web.uploads import MOST_MEGABYTES

SESSION_LENGTH = timedelta(days=30)
SIGN_IN = "/sign-in"
UPLOADS = "/sources/uploads"

_PUBLIC = ("/healthz", SIGN_IN, "/static/base.css", "/static/icon.svg")
_FOR_PROGRAMS = ("/api", "/metrics", "/openapi.json", "/healthz")
# What tunnels and proxies add, even those that rewrite Host.
_FORWARDED = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip"}
_READS = ("GET", "HEAD", "OPTIONS")
_MOST_FORM_BYTES = 64_000
# Wrong tokens by address. Apart, so that a script with an old token does not lock people out.
_WRONG_TYPED, _WRONG_SENT = RateLimitItemPerMinute(10), RateLimitItemPerMinute(100)


class TokenAuth:
    def __init__(self, token: str, project: LiveProject) -> None:
        self._token, self._project = _digest(token), project
        # A browser sends a host's cookies to all of its ports, so each project names its own.
        self.cookie = "netroas_session_" + self._keyed(f"{project.folder} {project.name}")[:8]
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def sign_in(self, request: Request, token: str) -> str | None:
        """The cookie's value, for the right token."""
        if not self._is_token(request, token, _WRONG_TYPED):
            return None
        session = secrets.token_urlsafe()
        with self._project.sidecar() as sidecar:
            sessions.begin(sidecar, self._keyed(session), SESSION_LENGTH)
        return session

    def sign_out(self, request: Request) -> None:
        with self._project.sidecar() as sidecar:
            sessions.end(sidecar, self._keyed(request.cookies.get(self.cookie, "")))

    def admits(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # Headers arrive as Latin-1, whatever was sent.
            given = token.encode("latin-1").decode(errors="replace")
            return self._is_token(request, given, _WRONG_SENT)
        if not (session := request.cookies.get(self.cookie)):
            return False
        with self._project.sidecar() as sidecar:
            return sessions.is_open(sidecar, self._keyed(session))

    def _keyed(self, text: str) -> str:
        """By the token, so that a new token ends every session."""
        return hmac.new(self._token, text.encode(errors="replace"), sha256).hexdigest()

    def _is_token(self, request: Request, given: str, limit: RateLimitItem) -> bool:
        address = request.client.host if request.client else ""
        # The right token is refused too, or the limit would not slow a guesser.
        if not self._limiter.test(limit, address):
            detail = t("Too many wrong tokens. Wait a minute.")
            raise HTTPException(429, detail, {"Retry-After": "60"})
        # Digests, so that not even the length shows in the time taken.
        is_right = hmac.compare_digest(_digest(given), self._token)
        if not is_right:
            self._limiter.hit(limit, address)
        return is_right


def check_request(request: Request, auth: TokenAuth | None) -> None:
    """Raises the answer to a request that may not go on."""
    headers, path = request.headers, request.scope["path"]
    host, is_write = headers.get("host", ""), request.method not in _READS
    is_foreign = "origin" in headers and headers["origin"].partition("://")[2] != host
    if auth is None:
        # Any web page can reach loopback, under a name of its own if it likes.
        is_local = is_loopback(re.sub(r":\d+$", "", host).strip("[]"))
        if is_foreign or not is_local or _FORWARDED.intersection(headers):
            detail = t("Without NETROAS_TOKEN, the server answers only at localhost.")
            raise HTTPException(403, detail)
    elif path not in _PUBLIC and not auth.admits(request):
        is_button = is_write and "text/html" in headers.get("accept", "")
        if is_for_programs(request) or (is_write and not is_button):
            detail = t("Send the token as `Authorization: Bearer TOKEN`, or sign in.")
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        query = request.scope["query_string"].decode("latin-1")
        if is_button:  # whose own address is no page
            _, _, path, query, _ = urlsplit(re.sub(r"[\[\]]", "", headers.get("referer", "/")))
        back = urlencode({"next": f"{path}?{query}".rstrip("?")})
        raise HTTPException(303, headers={"Location": f"{SIGN_IN}?{back}"})
    if is_write:
        # Browsers say where a form came from, and no page can make them lie.
        sender = headers.get("sec-fetch-site")
        if sender not in ("same-origin", "none") if sender else is_foreign:
            raise HTTPException(403, t("The form came from another site."))
        _limit_body(request, MOST_MEGABYTES * 10**6 if path == UPLOADS else _MOST_FORM_BYTES)


def require_safe_host(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise UsageError(
            "Other machines could read your figures on {host!r}. "
            "Set NETROAS_TOKEN to a long random text, or leave out --host.",
            host=host,
        )


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(_FOR_PROGRAMS))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _limit_body(request: Request, most: int) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, t("State the Content-Length."))
    if int(request.headers.get("content-length", 0)) > most:
        raise HTTPException(413, t("The limit is {most} bytes. Try `netroas import`.", most=most))


def _digest(token: str) -> bytes:
    return sha256(token.strip().encode(errors="replace")).digest()
