"""Credentials that are derived from a secret, and so are masked like one."""

import math
import time
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from netroas.sources.http.client import Reply, UnavailableError
from netroas.sources.http.payloads import word
from netroas.support.errors import PassingError, SourceError
from netroas.support.secrets import hide
from netroas.support.translation import t


def basic(user: str, password: str = "") -> dict[str, str]:
    """The header of HTTP Basic."""
    return {"Authorization": "Basic " + hide(b64encode(f"{user}:{password}".encode()).decode())}


class RenewingToken:
    """An access token, replaced when it runs out or is refused."""

    def __init__(self, sign_in: Callable[[], Any], credential: str) -> None:
        self._sign_in = sign_in
        self._credential = credential
        self._was_refused = False
        self._renew()

    def value(self) -> str:
        if time.monotonic() >= self._expires_at:
            self._renew()
        return self._value

    def bearer(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.value()}"}

    def check_reply(self, reply: Reply) -> None:
        """One refusal earns a new token. A second in a row is left to fail the run."""
        refused_before, self._was_refused = self._was_refused, reply.status == 401
        if self._was_refused and not refused_before:
            self._expires_at = 0.0
            raise PassingError("The access token has expired.")

    def _renew(self) -> None:
        try:
            grant = self._sign_in()
        except PassingError as error:
            # It has had its tries, which the call that waits for it must not multiply.
            error.wait = math.inf
            raise
        except UnavailableError as error:
            advice = t("Signing in failed: check {credential}.", credential=self._credential)
            raise SourceError(f"{advice} ({error})") from None
        if not (value := word(grant, "access_token")):
            raise SourceError("Signing in gave no token: check {key}.", key=self._credential)
        self._value = hide(value)
        self._expires_at = time.monotonic() + 0.9 * float(grant.get("expires_in") or "inf")
