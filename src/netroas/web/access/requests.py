"""What a request says of itself: where it is from, what it is for, and how much it brings."""

import re
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from fastapi import HTTPException, Request

from netroas.support.callers import Caller
from netroas.support.translation import t
from netroas.web.uploads import MOST_MEGABYTES

SIGN_IN = "/sign-in"
UPLOADS = "/sources/uploads"

_FOR_PROGRAMS = ("/api", "/metrics", "/openapi.json", "/healthz")
# What tunnels and proxies add, even those that rewrite Host.
_FORWARDED = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip"}
_READS = ("GET", "HEAD", "OPTIONS")
_MOST_FORM_BYTES = 64_000


def caller_of(request: Request) -> Caller:
    """Whom the gate let in. If nobody, raises the answer that leads to signing in."""
    caller: Caller | None = request.scope.get("caller")
    if caller:
        return caller
    headers, is_write = request.headers, request.method not in _READS
    is_button = is_write and "text/html" in headers.get("accept", "")
    if is_for_programs(request) or (is_write and not is_button):
        detail = t("Send the token as `Authorization: Bearer TOKEN`, or sign in.")
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if is_button:  # whose own address is no page
        _, _, path, query, _ = urlsplit(re.sub(r"[\[\]]", "", headers.get("referer", "/")))
    back = urlencode({"next": f"{path}?{query}".rstrip("?")})
    raise HTTPException(303, headers={"Location": f"{SIGN_IN}?{back}"})


def inner_path(request: Request) -> str:
    """Without the part that names a project, whether or not there is such a one."""
    return re.sub(r"^/p/[^/]+", "", request.scope["path"])


def is_for_programs(request: Request) -> bool:
    return inner_path(request).startswith(_FOR_PROGRAMS)


def is_local(request: Request) -> bool:
    """Any web page can reach loopback, under a name of its own if it likes."""
    host = re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]")
    is_passed_on = _is_foreign(request) or _FORWARDED.intersection(request.headers)
    return is_loopback(host) and is_loopback(request.scope["server"][0]) and not is_passed_on


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_write(request: Request) -> None:
    """Before any of its body is read."""
    if request.method in _READS:
        return
    # Browsers say where a form came from, and no page can make them lie.
    sender = request.headers.get("sec-fetch-site")
    if sender not in ("same-origin", "none") if sender else _is_foreign(request):
        raise HTTPException(403, t("The form came from another site."))
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, t("State the Content-Length."))
    is_upload = inner_path(request) == UPLOADS
    most = MOST_MEGABYTES * 10**6 if is_upload else _MOST_FORM_BYTES
    length = int(request.headers.get("content-length", 0))
    if length > most:
        raise HTTPException(413, t("The limit is {most} bytes. Try `netroas import`.", most=most))
    if is_upload and length > _MOST_FORM_BYTES and not caller_of(request).is_at_least("editor"):
        raise HTTPException(403, t("Your role does not allow this."))


def _is_foreign(request: Request) -> bool:
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host", "")
