from contextlib import ExitStack
from datetime import timedelta
from decimal import Decimal
from email.utils import format_datetime
from itertools import pairwise
from pathlib import Path
from threading import Timer
from zoneinfo import ZoneInfo

import pytest
from limits.storage import memory

from netroas.sources.base import Context, Settings, Source, StoppedError
from netroas.sources.http import client as http
from netroas.sources.http.client import Client, MaybeTooBigError, TooBigError
from netroas.sources.http.paging import pages
from netroas.sources.http.tokens import RenewingToken
from netroas.support.errors import PassingError, SourceError
from netroas.support.secrets import Secrets, hide
from netroas.support.translation import speaking
from tests.fakes.server import SECRET, Fake, Response, now


class Scripted(Fake):
    """Gives its replies in turn, and then the last one for ever."""

    def __init__(self):
        super().__init__()
        self.replies = [Response({})]

    def answer(self, request):
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]


class StillTime:
    """Stands in for the client's clock: a wait is noted, and passes at once."""

    def __init__(self):
        self.waits = []
        self.wall_clock = 1000

    def monotonic(self):
        return 1000 + sum(self.waits)

    def time(self):
        self.wall_clock += 1e-6
        return self.wall_clock + sum(self.waits)

    def sleep(self, seconds):
        if seconds:
            self.waits.append(seconds)


@pytest.fixture
def server():
    with Scripted() as fake:
        yield fake


@pytest.fixture
def waits(monkeypatch):
    time = StillTime()
    monkeypatch.setattr(http, "time", time)
    monkeypatch.setattr(memory, "time", time)
    monkeypatch.setattr(Source, "pause", lambda _, seconds: time.sleep(seconds))
    return time.waits


def source_at(server, retry_wait):
    folder = Path("no-such-project")
    context = Context(folder=folder, zone=ZoneInfo("UTC"), currency="BRL", secrets=Secrets(folder))
    wait = timedelta(seconds=retry_wait)
    return Source(Settings(type="any", base_url=f"{server.url}/", retry_wait=wait), context)


@pytest.fixture
def client(server, waits):
    with ExitStack() as stack:

        def make(retry_wait=2, **options):
            source = source_at(server, retry_wait)
            stack.enter_context(source.resources)
            host = server.url + "/replaced"
            return Client(source, "Shop", host, credential="the token in TOKEN", **options)

        yield make


@pytest.mark.parametrize(("can_shrink", "tries"), [(True, 2), (False, http.TRIES)])
def test_a_time_out_is_soon_left_to_a_caller_who_can_ask_for_less(
    server, client, can_shrink, tries
):
    server.replies = [Response(b"Gateway Time-out", 504)]
    with pytest.raises(MaybeTooBigError):
        client().request("GET", "/report", can_shrink=can_shrink)
    assert len(server.requests) == tries


def test_base_url_replaces_the_host_and_fractions_stay_exact(server, client):
    server.replies = [Response(b'{"amount": 0.1}')]
    assert client().get("/sales", {"page": 2}) == {"amount": Decimal("0.1")}
    assert server.requests[0].url == "/sales?page=2"


@pytest.mark.parametrize(
    "fault", [Response({}, 408), Response({}, 429), Response({}, 503), Response(b'{"cut": ')]
)
def test_a_passing_fault_is_tried_again_with_fresh_headers(server, client, fault):
    server.replies = [fault, Response({"ok": True})]
    assert client(headers=lambda: {"try": str(len(server.requests))}).get("/") == {"ok": True}
    assert [request.headers["try"] for request in server.requests] == ["0", "1"]


def test_waits_grow_from_retry_wait_until_the_tries_are_spent(server, client, waits):
    server.replies = [Response({}, 500)]
    with pytest.raises(PassingError, match="HTTP 500"):
        client().get("/")
    assert len(server.requests) == http.TRIES
    assert 2 <= waits[0] <= 3
    assert all(earlier < later for earlier, later in pairwise(waits))


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(server, client, waits, as_date):
    value = format_datetime(now() + timedelta(seconds=600), usegmt=True) if as_date else "600"
    server.replies = [Response({}, 429, {"Retry-After": value}), Response({})]
    client().get("/")
    assert waits == [pytest.approx(600, abs=60)]


def test_throttling_of_unstated_length_is_tried_soon_and_in_the_end_outlasted(
    server, client, waits
):
    server.replies = [Response({}, 429)]
    with pytest.raises(PassingError):
        client(rate=(100, 300)).get("/")
    assert waits[0] < 2 * 15
    assert sum(waits) >= 2 * 300


