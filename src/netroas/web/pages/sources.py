"""Sources: their state and runs, the checks, and the buttons that sync and undo."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from netroas.web.pages.request import CurrentPage
from netroas.web.uploads import MOST_MEGABYTES

_RUNS_SHOWN = 15
_MOST_RUNS = 1000

router = APIRouter()


@router.get("/sources")
def sources(page: CurrentPage, run: int | None = None, all_runs: bool = False) -> Response:
    """`run` is the import that was just made or undone."""
    # Asked first, so that a sync that ends meanwhile cannot leave the page showing it as running.
    is_busy = bool(page.server.syncs.activities())
    status = page.project.status(runs=_MOST_RUNS)
    runs = status["runs"]
    return page.render(
        "sources.html",
        status=status,
        runs=runs if all_runs else runs[:_RUNS_SHOWN],
        latest=next((each for each in runs if each["id"] == run), None),
        is_busy=is_busy or any(source["state"] == "running" for source in status["sources"]),
        most_megabytes=MOST_MEGABYTES,
    )


@router.get("/parts/checks")
def checks(page: CurrentPage) -> Response:
    return page.render_part("checks.html", checks=page.project.check(alert=False)["checks"])


@router.post("/sources/sync")
def sync(page: CurrentPage, source: Annotated[str, Form()] = "") -> Response:
    every = (each["name"] for each in page.project.status()["sources"] if each["syncs"])
    page.server.syncs.start(page.project, *([source] if source else every))
    return RedirectResponse("/sources", 303)


@router.post("/sources/undo")
def undo(page: CurrentPage, run: Annotated[int, Form()]) -> Response:
    page.project.undo(run)
    return RedirectResponse(f"/sources?run={run}", 303)
