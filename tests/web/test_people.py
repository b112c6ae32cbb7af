"""People: added by command or invited, signing in, losing their access, and what they did."""

import getpass
import io
import json
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock

import pytest
import time_machine
from argon2 import PasswordHasher

from netroas import UsageError, cli
from netroas.people import passwords
from netroas.support import clock
from netroas.support.callers import Caller, acting
from netroas.warehouse.sidecar import acts
from netroas.web import listeners
from tests.web.people import PASSWORD, another, secret_in, sign_in, signed_in
from tests.web.people import cheap_hashes as cheap_hashes
from tests.web.shops import SALES, TOKEN

ANA, BIA = "ana@agency.example", "bia@agency.example"
OF_BIA = f"/people/person?email={BIA}"


@pytest.fixture
def command(monkeypatch, capsys, duck_shop):
    """Runs one in this process, and gives its JSON, or else its exit status and error."""

    def run(*arguments, typed=""):
        given = ["netroas", "--project", duck_shop.folder, *arguments, "--format", "json"]
        monkeypatch.setattr(sys, "argv", list(map(str, given)))
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        monkeypatch.setattr(cli, "logging", Mock())
        with pytest.raises(SystemExit) as ended:
            cli.main()
        out, error = capsys.readouterr()
        return (ended.value.code, error) if ended.value.code else json.loads(out)

    return run


def status(client, token=None):
    """Of a route that needs signing in, and reads no figure."""
    headers = {"Authorization": f"Bearer {token}".encode()} if token else {}
    return client.get("/api/v1/reports/none", headers=headers).status_code


LET_IN, KEPT_OUT = 404, 401


def done(shop):
    with shop.project._sidecar() as sidecar:
        found = acts.latest(sidecar, 100)
    return [(act["who"], act["via"], act["act"], act["subject"]) for act in reversed(found)]


def test_the_commands_lock_a_running_server_and_end_access_at_once(command, duck_shop, visit):
    server = another(visit(duck_shop))
    assert status(server) == LET_IN
    added = command(
        "user", "add", " Ana@Agency.example", "--role=admin", "--password-stdin", typed=PASSWORD
    )
    assert added == {
        "email": ANA,
        "role": "admin",
        "access": None,
        "has_password": True,
        "link": None,
    }
    assert status(server) == KEPT_OUT
    assert server.get("/healthz", headers={"Host": "example.com"}).status_code == 200
    # The accent as two characters, which some keyboards send.
    assert sign_in(server, ANA.upper(), "pa\u0303o de queijo 42").status_code == 303
    assert status(server) == LET_IN

    token = command("user", "token", ANA)["token"]
    assert [(u["sessions"], u["tokens"]) for u in command("user", "list")["users"]] == [(1, 1)]
    command("user", "password", ANA, typed="another password\n")
    assert (status(server), status(server, token)) == (KEPT_OUT, LET_IN)
    assert sign_in(server, ANA).status_code == 401
    assert sign_in(server, ANA, "another password").status_code == 303

    for arguments, fault in {
        ("add", ANA.upper(), "--role=viewer"): "added already",
        ("add", "bia", "--role=viewer"): "not an e-mail",
        ("add", BIA, "--role=owner"): "owner",
        ("add", BIA, "--role=viewer", "--password-stdin"): "at least 8",
        ("add", BIA, "--role=viewer", "--access=shop"): "folder of projects",
        ("add", BIA, "--role=viewer", "--projects=/no/such"): "no folder",
        ("token", BIA): "Nobody",
        ("remove", ANA): "last admin",
    }.items():
        code, error = command("user", *arguments)
        assert code == 2
        assert fault in error

    link = command("user", "add", BIA, "--role=admin")["link"]
    stored = (duck_shop.folder / "netroas.duckdb.sidecar").read_bytes()
    for secret in (token, link.split("/")[-1], *server.cookies.values(), "another password"):
        assert secret.encode() not in stored
    assert b"$argon2id$" in stored
    assert command("user", "remove", ANA) == {"removed": ANA}
    assert (status(server), status(server, token)) == (KEPT_OUT, KEPT_OUT)
    command("user", "add", ANA, "--role=viewer")
    assert (status(server), status(server, token)) == (KEPT_OUT, KEPT_OUT)


