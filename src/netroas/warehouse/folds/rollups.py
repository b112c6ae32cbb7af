"""What is worked out ahead of the reports, and kept in step with the sales, rates and costs."""

from contextlib import nullcontext
from datetime import date
from typing import get_args

from netroas.records import Method
from netroas.warehouse import limits, views
from netroas.warehouse.engines.base import Session
from netroas.warehouse.engines.faults import TooLargeError
from netroas.warehouse.folds import fold, histories, sums

# Up to these, finding each one's items by an index beats reading them all.
_FEW_ORDERS = 500
_HAS_COSTED_ITEMS = "select control.has_items() and control.prices_goods()"
_HAS_SUMS = "select control.has_sums()"
_NEW_SOURCE = """
    select 1 from control.sources
    where control.has_costs() and name not in (select source from control.terms)
"""
_FIRST_NEW_DAY = "select min(day) from silver.sales where known_from = $commit and day > $last_day"
_WRITTEN = "known_from = $commit and day < $before"


def settle(session: Session) -> None:
    """Work it all out again, as after a change of the settings."""
    _settle_terms(session)
    discard(session)
    _keep_sums_if_they_fit(session)
    histories.list_everyone(session)
    _price_from(session, date.min)


def discard(session: Session) -> None:
    """Have the end of this commit work it all out again."""
    session.run(f"delete from silver.latest_order_costs; delete from {sums.TABLE}")
    histories.discard(session)


def switch_on(session: Session, constant: str) -> None:
    """As `views.switch_on`, for a constant that bears on the sales that are already stored."""
    if views.switch_on(session, constant):
        discard(session)


def keep_up(session: Session, commit: int, *, has_new_sales: bool) -> None:
    if session.value(_NEW_SOURCE):
        _settle_terms(session)
    last_day = session.value(f"select max(day) from {sums.TABLE}")
    if not (last_day or session.value(_HAS_SUMS)):
        _keep_sums_if_they_fit(session)
    first_day = repriced_from(session, since=commit - 1, any_rate=True) if last_day else date.min
    histories.follow(session, commit, repriced_from=first_day)
    if has_new_sales and last_day:
        # Days that have no sums yet, as in a backfill, need no merging.
        first_new = session.value(_FIRST_NEW_DAY, commit=commit, last_day=last_day)
        first_day = min(filter(None, (first_day, first_new)), default=None)
        before = first_day or date.max
        _cost_orders(session, _WRITTEN, first_day=date.max, commit=commit, before=before)
        sums.follow(session, commit, before=before)
    if first_day:
        _price_from(session, first_day)


def repriced_from(session: Session, *, since: int, any_rate: bool = False) -> date | None:
    day: date | None = session.value(fold("repriced_from"), since=since, any_rate=any_rate)
    return day


def stray_days(session: Session) -> list[date]:
    """Those on which the stored sums or histories are not those of the payments."""
    days = set()
    for table, query in {sums.TABLE: sums.summing(), histories.TABLE: histories.listing()}.items():
        columns, fresh = ", ".join(session.columns(table)), f"({query}) as fresh"
        # As one query, which a page remembers.
        script = fold("stray_days").format(table=table, fresh=fresh, columns=columns)
        days |= {day for (day,) in session.tuples(script)}
    return sorted(days)


def _settle_terms(session: Session) -> None:
    session.run(fold("settle_terms"), methods=["", *get_args(Method)])


def _keep_sums_if_they_fit(session: Session) -> None:
    """Without them the database still opens, so that the import at fault can be undone."""
    if not (do_fit := limits.can_sum_sales(session)):
        from netroas.support.logs import log  # which is slow to import

        log.warning(str(TooLargeError()))
    if do_fit != session.value(_HAS_SUMS):
        views.create(session, has_sums=do_fit)


def _price_from(session: Session, first_day: date) -> None:
    if session.value("select 1 from silver.sales limit 1"):
        _cost_orders(session, "day >= $first_day", first_day=first_day)
        if session.value(_HAS_SUMS):
            sums.sum_anew(session, first_day)
        session.adapt_to_growth()


def _cost_orders(session: Session, within: str, /, **params: object) -> None:
    if session.value(_HAS_COSTED_ITEMS):
        session.adapt_to_growth()
        # Taken for one row, each new order would read all the rates and unit costs again.
        count = session.value(f"select count(order_ref) from silver.sales where {within}", **params)
        with session.expecting_many_rows() if count > _FEW_ORDERS else nullcontext():
            session.run(fold("cost_orders").format(within=within), **params)
        session.adapt_to_growth()
