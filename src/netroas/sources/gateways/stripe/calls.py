"""Stripe's lists and single objects, and what its refusals mean."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from netroas.sources.base import Json, Source
from netroas.sources.gateways.common import (
    credential_in,
)
from netroas.sources.gateways.stripe.objects import id_of, object_of
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.support.errors import PassingError, SourceError
from netroas.support.translation import t

API_VERSION = "2026-12-16.endive"


class NotPermittedError(SourceError):
    """The key is good, but restricted to other things."""


class Calls:
    def __init__(self, source: Source[Any], token_env: str) -> None:
        key = source.context.secrets[token_env]
        self._token_env = token_env
        self._client = Client(
            source,
            "Stripe",
            "https://api.stripe.com",
            credential=credential_in(token_env),
            headers=lambda: {"Authorization": f"Bearer {key}", "Stripe-Version": API_VERSION},
            check_reply=self._check_reply,
        )

    def each(self, name: str, query: Json) -> Iterator[Json]:
        def fetch(after: str | None) -> Any:
            cursor = {"starting_after": after} if after else {}
            return self._client.get(f"/v1/{name}", {"limit": 100, **query, **cursor})

        def following(page: Json, after: str | None) -> str | None:
            last = next(filter(None, map(id_of, reversed(page["data"]))), after or "")
            return last if page.get("has_more") else None

        return (row for _, row in listed(fetch, following, rows="data"))

    def each_if_any(self, name: str, query: Json) -> Iterator[Json]:
        has_begun = False
        try:
            for row in self.each(name, query):
                has_begun = True
                yield row
        except UnavailableError as error:
            if has_begun or error.status != 404:
                raise

    def one(self, name: str, object_id: str, query: Json) -> Json:
        try:
            return object_of(self._client.get(f"/v1/{name}/{quote(object_id, safe='')}", query))
        except UnavailableError:
            return {"id": object_id}  # for `normalise` to reject, so that the feed moves on

    def _check_reply(self, reply: Reply) -> None:
        if reply.status < 400:
            return
        should_retry = reply.headers.get("stripe-should-retry")
        answer = t("Stripe answered HTTP {status}: {said}", status=reply.status, said=reply.excerpt)
        if should_retry == "true":
            raise PassingError(answer)
        if should_retry == "false" and reply.status >= 500:
            raise SourceError(answer)
        if reply.status == 403:
            advice = t("Give the key in {variable} read access.", variable=self._token_env)
            raise NotPermittedError(f"{advice} {answer}")
