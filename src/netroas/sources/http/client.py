"""The one HTTP client: time-outs, pacing, retries, limits and masking, for every source."""

import re
import time
from collections.abc import Callable, Mapping
from concurrent import futures
from datetime import timedelta
from decimal import Decimal
from email.utils import parsedate_to_datetime
from functools import cache
from random import uniform
from typing import Any, NoReturn

import httpx2
import msgspec
import tenacity

from netroas.sources.base import Source
from netroas.support import clock
from netroas.support.activity import Wait, current_activity
from netroas.support.errors import PassingError, SourceError
from netroas.support.logs import log
from netroas.support.secrets import mask
from netroas.support.threads import in_background
from netroas.support.translation import t

TRIES = 6
TIMEOUT = httpx2.Timeout(120, connect=15)
# A reply that trickles in never trips the time-out, which is per read.
LONGEST_REPLY_SECONDS = 600
MAX_REPLY_BYTES = 64 * 2**20
# Past this, the run fails and the next one carries on, rather than hold its lock for hours.
LONGEST_WAIT_SECONDS = 900
_HEED_STOP_SECONDS = 0.1
_SHORTEST_PAUSE_SECONDS = 0.001

_MARKUP = re.compile(r"<(!doctype|html|head|body|title|h1|div)\b", re.IGNORECASE)
_decode = msgspec.json.Decoder(float_hook=Decimal).decode
_trusted = cache(httpx2.create_ssl_context)  # reading the certificates takes 50 ms


class TooBigError(SourceError):
    """The platform will not give this much at once. Asking for less may work."""


class MaybeTooBigError(PassingError):
    """A passing fault, or a request too heavy to answer in time: only a second try tells which."""


class ThrottledError(PassingError):
    """The platform limits calls. Unless it says for how long, the tries outlast `block` seconds."""

    def __init__(self, message: str, *, block: float) -> None:
        super().__init__(message)
        self.block = block


