"""A report as a file to save."""

from typing import Any

from fastapi import Response

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def attachment(
    report: dict[str, Any], form: str, content: str | bytes, headers: dict[str, str] | None = None
) -> Response:
    stem = "_".join(str(report[key]) for key in ("report", "by", "from", "to") if report[key])
    named = {**(headers or {}), "Content-Disposition": f'attachment; filename="{stem}.{form}"'}
    return Response(content, 200, named, MEDIA_TYPES[form])
