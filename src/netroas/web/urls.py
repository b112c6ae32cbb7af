"""Addresses. A project's all begin with ASGI's `root_path`, which is empty for a server of one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import quote, urlencode

from fastapi.routing import APIRoute
from starlette.responses import RedirectResponse
from starlette.routing import Match
from starlette.types import Scope

from netroas.support.context import set_to

# For OpenAPI.
ANY_PROJECT = {"url": "/p/{project}", "variables": {"project": {"default": "NAME"}}}

_root: ContextVar[str] = ContextVar("root", default="")


class OutsideProjects(APIRoute):
    """A route of the served folder itself, which no project has under its own path."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return (Match.NONE, {}) if "project" in scope else super().matches(scope)


def name_project(scope: Scope) -> None:
    """Read the project off an agency's path, whether or not there is such a one."""
    if found := re.match("/p/([^/]+)", scope["path"]):
        scope["root_path"], scope["project"] = found[0], found[1]
        scope["path"] = found[0] + (route_path(scope) or "/")


def project_url(name: str, path: str, /, **query: object) -> str:
    with under(f"/p/{name}"):
        return url(path, **query)


def is_in_agency() -> bool:
    """Whether the current project is one of many."""
    return bool(_root.get())


@contextmanager
def under(root_path: str) -> Iterator[None]:
    with set_to(_root, quote(root_path)):
        yield


def url(path: str, /, **query: object) -> str:
    """Where a browser finds one of the current project's routes. `None` is left out."""
    given = {key: value for key, value in query.items() if value is not None}
    return f"{_root.get()}{path}?{urlencode(given, doseq=True)}".rstrip("?")


def redirect(path: str, /, **query: object) -> RedirectResponse:
    return RedirectResponse(url(path, **query), 303)


def cookie_path() -> str:
    """For a cookie that is the current project's alone."""
    return _root.get() or "/"


def route_path(scope: Scope) -> str:
    """A request's path as the routes spell it."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))
