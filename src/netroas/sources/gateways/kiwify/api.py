"""Kiwify: at most 90 days and 100 pages a query, with an update filter inside those."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from netroas.records import Payment
from netroas.records.values import text
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.common import cents, credential_in, in_utc, too_many
from netroas.sources.gateways.kiwify.bumps import Item, bumps_among
from netroas.sources.gateways.kiwify.payment import is_partner, payment_of
from netroas.sources.gateways.kiwify.webhook import KiwifyWebhook
from netroas.sources.http.client import Client
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, key_of, time_if_any, word
from netroas.sources.http.tokens import RenewingToken
from netroas.sources.webhooks import WebhookSettings
from netroas.support.errors import BadRecordError, InvalidValueError
from netroas.support.translation import t

HOST = "https://public-api.kiwify.com"
LAST_PAGE = 100
# Kiwify states neither the zone of a query's dates nor whether the last is included.
PADDING = timedelta(days=1)


class KiwifySettings(WebhookSettings, kw_only=True, frozen=True):
    account: str | int
    client_id_env: str = "KIWIFY_CLIENT_ID"
    client_secret_env: str = "KIWIFY_CLIENT_SECRET"

    def __post_init__(self) -> None:
        if not str(self.account).strip():
            raise InvalidValueError(
                "account is empty. Copy the account_id from Apps > API in Kiwify"
            )


class Kiwify(KiwifyWebhook[KiwifySettings], ApiSource[KiwifySettings]):
    settings_type = KiwifySettings
    finds_changes = "created"
    whole_since_edition = 2  # the marks of bumps
    window_days = 85  # with the padding, under 90
    example = """\
# Kiwify: Apps > API > Create API key, with access to sales.
account = "your account_id"
client_id_env = "KIWIFY_CLIENT_ID"
client_secret_env = "KIWIFY_CLIENT_SECRET"
"""

    def connect(self) -> Account:
        names = self.settings.client_id_env, self.settings.client_secret_env
        client_id, secret = (self.context.secrets[name] for name in names)
        form = {"client_id": client_id, "client_secret": secret}
        self._account = account = str(self.settings.account).strip()
        credential = credential_in(*names)
        gate = Client(self, "Kiwify", HOST, credential=credential)
        token = RenewingToken(lambda: gate.post("/v1/oauth/token", data=form), credential)
        self._client = Client(
            self,
            "Kiwify",
            HOST,
            credential=t(
                "{credential} for the account {account}", credential=credential, account=account
            ),
            headers=lambda: {**token.bearer(), "x-kiwify-account-id": account},
            check_reply=token.check_reply,
            rate=(95, 60),
        )
        return Account(id=account)

    def extract(self, window: Window) -> Iterator[Raw]:
        yield from self._sales(window, {})
        if before := rescan.older(self, window):
            updated = {
                "updated_at_start_date": _day(window.start - PADDING),
                "updated_at_end_date": _day(window.end + PADDING),
            }
            yield from self._sales(before, updated)

    def normalise(self, payload: Json) -> Iterator[Payment]:
        # A source that has left netroas.toml is replayed with no settings of its own.
        account = payload.get("own_account") or text(getattr(self.settings, "account", None))
        yield payment_of(payload, account, self.zone)

    def _sales(self, window: Window, filters: Json) -> Iterator[Raw]:
        for start, end in rescan.stretches(window, self.window_days):
            for sales in self._lists(start - PADDING, end + PADDING, filters):
                by_key = {key_of(sale): sale for _, sale in sales}
                bumps = set(bumps_among(_items(by_key)))
                for page, sale in sales:
                    key = key_of(sale)
                    marks: Json = {"seems_a_bump": True} if key in bumps else {}
                    if is_partner(sale, self._account):
                        marks["own_account"] = self._account
                    if not rescan.is_too_old(self, window, time_if_any(sale, "created_at")):
                        yield Raw(key, sale | marks, page=f"{_day(start)} {page}")

    def _lists(
        self, start: datetime, end: datetime, filters: Json, *, is_half: bool = False
    ) -> Iterator[list[tuple[int, Json]]]:
        """Each query's sales, with their pages' numbers."""
        spell = _instant if is_half else _day
        query = {"start_date": spell(start), "end_date": spell(end), **filters}
        query |= {"view_full_sale_details": "true", "page_size": 100}

        def fetch(number: int) -> Any:
            return self._client.get("/v1/sales", {**query, "page_number": number})

        def following(page: Json, number: int) -> int | None:
            total = dig(page, "pagination.count")
            has_more = not isinstance(total, int) or number * size < total
            return number + 1 if page["data"] and has_more else None

        opened = [fetch(1)]
        rows, total = dig(opened[0], "data"), dig(opened[0], "pagination.count")
        size = min(len(rows), 100) if isinstance(rows, list) else 0
        if not (size and isinstance(total, int) and total > size * LAST_PAGE):
            found = listed(
                lambda number: opened.pop() if opened else fetch(number),
                following,
                rows="data",
                total="pagination.count",
                first=1,
            )
            yield list(found)
        elif end - start < timedelta(seconds=2):
            raise too_many("Kiwify", total, start)
        else:
            middle = start + (end - start) / 2
            yield from self._lists(start, middle, filters, is_half=True)
            yield from self._lists(middle, end, filters, is_half=True)


def _items(sales: dict[str, Json]) -> Iterator[Item[str]]:
    for key, sale in sales.items():
        with suppress(BadRecordError):
            amount, fee = cents(sale, "payment.product_base_price"), cents(sale, "payment.fee")
            email, created_at = word(sale, "customer.email"), time_if_any(sale, "created_at")
            if email and created_at and amount is not None and fee is not None:
                buyer = email.lower(), word(sale, "payment_method")
                yield Item(key, buyer, created_at, amount, fee)


def _day(time: datetime) -> str:
    return time.astimezone(UTC).date().isoformat()


def _instant(time: datetime) -> str:
    return in_utc(time.replace(microsecond=0), "milliseconds")
