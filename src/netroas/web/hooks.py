"""The webhook routes. They come before the rest of the application, and need no sign-in."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Scope

from netroas.admin import Admin
from netroas.sources.webhooks import Delivery, WebhookSettings
from netroas.support import clock
from netroas.support.errors import NetroasError
from netroas.support.logs import log
from netroas.web.inbox import Inbox
from netroas.web.urls import route_path

HOOKS, ORDERS = "/hooks/", "/api-credentials/orders"
_MOST_BYTES = 2**20


def is_hook(scope: Scope, hooks_port: int | None) -> bool:
    return route_path(scope).startswith((HOOKS, ORDERS)) or scope["server"][1] == hooks_port


async def answer(request: Request, take: Callable[[Request], Awaitable[None]]) -> Response:
    try:
        await take(request)
    except HTTPException as refusal:
        problem = {"title": refusal.detail, "status": refusal.status_code}
        return JSONResponse(problem, refusal.status_code, None, "application/problem+json")
    return JSONResponse({"received": True})


@contextmanager
def asking_again() -> Iterator[None]:
    """Platforms repeat what is answered with a 503."""
    try:
        yield
    except NetroasError as error:
        log.error("an event could not be stored, so it must come again", error=str(error))
        raise HTTPException(503) from None


class Hooks:
    def __init__(self, project: Admin, inbox: Inbox) -> None:
        self._project, self._inbox = project, inbox
        # A wrong secret looks just like a quiet day, so the Sources page tells of it.
        self.last_refused: dict[str, datetime] = {}

    async def take(self, request: Request) -> None:
        addressed = self._addressed(route_path(request.scope).removesuffix("/"))
        if not addressed:
            raise HTTPException(404)
        if request.method != "POST":
            raise HTTPException(405)
        try:
            delivery = Delivery(request.headers, request.query_params, await _body(request))
        except ClientDisconnect:
            raise HTTPException(400) from None
        for name, settings, secret in addressed:
            if entry := self._project.admit(name, settings, secret, delivery):
                return await self._inbox.keep(entry)
        self.last_refused |= {name: clock.now() for name, _, _ in addressed}
        raise HTTPException(401)

    def _addressed(self, path: str) -> list[tuple[str, WebhookSettings, str]]:
        return [
            (name, settings, secret)
            for name, settings in self._project.hooked_sources().items()
            if path == HOOKS + name or (path == ORDERS and settings.type == "order_api")
            if (secret := self._project.secret_of(settings))
        ]


async def _body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > _MOST_BYTES:
        raise HTTPException(413)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise HTTPException(413)
    return bytes(body)
