"""People for the web tests."""

import re

import pytest
from argon2 import PasswordHasher
from starlette.routing import Match
from starlette.testclient import TestClient

from netroas.people import passwords
from netroas.web.access.rules import rules_of

PASSWORD = "pão de queijo 42"


@pytest.fixture(autouse=True)
def cheap_hashes(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", lambda: PasswordHasher(1, 8, 1))


def another(client, address="192.0.2.1"):
    """A browser of its own, on the same server."""
    return TestClient(client.app, client.base_url, follow_redirects=False, client=(address, 1))


def sign_in(client, email, password=PASSWORD):
    return client.post("/sign-in", data={"email": email, "password": password})


def signed_in(client, users, role, access=None, email=None):
    """A new person's browser."""
    email = email or f"{role}@{'-'.join(access or ['agency'])}.example"
    users.user_add(email, role=role, access=access, password=PASSWORD)
    browser = another(client)
    assert sign_in(browser, email).status_code == 303
    return browser


def secret_in(answer):
    return re.search(r'id="secret">(.*?)<', answer.text)[1]


def is_open_to(role, app, method, path):
    scope = {"type": "http", "method": method, "path": path}
    route = next(route for route in app.routes if route.matches(scope)[0] == Match.FULL)
    order = [None, "viewer", "editor", "admin"]
    return all(order.index(rule.role) <= order.index(role) for rule in rules_of(route))
