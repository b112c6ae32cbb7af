"""The application: its routes, and what holds for every request."""

import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.base import RequestResponseEndpoint
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from netroas.support.translation import Language, on_page, speaking
from netroas.web import access, api, assets, busy, hooks, pages, problems, urls
from netroas.web.agency import Agency, routes
from netroas.web.agency.client import LANES
from netroas.web.pages.request import chosen_language
from netroas.web.state import ServerState

Served = ServerState | Agency

# Enough for 15 clients that are busy at once, and then for the others.
_AGENCY_THREADS = 16 * LANES
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def create_app(state: Served) -> FastAPI:
    is_agency = isinstance(state, Agency)
    app = FastAPI(
        title="netroas",
        version=version("netroas"),
        dependencies=[access.DECLARED],
        # The API serves its own. FastAPI's pages about it would load their scripts from a CDN.
        openapi_url=None,
        servers=[urls.ANY_PROJECT] if is_agency else None,
        lifespan=_tending if is_agency else None,
    )
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, problems.answer)
    app.state.server = state
    for router in (routes.pages, routes.for_programs) if is_agency else ():
        app.include_router(router)
    app.include_router(api.router)
    app.include_router(api.public_router)
    for router in (assets.router, *pages.ROUTERS):
        app.include_router(router, include_in_schema=False)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.middleware("http")(_around)
    app.add_middleware(_hooks_first, state)
    return app


@asynccontextmanager
async def _tending(app: FastAPI) -> AsyncIterator[None]:
    agency: Agency = app.state.server
    to_thread.current_default_thread_limiter().total_tokens = _AGENCY_THREADS
    async with agency.portfolio.kept_warm(agency.clients):
        yield


def _hooks_first(app: ASGIApp, server: Served) -> ASGIApp:
    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        handle = app
        if scope["type"] == "http":
            if isinstance(server, Agency):
                urls.name_project(scope)
            if hooks.is_hook(scope, server.hooks_port):
                handle = await hooks.answer(Request(scope, receive), server.take_hook)
        await handle(scope, receive, send)

    return route


async def _around(request: Request, proceed: RequestResponseEndpoint) -> Response:
    server: Served = request.app.state.server
    started, is_page = time.perf_counter(), not access.is_for_programs(request)
    chosen = chosen_language(request) if is_page else None
    async with AsyncExitStack() as context:
        context.enter_context(speaking(chosen or server.language))
        context.enter_context(on_page(is_page))
        context.enter_context(busy.patience_of(request))
        if isinstance(server, Agency):
            context.enter_context(server.secrets.in_use())
        else:
            request.scope["served"] = server
        try:
            await run_in_threadpool(server.gate.admit, request)
            if isinstance(server, Agency):
                await _enter_project(request, server, context, chosen)
            response = await proceed(request)
            access.require_ruled(request, response)
        except Exception as error:
            response = await run_in_threadpool(problems.answer, request, error)
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    if state := request.scope.get("served"):
        route = getattr(request.scope.get("route"), "path", "other")
        state.metrics.observe(route, response.status_code, time.perf_counter() - started)
    return response


async def _enter_project(
    request: Request, agency: Agency, context: AsyncExitStack, chosen: Language | None
) -> None:
    """What strangers may reach is the same under every name, so it tells of none."""
    name, caller = request.scope.get("project"), request.scope.get("caller")
    if name is None or caller is None:
        return
    if not caller.may_see(name):
        raise HTTPException(404)
    client = agency.find(name)
    context.enter_context(client.secrets.in_use())
    context.enter_context(speaking(chosen or client.language))
    context.enter_context(urls.under(request.scope["root_path"]))
    _, request.scope["served"] = client.open()
    if not urls.route_path(request.scope).startswith("/static/"):
        await context.enter_async_context(client.lane())
