"""Hotmart: asked once per status, since it lists only approved sales unless told otherwise."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from netroas.errors import BadRecordError, PassingError, SourceError
from netroas.normalise.values import count, currency, epoch, money, required, translated
from netroas.records import Method, Payment, Status
from netroas.sources.base import Account, ApiSource, Json, Raw, Settings, Window
from netroas.sources.gateways import rescan
from netroas.sources.gateways.common import ZERO, method_of
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, entries, key_of, word
from netroas.sources.http.tokens import RenewingToken, basic

# Asked for in this order, so that a sale that moves on mid-scan is met again further down.
STATUSES: dict[str, Status] = {
    **dict.fromkeys(("STARTED", "PRE_ORDER", "WAITING_PAYMENT", "PRINTED_BILLET"), "pending"),
    **dict.fromkeys(("PROCESSING_TRANSACTION", "UNDER_ANALISYS", "OVERDUE"), "pending"),
    **dict.fromkeys(("NO_FUNDS", "BLOCKED", "EXPIRED", "CANCELLED"), "failed"),
    **dict.fromkeys(("APPROVED", "COMPLETE"), "paid"),
    "PROTESTED": "disputed",
    "PARTIALLY_REFUNDED": "paid",
    "REFUNDED": "refunded",
    "CHARGEBACK": "charged_back",
}
LATE_STATUSES = ("PROTESTED", "PARTIALLY_REFUNDED", "REFUNDED", "CHARGEBACK")
METHODS: dict[str, Method] = {
    **dict.fromkeys(("CREDIT_CARD", "GOOGLE_PAY", "SAMSUNG_PAY", "APPLE_PAY"), "card"),
    **dict.fromkeys(("BILLET", "FINANCED_BILLET"), "boleto"),
    "PIX": "pix",
}
OVERLAP = timedelta(minutes=1)


class _SlowQueryError(PassingError):
    """Hotmart ends a query that takes over 30 seconds, with HTTP 502."""


class HotmartSettings(Settings, kw_only=True, frozen=True):
    client_id_env: str = "HOTMART_CLIENT_ID"
    client_secret_env: str = "HOTMART_CLIENT_SECRET"


class Hotmart(ApiSource[HotmartSettings]):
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
        credential = f"the credentials in {' and '.join(names)}"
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
            judge=self._judge,
            rate=(480, 60),
        )
        self._days_a_query = self.window_days
        self._partly_refunded: set[str] = set()
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        yield from self._sales(window, STATUSES)
        if before := rescan.older(self, window, self.settings.sweep):
            yield from self._sales(before, LATE_STATUSES)

    def normalise(self, payload: Json) -> Iterator[Payment]:
        sale = payload.get("purchase")
        code = required(word(sale, "transaction"), "transaction code")
        status = translated(word(sale, "status"), STATUSES)
        shares = entries(payload, "commissions")
        affiliates = (word(one, "user.name") for one in shares if dig(one, "source") == "AFFILIATE")
        yield Payment(
            payment_id=code,
            order_id=code,
            status=status,
            method=method_of(word(sale, "payment.type"), METHODS),
            created_at=required(_time(sale, "order_date"), "order date"),
            paid_at=_time(sale, "approved_date"),
            customer=word(payload, "buyer.email") or word(payload, "buyer.ucode"),
            product=word(payload, "product.name"),
            # Only the export tells a bump from a main order.
            kind="renewal" if (count(dig(sale, "recurrency_number")) or 1) > 1 else None,
            affiliate=next(affiliates, None),
            src=word(sale, "tracking.source"),
            sck=word(sale, "tracking.source_sck"),
            xcod=word(sale, "tracking.external_code"),
            **(_takings(payload, shares) if _is_producer(sale) else _earnings(sale, shares)),
        )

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
                if rescan.is_too_old(self, window, _time(sale, "order_date")):
                    continue
            if code and not (_is_unpaid(sale) and _is_producer(sale)):
                if splits is None:
                    splits = self._details("commissions", "commissions", query)
                if splits and code not in splits:  # its status changed between the two lists
                    splits |= self._details("commissions", "commissions", only_it)
                item = {**item, "commissions": splits.get(code)}
            if code and _may_hide_interest(sale):
                prices = self._details("price/details", "base", only_it)
                item = {**item, "base_price": prices.get(code)}
            if code and word(sale, "status") == "PARTIALLY_REFUNDED":
                self._warn_of_partial_refund(code)
            yield Raw(key_of(item, "purchase.transaction"), item, page=f"{status} {page}")

    def _details(self, path: str, field: str, query: Json) -> dict[str | None, Any]:
        try:
            return {word(one, "transaction"): one.get(field) for _, one in self._list(path, query)}
        except UnavailableError:
            self.warn(f"Hotmart did not give the sales' {path}, so profit may be too high.")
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

    def _judge(self, reply: Reply) -> None:
        self._token.judge(reply)
        if reply.status == 502:
            raise _SlowQueryError(f"Hotmart answered HTTP 502: {reply.excerpt}")

    def _warn_of_partial_refund(self, code: str) -> None:
        opening = "Hotmart does not say how much of a partly refunded sale went back"
        self._partly_refunded.add(code)
        self.warnings[:] = [other for other in self.warnings if not other.startswith(opening)]
        self.warnings.append(
            f"{opening}, so each counts in full until you import its refunded_amount "
            f"({len(self._partly_refunded)} found, such as {min(self._partly_refunded)})."
        )


def _sign_in(gate: Client, client_id: str, secret: str) -> Any:
    """The documented form puts the secret in the URL, which proxies log. So that is tried last."""
    path, grant = "/security/oauth/token", {"grant_type": "client_credentials"}
    try:
        return gate.post(path, data=grant)
    except PassingError:
        raise
    except SourceError:
        return gate.post(path, params={**grant, "client_id": client_id, "client_secret": secret})


def _takings(payload: Json, shares: list[Any]) -> Json:
    """A producer's money: the price without the buyer's interest, and what others take of it."""
    sale = payload["purchase"]
    price_currency = currency(word(sale, "price.currency_code"))
    amount = required(money(dig(sale, "price.value")), "price")
    if _has_base(sale):
        amount = money(dig(sale, "hotmart_fee.base")) or amount
    elif currency(word(payload, "base_price.currency_code")) == price_currency:
        amount = money(dig(payload, "base_price.value")) or amount
    partners = [one for one in shares if dig(one, "source") not in ("PRODUCER", "MARKETPLACE")]
    commission, commission_currency = _total(partners)
    return {
        "amount": amount,
        "currency": price_currency,
        "fee": money(dig(sale, "hotmart_fee.total")),
        "fee_currency": currency(word(sale, "hotmart_fee.currency_code")),
        "commission": commission if shares else None,
        "commission_currency": commission_currency,
    }


def _earnings(sale: Any, shares: list[Any]) -> Json:
    """An affiliate's or co-producer's money: its own commission, from which nothing is taken."""
    role = word(sale, "commission_as")
    own = [one for one in shares if dig(one, "source") == role]
    if len(own) > 1:
        raise BadRecordError(f"Hotmart does not say which {role} of the sale is this account")
    if not own and not _is_unpaid(sale):
        raise BadRecordError(f"the sale lists no commission for this account, its {role}")
    amount, code = _total(own)
    code = code or currency(word(sale, "price.currency_code"))
    return {"amount": amount, "currency": code, "fee": ZERO, "commission": ZERO}


def _total(shares: list[Any]) -> tuple[Decimal, str | None]:
    codes = {
        currency(word(one, "commission.currency_value") or word(one, "commission.currency_code"))
        for one in shares
    }
    if len(codes) > 1:
        raise BadRecordError("the commissions are in several currencies")
    values = (required(money(dig(one, "commission.value")), "commission") for one in shares)
    return sum(values, ZERO), next(iter(codes), None)


def _is_producer(sale: Any) -> bool:
    return word(sale, "commission_as") in ("PRODUCER", None)


def _is_unpaid(sale: Any) -> bool:
    return STATUSES.get(word(sale, "status") or "") in ("pending", "failed")


def _has_base(sale: Any) -> bool:
    """Whether the fee's base, which leaves interest out, is there in the price's currency."""
    currencies = (word(sale, "price.currency_code"), None)
    is_alike = word(sale, "hotmart_fee.currency_code") in currencies
    return is_alike and bool(dig(sale, "hotmart_fee.base"))


def _may_hide_interest(sale: Any) -> bool:
    is_split = word(sale, "payment.installments_number") not in (None, "0", "1")
    return is_split and _is_producer(sale) and not _has_base(sale) and not _is_unpaid(sale)


def _time(sale: Any, name: str) -> datetime | None:
    try:
        return epoch(dig(sale, name), per_second=1000)
    except (TypeError, ValueError, OverflowError, OSError):
        raise BadRecordError(f"{dig(sale, name)!r} is not a time") from None


def _milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)