def test_an_admin_invites_resets_and_removes_in_the_browser(shop, visit):
    ana = another(visit(shop))
    invitation = {"email": BIA, "role": "viewer", "reach": "all"}
    assert "Add yourself first, or" in ana.post("/people", data=invitation).text
    twice = {"password": PASSWORD, "again": PASSWORD}
    ana.post("/people/first", data={"email": ANA, **twice})
    link, bia = secret_in(ana.post("/people", data=invitation)), another(ana)

    def act(action, **more):
        return ana.post(OF_BIA, data={"action": action, **more})

    assert sign_in(bia, BIA, "").status_code == 401
    assert BIA in bia.get(link).text
    assert status(bia, link.split("/")[-1]) == KEPT_OUT
    assert "differ" in bia.post(link, data=twice | {"again": "a slip of the finger"}).text
    assert bia.post(link, data=twice).status_code == 303
    assert another(ana).post(link, data=twice).status_code == 404
    assert bia.get("/people").status_code == 403
    act("change", role="admin", reach="all")
    assert bia.get("/people").status_code == 200

    token = secret_in(act("make_token", name="Looker"))
    page = ana.get(OF_BIA).text
    assert (status(bia, token), token in page) == (LET_IN, False)
    act("revoke_token", token=re.search(r'name="token" value="(\w+)"', page)[1])
    assert status(bia, token) == KEPT_OUT
    act("end_sessions")
    assert status(bia) == KEPT_OUT

    phone = another(ana)
    sign_in(bia, BIA), sign_in(phone, BIA)
    new = {"password": "a new password", "again": "a new password"}
    assert bia.post("/account", data={"current": "a guess", **new}).status_code == 400
    bia.post("/account", data={"current": PASSWORD, **new})
    assert (status(bia), status(phone)) == (LET_IN, KEPT_OUT)

    first, second = secret_in(act("reset")), secret_in(act("reset"))
    assert (status(bia), sign_in(bia, BIA, "a new password").status_code) == (KEPT_OUT, 401)
    assert [bia.get(each).status_code for each in (first, second)] == [404, 200]
    # Bia is an admin, but one who cannot sign in.
    demoted = {"action": "change", "role": "editor", "reach": "all"}
    assert "last admin" in ana.post(f"/people/person?email={ANA}", data=demoted).text
    act("remove")
    assert bia.get(second).status_code == 404
    ana.post("/sign-out")
    assert status(ana) == KEPT_OUT
    assert [(who, act) for who, _, act, _ in done(shop)] == [
        (None, "add_person"),
        (ANA, "add_person"),
        (BIA, "choose_password"),
        *((ANA, act) for act in ("change_person", "make_token", "revoke_token", "end_sessions")),
        (BIA, "choose_password"),
        *((ANA, act) for act in ("reset_password", "reset_password", "remove_person")),
    ]


def test_links_sessions_and_tokens_expire(duck_shop, visit):
    users = duck_shop.project
    ana = signed_in(visit(duck_shop), users, "admin", email=ANA)
    token, link = users.user_token(ANA)["token"], users.user_add(BIA, role="viewer")["link"]
    cookie = {"Cookie": "=".join(*ana.cookies.items())}

    def still_working(days):
        with time_machine.travel(clock.now() + timedelta(days=days)):
            session = another(ana).get("/account", headers=cookie).status_code == 200
            return [ana.get(link).status_code == 200, session, status(ana, token) == LET_IN]

    assert [sum(still_working(days)) for days in (6, 8, 31, 366)] == [3, 2, 1, 0]


def test_two_admins_cannot_remove_each_other_at_once(shop):
    project, start = shop.project, threading.Barrier(2)

    def remove(email):
        start.wait()
        try:
            return bool(project.user_remove(email))
        except UsageError:
            return False

    project.user_add(ANA, role="admin")
    for number in range(6):
        project.user_add(f"{number}@agency.example", role="admin")
        both = [user["email"] for user in project.user_list()["users"]]
        with ThreadPoolExecutor(2) as pool:
            assert sorted(pool.map(remove, both)) == [False, True]

    removed = Caller(role="admin", via="browser", email="gone@agency.example")
    with acting(removed), pytest.raises(UsageError, match="Only an admin"):
        project.user_add(BIA, role="admin")


def test_a_sidecar_from_before_there_were_people_gains_their_tables(shop):
    with shop.project._sidecar() as sidecar:
        for table in ("people", "passes", "acts", "locks"):
            sidecar.run(f"drop table sidecar.{table}")
        sidecar.run("create table sidecar.sessions (digest text)")
    assert shop.project.user_add(ANA, role="admin")["link"]


