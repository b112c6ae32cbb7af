"""The application, for tests that make one each."""

from unittest.mock import patch

from fastapi import FastAPI

from netroas.web.app import create_app

_routes = {}


def app_of(state):
    """FastAPI takes long to analyse the routes. They hold no state, so each kind shares its own."""
    kind = type(state)
    if kind not in _routes:
        _routes[kind] = create_app(state).routes
    with patch.object(FastAPI, "include_router"):
        app = create_app(state)
    app.routes[:] = _routes[kind]
    return app
