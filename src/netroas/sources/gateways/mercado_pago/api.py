"""Mercado Pago: payments, searched by the time of their last change."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal

from netroas import clock
from netroas.errors import PassingError, SourceError
from netroas.normalise.values import (
    currency,
    moment,
    money,
    required,
    text,
    tracking_in,
    translated,
)
from netroas.records import Method, Payment, Status
from netroas.sources.base import Account, ApiSource, Json, Raw, Settings, Window
from netroas.sources.gateways.common import (
    OVERRUN,
    TEST_MODE,
    ZERO,
    in_utc,
    method_of,
    read_reference,
)
from netroas.sources.http.client import Client, UnavailableError
from netroas.sources.http.paging import rows_in
from netroas.sources.http.payloads import dig, key_of, time_if_any, word

HISTORY = timedelta(days=364)  # the search covers 12 months, and this many are whole days
MAX_OFFSET = 10_000
SECOND = timedelta(seconds=1)

SALES = ("regular_payment", "recurring_payment", "pos_payment")
STATUSES: dict[str, Status] = {
    "pending": "pending",
    "in_process": "pending",
    "authorized": "pending",
    "rejected": "failed",
    "cancelled": "failed",
    "approved": "paid",
    "in_mediation": "disputed",
    "refunded": "refunded",
    "charged_back": "charged_back",
}
# The status stays `charged_back` whoever wins.
CHARGEBACK_OUTCOMES: dict[str, Status] = {
    "in_process": "disputed",
    "settled": "charged_back",
    "reimbursed": "paid",
}
METHODS: dict[str, Method] = {
    "credit_card": "card",
    "debit_card": "card",
    "prepaid_card": "card",
    "bank_transfer": "pix",
    "pix": "pix",
    "ticket": "boleto",
}


class MercadoPagoSettings(Settings, kw_only=True, frozen=True):
    token_env: str = "MP_TOKEN"


class MercadoPago(ApiSource[MercadoPagoSettings]):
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
            credential=f"the access token in {self.settings.token_env}",
            headers=lambda: {"Authorization": f"Bearer {token}"},
        )
        try:
            self._seller = word(self._client.get("/users/me"), "id")
        except UnavailableError:
            self._seller = None
            self.warn("Mercado Pago did not name the account, so its purchases may count as sales.")
        first_day = clock.today(self.zone) - HISTORY
        self._earliest = clock.start_of(first_day, self.zone)
        return Account(id=self._seller, history_from=first_day)

    def extract(self, window: Window) -> Iterator[Raw]:
        previous: dict[str, Json] = {}
        for place, rows in self._scan(max(window.start, self._earliest), window.end + OVERRUN):
            page = {key_of(row): row for row in rows}
            for key, row in page.items():
                if row.get("live_mode") is False:
                    self.warn(TEST_MODE)
                if row != previous.get(key) and not self._is_own_purchase(row):
                    yield Raw(key, row, place)
            previous = page

    def _scan(self, begin: datetime, end: datetime) -> Iterator[tuple[str, list[Json]]]:
        """Each page begins at the last time seen: an offset would skip a row when another moves."""
        while begin <= end:
            rows, total = self._search(begin, end, "date_last_updated")
            yield _spelled(begin), rows
            if len({key_of(row) for row in rows}) >= total:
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

    def _scan_by_offset(self, begin: datetime, end: datetime) -> Iterator[tuple[str, list[Json]]]:
        offset = expected = 0
        previous: list[Json] = []
        while True:
            rows, total = self._search(begin, end, "id", offset)
            yield f"{_spelled(begin)}+{offset}", rows
            if total < expected:  # rows have left, and unread ones slid back into their places
                offset, previous = max(0, offset - (expected - total)), []
            elif offset + len(rows) >= total and total < MAX_OFFSET:
                return
            elif total >= MAX_OFFSET or not rows or rows == previous:
                raise SourceError(
                    f"Mercado Pago counts {total:,} payments changed at {_spelled(begin)}, and its "
                    "search does not give them all. Import its sales report for those days, and "
                    "set `since` after them."
                )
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
        match row:
            case {"collector_id": int(seller) | str(seller)} | {"collector": {"id": seller}}:
                return self._seller not in (None, text(seller))
        return False

    def normalise(self, payload: Json) -> list[Payment]:
        get = payload.get
        if get("live_mode") is False or (get("operation_type") or SALES[0]) not in SALES:
            return []
        status = translated(get("status"), STATUSES)
        if status == "charged_back":
            status = translated(get("status_detail"), CHARGEBACK_OUTCOMES, "chargeback outcome")
        amount = required(money(get("transaction_amount")), "amount")
        refunded = money(get("transaction_amount_refunded"))
        if status == "refunded":
            refunded = refunded or amount
        order_id, tracking = read_reference(text(get("external_reference")))
        payment = Payment(
            payment_id=required(text(get("id")), "payment id"),
            order_id=order_id,
            status=status,
            method=method_of(text(get("payment_type_id")), METHODS),
            created_at=required(moment(get("date_created")), "creation time"),
            updated_at=moment(get("date_last_updated")),
            paid_at=moment(get("date_approved")),
            refunded_at=_refund_time(get("refunds") or []) if refunded else None,
            currency=currency(get("currency_id")),
            amount=amount,
            refunded_amount=refunded,
            chargeback_amount=amount - (refunded or ZERO) if status == "charged_back" else ZERO,
            fee=_sellers_fee(get("fee_details")),
            customer=text((get("payer") or {}).get("email")),
            **(tracking_in(get("metadata")) or tracking),
        )
        return [payment]


def _sellers_fee(fees: list[Json] | None) -> Decimal | None:
    if fees is None:
        return None
    amounts = (money(fee.get("amount")) for fee in fees if fee.get("fee_payer") == "collector")
    return sum(filter(None, amounts), ZERO)


def _refund_time(refunds: list[Json]) -> datetime | None:
    times = (
        moment(each.get("date_created")) for each in refunds if each.get("status") != "rejected"
    )
    return max(filter(None, times), default=None)


def _spelled(time: datetime) -> str:
    return in_utc(time, "milliseconds")
