"""The statement's lines as the read model has them now, on either basis."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal, localcontext

from netroas.reports.scope import Scope
from netroas.support import clock
from netroas.support.money import EXACT, cents
from netroas.warehouse.closings import DECIMALS, Entry
from netroas.warehouse.engines.base import Row

RETURNS = {"refund": "refunds", "chargeback": "chargebacks"}
SALE_COSTS = ("fees", "taxes", "product_cost", "shipping_cost")
AD_COSTS = ("spend", "ad_tax")
# What `profit` is made of. All but the first are taken off.
PROFIT_LINES = ("gross_revenue", *RETURNS.values(), *SALE_COSTS, *AD_COSTS)
# By event, the money whose day no source told. It is frozen with its month, as the lines are.
GUESSED = {event: f"guessed_{event}" for event in ("payment", *RETURNS)}


def sums(scope: Scope, basis: str, first: date, last: date, *, itemised: bool = False) -> list[Row]:
    """Exact, by day and source. A row lacks the lines that it has no part in."""
    asked = {"first_day": first, "last_day": last, "itemised": itemised}
    read = scope.payment_rows if itemised else scope.rows
    rows = read(__file__, "on_sale_days", **asked, with_sales=basis == "sale")
    if basis == "event":
        zone = scope.config.zone
        start, end = clock.start_of(first, zone), clock.end_of(last, zone)
        events = scope.rows(__file__, "on_event_days", **asked, start_at=start, end_at=end)
        rows += map(_own_part, events)
    return rows


def entries(rows: list[Row]) -> Iterator[Entry]:
    """A missing rate is a line too, so that it follows the money that it makes unknown."""
    step = Decimal(1).scaleb(-DECIMALS)
    for row in rows:
        for line in (*PROFIT_LINES, "profit", "lacks_rate", *GUESSED.values()):
            if amount := row.get(line):
                yield Entry(row["day"], line, row["source"], EXACT.quantize(Decimal(amount), step))


def payments_behind(scope: Scope, basis: str, month: date, line: str) -> list[Row]:
    """Those that have a part in a month's line, the largest first."""
    rows = sums(scope, basis, month, clock.end_of_month(month), itemised=True)
    found = [
        row | {"amount": cents(row[line])} for row in rows if row["payment_id"] and row.get(line)
    ]
    return sorted(found, key=lambda row: (-abs(row["amount"]), row["day"], row["payment_id"]))


def _own_part(row: Row) -> Row:
    """What went back, with its tax, leaves the payment's row for a row of its own."""
    line = RETURNS.get(row["event"])
    with localcontext(EXACT):
        returned = row["returned"] or 0
        tax = returned * (row["tax_rate"] or 0)
        if line:
            part = row | {line: returned, "taxes": -tax, "profit": tax - returned}
        else:
            part = row | {"taxes": row["taxes"] + tax, "profit": row["profit"] + returned - tax}
    if row["is_guessed"]:
        part[GUESSED[row["event"]]] = part[line or "gross_revenue"]
    return part
