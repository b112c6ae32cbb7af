"""Uploads: each file is shown as it was understood, with the import's questions, then loaded."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from netroas.commands import Commands, Result
from netroas.support.errors import UsageError
from netroas.web.access import UPLOADS
from netroas.web.pages.request import AskedPage, PageRequest

router = APIRouter(prefix=UPLOADS)


class Answers(BaseModel):
    """The options of `import`, as a form sends them."""

    source: str = ""
    overlap: Literal["", "replace", "keep"] = ""
    skip_bad_rows: bool = False
    locale: str = ""
    timezone: str = ""
    currency: str = ""
    first_day: str = ""
    last_day: str = ""
    encoding: str = ""
    field: list[str] = []
    header: list[str] = []

    @property
    def columns(self) -> dict[str, str]:
        pairs = zip(self.field, self.header, strict=False)
        return {field.strip(): header for field, header in pairs if field.strip() and header}


class Files(BaseModel):
    files: list[UploadFile]
    # When each was last saved, in seconds, where the page's script could tell.
    saved_at: list[float] = []


@router.post("")
def upload(visit: AskedPage, sent: Annotated[Files, Form()]) -> Response:
    keys = [
        visit.site.uploads.keep(file.filename, file.file, saved_at)
        for file, saved_at in zip_longest(sent.files, sent.saved_at)
        if file and file.filename
    ]
    return RedirectResponse(f"{UPLOADS}/{keys[0]}" if keys else "/sources", 303)


@router.get("/{key}")
def preview(visit: AskedPage, key: str, answers: Annotated[Answers, Query()]) -> Response:
    if path := visit.site.uploads.waiting().get(key):
        run = _import(visit.project, path, answers, dry_run=True)
        return visit.page("upload.html", key=key, file=path.name, answers=answers, run=run)
    return _onward(visit)


@router.post("/{key}")
def load(visit: AskedPage, key: str, answers: Annotated[Answers, Form()]) -> Response:
    path = visit.site.uploads.waiting().get(key)
    if path is None:
        return _onward(visit)
    run = _import(visit.project, path, answers, dry_run=False)
    if run["error"]:
        return visit.page("upload.html", key=key, file=path.name, answers=answers, run=run)
    visit.site.uploads.discard(key)
    return _onward(visit, f"?run={run['id']}")


@router.post("/{key}/discard")
def discard(visit: AskedPage, key: str) -> Response:
    visit.site.uploads.discard(key)
    return _onward(visit)


def _onward(visit: PageRequest, query: str = "") -> Response:
    """One file at a time, since what a file would do depends on the one before."""
    key = next(iter(visit.site.uploads.waiting()), None)
    return RedirectResponse(f"{UPLOADS}/{key}" if key else f"/sources{query}", 303)


def _import(project: Commands, path: Path, answers: Answers, *, dry_run: bool) -> Result:
    try:
        result = project.import_files(
            path,
            source=answers.source.strip() or None,
            overlap=answers.overlap or None,
            skip_bad_rows=answers.skip_bad_rows,
            dry_run=dry_run,
            locale=answers.locale or None,
            timezone=answers.timezone.strip() or None,
            currency=answers.currency.strip() or None,
            first_day=answers.first_day or None,
            last_day=answers.last_day or None,
            columns=answers.columns,
            encoding=answers.encoding.strip() or None,
        )
    except UsageError as error:
        # A mistyped answer is put right in the same form.
        return {"error": str(error), "warnings": []}
    run: Result = result["runs"][0]
    return run
