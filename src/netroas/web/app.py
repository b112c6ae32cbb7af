"""The application: its routes, and what holds for every request."""

import time
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.base import RequestResponseEndpoint
from starlette.middleware.gzip import GZipMiddleware

from netroas.support.translation import on_page, speaking
from netroas.web import access, api, assets, pages, problems, urls
from netroas.web.pages.request import chosen_language
from netroas.web.state import ServerState, state_of

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def create_app(state: ServerState) -> FastAPI:
    app = FastAPI(
        title="netroas",
        version=version("netroas"),
        dependencies=[access.DECLARED],
        # The API serves its own. FastAPI's pages about it would load their scripts from a CDN.
        openapi_url=None,
    )
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, problems.answer)
    app.state.server = state
    app.include_router(api.router)
    app.include_router(api.public_router)
    for router in (assets.router, *pages.ROUTERS):
        app.include_router(router, include_in_schema=False)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.middleware("http")(_around)
    return app


async def _around(request: Request, proceed: RequestResponseEndpoint) -> Response:
    state, started = state_of(request), time.perf_counter()
    is_page = not access.is_for_programs(request)
    chosen = chosen_language(request) if is_page else None
    root = request.scope.get("root_path", "")
    with speaking(chosen or state.language), on_page(is_page), urls.under(root):
        try:
            await run_in_threadpool(state.gate.admit, request)
            response = await proceed(request)
            access.require_ruled(request, response)
        except Exception as error:
            response = await run_in_threadpool(problems.answer, request, error)
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    route = getattr(request.scope.get("route"), "path", "other")
    state.metrics.observe(route, response.status_code, time.perf_counter() - started)
    return response
