"""Sources: their state and runs, the checks, and the buttons that sync and undo."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from netroas.web.pages.request import AskedPage
from netroas.web.uploads import MOST_MEGABYTES

_RUNS_SHOWN = 15
_MOST_RUNS = 1000

router = APIRouter()


@router.get("/sources")
def sources(visit: AskedPage, run: int | None = None, all_runs: bool = False) -> Response:
    """`run` is the import that was just made or undone."""
    # Asked first, so that a sync that ends meanwhile cannot leave the page showing it as running.
    is_busy = visit.site.syncs.are_running
    status = visit.project.status(runs=_MOST_RUNS)
    runs = status["runs"]
    return visit.page(
        "sources.html",
        status=status,
        runs=runs if all_runs else runs[:_RUNS_SHOWN],
        latest=next((each for each in runs if each["id"] == run), None),
        is_busy=is_busy or any(source["state"] == "running" for source in status["sources"]),
        most_megabytes=MOST_MEGABYTES,
    )


@router.get("/parts/checks")
def checks(visit: AskedPage) -> Response:
    return visit.part("checks.html", checks=visit.project.check(alert=False)["checks"])


@router.post("/sources/sync")
def sync(visit: AskedPage, source: Annotated[str, Form()] = "") -> Response:
    visit.site.syncs.start(visit.project, *filter(None, [source]))
    return RedirectResponse("/sources", 303)


@router.post("/sources/undo")
def undo(visit: AskedPage, run: Annotated[int, Form()]) -> Response:
    visit.project.undo(run)
    return RedirectResponse(f"/sources?run={run}", 303)
