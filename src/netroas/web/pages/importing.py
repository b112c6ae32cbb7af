"""Uploads: each file is shown as it was understood, with the import's questions, then loaded."""

from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, StringConstraints

from netroas.commands import Result
from netroas.support.errors import UsageError, unknown
from netroas.warehouse.engines.base import LOCK_TIMEOUT_SECONDS
from netroas.warehouse.engines.patience import waiting_at_most
from netroas.web.access import EDITOR, UPLOADS
from netroas.web.pages.request import CurrentPage, PageRequest
from netroas.web.pages.sources import RECENT_RUNS, imports_among
from netroas.web.urls import redirect

Typed = Annotated[str, StringConstraints(strip_whitespace=True)]

NEW_SOURCE = "+"  # which no source can be called

router = APIRouter(prefix=UPLOADS, dependencies=[EDITOR])


class Answers(BaseModel):
    """The options of `import`, as a form sends them."""

    source: Typed = ""
    new_source: Typed = ""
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
    # The imports of the files before this one, which are told of to the end.
    run: list[int] = []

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
    return redirect(f"{UPLOADS}/{keys[0]}" if keys else "/sources")


@router.get("/{key}")
def preview(page: CurrentPage, key: str, answers: Annotated[Answers, Query()]) -> Response:
    path = page.server.uploads.waiting().get(key)
    if path is None:
        return redirect("/sources", run=answers.run, gone=True)
    return _show(page, key, path, answers, _import(page, path, answers, dry_run=True))


@router.post("/{key}")
def load(page: CurrentPage, key: str, answers: Annotated[Answers, Form()]) -> Response:
    path = page.server.uploads.waiting().get(key)
    if path is None:
        return redirect("/sources", run=answers.run, gone=True)
    run = _import(page, path, answers, dry_run=False)
    if run["error"]:
        return _show(page, key, path, answers, run)
    page.server.uploads.discard(key)
    return _onward(page, [*answers.run, run["id"]])


@router.post("/{key}/discard")
def discard(page: CurrentPage, key: str, answers: Annotated[Answers, Form()]) -> Response:
    page.server.uploads.discard(key)
    return _onward(page, answers.run)


def _show(page: PageRequest, key: str, path: Path, answers: Answers, run: Result) -> Response:
    status = page.project.status(runs=RECENT_RUNS)
    return page.render(
        "upload.html",
        status=status,
        key=key,
        file=path.name,
        answers=answers,
        run=run,
        done=imports_among(status["runs"], answers.run),
        sources=_choices(status),
        new_source=NEW_SOURCE,
    )


def _onward(page: PageRequest, runs: list[int]) -> Response:
    """One file at a time, since what a file would do depends on the one before."""
    key = next(iter(page.server.uploads.waiting()), None)
    return redirect(f"{UPLOADS}/{key}" if key else "/sources", run=runs)


def _import(page: PageRequest, path: Path, answers: Answers, *, dry_run: bool) -> Result:
    """A mistyped answer is a refusal like any other, to be put right in the same form."""
    own = {"source", "new_source", "field", "header", "run"}
    given = answers.model_dump(exclude=own, exclude_defaults=True)
    try:
        source = _source(answers, _choices(page.project.status()))
        # A preview is a write too, and a wait must not pass for a fault of the file.
        with waiting_at_most(LOCK_TIMEOUT_SECONDS):
            result = page.project.import_files(
                path, **given, source=source, columns=answers.columns, dry_run=dry_run
            )
    except UsageError as error:
        return {"error": str(error), "warnings": []}
    run: Result = result["runs"][0]
    return run


def _choices(status: Result) -> list[str]:
    return [source["name"] for source in status["sources"] if not source["empty"]]


def _source(answers: Answers, existing: list[str]) -> str | None:
    """A slip of the finger must not start a source, where the same sales would count again."""
    if answers.source != NEW_SOURCE:
        if answers.source and answers.source not in existing:
            raise unknown("source", answers.source, existing)
        return answers.source or None
    if not answers.new_source:
        raise UsageError("Give the new source a name.")
    for name in existing:
        if name.casefold() == answers.new_source.casefold():
            raise UsageError(
                "There is a source called {name} already. Choose it, or another name.", name=name
            )
    return answers.new_source