def test_guesses_are_limited_and_tell_nothing_of_who_has_an_account(duck_shop, visit, monkeypatch):
    server, users, hashes = visit(duck_shop), duck_shop.project, []
    users.user_add(ANA, role="admin", password=PASSWORD)
    users.user_add(BIA, role="viewer")
    users.user_add("caio@agency.example", role="viewer", password=PASSWORD)
    cheap = passwords._hasher
    monkeypatch.setattr(passwords, "_hasher", lambda: hashes.append(1) or cheap())

    with time_machine.travel(clock.now(), tick=False) as traveller:
        told = set()
        for email in (ANA, BIA, "nobody@agency.example"):
            answers = [sign_in(another(server, f"{email}{n}"), email, "guess") for n in range(11)]
            assert [answer.status_code for answer in answers] == [401] * 10 + [429]
            told.add(tuple(answer.text.replace(email, "") for answer in answers))
        assert (len(told), len(hashes)) == (1, 30)
        assert sign_in(another(server), ANA.upper()).status_code == 429

        sprayer = another(server, "192.0.2.9")
        assert {sign_in(sprayer, f"{n}@agency.example").status_code for n in range(20)} == {401}
        assert sign_in(sprayer, "caio@agency.example").status_code == 429
        assert sign_in(another(server), "caio@agency.example").status_code == 303
        traveller.shift(15 * 60 + 1)
        assert sign_in(sprayer, ANA).status_code == 303


def test_only_two_passwords_are_hashed_at_once(duck_shop, visit, monkeypatch):
    server, running, seen = visit(duck_shop), [], []
    duck_shop.project.user_add(ANA, role="admin")

    class Watched(PasswordHasher):
        def hash(self, password):
            running.append(1)
            threading.Event().wait(0.03)
            seen.append(len(running))
            running.pop()

    monkeypatch.setattr(passwords, "_hasher", Watched)
    with ThreadPoolExecutor(14) as pool:
        codes = list(pool.map(lambda _: sign_in(server, ANA).status_code, range(14)))
    assert max(seen) <= 2
    assert codes.count(401) in (10, 11)


def test_a_store_that_is_damaged_or_lost_lets_nobody_in_but_the_token(duck_shop, visit):
    ana = signed_in(visit(duck_shop), duck_shop.project, "admin")
    store = duck_shop.folder / "netroas.duckdb.sidecar"
    store.write_bytes(b"not a database" * 100)
    restarted, with_token = another(visit(duck_shop)), another(visit(duck_shop, TOKEN))
    assert (status(ana), status(restarted), status(with_token, TOKEN)) == (503, 503, LET_IN)
    assert "sidecar" not in restarted.get("/", headers={"Host": "example.com"}).text
    store.unlink()
    assert (status(ana), status(another(ana))) == (KEPT_OUT, KEPT_OUT)


def test_a_person_opens_the_host_and_the_token_stays_an_admins(duck_shop, visit, monkeypatch):
    server = another(visit(duck_shop, TOKEN))
    assert 'name="email"' not in server.get("/sign-in").text
    duck_shop.project.user_add(BIA, role="viewer")
    assert {"email", "token"} < set(re.findall(r'name="(\w+)"', server.get("/sign-in").text))
    server.post("/sign-in", data={"token": TOKEN})
    assert BIA in server.get("/people").text

    def listen(host, *_):
        raise LookupError(host)

    monkeypatch.setattr(listeners, "_listen", listen)
    with pytest.raises(LookupError, match=r"0\.0\.0\.0"):
        duck_shop.project.serve(host="0.0.0.0")


def test_who_did_what_is_kept_for_admins_without_a_secret(duck_shop, visit, command):
    users = duck_shop.project
    ana = signed_in(visit(duck_shop), users, "admin", email=ANA)
    as_ana = {"Authorization": f"Bearer {users.user_token(ANA)['token']}"}
    file = duck_shop.file(SALES, "<b>sales.csv")
    command("import", file, "--dry-run")
    command("import", file, "--source=shop")
    ana.post("/finance", data={"close": "2026-03"})
    command("reopen", "2026-03")
    another(ana).post("/sources/undo", data={"run": 1}, headers=as_ana)
    assert ana.post("/sources/undo", data={"run": 99}).status_code == 400
    ana.post("/settings/connect/order_api", data={"name": "push", "webhook_secret": "s3cr3t-1"})
    duck_shop.add_source("folder", type="files", path="none/*.csv")
    users.sync()
    command("sync")
    ana.post("/sources/sync")

    me, (*_, settings) = getpass.getuser(), done(duck_shop)[6]
    assert done(duck_shop)[2:] == [
        (me, "command", "import", "#1 <b>sales.csv → shop"),
        (ANA, "browser", "close", "2026-03"),
        (me, "command", "reopen", "2026-03"),
        (ANA, "token", "undo", "#1"),
        (ANA, "browser", "settings", settings),
        (me, "command", "sync", "folder"),
        (ANA, "browser", "sync", "folder"),
    ]
    assert "sources.push.type" in settings
    page = ana.get("/settings/activity").text
    assert f"{ANA}, with an API token" in page
    assert "&lt;b&gt;sales.csv" in page
    assert "s3cr3t" not in page
