"""Every route, as nobody, as each role and as another client's admin; and what that one grants."""

import re

import pytest
from starlette.responses import PlainTextResponse

from netroas import Project, UsageError
from netroas.support.callers import ROLES
from netroas.web.access.rules import rules_of
from netroas.web.urls import OutsideProjects
from tests.shop import Shop
from tests.web.conftest import visit as visit
from tests.web.people import another, secret_in, signed_in
from tests.web.people import cheap_hashes as cheap_hashes

# Said again here, so that no rule is loosened by one slip.
FOR_ANYONE = {"/healthz", "/sign-in", "/invitation/{link}", "/static/{name}"}
FOR_ADMINS = ("/settings", "/welcome", "/people")
FOR_EDITORS = ("/payment", "/api/v1/trace", "/sources/uploads", "/sources/checks")
PAGE = {"Accept": "text/html"}
VIEWERS_SEND = {"/sign-in", "/sign-out", "/account", "/invitation/{link}"}


def least_role(method, path):
    if path in FOR_ANYONE:
        return None
    if path.startswith(FOR_ADMINS) or (method, path) == ("POST", "/"):
        return "admin"
    is_act = method == "POST" and path not in VIEWERS_SEND
    return "editor" if is_act or path.startswith(FOR_EDITORS) else "viewer"


def bearer(server, users, role, access=None):
    email = f"{role}@{'-'.join(access or ['agency'])}.example"
    users.user_add(email, role=role, access=access)
    client = another(server)
    client.headers["Authorization"] = f"Bearer {users.user_token(email)['token']}"
    return client


def is_refused(answer):
    return answer.status_code == 401 or answer.headers.get("location", "").startswith("/sign-in?")


@pytest.mark.parametrize("has_many", [False, True])
def test_every_route_answers_only_those_whom_it_declares(office, visit, has_many):
    shop, _ = office.shop("alfa"), office.shop("beta")
    server = office.visit() if has_many else visit(shop)
    users = Project.users_of(office.folder) if has_many else shop.project
    callers = {role: bearer(server, users, role, ["alfa"] if has_many else None) for role in ROLES}
    nobody, rival = another(server), has_many and bearer(server, users, "admin", ["beta"])
    # Whoever is let through then meets broken settings, so nothing is done or worked out.
    (shop.folder / "netroas.toml").write_text("[")

    absent = rival and rival.get("/p/gama/")
    routes = [(method, route) for route in server.app.routes for method in route.methods]
    assert len(routes) > 80
    for method, route in routes:
        assert rules_of(route), f"{route.path} does not say who may use it."
        is_own = has_many and not isinstance(route, OutsideProjects)
        path = "/p/alfa" * is_own + re.sub(r"\{.*?\}", "1", route.path)
        least, about = least_role(method, route.path), (method, path)
        if least is None:
            continue
        assert is_refused(nobody.request(method, path)), about
        is_owners = has_many and about in (("POST", "/"), ("GET", "/people/activity"))
        for role, caller in callers.items():
            answer = caller.request(method, path)
            is_allowed = ROLES.index(role) >= ROLES.index(least) and not is_owners
            assert (answer.status_code != 403, is_refused(answer)) == (is_allowed, False), about
        if is_own:
            hidden = rival.request(method, path)
            assert (hidden.status_code, hidden.text) == (404, absent.text), about

    for asker in (rival, nobody) if has_many else ():
        hidden, absent = (asker.get(f"/p/{name}/", headers=PAGE) for name in ("alfa", "gama"))
        assert (hidden.status_code, hidden.text) == (absent.status_code, absent.text)


def test_a_route_with_no_rule_is_refused_even_to_an_admin(tmp_path, visit):
    client, ran = visit(Shop(tmp_path)), []
    client.app.post("/new")(lambda: ran.append(1))
    client.app.mount("/mounted", PlainTextResponse("figures"))
    assert [client.post(path).status_code for path in ("/new", "/mounted/")] == [403, 403]
    assert ran == []


def test_an_admin_of_one_client_reaches_only_its_people_and_grants_no_more(office):
    for name in ("alfa", "beta"):
        office.shop(name)
    server, users = office.visit(), Project.users_of(office.folder)
    owner, admin = signed_in(server, users, "admin"), signed_in(server, users, "admin", ["alfa"])
    users.user_add("both@x.example", role="viewer", access=["alfa", "beta"])
    users.user_add("beta@x.example", role="viewer", access="beta")
    with pytest.raises(UsageError, match="alfa"):
        users.user_add("typo@x.example", role="viewer", access=["alpha"])
    before, own = users.user_list(), "/people/person?email=admin@alfa.example"

    for wider in ({"reach": "all"}, {"access": ["alfa", "beta"]}, {"access": "gama"}):
        assert admin.post("/people", data={"email": "new@x.example", **wider}).status_code == 403
        grant = {"action": "change", "role": "admin", **wider}
        assert admin.post(own, data=grant).status_code == 403
    assert admin.post("/people", data={"email": "new@x.example"}).status_code == 400
    for email in ("admin@agency.example", "both@x.example", "beta@x.example", "no@x.example"):
        path = f"/people/person?email={email}"
        assert admin.get(path).status_code == 404
        for action in ("change", "reset", "end_sessions", "make_token", "revoke_token", "remove"):
            assert admin.post(path, data={"action": action, "access": "alfa"}).status_code == 404
    assert not re.search("beta|agency|both", admin.get("/people").text)
    with pytest.raises(UsageError, match="last admin of every project"):
        users.user_remove("admin@agency.example")
    assert users.user_list() == before

    # What they were shown for another person must not grow with that person's access.
    link = secret_in(admin.post("/people", data={"email": "new@x.example", "access": "alfa"}))
    new, program = "/people/person?email=new@x.example", another(server)
    token = secret_in(admin.post(new, data={"action": "make_token"}))
    program.headers["Authorization"] = f"Bearer {token}"
    assert [program.get(f"/p/{n}/static/app.js").status_code for n in ("alfa", "beta")] == [
        200,
        404,
    ]
    owner.post(new, data={"action": "change", "reach": "all"})
    assert (program.get("/api/v1/portfolio").status_code, program.get(link).status_code) == (
        401,
        404,
    )

    owner.post("/p/beta/settings/costs/sales_tax/new", data={"rate": "10"})
    assert "costs.sales_tax" in owner.get("/p/beta/settings/activity").text
    assert "costs.sales_tax" not in admin.get("/p/alfa/settings/activity").text
    assert "new@x.example viewer alfa" in owner.get("/people/activity").text
