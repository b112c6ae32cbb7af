"""Mercado Pago: payments, searched by the time of their last change."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from netroas.records import LeftOut, Payment
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways.common import (
    OVERRUN,
    credential_in,
    in_test_mode,
    in_utc,
    money_at,
    not_in_account,
    too_many,
)
from netroas.sources.gateways.mercado_pago.payment import is_plain_pix, payment_of, why_no_sale
from netroas.sources.gateways.mercado_pago.webhook import MercadoPagoWebhook
from netroas.sources.http.client import Client, UnavailableError
from netroas.sources.http.paging import rows_in
from netroas.sources.http.payloads import dig, key_of, time_if_any, word
from netroas.sources.tables.doubts import Doubt
from netroas.sources.webhooks import WebhookSettings
from netroas.support import clock
from netroas.support.errors import BadRecordError, PassingError
from netroas.support.translation import t

HISTORY = timedelta(days=364)  # the search covers 12 months, and this many are whole days
MAX_OFFSET = 10_000
SECOND = timedelta(seconds=1)

_Page = dict[str, Json]


class MercadoPagoSettings(WebhookSettings, kw_only=True, frozen=True):
    token_env: str = "MP_TOKEN"


class MercadoPago(MercadoPagoWebhook[MercadoPagoSettings], ApiSource[MercadoPagoSettings]):
    settings_type = MercadoPagoSettings
    finds_changes = "updated"
    example = """\
token_env = "MP_TOKEN"  # the variable that holds the production access token
# orders_from = "shop"  # when external_reference names the orders of another source
"""

    def connect(self) -> Account:
        token = self.context.secrets[self.settings.token_env]
        self._client = Client(
            self,
            "Mercado Pago",
            "https://api.mercadopago.com",
            credential=credential_in(self.settings.token_env),
            headers=lambda: {"Authorization": f"Bearer {token}"},
        )
        try:
            self._seller = word(self._client.get("/users/me"), "id")
        except UnavailableError:
            self._seller = None
            self.warn("Mercado Pago did not name the account, so its purchases may count as sales.")
        # Some sellers are paid that way, so they are told the run's whole sum.
        reason = t(
            "Plain Pix transfers to the account's key were left out. "
            "If they are sales, import them as a payments file."
        )
        self._plain_pix = Doubt(self.warnings, reason)
        first_day = clock.today(self.zone) - HISTORY
        self._earliest = clock.start_of(first_day, self.zone)
        return Account(id=self._seller, history_from=first_day)

    def extract(self, window: Window) -> Iterator[Raw | LeftOut]:
        previous: _Page = {}
        for place, page in self._scan(max(window.start, self._earliest), window.end + OVERRUN):
            for key, row in page.items():
                if row != previous.get(key):
                    yield self._raw(key, row, place)
            previous = page

    def fetch(self, payment_id: str) -> Raw | LeftOut:
        try:
            row = self._client.get(f"/v1/payments/{payment_id}")
        except UnavailableError:
            return not_in_account(payment_id)
        return self._raw(key_of(row), row)

    def _raw(self, key: str, row: Json, place: str = "") -> Raw | LeftOut:
        if self._is_own_purchase(row):
            return LeftOut(key, t("a purchase by this account"))
        if row.get("live_mode") is False:
            self.warn(in_test_mode())
        elif is_plain_pix(row) and row.get("status") == "approved":
            with suppress(BadRecordError):
                self._plain_pix.add((key, money_at(row, "transaction_amount"), "BRL"))
        return Raw(key, row, place)

    def _scan(self, begin: datetime, end: datetime) -> Iterator[tuple[str, _Page]]:
        """Each page begins at the last time seen: an offset would skip a row when another moves."""
        while begin <= end:
            rows, total = self._search(begin, end, "date_last_updated")
            page = _by_key(rows)
            yield _spelled(begin), page
            if len(page) >= total:
                return
            times = filter(None, (time_if_any(row, "date_last_updated") for row in reversed(rows)))
            last = next((time for time in times if begin - SECOND <= time <= end), None)
            if last and last > begin:
                begin = last
                continue
            # The page did not move time on, so only an offset gets past it.
            until = begin.replace(microsecond=0) + SECOND if last else end + SECOND
            yield from self._scan_by_offset(begin, until)
            begin = until

    def _scan_by_offset(self, begin: datetime, end: datetime) -> Iterator[tuple[str, _Page]]:
        offset = expected = 0
        previous: list[Json] = []
        while True:
            rows, total = self._search(begin, end, "id", offset)
            yield f"{_spelled(begin)}+{offset}", _by_key(rows)
            if total < expected:  # rows have left, and unread ones slid back into their places
                offset, previous = max(0, offset - (expected - total)), []
            elif offset + len(rows) >= total and total < MAX_OFFSET:
                return
            elif total >= MAX_OFFSET or not rows or rows == previous:
                raise too_many("Mercado Pago", total, begin)
            else:
                offset, previous = offset + len(rows), rows
            expected = total

    def _search(
        self, begin: datetime, end: datetime, sort: str, offset: int = 0
    ) -> tuple[list[Json], int]:
        """One page, which may be shorter than asked, and how many payments match in all."""
        query = {
            "range": "date_last_updated",
            "begin_date": _spelled(begin - timedelta(milliseconds=1)),  # inclusive or not
            "end_date": _spelled(end),
            "sort": sort,
            "criteria": "asc",
            "limit": 100,
            "offset": offset,
        }
        page = self._client.get("/v1/payments/search", query)
        if not isinstance(total := dig(page, "paging.total"), int):
            raise PassingError("Mercado Pago sent a page without its count. Sync again.")
        return rows_in(page, "results"), total

    def _is_own_purchase(self, row: Json) -> bool:
        seller = word(row, "collector_id") or word(row, "collector.id")
        return bool(seller) and self._seller not in (None, seller)

    def normalise(self, payload: Json) -> list[Payment | LeftOut]:
        if reason := why_no_sale(payload):
            return [LeftOut(key_of(payload), reason)]
        return [payment_of(payload, has_shop=self.settings.orders_from is not None)]


def _by_key(rows: list[Json]) -> _Page:
    return {key_of(row): row for row in rows}


def _spelled(time: datetime) -> str:
    return in_utc(time, "milliseconds")
