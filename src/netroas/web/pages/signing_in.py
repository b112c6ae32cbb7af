"""Trading the token for a cookie, and giving it up."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from netroas.web.access import SESSION_LENGTH, SIGN_IN
from netroas.web.pages.request import local, render_bare
from netroas.web.state import state_of

Back = Annotated[str, Query(alias="next")]

router = APIRouter()


@router.get(SIGN_IN)
def form(request: Request, back: Back = "/") -> Response:
    if state_of(request).auth is None:
        return RedirectResponse("/", 303)
    return render_bare(request, "sign_in.html", back=local(back), is_wrong=False)


@router.post(SIGN_IN)
def sign_in(request: Request, token: Annotated[str, Form()] = "", back: Back = "/") -> Response:
    auth, back = state_of(request).auth, local(back)
    response = RedirectResponse(back, 303)
    if auth is None:
        return response
    cookie = auth.sign_in(request, token)
    if cookie is None:
        return render_bare(request, "sign_in.html", 401, back=back, is_wrong=True)
    # Behind a proxy that ends TLS, only the browser knows the scheme.
    is_secure = request.headers.get("origin", "").startswith("https:")
    seconds = int(SESSION_LENGTH.total_seconds())
    response.set_cookie(auth.cookie, cookie, seconds, secure=is_secure, httponly=True)
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    if auth := state_of(request).auth:
        auth.sign_out(request)
        response.delete_cookie(auth.cookie)
    return response
