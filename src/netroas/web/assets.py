"""Styles and scripts. All are served from installed packages, so no page leaves the server."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from xxhash import xxh32_hexdigest

from netroas.web.access import PUBLIC
from netroas.web.urls import url

_FILES = {
    **{path.name: path for path in (Path(__file__).parent / "static").iterdir()},
    "chart.js": files("chartkick") / "django/static/chartkick/Chart.bundle.js",
}
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter(dependencies=[PUBLIC])


def url_of(name: str) -> str:
    """It changes with the file, so a browser may keep the file for good."""
    return url(f"/static/{name}", v=_version(name))


@cache
def _version(name: str) -> str:
    return xxh32_hexdigest(_FILES[name].read_bytes())


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(_FILES[name].read_bytes(), 200, headers, _TYPES[Path(name).suffix])
