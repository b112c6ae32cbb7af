"""Trading a password, a one-time link or the token for a cookie, and giving it up."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from netroas.people import passwords, proving
from netroas.people.store import LINKS
from netroas.support.errors import UsageError
from netroas.support.translation import t
from netroas.warehouse.sidecar.passes import LIFETIMES
from netroas.web.access import PUBLIC, SIGN_IN, VIEWER, caller_of, gate_of
from netroas.web.pages.request import local, render_bare
from netroas.web.urls import OutsideProjects

Back = Annotated[str, Query(alias="next")]
Typed = Annotated[str, Form()]

router = APIRouter(route_class=OutsideProjects)


async def _wait_for_turn(request: Request) -> AsyncIterator[None]:
    """Bounds the memory that hashing takes. Those who wait hold no thread."""
    async with gate_of(request).hashing:
        yield


IN_TURN = Depends(_wait_for_turn, scope="function")


@router.get(SIGN_IN, dependencies=[PUBLIC])
def form(request: Request, back: Back = "/") -> Response:
    return _form(request, back) if gate_of(request).is_locked() else RedirectResponse("/", 303)


@router.post(SIGN_IN, dependencies=[PUBLIC, IN_TURN])
def sign_in(
    request: Request, email: Typed = "", password: Typed = "", token: Typed = "", back: Back = "/"
) -> Response:
    gate = gate_of(request)
    if not gate.is_locked():
        return RedirectResponse(local(back), 303)
    try:
        if email or not gate.has_token:
            fault = t("The e-mail or the password is wrong.")
            session = gate.guesses.at_password(
                request, email, lambda: proving.sign_in(gate.sidecar, email, password)
            )
        else:
            session, fault = gate.sign_in_by_token(request, token), t("That is not the token.")
    except HTTPException as refusal:
        response = _form(request, back, refusal.status_code, email, refusal.detail)
        response.headers.update(refusal.headers or {})
        return response
    return enter(request, session, back) if session else _form(request, back, 401, email, fault)


@router.post("/sign-out", dependencies=[VIEWER])
def sign_out(request: Request) -> Response:
    gate, response = gate_of(request), RedirectResponse(SIGN_IN, 303)
    gate.sign_out(request)
    response.delete_cookie(gate.cookie)
    return response


@router.get(LINKS + "{link}", dependencies=[PUBLIC])
def invitation(request: Request, link: str) -> Response:
    """Looking does not use it up, since chat programs look at every link."""
    return _invitation(request, _invited(request, link))


@router.post(LINKS + "{link}", dependencies=[PUBLIC, IN_TURN])
def accept(request: Request, link: str, password: Typed = "", again: Typed = "") -> Response:
    gate = gate_of(request)
    try:
        email = _invited(request, link)
        session = email and proving.follow_link(gate.sidecar, link, confirmed(password, again))
    except UsageError as error:
        return _invitation(request, email, str(error))
    if not (email and session):
        return _invitation(request, None)
    gate.guesses.forgive(email)
    return enter(request, session, "/")


@router.get("/account", dependencies=[VIEWER])
def account(request: Request, saved: bool = False) -> Response:
    return _account(request, is_saved=saved)


@router.post("/account", dependencies=[VIEWER, IN_TURN])
def change_password(
    request: Request, current: Typed = "", password: Typed = "", again: Typed = ""
) -> Response:
    gate, email = gate_of(request), caller_of(request).email or ""
    try:
        chosen = confirmed(password, again)
        session = gate.guesses.at_password(
            request, email, lambda: proving.sign_in(gate.sidecar, email, current, chosen)
        )
    except UsageError as error:
        return _account(request, str(error))
    if not session:
        return _account(request, t("That is not your current password."))
    return enter(request, session, "/account?saved=1")


def _form(
    request: Request, back: str, code: int = 200, email: str = "", fault: str = ""
) -> Response:
    gate = gate_of(request)
    return render_bare(
        request,
        "sign_in.html",
        code,
        back=local(back),
        email=email,
        fault=fault,
        has_people=gate.has_people(),
        has_token=gate.has_token,
    )


def _invited(request: Request, link: str) -> str | None:
    with gate_of(request).sidecar() as sidecar:
        invited = proving.holder(sidecar, "link", link)
    return invited.email if invited else None


def _invitation(request: Request, email: str | None, fault: str = "") -> Response:
    code = 404 if email is None else 400 if fault else 200
    return render_bare(
        request, "invitation.html", code, email=email, fault=fault, shortest=passwords.SHORTEST
    )


def _account(request: Request, fault: str = "", *, is_saved: bool = False) -> Response:
    return render_bare(
        request,
        "account.html",
        400 if fault else 200,
        fault=fault,
        is_saved=is_saved,
        shortest=passwords.SHORTEST,
    )


def confirmed(password: str, again: str) -> str:
    if password != again:
        raise UsageError("The two passwords differ.")
    return password


def enter(request: Request, session: str, back: str) -> Response:
    response = RedirectResponse(local(back), 303)
    # Behind a proxy that ends TLS, only the browser knows the scheme.
    is_secure = request.headers.get("origin", "").startswith("https:")
    seconds = int(LIFETIMES["session"].total_seconds())
    response.set_cookie(gate_of(request).cookie, session, seconds, secure=is_secure, httponly=True)
    return response