class UnavailableError(SourceError):
    """The platform does not have the thing, or not as it was asked for. A caller may do without."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Reply:
    def __init__(self, status: int, headers: httpx2.Headers, content: bytes) -> None:
        self.status = status
        self.headers = headers
        self.content = content
        try:
            self.json: Any = _decode(content)  # fractions arrive as Decimal, never as float
        except (ValueError, RecursionError):
            self.json = None

    @property
    def excerpt(self) -> str:
        start = self.content[:4000].decode(errors="replace")
        if self.json is None and _MARKUP.search(start):
            return t("a web page instead of data")
        return mask(" ".join(start.split()))[:300]

    @property
    def retry_after(self) -> float | None:
        """The seconds that the reply asks to be left alone for."""
        is_spent = self.status == 429 or self.headers.get("ratelimit-remaining") == "0"
        reset = self.headers.get("ratelimit-reset", "") if is_spent else ""
        value = self.headers.get("retry-after", reset)
        try:
            if value.replace(".", "", 1).isdigit():
                return float(value)
            return (parsedate_to_datetime(value) - clock.now()).total_seconds()
        except (TypeError, ValueError):
            return None


class Client:
    """Calls to one platform, on behalf of one source.

    `check_reply` sees every reply first, and raises `PassingError` or `SourceError` for the
    platform's own error codes. After it, the HTTP status decides. `headers` is asked before each
    try, so that it can renew a token. `credential` says, for messages, where that is kept.
    `rate` is the platform's limit, as (calls, seconds). Like every wait that no reply states, its
    seconds shrink with `retry_wait`.
    """

    def __init__(
        self,
        source: Source[Any],
        platform: str,
        host: str,
        *,
        credential: str,
        headers: Callable[[], Mapping[str, str]] = dict,
        check_reply: Callable[[Reply], None] = lambda reply: None,
        rate: tuple[int, float] | None = None,
        tries: int = TRIES,
    ) -> None:
        self._platform = platform
        self._pause = source.pause
        self._host = (source.settings.base_url or host).rstrip("/")
        self._credential = credential
        self._headers = headers
        self._check_reply = check_reply
        self._tries = tries
        self._first_wait: float = source.settings.retry_wait.total_seconds()
        self._rate_calls, self._rate_seconds = rate or (0, 0.0)
        if rate:
            from limits.storage import MemoryStorage

            self._recent_calls = MemoryStorage()
        self._resume_at = 0.0
        self._http = source.resources.enter_context(
            httpx2.Client(timeout=TIMEOUT, headers={"User-Agent": "netroas"}, verify=_trusted())
        )

    def get(self, path: str, params: Mapping[str, Any] | None = None) -> Any:
        return self.request("GET", path, params=params).json

    def post(self, path: str, **body: Any) -> Any:
        """Takes `json=`, or `data=` for a form."""
        return self.request("POST", path, **body).json

    def request(
        self,
        method: str,
        path: str,
        *,
        is_json: bool = True,
        can_shrink: bool = False,
        **options: Any,
    ) -> Reply:
        """With `can_shrink`, a second `MaybeTooBigError` goes to the caller, to ask for less."""
        heavy_tries = 0

        def is_worth_trying(error: BaseException) -> bool:
            nonlocal heavy_tries
            heavy_tries += can_shrink and isinstance(error, MaybeTooBigError)
            return heavy_tries < 2 and _is_worth_waiting(error)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(is_worth_trying),
            stop=tenacity.stop_after_attempt(self._tries),
            wait=self._wait_before_retry,
            sleep=self._pause,
            reraise=True,
        )
        return retrying(self._try, method, path, is_json, options)

    def scaled(self, seconds: float) -> float:
        """A wait that the platform advises but does not state in its reply, by `retry_wait`."""
        return seconds * self._first_wait

    def slow_down(self, seconds: float) -> None:
        """Hold the next call back, as when a usage header nears its limit."""
        resume_at = time.monotonic() + min(seconds, LONGEST_WAIT_SECONDS)
        self._resume_at = max(self._resume_at, resume_at)

    def refused(self, advice: str, said: str) -> SourceError:
        """The error for a credential that the platform will not take. `said` is its answer."""
        platform, credential = self._platform, self._credential
        refusal = t("{platform} refused {credential}.", platform=platform, credential=credential)
        return SourceError(f"{refusal} {advice} {said}")

    def _try(self, method: str, path: str, is_json: bool, options: dict[str, Any]) -> Reply:
        self._keep_pace()
        headers = self._headers()
        reply = self._unless_stopped(lambda: self._send(method, path, headers, options))
        log.debug("request", method=method, path=path, status=reply.status)
        try:
            self._check_reply(reply)
            self._check_status(reply, is_json)
        except PassingError as error:
            error.wait = max(error.wait or 0, reply.retry_after or 0)
            raise
        if seconds := reply.retry_after:
            self.slow_down(seconds)
        return reply

    def _keep_pace(self) -> None:
        self._hold_back(max(0, self._resume_at - time.monotonic()))
        # The storage is asked directly, since the library's limiters count in whole seconds.
        span = min(self._rate_seconds, self.scaled(self._rate_seconds))
        limit: Any = self._platform, self._rate_calls, span
        while span and not self._recent_calls.acquire_entry(*limit):
            oldest, _ = self._recent_calls.get_moving_window(*limit)
            if (age := time.time() - oldest) <= 0:  # the clock was set back
                self._recent_calls.reset()
            self._hold_back(max(span - max(age, 0), _SHORTEST_PAUSE_SECONDS))

    def _hold_back(self, seconds: float) -> None:
        _note_wait(seconds)
        self._pause(seconds)

    def _unless_stopped(self, send: Callable[[], Reply]) -> Reply:
        """A read from a socket cannot be interrupted, so a stop leaves it behind in a thread."""
        outcome = in_background(send)
        activity = current_activity()
        activity.asked_at, activity.wait = clock.now(), None
        while not futures.wait([outcome], _HEED_STOP_SECONDS).done:
            self._pause(0)
        activity.asked_at = None
        return outcome.result()

    def _send(
        self, method: str, path: str, headers: Mapping[str, str], options: dict[str, Any]
    ) -> Reply:
        deadline = time.monotonic() + LONGEST_REPLY_SECONDS
        content = bytearray()
        try:
            with self._http.stream(method, self._host + path, headers=headers, **options) as reply:
                for chunk in reply.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        size = MAX_REPLY_BYTES // 2**20
                        raise TooBigError("The platform's reply is over {size} MB.", size=size)
                    if time.monotonic() > deadline:
                        raise PassingError("The platform took too long over one reply.")
        except (httpx2.LocalProtocolError, httpx2.InvalidURL, UnicodeEncodeError):
            # These quote the header at fault, in a spelling that the mask does not know.
            advice = t(
                "No call can be built. "
                "Look for stray characters in {credential}, and at the source's address.",
                credential=self._credential,
            )
            raise SourceError(advice) from None
        except httpx2.HTTPError as error:
            kind = MaybeTooBigError if isinstance(error, httpx2.ReadTimeout) else PassingError
            fault = t("{platform} could not be reached", platform=self._platform)
            raise kind(f"{fault}: {_cause_of(error)}") from None
        return Reply(reply.status_code, reply.headers, bytes(content))

    def _check_status(self, reply: Reply, is_json: bool) -> None:
        if reply.status >= 300:
            self._raise_for_status(reply)
        if is_json and reply.json is None:
            fault = t("{platform} sent a reply that is not JSON", platform=self._platform)
            raise PassingError(f"{fault}: {reply.excerpt}")

    def _raise_for_status(self, reply: Reply) -> NoReturn:
        said = f"HTTP {reply.status}: {reply.excerpt}"
        answer = t("{platform} answered {reply}", platform=self._platform, reply=said)
        if reply.status == 429:
            raise ThrottledError(answer, block=self._rate_seconds)
        if reply.status == 504:
            raise MaybeTooBigError(answer)
        if reply.status == 408 or reply.status >= 500:
            raise PassingError(answer)
        if reply.status in (401, 403):
            advice = t("Check that it is right, has not expired and may read this account.")
            raise self.refused(advice, f"({said})")
        if reply.status in (400, 404, 405, 410, 422):
            raise UnavailableError(answer, reply.status)
        raise SourceError(answer)

    def _wait_before_retry(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        stated = getattr(error, "wait", None) or 0
        first = 1.0
        if isinstance(error, ThrottledError) and not stated and self._tries > 1:
            first = max(first, error.block / (2 ** (self._tries - 1) - 1))
        wait = max(self.scaled(first) * 2.0 ** (state.attempt_number - 1) * uniform(1, 1.5), stated)
        if state.attempt_number < self._tries:
            log.warning("retrying", seconds=round(wait, 2), reason=str(error))
            is_limit = isinstance(error, ThrottledError)
            _note_wait(wait, None if is_limit else mask(str(error)))
        return wait


def _cause_of(error: httpx2.HTTPError) -> str:
    detail = mask(str(error)) or type(error).__name__
    if isinstance(error, httpx2.TimeoutException):
        return t("it did not answer in time ({detail}).", detail=detail)
    if isinstance(error, httpx2.ConnectError):
        return t("no connection could be made ({detail}).", detail=detail)
    return t("the connection broke off ({detail}).", detail=detail)


def _note_wait(seconds: float, fault: str | None = None) -> None:
    current_activity().wait = Wait(clock.now() + timedelta(seconds=seconds), fault)


def _is_worth_waiting(error: BaseException) -> bool:
    return isinstance(error, PassingError) and (error.wait or 0) <= LONGEST_WAIT_SECONDS
