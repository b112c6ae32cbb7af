"""What is worked out from the costs ahead of the reports, and kept in step with them."""

from datetime import date
from typing import get_args

from netroas.records import Method
from netroas.warehouse.engines.base import Session
from netroas.warehouse.folds import fold

_HAS_COSTED_ITEMS = "select control.has_items() and control.prices_goods()"
_NEW_SOURCE = """
    select 1 from control.sources
    where control.has_costs() and name not in (select source from control.terms)
"""


def settle(session: Session) -> None:
    """Work it all out again, as after a change of the settings."""
    _settle_terms(session)
    session.run("delete from silver.latest_order_costs")
    if session.value(_HAS_COSTED_ITEMS):
        _cost_orders(session, "true", first_day=date.max)


def keep_up(session: Session, commit: int, *, has_new_sales: bool) -> None:
    if session.value(_NEW_SOURCE):
        _settle_terms(session)
    if not session.value(_HAS_COSTED_ITEMS):
        return
    has_begun = session.value("select 1 from silver.latest_order_costs limit 1")
    first_day = repriced_from(session, since=commit - 1) if has_begun else date.min
    if first_day:
        _cost_orders(session, "day >= $first_day", first_day=first_day)
    if has_new_sales and first_day != date.min:
        _cost_orders(session, "known_from = $commit", first_day=date.max, commit=commit)


def repriced_from(session: Session, *, since: int) -> date | None:
    day: date | None = session.value(fold("repriced_from"), since=since)
    return day


def _settle_terms(session: Session) -> None:
    session.run(fold("settle_terms"), methods=["", *get_args(Method)])


def _cost_orders(session: Session, within: str, /, **params: object) -> None:
    session.adapt_to_growth()
    session.run(fold("cost_orders").format(within=within), **params)
    session.adapt_to_growth()
