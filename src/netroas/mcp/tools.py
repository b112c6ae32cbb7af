"""What an assistant may ask. Each tool only reads, and its docstring is what the assistant sees."""

from collections.abc import Callable, Iterator
from inspect import getdoc, getmodule
from typing import Any

from pydantic import Field, ValidationError, field_validator

from netroas.commands import Commands, Result
from netroas.reports.declaring import Report, all_reports
from netroas.reports.definitions import definitions
from netroas.reports.parameters import ExplainParameters, Parameters, ReportParameters
from netroas.support.errors import UsageError, unknown
from netroas.support.identities import customers_are_hidden

USUAL_ROWS, MOST_ROWS = 50, 200


class ReportArguments(ReportParameters):
    name: str = Field("roas", json_schema_extra={"enum": [*all_reports()]})
    limit: int = Field(USUAL_ROWS, ge=0, description=f"Rows in a page. It has {MOST_ROWS} at most.")

    @field_validator("filter", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given


def report(project: Commands, asked: ReportArguments) -> Result:
    """A report, by default of all stored days. Both days are inclusive.

    `total` covers every row. While `more_rows` is true, `next_offset` is the `offset` of the next
    page. Each report's first `by` is its default.
    """
    result = project.report(asked.name, **asked.keywords())
    count, end = len(result["rows"]), asked.offset + min(asked.limit, MOST_ROWS)
    rows = result.pop("rows")[asked.offset : end]
    ids = {row.get("id") for row in rows}
    # What a report says of each row beside the rows, as the statement does, is paged with them.
    beside = {
        field: [each for each in value if "id" not in each or each["id"] in ids]
        for field, value in result.items()
        if isinstance(value, list)
    }
    more = {"more_rows": end < count, "next_offset": end if end < count else None}
    return {"row_count": count, **more, **result, **beside, "rows": rows}


def explain(project: Commands, asked: ExplainParameters) -> Result:
    """Why a period's roas total differs from what it was at `since`, cause by cause."""
    return project.explain(**asked.model_dump())


def status(project: Commands, asked: Parameters) -> Result:
    """Each source's state, and how far it has read."""
    return project.status()


def check(project: Commands, asked: Parameters) -> Result:
    """The checks on the stored data: double counting, rejected records, totals that disagree."""
    return project.check(alert=False)


TOOLS: dict[str, tuple[Callable[[Commands, Any], Result], type[Parameters]]] = {
    "report": (report, ReportArguments),
    "explain": (explain, ExplainParameters),
    "status": (status, Parameters),
    "check": (check, Parameters),
}


def description(tool: str) -> str:
    reports = map(_described, all_reports().values()) if tool == "report" else ()
    return "\n".join([getdoc(TOOLS[tool][0]) or "", *reports])


def answer(project: Commands, tool: str, arguments: dict[str, Any]) -> Result:
    if tool not in TOOLS:
        raise unknown("tool", tool, TOOLS)
    run, parameters = TOOLS[tool]
    result = run(project, _checked(parameters, arguments))
    return {"definitions": definitions(result.get("report", tool), _fields(result)), **result}


def _described(report: Report) -> str:
    bys = [by for by in report.rows if not (by in report.personal and customers_are_hidden())]
    choices = {"by": bys, "filter": report.filters, "Also takes": report.options}
    listed = (f"{what}: {', '.join(words)}." for what, words in choices.items() if words)
    summary = (getdoc(getmodule(report.build)) or "").partition("\n")[0]
    return " ".join(["-", summary, *listed])


def _checked(parameters: type[Parameters], arguments: dict[str, Any]) -> Parameters:
    known = [field.alias or name for name, field in parameters.model_fields.items()]
    for key in sorted(arguments.keys() - known):
        raise unknown("key", key, known)
    try:
        # Assistants send null for what they leave out.
        return parameters.model_validate({k: v for k, v in arguments.items() if v is not None})
    except ValidationError as error:
        raise UsageError(" ".join(f"{e['loc'][0]}: {e['msg']}." for e in error.errors())) from None


def _fields(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _fields(each)
