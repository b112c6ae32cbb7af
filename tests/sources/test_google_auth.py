import json
from itertools import count
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import rsa

from netroas.sources.http import tokens
from netroas.support.errors import SourceError, UsageError
from netroas.support.secrets import mask
from tests.fakes.ga4 import FakeGa4
from tests.fakes.google_auth import error
from tests.fakes.server import Response
from tests.sources.days import DAY, answer_first, data_pages
from tests.sources.reading import read


@pytest.fixture
def google():
    with FakeGa4() as fake:
        fake.visit(DAY, 10)
        yield fake


def sign_ins(fake):
    return sum(request.path == "/token" for request in fake.requests)


def test_one_masked_access_token_serves_a_whole_run(google):
    assert read(google)
    assert sign_ins(google) == 1
    assert [mask(token) for token in google.tokens] == ["***"]


def test_a_token_near_its_end_is_renewed_before_it_is_refused(google, monkeypatch):
    hours = count(step=3400)
    monkeypatch.setattr(tokens, "time", SimpleNamespace(monotonic=lambda: next(hours)))
    read(google, days=2)
    assert sign_ins(google) > 3


def test_a_refused_token_is_renewed_each_time_but_only_once(google):
    google.intercept = lambda _: google.tokens.clear() if len(google.requests) in (3, 9) else None
    assert read(google)
    assert sign_ins(google) == 3
    answer_first(google, *[error(401, "UNAUTHENTICATED")] * 2)
    with pytest.raises(SourceError, match="refused the refresh token in GOOGLE_REFRESH_TOKEN"):
        read(google)


@pytest.mark.parametrize("name", ["GOOGLE_REFRESH_TOKEN", "GOOGLE_CLIENT_SECRET"])
def test_a_wrong_credential_is_named(google, name):
    wrong = google.secrets() | {name: "mistyped-0123"}
    google.secrets = lambda: wrong
    with pytest.raises(SourceError, match=name):
        read(google)
    assert len(google.requests) == 1


def test_a_passing_fault_in_signing_in_is_tried_again(google):
    fault = Response({"error": "temporarily_unavailable"}, 400)
    google.intercept = lambda _: fault if len(google.requests) == 1 else None
    assert read(google)


def test_a_403_is_tried_again_only_if_it_is_a_rate_limit(google):
    limit = error(403, "PERMISSION_DENIED", errors=[{"reason": "userRateLimitExceeded"}])
    answer_first(google, limit, error(403, "PERMISSION_DENIED"))
    with pytest.raises(SourceError, match="may read this account"):
        read(google)
    assert len(data_pages(google)) == 2


def test_a_service_account_signs_in_with_the_key_in_the_projects_folder(google, tmp_path):
    key = rsa.generate_private_key(65537, 2048)
    google.public_key = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.PKCS1)
    private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    account = {"client_email": "reader@example.com", "private_key": private.decode()}
    (tmp_path / "key.json").write_text(json.dumps(account | {"private_key_id": "k1"}))
    google.secrets = dict
    assert read(google, folder=tmp_path, key_file="key.json")


@pytest.mark.parametrize("content", [None, "", "[]", '{"installed": {}}', '{"private_key": "x"}'])
def test_a_missing_or_wrong_key_file_is_named(google, tmp_path, content):
    if content is not None:
        (tmp_path / "key.json").write_text(content)
    with pytest.raises(UsageError, match=r"key_file .*key\.json"):
        read(google, folder=tmp_path, key_file="key.json")
