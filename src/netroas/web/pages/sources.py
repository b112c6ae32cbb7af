"""Sources: their state and runs, the checks, and the buttons that sync, stop and undo."""

from datetime import timedelta
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response

from netroas.commands import Result
from netroas.sources.webhooks import has_only_webhooks
from netroas.support import clock
from netroas.support.activity import Activity
from netroas.support.identities import discreet
from netroas.support.retelling import retold
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import EDITOR, VIEWER
from netroas.web.pages import spelling
from netroas.web.pages.request import CurrentPage
from netroas.web.pages.settings.webhooks import webhook_of
from netroas.web.pages.settings.wording import platform
from netroas.web.state import state_of
from netroas.web.uploads import MOST_MEGABYTES
from netroas.web.urls import redirect

RECENT_RUNS = 200
_RUNS_A_PAGE = 15
_FINDINGS_A_PAGE = 100
# Shorter waits are a sync's ordinary pace, and would only flicker.
_NOTABLE = timedelta(seconds=2)

PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]

router = APIRouter(dependencies=[VIEWER])


@router.get("/sources")
@in_one_session()
def sources(
    page: CurrentPage,
    run: Annotated[list[int], Query(default_factory=list)],
    gone: bool = False,
    number: PageNumber = 1,
) -> Response:
    """`run` names the imports that were just made or undone, and `gone` an upload that was not."""
    # Asked first, so that a sync that ends meanwhile cannot leave the page showing it as running.
    activities = page.server.syncs.activities()
    end = number * _RUNS_A_PAGE
    status = page.project.status(runs=end + (RECENT_RUNS if run else 1))
    runs, hooked = status["runs"], page.project.hooked_sources()
    return page.render(
        "sources.html",
        status=status,
        runs=runs[end - _RUNS_A_PAGE : end],
        number=number,
        has_older=len(runs) > end,
        done=imports_among(runs, run),
        gone=gone,
        configured=page.project.config.sources,
        platform=platform,
        doing={name: _doing(activity) for name, activity in activities.items()},
        errors=dict.fromkeys(map(retold, list(page.server.syncs.errors.values()))),
        is_busy=bool(activities) or any(each["state"] == "running" for each in status["sources"]),
        most_megabytes=MOST_MEGABYTES,
        webhooks={name: webhook_of(page, name, each.type) for name, each in hooked.items()},
        only_hooked=[name for name, each in hooked.items() if has_only_webhooks(each)],
    )


@router.get("/parts/checks")
@in_one_session()
def checks(page: CurrentPage) -> Response:
    return page.render_part("checks.html", checks=page.project.check(alert=False)["checks"])


@router.get("/sources/checks/{name}", dependencies=[EDITOR])
@in_one_session()
def findings(page: CurrentPage, name: str, number: PageNumber = 1) -> Response:
    end = number * _FINDINGS_A_PAGE
    for check in page.project.check(alert=False, findings=end + 1)["checks"]:
        if check["name"] == name:
            return page.render(
                "findings.html",
                check=check,
                findings=check["findings"][end - _FINDINGS_A_PAGE : end],
                number=number,
                has_more=len(check["findings"]) > end,
            )
    raise HTTPException(404)


@router.post("/sources/sync", dependencies=[EDITOR])
def sync(page: CurrentPage, source: Annotated[str, Form()] = "") -> Response:
    every = [each["name"] for each in page.project.status()["sources"] if each["syncs"]]
    chosen = [name for name in every if source in ("", name)]
    page.project.record_sync(*chosen)
    page.server.syncs.start(page.project, *chosen)
    return _back_to_button(source)


@router.post("/sources/stop", dependencies=[EDITOR])
def stop(request: Request, source: Annotated[str, Form()]) -> Response:
    state_of(request).syncs.stop(source)
    return _back_to_button(source)


@router.post("/sources/undo", dependencies=[EDITOR])
def undo(page: CurrentPage, run: Annotated[int, Form()], number: PageNumber = 1) -> Response:
    page.project.undo(run)
    return redirect("/sources", run=run, page=number if number > 1 else None)


def imports_among(runs: list[Result], ids: list[int]) -> list[Result]:
    """In the order that they were made."""
    return [r for r in reversed(runs) if r["id"] in ids and r["file"] and r["state"] == "ok"]


def _back_to_button(source: str) -> Response:
    """A browser gives the focus to what the address names."""
    return redirect(f"/sources#sync-{quote(source)}")


def _doing(activity: Activity) -> list[str]:
    """What a sync has in hand, and what it is waiting for."""
    if activity.stop.is_set():
        return [t("Stopping…")]
    part = spelling.days(*activity.days) if activity.days else activity.file
    lines = [t("Reading {part}…", part=part) if part else t("Connecting…")]
    now, wait, asked_at = clock.now(), activity.wait, activity.asked_at
    if wait and wait.until > now + _NOTABLE:
        lines.append(retold(wait.fault) if wait.fault else t("The platform limits calls."))
        lines.append(t("The next try is {when}.", when=spelling.ago(wait.until)))
    elif asked_at and asked_at < now - _NOTABLE:
        lines.append(
            t("The platform was asked {when}, and has not answered.", when=spelling.ago(asked_at))
        )
    return discreet(lines)
