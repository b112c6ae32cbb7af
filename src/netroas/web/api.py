"""The JSON API. Each route answers with what its command prints."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import Field

from netroas.reports import export
from netroas.reports.declaring import all_reports
from netroas.reports.parameters import ExplainParameters, ReportParameters
from netroas.support.errors import SettingsError, UsageError, unknown
from netroas.web import problems, schemas
from netroas.web.access import EDITOR, PUBLIC, VIEWER
from netroas.web.attachments import MEDIA_TYPES, attachment
from netroas.web.state import CurrentProject, state_of

_PROBLEM = {"content": {problems.MEDIA_TYPE: {"schema": schemas.Problem.model_json_schema()}}}
# Only describes the token: the gate has checked it by then.
TOKEN = Depends(HTTPBearer(auto_error=False, description="A person's token, or $NETROAS_TOKEN."))

new_router = partial(
    APIRouter,
    responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
    generate_unique_id_function=lambda route: route.name,
)
router = new_router(dependencies=[TOKEN, VIEWER])
public_router = new_router(dependencies=[PUBLIC])


class ReportOptions(ReportParameters):
    format: Literal["json", "csv", "xlsx"] = "json"
    locale: str | None = Field(None, description="Spells a CSV for its spreadsheets: pt-BR.")
    limit: int | None = Field(None, ge=0, description="The most rows to give. Default: all.")


@router.get(
    "/api/v1/reports/{name}",
    response_model=schemas.any_report(),
    responses={
        200: {
            "content": {media_type: {} for media_type in MEDIA_TYPES.values()},
            "headers": {"X-Total-Count": {"schema": {"type": "integer"}}},
        }
    },
)
def report(
    project: CurrentProject,
    name: Annotated[str, Path(json_schema_extra={"enum": [*all_reports()]})],
    options: Annotated[ReportOptions, Query()],
) -> Response:
    """A report. `limit` and `offset` page its rows, and leave `total` as it is."""
    if name not in all_reports():
        raise HTTPException(404, str(unknown("report", name, all_reports())))
    result = project.report(name, **options.keywords())
    headers = {"X-Total-Count": str(len(result["rows"]))}
    result = {**result, "rows": result["rows"][options.offset :][: options.limit]}
    if options.format == "json":
        return as_json(result, headers)
    if options.format == "csv":
        return attachment(result, "csv", export.to_csv(result, options.locale), headers)
    return attachment(result, "xlsx", export.to_xlsx(result), headers)


@router.get("/api/v1/explain", response_model=schemas.Explanation)
def explain(project: CurrentProject, options: Annotated[ExplainParameters, Query()]) -> Response:
    """Why a period's roas total differs from what it was at `since`, cause by cause."""
    return as_json(project.explain(**options.model_dump()))


@router.get("/api/v1/trace/{payment_id:path}", response_model=schemas.Trace, dependencies=[EDITOR])
def trace(project: CurrentProject, payment_id: str) -> Response:
    """Every version of a payment, and where each field came from."""
    try:
        return as_json(project.trace(payment_id))
    except SettingsError:
        raise
    except UsageError as error:
        raise HTTPException(404, str(error)) from None


@router.get("/api/v1/status", response_model=schemas.Status)
def status(project: CurrentProject) -> Response:
    """Each source's state. Answers 200 even when not `ok`."""
    return as_json(project.status())


@router.get("/api/v1/checks", response_model=schemas.Checks)
def checks(project: CurrentProject) -> Response:
    """The checks on the stored data. Answers 200 even when not `ok`, and sends no alerts."""
    return as_json(project.check(alert=False))


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request, project: CurrentProject) -> Response:
    """For Prometheus."""
    text = state_of(request).metrics.exposition(project.status())
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/openapi.json", include_in_schema=False)
def openapi(request: Request) -> Response:
    """In place of FastAPI's own, which could declare no rule."""
    root = request.scope.get("root_path")
    return as_json(request.app.openapi() | ({"servers": [{"url": root}]} if root else {}))


@public_router.get("/healthz")
@public_router.head("/healthz", include_in_schema=False)
async def healthz() -> schemas.Alive:
    """The server is up. It does not wait for the database, and needs no token."""
    return schemas.Alive(ok=True)


def as_json(result: dict[str, Any], headers: dict[str, str] | None = None) -> Response:
    return Response(export.to_json(result), 200, headers, "application/json")
