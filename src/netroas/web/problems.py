"""Every failure as problem details (RFC 9457), or as a page where a person is looking."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from netroas.reports.parameters import with_parameters
from netroas.support.errors import (
    ForbiddenError,
    NetroasError,
    NotFoundError,
    SettingsError,
    UsageError,
)
from netroas.support.logs import log
from netroas.support.secrets import mask
from netroas.support.translation import is_on_page, t
from netroas.warehouse.engines.patience import BusyError
from netroas.web import busy
from netroas.web.access import is_for_programs, is_local
from netroas.web.pages.request import render_bare
from netroas.web.schemas import Problem

MEDIA_TYPE = "application/problem+json"


def answer(request: Request, error: Exception) -> Response:
    status, detail, headers = _understand(error)
    if status < 400:
        return Response(status_code=status, headers=headers)
    if status == 503 and not isinstance(error, BusyError) and not _may_know_why(request):
        log.error("request failed", error=detail)
        detail = t("The server's log has the details.")
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=mask(detail))
    if "text/html" in request.headers.get("accept", "") and not is_for_programs(request):
        is_busy = isinstance(error, BusyError) and request.method == "GET"
        page = render_bare(
            request, "busy.html" if is_busy else "error.html", status, problem=problem
        )
        if is_busy:
            page.headers["Refresh"] = str(busy.RETRY_SECONDS)
        return page
    return JSONResponse(problem.model_dump(), status, headers, MEDIA_TYPE)


def _may_know_why(request: Request) -> bool:
    """A database's own words may quote a record, or say where it is."""
    caller = request.scope.get("caller")
    return bool(caller.is_at_least("editor") if caller else is_local(request))


def _understand(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError() if is_on_page():
            faults = (t("{key} cannot have this value.", key=e["loc"][-1]) for e in error.errors())
            return 400, " ".join(faults), None
        case RequestValidationError():
            return 400, " ".join(f"{e['loc'][-1]}: {e['msg']}." for e in error.errors()), None
        case NotFoundError():
            return 404, str(error), None
        case ForbiddenError():
            return 403, str(error), None
        case UsageError() if not isinstance(error, SettingsError):
            return 400, with_parameters(str(error)), None
        case BusyError() if is_on_page():
            return 503, busy.what_is_awaited(error), {"Retry-After": str(busy.RETRY_SECONDS)}
        case NetroasError():
            return 503, str(error), None
    log.error("request failed", exc_info=error)
    return 500, t("The server's log has the details."), None
