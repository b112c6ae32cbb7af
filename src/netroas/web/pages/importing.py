"""Uploads: each file is shown as it was understood, with the import's questions, then loaded."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, StringConstraints

from netroas.commands import Commands, Result
from netroas.support.errors import UsageError
from netroas.web.access import UPLOADS
from netroas.web.pages.request import CurrentPage, PageRequest

Typed = Annotated[str, StringConstraints(strip_whitespace=True)]

router = APIRouter(prefix=UPLOADS)


class Answers(BaseModel):
    """The options of `import`, as a form sends them."""

    source: Typed = ""
    overlap: Literal["", "replace", "keep"] = ""
    skip_bad_rows: bool = False
    locale: str = ""
    timezone: Typed = ""
    currency: Typed = ""
    first_day: str = ""
    last_day: str = ""
    encoding: Typed = ""
    layout: Literal["", "leads"] = ""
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
def upload(page: CurrentPage, sent: Annotated[Files, Form()]) -> Response:
    keys = [
        page.server.uploads.keep(file.filename, file.file, saved_at)
        for file, saved_at in zip_longest(sent.files, sent.saved_at)
        if file and file.filename
    ]
    return RedirectResponse(f"{UPLOADS}/{keys[0]}" if keys else "/sources", 303)


@router.get("/{key}")
def preview(page: CurrentPage, key: str, answers: Annotated[Answers, Query()]) -> Response:
    if path := page.server.uploads.waiting().get(key):
        run = _import(page.project, path, answers, dry_run=True)
        return page.render("upload.html", key=key, file=path.name, answers=answers, run=run)
    return _onward(page)


@router.post("/{key}")
def load(page: CurrentPage, key: str, answers: Annotated[Answers, Form()]) -> Response:
    path = page.server.uploads.waiting().get(key)
    if path is None:
        return _onward(page)
    run = _import(page.project, path, answers, dry_run=False)
    if run["error"]:
        return page.render("upload.html", key=key, file=path.name, answers=answers, run=run)
    page.server.uploads.discard(key)
    return _onward(page, f"?run={run['id']}")


@router.post("/{key}/discard")
def discard(page: CurrentPage, key: str) -> Response:
    page.server.uploads.discard(key)
    return _onward(page)


def _onward(page: PageRequest, query: str = "") -> Response:
    """One file at a time, since what a file would do depends on the one before."""
    key = next(iter(page.server.uploads.waiting()), None)
    return RedirectResponse(f"{UPLOADS}/{key}" if key else f"/sources{query}", 303)


def _import(project: Commands, path: Path, answers: Answers, *, dry_run: bool) -> Result:
    given = answers.model_dump(exclude={"field", "header"}, exclude_defaults=True)
    try:
        result = project.import_files(path, **given, columns=answers.columns, dry_run=dry_run)
    except UsageError as error:
        # A mistyped answer is put right in the same form.
        return {"error": str(error), "warnings": []}
    run: Result = result["runs"][0]
    return run
