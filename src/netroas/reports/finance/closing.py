"""Closing a month of the statement, and letting it go again."""

import re
from datetime import date

from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.reports.finance.ledger import Ledger
from netroas.reports.finance.statement import BASES, lines
from netroas.reports.making import report_in
from netroas.reports.scope import Query, Scope
from netroas.support import clock
from netroas.support.errors import UsageError
from netroas.warehouse import closings
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row


def close(warehouse: Warehouse, text: str) -> Row:
    month = parse_month(text)
    with warehouse.writing() as session:
        config = warehouse.config
        if month >= clock.today(config.zone).replace(day=1):
            raise UsageError("{month} has not ended, so it cannot be closed yet.", month=text)
        if month in closings.closed_months(session, config.currency):
            raise UsageError("{month} is already closed. Reopen it first.", month=text)
        last = clock.end_of_month(month)
        warnings, entries, profits = [], {}, {}
        for basis in BASES:
            query = Query(first_day=month, last_day=last, basis=basis)
            found = report_in(session, config, "statement", query)["warnings"]
            warnings += [warning for warning in found if warning not in warnings]
            entries[basis] = Ledger(Scope(session, config, query, ""), basis, month, last).entries
            profits[basis] = lines(entries[basis])["operating_profit"]
        if None in profits.values():
            missing = (each["message"] for each in warnings if each["code"] == "missing_rate")
            raise UsageError(
                "{month} cannot be closed while its profit is unknown. {why}",
                month=text,
                why=next(missing, ""),
            )
        closings.close(session, month, config.currency, entries)
    return {"month": text, "closed": True, "operating_profit": profits, "warnings": warnings}


def reopen(warehouse: Warehouse, text: str) -> Row:
    month = parse_month(text)
    with warehouse.writing() as session:
        if not closings.reopen(session, month):
            raise UsageError("{month} is not closed.", month=text)
    return {"month": text, "closed": False}


def parse_month(text: str) -> date:
    """Its first day."""
    found = re.fullmatch("([0-9]{4})-(0[1-9]|1[0-2])", str(text))
    if not found or not FIRST_YEAR <= int(found[1]) < LAST_YEAR:
        raise UsageError("A month is written like 2026-05, not {text!r}.", text=str(text))
    return date(int(found[1]), int(found[2]), 1)