def test_a_sign_in_that_keeps_failing_stays_a_passing_fault_with_one_round_of_tries(server, client):
    server.replies = [Response({"access_token": "first"}), Response({}, 401), Response({}, 503)]
    token = RenewingToken(lambda: client().post("/token"), "the keys")
    with pytest.raises(PassingError, match="HTTP 503"):
        client(headers=token.bearer, check_reply=token.check_reply).get("/")
    assert len(server.requests) == 2 + http.TRIES


def test_a_wait_of_hours_fails_at_once(server, client, waits):
    server.replies = [Response({}, 429, {"Retry-After": "7200"})]
    with pytest.raises(PassingError):
        client().get("/")
    assert (len(server.requests), waits) == (1, [])


@pytest.mark.parametrize(
    ("status", "message"), [(401, "refused the token in TOKEN"), (404, "HTTP 404"), (302, "302")]
)
def test_a_fatal_reply_is_masked_and_neither_tried_again_nor_followed(
    server, client, status, message
):
    server.replies = [Response({"echo": hide(SECRET)}, status, {"Location": "/elsewhere"})]
    with pytest.raises(SourceError, match=message) as raised:
        client().get("/")
    assert SECRET not in str(raised.value)
    assert len(server.requests) == 1


def test_a_dropped_connection_is_a_passing_fault(server, client):
    server.replies = [Response(object())]  # the fake cannot send this, and hangs up
    with pytest.raises(PassingError, match="could not be reached"):
        client(tries=2).get("/")


@pytest.mark.parametrize("token", ["line\nbreak-0123", "“quoted-0123”"])
def test_a_credential_with_stray_characters_is_named_but_not_shown(client, token):
    with pytest.raises(SourceError, match="stray characters in the token in TOKEN") as raised:
        client(headers=lambda: {"Authorization": token}).get("/")
    assert "0123" not in str(raised.value)


def test_a_reply_over_the_cap_is_refused(server, client, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 100)
    server.replies = [Response(["row"] * 100)]
    with pytest.raises(TooBigError):
        client().get("/")


@pytest.mark.parametrize(("retry_wait", "span"), [(2, 60), (0.01, 0.6), (0, 0)])
def test_calls_keep_to_the_platforms_rate_which_shrinks_with_retry_wait(
    client, waits, retry_wait, span
):
    paced = client(retry_wait, rate=(2, 60))
    for _ in range(5):
        paced.get("/")
    assert sum(waits) == pytest.approx(2 * span, abs=0.01)


def test_a_clock_that_is_set_back_costs_one_span_of_the_rate(client, waits):
    paced = client(rate=(1, 60))
    paced.get("/")
    http.time.wall_clock -= 3600
    paced.get("/")
    assert waits == [60]


def test_a_wait_for_the_rate_heeds_a_stop(server):
    source = source_at(server, retry_wait=1)
    with source.resources:
        paced = Client(source, "Shop", server.url, credential="", rate=(1, 60))
        paced.get("/")
        Timer(0.05, source.stop.set).start()
        with pytest.raises(StoppedError):
            paced.get("/")
    assert len(server.requests) == 1


def test_a_fault_in_the_sending_thread_is_in_the_users_language(server, client):
    server.replies = [Response(object())]
    with speaking("pt-BR"), pytest.raises(PassingError, match="Não foi possível acessar Shop"):
        client(tries=1).get("/")


def test_a_short_slow_down_does_not_cancel_a_long_one(client, waits):
    slowed = client()
    slowed.slow_down(slowed.scaled(20))
    slowed.slow_down(1)
    slowed.get("/")
    assert waits == [40]


def test_pages_end_with_their_cursor():
    found = pages(
        lambda n: f"page {n}", lambda _, n: n + 1 if n < 2 else None, rows="rows", first=1
    )
    assert list(found) == [(1, "page 1"), (2, "page 2")]


@pytest.mark.parametrize(
    ("fetch", "following", "message"),
    [
        (str, lambda _, n: (n + 1) % 3, "circles"),
        (lambda n: "the same", lambda _, n: n + 1, "circles"),
        (lambda n: {"rows": [], "cursor": n}, lambda _, n: n + 1, "circles, at page 101"),
        (lambda n: {"rows": [n]}, lambda _, n: n + 1, "had not ended"),
    ],
)
def test_paging_that_never_ends_is_an_error(fetch, following, message):
    with pytest.raises(SourceError, match=message):
        list(pages(fetch, following, rows="rows", first=0))
