"""Hotmart: asked once per status, since it lists only approved sales unless told otherwise."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from netroas.records import Payment
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.common import (
    credential_in,
)
from netroas.sources.gateways.hotmart.payment import (
    STATUSES,
    is_producer,
    is_unpaid,
    may_hide_interest,
    payment_of,
    time_of,
)
from netroas.sources.gateways.hotmart.webhook import HotmartWebhook
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, key_of, word
from netroas.sources.http.tokens import RenewingToken, basic
from netroas.sources.webhooks import WebhookSettings
from netroas.support.errors import BadRecordError, PassingError, SourceError
from netroas.support.translation import t

LATE_STATUSES = ("PROTESTED", "PARTIALLY_REFUNDED", "REFUNDED", "CHARGEBACK")
OVERLAP = timedelta(minutes=1)


class _SlowQueryError(PassingError):
    """Hotmart ends a query that takes over 30 seconds, with HTTP 502."""


class HotmartSettings(WebhookSettings, kw_only=True, frozen=True):
    client_id_env: str = "HOTMART_CLIENT_ID"
    client_secret_env: str = "HOTMART_CLIENT_SECRET"


class Hotmart(HotmartWebhook[HotmartSettings], ApiSource[HotmartSettings]):
    settings_type = HotmartSettings
    finds_changes = "created"
    example = """\
# Hotmart: Tools > Developer credentials. These name the variables that hold them.
client_id_env = "HOTMART_CLIENT_ID"
client_secret_env = "HOTMART_CLIENT_SECRET"
"""

    def connect(self) -> Account:
        names = self.settings.client_id_env, self.settings.client_secret_env
        client_id, secret = (self.context.secrets[name] for name in names)
        credential = credential_in(*names)
        gate = Client(
            self,
            "Hotmart",
            "https://api-sec-vlc.hotmart.com",
            credential=credential,
            headers=lambda: basic(client_id, secret),
        )
        self._token = RenewingToken(lambda: _sign_in(gate, client_id, secret), credential)
        self._client = Client(
            self,
            "Hotmart",
            "https://developers.hotmart.com",
            credential=credential,
            headers=self._token.bearer,
            check_reply=self._check_reply,
            rate=(480, 60),
        )
        self._days_a_query = self.window_days
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        yield from self._sales(window, STATUSES)
        if before := rescan.older(self, window, self.settings.sweep):
            yield from self._sales(before, LATE_STATUSES)

    def normalise(self, payload: Json) -> Iterator[Payment]:
        yield payment_of(payload)

    def _sales(self, window: Window, statuses: Iterable[str]) -> Iterator[Raw]:
        for start, end in rescan.stretches(window, self._days_a_query):
            dates = {"start_date": _milliseconds(start - OVERLAP), "end_date": _milliseconds(end)}
            try:
                for status in statuses:
                    yield from self._with_status(window, dates, status)
            except _SlowQueryError:
                self._days_a_query = min(self._days_a_query, (end - start).days) // 2
                if not self._days_a_query:
                    raise
                yield from self._sales(Window(start, window.end, window.zone), statuses)
                return

    def _with_status(self, window: Window, dates: Json, status: str) -> Iterator[Raw]:
        query = {**dates, "transaction_status": status}
        splits: dict[str | None, Any] | None = None
        for page, item in self._list("history", query):
            sale, code = item.get("purchase"), word(item, "purchase.transaction")
            only_it = {**dates, "transaction": code}
            with suppress(BadRecordError):
                if rescan.is_too_old(self, window, time_of(sale, "order_date")):
                    continue
            if code and not (is_unpaid(sale) and is_producer(sale)):
                if splits is None:
                    splits = self._details("commissions", "commissions", query)
                if splits and code not in splits:  # its status changed between the two lists
                    splits |= self._details("commissions", "commissions", only_it)
                item = {**item, "commissions": splits.get(code)}
            if code and may_hide_interest(sale):
                prices = self._details("price/details", "base", only_it)
                item = {**item, "base_price": prices.get(code)}
            if code and word(sale, "status") == "PARTIALLY_REFUNDED":
                with suppress(BadRecordError):
                    payment = payment_of(item)
                    self._partly_refunded.add((code, payment.amount, payment.currency))
            yield Raw(key_of(item, "purchase.transaction"), item, page=f"{status} {page}")

    def _details(self, path: str, field: str, query: Json) -> dict[str | None, Any]:
        try:
            return {word(one, "transaction"): one.get(field) for _, one in self._list(path, query)}
        except UnavailableError:
            self.warn(
                "Hotmart did not give the sales' {path}, so profit may be too high.", path=path
            )
            return {}

    def _list(self, path: str, query: Json) -> Iterator[tuple[int, Json]]:
        def fetch(token: str | None) -> Any:
            paging = {"max_results": 500, **({"page_token": token} if token else {})}
            page = self._client.get(f"/payments/api/v1/sales/{path}", query | paging)
            has_no_items = dig(page, "page_info") is not None and not page.get("items")
            return page | {"items": []} if has_no_items else page

        return listed(
            fetch,
            lambda page, _: word(page, "page_info.next_page_token"),
            rows="items",
            total="page_info.total_results",
        )

    def _check_reply(self, reply: Reply) -> None:
        self._token.check_reply(reply)
        if reply.status == 502:
            raise _SlowQueryError(t("Hotmart answered HTTP 502: {reply}", reply=reply.excerpt))


def _sign_in(gate: Client, client_id: str, secret: str) -> Any:
    """The documented form puts the secret in the URL, which proxies log. So that is tried last."""
    path, grant = "/security/oauth/token", {"grant_type": "client_credentials"}
    try:
        return gate.post(path, data=grant)
    except PassingError:
        raise
    except SourceError:
        return gate.post(path, params={**grant, "client_id": client_id, "client_secret": secret})


def _milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)
