"""Who did what: in a project, and to the people of a folder of projects."""

from datetime import UTC
from typing import Any

from fastapi import APIRouter, Request, Response

from netroas.people.store import OpenSidecar
from netroas.support.translation import t
from netroas.warehouse.sidecar import acts
from netroas.web.access import ADMIN, OWNER, gate_of
from netroas.web.pages.request import CurrentPage, render_bare
from netroas.web.pages.sources import PageNumber
from netroas.web.urls import OutsideProjects

_ACTS_A_PAGE = 50

router = APIRouter(dependencies=[ADMIN])
people_router = APIRouter(route_class=OutsideProjects, dependencies=[OWNER])


@router.get("/settings/activity")
def of_the_project(page: CurrentPage, number: PageNumber = 1) -> Response:
    listed = _listed(page.server.live.sidecar, number)
    return page.render("settings/activity.html", zone=page.zone, **listed)


@people_router.get("/people/activity")
def of_the_people(request: Request, number: PageNumber = 1) -> Response:
    listed = _listed(gate_of(request).sidecar, number)
    return render_bare(request, "people/activity.html", zone=UTC, is_saved=False, **listed)


def _listed(open_sidecar: OpenSidecar, number: int) -> dict[str, Any]:
    with open_sidecar() as sidecar:
        found = acts.latest(sidecar, _ACTS_A_PAGE + 1, (number - 1) * _ACTS_A_PAGE)
    return {
        "acts": found[:_ACTS_A_PAGE],
        "number": number,
        "has_older": len(found) > _ACTS_A_PAGE,
        "words": _words(),
    }


def _words() -> dict[str, str]:
    return {
        "import": t("Imported a file"),
        "undo": t("Undid an import"),
        "sync": t("Started a sync"),
        "replay": t("Read the records again"),
        "forget": t("Erased a customer"),
        "close": t("Closed a month"),
        "reopen": t("Reopened a month"),
        "settings": t("Changed the settings"),
        "add_person": t("Added a person"),
        "change_person": t("Changed a person's role or access"),
        "remove_person": t("Removed a person"),
        "reset_password": t("Reset a password"),
        "choose_password": t("Chose a password"),
        "end_sessions": t("Ended a person's sessions"),
        "make_token": t("Made a token"),
        "revoke_token": t("Revoked a token"),
        "browser": t("in the browser"),
        "token": t("with an API token"),
        "command": t("on the command line"),
        "python": t("from Python"),
    }
