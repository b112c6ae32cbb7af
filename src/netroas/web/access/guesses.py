"""Limits on wrong tokens and passwords."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import HTTPException, Request
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from netroas.people.store import as_email
from netroas.support.translation import t

T = TypeVar("T")
_Keys = dict[RateLimitItem, str]

# By address. Apart, so that a script with an old token does not lock people out.
TYPED_TOKENS, SENT_TOKENS = RateLimitItemPerMinute(10), RateLimitItemPerMinute(100)
_PASSWORDS = RateLimitItemPerMinute(20)
# Of an e-mail, whether or not anyone has it.
_OF_AN_ACCOUNT = RateLimitItemPerMinute(10, 15)


class Guesses:
    """Each method runs `check`, which gives nothing for a wrong guess, unless there were too many.

    A right guess is refused then too, or the limit would not slow a guesser.
    """

    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def at_token(self, request: Request, limit: RateLimitItem, check: Callable[[], T]) -> T:
        refusal = t("Too many wrong tokens. Wait a minute.")
        return self._limited({limit: _address(request)}, check, refusal)

    def at_password(self, request: Request, email: str, check: Callable[[], T]) -> T:
        limits: _Keys = {_PASSWORDS: _address(request), _OF_AN_ACCOUNT: as_email(email)}
        return self._limited(limits, check, t("Too many wrong passwords. Wait up to 15 minutes."))

    def forgive(self, email: str) -> None:
        self._limiter.clear(_OF_AN_ACCOUNT, email)

    def _limited(self, limits: _Keys, check: Callable[[], T], refusal: str) -> T:
        for limit, key in limits.items():
            if not self._limiter.test(limit, key):
                raise HTTPException(429, refusal, {"Retry-After": str(limit.get_expiry())})
        if not (result := check()):
            for limit, key in limits.items():
                self._limiter.hit(limit, key)
        return result


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
