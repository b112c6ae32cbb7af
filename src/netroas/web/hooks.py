"""The webhook routes. They come before the rest of the application, and need no sign-in."""

from datetime import datetime

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from netroas.sources.webhooks import Delivery, WebhookSettings
from netroas.support import clock
from netroas.support.errors import NetroasError
from netroas.support.logs import log
from netroas.web.inbox import Inbox
from netroas.web.live import LiveProject
from netroas.web.urls import route_path

HOOKS, ORDERS = "/hooks/", "/api-credentials/orders"
_MOST_BYTES = 2**20


class Hooks:
    def __init__(self, project: LiveProject, inbox: Inbox) -> None:
        self._project, self._inbox = project, inbox
        # Where nothing else answers, whatever a request says of itself.
        self.port: int | None = None
        # A wrong secret looks just like a quiet day, so the Sources page tells of it.
        self.last_refused: dict[str, datetime] = {}

    def ahead_of(self, app: ASGIApp) -> ASGIApp:
        async def route(scope: Scope, receive: Receive, send: Send) -> None:
            is_hook = scope["type"] == "http" and (
                route_path(scope).startswith((HOOKS, ORDERS)) or scope["server"][1] == self.port
            )
            handle = await self._answer(Request(scope, receive)) if is_hook else app
            await handle(scope, receive, send)

        return route

    async def _answer(self, request: Request) -> Response:
        try:
            await self._take(request)
        except HTTPException as refusal:
            problem = {"title": refusal.detail, "status": refusal.status_code}
            return JSONResponse(problem, refusal.status_code, None, "application/problem+json")
        return JSONResponse({"received": True})

    async def _take(self, request: Request) -> None:
        try:
            addressed = self._addressed(route_path(request.scope).removesuffix("/"))
            if not addressed:
                raise HTTPException(404)
            if request.method != "POST":
                raise HTTPException(405)
            delivery = Delivery(request.headers, request.query_params, await _body(request))
            for name, settings, secret in addressed:
                if entry := self._project.admit(name, settings, secret, delivery):
                    return await self._inbox.keep(entry)
        except ClientDisconnect:
            raise HTTPException(400) from None
        except NetroasError as error:
            log.error("an event could not be stored, so it must come again", error=str(error))
            raise HTTPException(503) from None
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
