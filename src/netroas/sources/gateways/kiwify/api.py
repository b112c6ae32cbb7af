"""Kiwify: at most 90 days and 100 pages a query, with an update filter inside those."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from netroas import clock
from netroas.errors import SourceError
from netroas.normalise.values import currency, moment, required, tracking_in, translated
from netroas.records import Method, OrderKind, Payment, Status
from netroas.sources.base import Account, ApiSource, Json, Raw, Settings, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.common import ZERO, cents, in_utc, method_of
from netroas.sources.http.client import Client
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, entries, key_of, mapping, time_if_any, word
from netroas.sources.http.tokens import RenewingToken

HOST = "https://public-api.kiwify.com"
STATUSES: dict[str, Status] = {
    **dict.fromkeys(("waiting_payment", "pending", "processing", "authorized"), "pending"),
    **dict.fromkeys(("paid", "approved"), "paid"),
    **dict.fromkeys(("refund_requested", "pending_refund"), "disputed"),
    "refused": "failed",
    "refunded": "refunded",
    "chargedback": "charged_back",
}
METHODS: dict[str, Method] = {"credit_card": "card", "pix": "pix", "boleto": "boleto"}
KINDS: dict[str, OrderKind] = {"bump": "bump", "order_bump": "bump", "upsell": "upsell"}
# No status says that a Pix or boleto has expired.
UNPAID_FOR = {"pix": timedelta(days=7), "boleto": timedelta(days=14)}
LAST_PAGE = 100
# Kiwify states neither the zone of a query's dates nor whether the last is included.
PADDING = timedelta(days=1)


class KiwifySettings(Settings, kw_only=True, frozen=True):
    account: str | int
    client_id_env: str = "KIWIFY_CLIENT_ID"
    client_secret_env: str = "KIWIFY_CLIENT_SECRET"

    def __post_init__(self) -> None:
        if not str(self.account).strip():
            raise ValueError("account is empty. Copy the account_id from Apps > API in Kiwify")


class Kiwify(ApiSource[KiwifySettings]):
    settings_type = KiwifySettings
    finds_changes = "created"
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
        account = str(self.settings.account).strip()
        credential = f"the credentials in {' and '.join(names)}"
        gate = Client(self, "Kiwify", HOST, credential=credential)
        token = RenewingToken(lambda: gate.post("/v1/oauth/token", data=form), credential)
        self._client = Client(
            self,
            "Kiwify",
            HOST,
            credential=f"{credential} for the account {account}",
            headers=lambda: {**token.bearer(), "x-kiwify-account-id": account},
            judge=token.judge,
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
        sale_id = required(word(payload, "id"), "sale's id")
        status = translated(word(payload, "status"), STATUSES)
        is_producer = word(payload, "sale_type") in ("producer", None)
        yield Payment(
            payment_id=sale_id,
            order_id=sale_id,
            # With the same update time, this outranks the pending version by its progress.
            status="failed" if payload.get("aged_out") else status,
            method=method_of(word(payload, "payment_method"), METHODS),
            created_at=required(self._time(payload, "created_at"), "creation time"),
            updated_at=self._time(payload, "updated_at"),
            paid_at=self._time(payload, "approved_date"),
            refunded_at=self._time(payload, "refunded_at") if status == "refunded" else None,
            customer=word(payload, "customer.email") or word(payload, "customer.id"),
            product=word(payload, "product.name"),
            kind=KINDS.get(word(payload, "type") or ""),
            parent_order_id=word(payload, "parent_order_id"),
            affiliate=word(payload, "affiliate_commission.name"),
            **tracking_in(mapping(payload, "tracking")),
            **(_takings(payload) if is_producer else _earnings(payload)),
        )

    def _sales(self, window: Window, filters: Json) -> Iterator[Raw]:
        for start, end in rescan.stretches(window, self.window_days):
            for page, sale in self._list(start - PADDING, end + PADDING, filters):
                created_at = time_if_any(sale, "created_at")
                if not rescan.is_too_old(self, window, created_at):
                    mark = {"aged_out": True} if _has_aged_out(sale, created_at) else {}
                    yield Raw(key_of(sale), sale | mark, page=f"{_day(start)} {page}")

    def _list(
        self, start: datetime, end: datetime, filters: Json, *, is_half: bool = False
    ) -> Iterator[tuple[int, Json]]:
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
            yield from listed(
                lambda number: opened.pop() if opened else fetch(number),
                following,
                rows="data",
                total="pagination.count",
                first=1,
            )
        elif end - start < timedelta(seconds=2):
            raise SourceError(
                f"Kiwify has {total:,} sales at {_instant(start)}, more than one query can list. "
                "Import its export of that day, and set `since` to the day after."
            )
        else:
            middle = start + (end - start) / 2
            yield from self._list(start, middle, filters, is_half=True)
            yield from self._list(middle, end, filters, is_half=True)

    def _time(self, sale: Json, name: str) -> datetime | None:
        return moment(word(sale, name), self.zone)


def _takings(sale: Json) -> Json:
    """A producer's money: the price without the buyer's interest, and what others take of it."""
    payout = _payout_currency(sale)
    amount = required(cents(sale, "payment.product_base_price"), "price")
    code = currency(word(sale, "payment.product_base_currency")) or payout
    charged = cents(sale, "payment.charge_amount")
    if charged is not None and currency(word(sale, "payment.charge_currency")) == code:
        amount = min(amount, charged)  # a coupon
    fee = cents(sale, "payment.fee")
    fee_currency = currency(word(sale, "payment.fee_currency")) or payout

    partners = entries(sale, "revenue_partners")
    shares = [cents(partner, "net_amount_split") for partner in partners]
    shares.append(cents(sale, "affiliate_commission.amount"))
    commission = sum(filter(None, shares), ZERO) if any(shares) else None
    # The list may not name those who share a sale, but the account's own share gives them away.
    if (net := _net(sale)) and fee is not None and code == fee_currency == payout:
        commission = max(commission or ZERO, amount - fee - net)
    return {
        "amount": amount,
        "currency": code,
        "fee": fee,
        "fee_currency": fee_currency,
        "commission": commission,
        "commission_currency": payout if commission else None,
    }


def _earnings(sale: Json) -> Json:
    """An affiliate's or co-producer's money: its own share, from which nothing is taken."""
    amount, code = required(_net(sale), "net amount"), _payout_currency(sale)
    return {"amount": amount, "currency": code, "fee": ZERO, "commission": ZERO}


def _net(sale: Json) -> Decimal | None:
    net = cents(sale, "net_amount")
    return cents(sale, "payment.net_amount") if net is None else net


def _payout_currency(sale: Json) -> str | None:
    return currency(word(sale, "payment.settlement_currency") or word(sale, "currency"))


def _has_aged_out(sale: Json, created_at: datetime | None) -> bool:
    life = UNPAID_FOR.get(word(sale, "payment_method") or "")
    is_unpaid = STATUSES.get(word(sale, "status") or "") == "pending"
    return bool(is_unpaid and life and created_at and clock.now() - created_at > life)


def _day(time: datetime) -> str:
    return time.astimezone(UTC).date().isoformat()


def _instant(time: datetime) -> str:
    return in_utc(time.replace(microsecond=0), "milliseconds")
