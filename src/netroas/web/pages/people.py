"""People, for admins: each sees and changes only those whose access is within their own."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from netroas.people import passwords, proving
from netroas.support.callers import ROLES, Role
from netroas.support.errors import ForbiddenError, NotFoundError, UsageError
from netroas.web.access import ADMIN, gate_of
from netroas.web.pages.request import render_bare
from netroas.web.pages.signing_in import IN_TURN, Typed, confirmed, enter
from netroas.web.urls import OutsideProjects, redirect

Action = Literal["change", "reset", "end_sessions", "make_token", "revoke_token", "remove"]

router = APIRouter(prefix="/people", route_class=OutsideProjects, dependencies=[ADMIN])


class Grant(BaseModel):
    role: Role = "viewer"
    # Said outright, so that ticking no project never grants them all.
    reach: Literal["all", "some"] = "some"
    access: list[str] = []

    @property
    def projects(self) -> list[str] | None:
        return None if self.reach == "all" else self.access


class Invitation(Grant):
    email: str = ""


class Change(Grant):
    action: Action
    name: str = ""
    token: str = ""


@router.get("")
def everyone(request: Request) -> Response:
    return _everyone(request, Invitation())


@router.post("")
def invite(request: Request, sent: Annotated[Invitation, Form()]) -> Response:
    gate = gate_of(request)
    try:
        if not gate.is_locked():
            raise UsageError("Add yourself first, or you could no longer come in.")
        invited, link = gate.people.add(sent.email, sent.role, sent.projects)
    except ForbiddenError:
        raise
    except UsageError as error:
        return _everyone(request, sent, str(error))
    return _person(request, invited.email, link=link)


@router.post("/first", dependencies=[IN_TURN])
def add_first(
    request: Request, email: Typed = "", password: Typed = "", again: Typed = ""
) -> Response:
    """Whoever has had the server to themselves becomes its admin, and stays signed in."""
    gate = gate_of(request)
    if gate.is_locked():
        return RedirectResponse("/people", 303)
    try:
        gate.people.add(email, "admin", None, confirmed(password, again))
    except UsageError as error:
        return _everyone(request, Invitation(email=email), str(error))
    return enter(request, proving.sign_in(gate.sidecar, email, password) or "", "/people")


@router.get("/person")
def person(request: Request, email: str) -> Response:
    return _person(request, email)


@router.post("/person")
def change(
    request: Request, email: Annotated[str, Query()], sent: Annotated[Change, Form()]
) -> Response:
    """A link or a token is in this answer alone, and in no address."""
    people = gate_of(request).people
    try:
        match sent.action:
            case "change":
                people.change(email, sent.role, sent.projects)
            case "reset":
                return _person(request, email, link=people.reset(email)[1])
            case "end_sessions":
                people.end_sessions(email)
            case "make_token":
                return _person(request, email, token=people.make_token(email, sent.name))
            case "revoke_token":
                people.revoke_token(email, sent.token)
            case "remove":
                people.remove(email)
                return redirect("/people", saved=1)
    except (ForbiddenError, NotFoundError):
        raise
    except UsageError as error:
        return _person(request, email, fault=str(error))
    return redirect("/people/person", email=email, saved=1)


def _everyone(request: Request, sent: Invitation, fault: str = "") -> Response:
    gate = gate_of(request)
    return _render(
        request,
        "people.html",
        fault,
        people=gate.people.listed(),
        sent=sent,
        is_first=not gate.is_locked(),
        shortest=passwords.SHORTEST,
    )


def _person(
    request: Request, email: str, fault: str = "", link: str | None = None, token: str = ""
) -> Response:
    found, held = gate_of(request).people.one(email)
    # Behind a proxy, only the browser knows the address.
    origin = request.headers.get("origin") or f"{request.url.scheme}://{request.url.netloc}"
    return _render(
        request,
        "person.html",
        fault,
        person=found,
        held=held,
        link=link and origin + link,
        token=token,
        day_of=lambda seconds: datetime.fromtimestamp(seconds, UTC).date(),
    )


def _render(request: Request, template: str, fault: str, **context: object) -> Response:
    return render_bare(
        request,
        f"people/{template}",
        400 if fault else 200,
        fault=fault,
        roles=ROLES,
        projects=gate_of(request).people.grantable(),
        is_saved="saved" in request.query_params and request.method == "GET",
        **context,
    )
