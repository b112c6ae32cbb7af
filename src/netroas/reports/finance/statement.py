"""`statement`: from revenue down to operating profit, period by period."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal, localcontext
from typing import Literal, get_args

from typing_extensions import TypedDict

from netroas.reports.declaring import Report
from netroas.reports.finance.cautions import cautions
from netroas.reports.finance.ledger import Ledger
from netroas.reports.finance.live import PROFIT_LINES
from netroas.reports.periods import period_of, periods
from netroas.reports.scope import Body, Scope
from netroas.support.errors import unknown
from netroas.support.money import EXACT, cents
from netroas.warehouse.closings import Entry
from netroas.warehouse.engines.base import Row

Basis = Literal["sale", "event"]
BASES = get_args(Basis)
# The lines that are not worked out from others.
OWN_LINES = (*PROFIT_LINES, "expenses")


class Lines(TypedDict):
    gross_revenue: Decimal
    refunds: Decimal
    chargebacks: Decimal
    net_revenue: Decimal
    fees: Decimal
    taxes: Decimal
    product_cost: Decimal
    shipping_cost: Decimal
    spend: Decimal
    ad_tax: Decimal
    profit: Decimal | None
    expenses: Decimal
    adjustments: Decimal | None
    operating_profit: Decimal | None
    closed: bool


LINES = tuple(line for line in Lines.__annotations__ if line != "closed")


class Named(TypedDict):
    id: str


class Period(Named, Lines):
    pass


class StatementPart(Named):
    """What a source, or an expense of that name, has in a row's line."""

    line: str
    name: str
    amount: Decimal


class AdjustmentOrigin(StatementPart):
    """A part of a row's adjustments: the line of `month` that moved, with its effect on profit."""

    month: str
    closed_at: datetime | None  # null once it is open again, and has taken the amount back


class Behind(TypedDict):
    basis: Basis
    parts: list[StatementPart]
    origins: list[AdjustmentOrigin]


def build(scope: Scope) -> Body:
    basis = scope.query.basis or BASES[0]
    if basis not in BASES:
        raise unknown("--basis", basis, BASES)
    ledger = Ledger(scope, basis, scope.query.first_day, scope.query.last_day)
    days = [*filter(None, scope.stored_days), *ledger.closed, *(e.day for e in ledger.entries)]
    scope.default_to(min(days, default=None), max(days, default=None))
    first, last = scope.first_day, scope.last_day
    is_closed: dict[date, bool] = {}
    if days and first and last:
        own = periods(first, last, scope.by, {entry.day for entry in ledger.entries})
        is_closed = {start: all(map(ledger.is_closed, own[start])) for start in own}
    entered: dict[date, list[Entry]] = {start: [] for start in is_closed}
    for entry in ledger.entries:
        entered[period_of(entry.day, scope.by)].append(entry)
    rows = [
        {"id": start.isoformat(), **lines(entries), "closed": is_closed[start]}
        for start, entries in entered.items()
    ]
    total = {**lines(ledger.entries), "closed": bool(rows) and all(is_closed.values())}
    return Body(rows, total, cautions(scope, ledger), {"basis": basis, **_behind(entered, ledger)})


def lines(entries: Sequence[Entry]) -> Row:
    own: dict[str, Decimal] = defaultdict(Decimal)
    moved: dict[str, Decimal] = defaultdict(Decimal)
    with localcontext(EXACT):
        for entry in entries:
            (moved if entry.origin else own)[entry.line] += entry.amount
        own["net_revenue"] = own["gross_revenue"] - own["refunds"] - own["chargebacks"]
        own["adjustments"] = moved["profit"] - moved["expenses"]
        own["operating_profit"] = own["profit"] - own["expenses"] + own["adjustments"]
    printed: Row = {line: cents(own[line]) for line in LINES}
    if own["lacks_rate"]:
        printed |= {"profit": None, "operating_profit": None}
    if moved["lacks_rate"]:
        printed |= {"adjustments": None, "operating_profit": None}
    return printed


def _behind(entered: dict[date, list[Entry]], ledger: Ledger) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {"parts": [], "origins": []}
    for start, entries in entered.items():
        for origin, line, name, amount in _added_up(entries):
            part = {"id": start.isoformat(), "line": line, "name": name, "amount": amount}
            if origin:
                part["amount"] = amount if line == "gross_revenue" else -amount
                part |= {"month": f"{origin:%Y-%m}", "closed_at": ledger.closed.get(origin)}
            found["origins" if origin else "parts"].append(part)
    return found


def _added_up(entries: list[Entry]) -> Iterator[tuple[date | None, str, str, Decimal]]:
    sums: dict[tuple[date | None, str, str], Decimal] = defaultdict(Decimal)
    for _, line, name, amount, origin in entries:
        if line in OWN_LINES:
            sums[origin, line, name] = EXACT.add(sums[origin, line, name], amount)
    for key in sorted(sums, key=lambda key: (key[0] or date.min, OWN_LINES.index(key[1]), key[2])):
        if amount := cents(sums[key]):
            yield *key, amount


REPORT = Report(
    build=build,
    rows=dict.fromkeys(("month", "week", "day"), Period),
    total=Lines,
    columns=" ".join(Period.__annotations__),
    extra=Behind,
    # Expenses and closed months are the whole business's, and no filter could share them out.
    filters=(),
    options=("basis",),
)
