from datetime import timedelta

import pytest
import time_machine

from netroas import UsageError
from netroas.support import clock
from netroas.web import listeners
from tests.shop import Shop
from tests.web.shops import TOKEN

BEARER = {"Authorization": f"Bearer {TOKEN}".encode()}
STATUS = "/api/v1/status"


@pytest.fixture
def locked(visit, duck_shop):
    client = visit(duck_shop, TOKEN)
    client.follow_redirects = False
    return client


def sign_in(client, token=TOKEN, back="/", **options):
    return client.post("/sign-in", params={"next": back}, data={"token": token}, **options)


def test_without_the_token_only_health_and_the_sign_in_answer(locked):
    paths = [route.path for route in locked.app.routes] + ["/static/base.css", "/api/v9"]
    answers = {path: locked.get(path).status_code for path in paths}
    assert {path for path in paths if answers[path] not in (303, 401)} == {
        *("/healthz", "/sign-in", "/invitation/{link}", "/static/base.css")
    }
    assert {answers[path] for path in (STATUS, "/metrics", "/openapi.json", "/api/v9")} == {401}
    assert locked.post("/sources/sync").status_code == 401
    assert locked.get(STATUS).headers["content-type"] == "application/problem+json"


def test_the_bearer_token_must_be_the_whole_token(locked):
    assert locked.get(STATUS, headers=BEARER).status_code == 200
    for wrong in ("Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0", f"Basic {TOKEN}", TOKEN):
        assert locked.get(STATUS, headers={"Authorization": wrong.encode()}).status_code == 401


def test_signing_in_leads_back_to_the_page_and_signing_out_ends_it(locked):
    form = locked.get("/campaigns?period=7d").headers["location"]
    assert locked.post(form, data={"token": "guess"}).status_code == 401
    answer = locked.post(form, data={"token": TOKEN})
    assert answer.headers["location"] == "/campaigns?period=7d"
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert locked.get(STATUS).status_code == 200
    locked.post("/sign-out")
    assert locked.get(STATUS).status_code == 401


@pytest.mark.parametrize(
    "back", ["//example.com", "/\\example.com", "https://example.com", "/\t/x"]
)
def test_signing_in_never_leads_to_another_site(locked, back):
    assert sign_in(locked, back=back).headers["location"] == "/"


def test_a_cookie_ends_with_time_or_a_new_token_and_cannot_be_extended(locked, visit, duck_shop):
    ((name, cookie),) = sign_in(locked).cookies.items()

    def status(client, value):
        return client.get(STATUS, headers={"Cookie": f"{name}={value}"}).status_code

    assert status(locked, cookie) == 200
    assert status(locked, f"9{cookie}") == status(visit(duck_shop, "another"), cookie) == 401
    with time_machine.travel(clock.now() + timedelta(days=31)):
        assert status(locked, cookie) == 401


def test_a_session_outlives_a_restart_but_not_signing_out(visit, shop):
    browser, restarted = visit(shop, TOKEN), visit(shop, TOKEN)
    sign_in(browser)
    restarted.cookies = dict(browser.cookies)
    assert restarted.get(STATUS).status_code == 200
    browser.post("/sign-out")
    assert restarted.get(STATUS).status_code == 401

    button = {"Accept": "text/html", "Referer": "http://127.0.0.1:8000/sources?page=2"}
    answer = restarted.post("/sources/undo", headers=button, data={"run": 1})
    assert (answer.url.path, answer.url.params["next"]) == ("/sign-in", "/sources?page=2")


def test_two_projects_on_one_host_keep_their_own_sessions(locked, visit, tmp_path):
    other = visit(Shop(tmp_path / "other"), TOKEN)
    sign_in(locked)
    other.cookies = locked.cookies.jar
    assert other.get(STATUS).status_code == 401
    sign_in(other)
    other.post("/sign-out")
    assert (locked.get(STATUS).status_code, other.get(STATUS).status_code) == (200, 401)


def test_wrong_tokens_are_limited_for_a_minute(locked):
    with time_machine.travel(clock.now(), tick=False) as traveller:
        assert {sign_in(locked, "guess").status_code for _ in range(10)} == {401}
        assert sign_in(locked).status_code == 429
        assert locked.get(STATUS, headers=BEARER).status_code == 200
        for _ in range(100):
            locked.get(STATUS, headers={"Authorization": "Bearer guess"})
        assert locked.get(STATUS, headers=BEARER).status_code == 429
        traveller.shift(61)
        assert sign_in(locked).status_code == 303


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "example.com"}, 403),
        ({"Host": "127.0.0.1.example.com:8000"}, 403),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost", "X-Forwarded-For": "192.0.2.1"}, 403),
    ],
)
def test_without_a_token_foreign_hosts_and_origins_are_refused(visit, duck_shop, headers, status):
    assert visit(duck_shop).get("/openapi.json", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://example.com"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        # Behind a proxy that gives the server another Host.
        ({"Origin": "https://example.com", "Sec-Fetch-Site": "same-origin"}, 303),
    ],
)
def test_a_form_from_another_site_is_refused_despite_the_cookie(locked, headers, status):
    sign_in(locked)
    assert locked.post("/sign-out", headers=headers).status_code == status


def test_a_body_past_the_limit_is_refused_unread(locked):
    assert sign_in(locked, "x" * 100_000).status_code == 413
    too_long = {**BEARER, "Content-Length": str(10**9)}
    assert locked.post("/sources/uploads", headers=too_long).status_code == 413
    assert locked.post("/sign-in", content=iter([b"token=x"])).status_code == 411


def test_even_a_refusal_carries_the_content_policy(locked):
    for path in ("/sign-in", STATUS):
        policy = locked.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.com"])
def test_an_open_host_needs_a_token(duck_shop, monkeypatch, host):
    monkeypatch.setattr(listeners, "_listen", lambda *_: pytest.fail("It would have listened."))
    duck_shop.keep_secrets(NETROAS_TOKEN=" ")
    with pytest.raises(UsageError, match="NETROAS_TOKEN"):
        duck_shop.project.serve(host=host)
