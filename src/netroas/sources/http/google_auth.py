"""Signing in to Google, by refresh token or service account, and the errors that its APIs share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from netroas.sources.base import Json, Settings, Source
from netroas.sources.http.client import Client, MaybeTooBigError, Reply
from netroas.sources.http.faults import bad_request, passing, throttled
from netroas.sources.http.payloads import dig
from netroas.sources.http.tokens import RenewingToken
from netroas.support import clock
from netroas.support.errors import PassingError, UsageError
from netroas.support.secrets import hide, mask
from netroas.support.translation import t

_HOST = "https://oauth2.googleapis.com"
_PASSING_GRANT_ERRORS = ("internal_failure", "server_error", "temporarily_unavailable")
_RATE_LIMITS = ("rateLimitExceeded", "userRateLimitExceeded")

EXAMPLE = """\
client_id_env = "GOOGLE_CLIENT_ID"
client_secret_env = "GOOGLE_CLIENT_SECRET"
refresh_token_env = "GOOGLE_REFRESH_TOKEN"
# key_file = "service-account.json"  # a service account's key, instead of the three above
"""


class GoogleSettings(Settings, kw_only=True, frozen=True):
    account: str | int
    client_id_env: str = "GOOGLE_CLIENT_ID"
    client_secret_env: str = "GOOGLE_CLIENT_SECRET"
    refresh_token_env: str = "GOOGLE_REFRESH_TOKEN"
    key_file: str | None = None


class GoogleClient(Client):
    """A client for one of Google's APIs, which keeps its access token fresh.

    `check_error` sees each error first, and may raise a better one. `options` are a `Client`'s.
    """

    def __init__(
        self,
        source: Source[Any],
        platform: str,
        host: str,
        *,
        scope: str,
        headers: dict[str, str] | None = None,
        check_error: Callable[[Json], None] = lambda error: None,
        **options: Any,
    ) -> None:
        self._settings = settings = source.settings
        self._context = source.context
        self._scope = f"https://www.googleapis.com/auth/{scope}"
        self._check_error = check_error
        credential = (
            t("the service account in {file}", file=settings.key_file)
            if settings.key_file
            else t("the refresh token in {variable}", variable=settings.refresh_token_env)
        )
        self._oauth = Client(
            source, "Google", _HOST, credential=credential, check_reply=self._check_grant
        )
        self._token = RenewingToken(
            lambda: self._oauth.post("/token", data=self._grant()), credential
        )
        super().__init__(
            source,
            platform,
            host,
            credential=credential,
            headers=lambda: self._token.bearer() | (headers or {}),
            check_reply=self._check_call,
            **options,
        )

    def _grant(self) -> dict[str, str]:
        settings, secrets = self._settings, self._context.secrets
        if settings.key_file:
            key_file = self._context.folder / Path(settings.key_file).expanduser()
            return {
                "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer",
                "assertion": hide(_assertion(secrets.reachable(key_file), self._scope)),
            }
        return {
            "grant_type": "refresh_token",
            "client_id": secrets[settings.client_id_env],
            "client_secret": secrets[settings.client_secret_env],
            "refresh_token": secrets[settings.refresh_token_env],
        }

    def _check_grant(self, reply: Reply) -> None:
        error = dig(reply.json, "error")
        if error in _PASSING_GRANT_ERRORS:
            raise passing("Google", f"({reply.excerpt})")
        if not error or reply.status not in (400, 401, 403):
            return
        settings = self._settings
        if settings.key_file:
            advice = t("Check that its key still exists, and that this computer's clock is right.")
        elif error == "invalid_grant":
            advice = t(
                "It is wrong, has expired or was revoked: create a new one. While the consent "
                'screen is in "Testing", each lasts only seven days.'
            )
        else:
            advice = t(
                "Check {client_id} and {client_secret}.",
                client_id=settings.client_id_env,
                client_secret=settings.client_secret_env,
            )
        raise self._oauth.refused(advice, f"({reply.excerpt})")

    def _check_call(self, reply: Reply) -> None:
        error = _error_in(reply)
        self._check_error(error or {})
        self._token.check_reply(reply)
        if error is None:
            return
        status = reply.status if reply.status >= 400 else error.get("code", 500)
        # What is not JSON is the markup of Google's error page.
        text = error.get("message") or (reply.excerpt if reply.json else None)
        said = mask(f"({status}: {text})" if text else f"(HTTP {status})")
        reasons = [detail.get("reason") for detail in error.get("errors") or ()]
        if status == 429 or any(reason in _RATE_LIMITS for reason in reasons):
            raise throttled(self._platform, said, block=60)  # most quotas are by the minute
        if status == 408 or status >= 500:
            raise passing(self._platform, said, MaybeTooBigError if status == 504 else PassingError)
        if status in (401, 403):
            advice = t(
                "Check that its user may read this account, that it has the scope {scope}, and "
                "that the API is enabled in its Google Cloud project.",
                scope=self._scope,
            )
            raise self.refused(advice, said)
        raise bad_request(self._platform, said)


def _error_in(reply: Reply) -> Json | None:
    """A stream is an array, and its error can follow good batches under HTTP 200."""
    for part in reply.json if isinstance(reply.json, list) else [reply.json]:
        if isinstance(error := dig(part, "error"), dict):
            return error
    return {"code": reply.status} if reply.status >= 400 else None


def _assertion(key_file: Path, scope: str) -> str:
    from google.auth import crypt, jwt

    try:
        key = json.loads(key_file.read_bytes())
        signer = crypt.RSASigner.from_string(hide(key["private_key"]), key.get("private_key_id"))  # type: ignore[no-untyped-call]
        issued = int(clock.now().timestamp())
        claims = {"iss": key["client_email"], "scope": scope, "aud": f"{_HOST}/token"}
        signed: bytes = jwt.encode(signer, {**claims, "iat": issued, "exp": issued + 3600})  # type: ignore[no-untyped-call]
    except OSError as error:
        raise UsageError(
            "The key_file {file} cannot be read ({detail}).", file=key_file, detail=error.strerror
        ) from None
    except (ValueError, LookupError, TypeError):
        raise UsageError(
            "The key_file {file} is not a service account's key. "
            "Download one as JSON from the Google Cloud console.",
            file=key_file,
        ) from None
    return signed.decode()
