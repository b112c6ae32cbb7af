"""`explain`: why a period's figures are no longer what they were, cause by cause."""

from datetime import date, datetime
from decimal import Decimal, localcontext
from typing import TYPE_CHECKING

from netroas.reports.money import roas
from netroas.reports.money.comparison import within
from netroas.reports.money.doubts import doubts
from netroas.reports.scope import Query, Scope, notice
from netroas.reports.warnings import has_rate_problem, warnings_about_rates, warnings_about_sources
from netroas.support.display import spell
from netroas.support.errors import NetroasError
from netroas.support.identities import HIDDEN, customers_are_hidden, discreet, may_be_personal
from netroas.support.money import EXACT, cents
from netroas.support.translation import t
from netroas.warehouse.commit import STILL
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import LATEST, Row, Session, bounded, sql_file
from netroas.warehouse.folds import rollups
from netroas.warehouse.keeping import kept

if TYPE_CHECKING:
    import polars as pl

CAUSES = (
    *("new_sale", "paid_later", "refund", "chargeback", "reversal", "spend_restated"),
    "correction",
)
FIGURES = ("net_revenue", "spend", "profit")
LISTED = 20

_CENT = Decimal("0.01")
_NOTES = ("shares", "states", "taken_back")
_MOST_SALES, _MOST_MOVED = 100_000, 5_000
_COUNT_SALES = "select count(*) from silver.sales"
_COUNT_MOVED = "select (select count(*) from moved_sales) + (select count(*) from moved_spend)"
_FIRST_LOAD = "select min(committed_at) from control.commits where cause = 'load'"
_MOVED_RATES = f"""
    select array_agg(distinct currency) from silver.rates
    where known_from > $since or (known_until > $since and known_until < {STILL})
"""


def explain(
    warehouse: Warehouse,
    since: datetime,
    first_day: date | None,
    last_day: date | None,
    listed: int | None,
) -> Row:
    config = warehouse.config
    with warehouse.reading() as session:
        now = Scope(session, config, Query(first_day=first_day, last_day=last_day), "account")
        after = roas.build(now)
        warnings = [*warnings_about_sources(now), *doubts(now), *after.warnings]
        query = Query(first_day=first_day, last_day=last_day, as_of=since)
        then = Scope(session, config, query, "account")
        # Planning the prices takes longer than pricing every day, which a page then remembers.
        is_remembered = session.remembers_all and session.value(_COUNT_SALES) <= _MOST_SALES
        sums = _days_of(then) if is_remembered else roas.summed(then)
        before = roas.total_of(then, sums)
        earlier_warnings = warnings_about_rates(then) if has_rate_problem(sums) else []
        first_load = session.value(_FIRST_LOAD)
        found = _compare(session, query, max(listed or LISTED, 1), is_remembered)
    changes = [_change(cause, found) for cause in CAUSES if any(r["cause"] == cause for r in found)]
    for figure in FIGURES:
        _round(changes, figure, before[figure], after.total[figure])
    warnings += [
        {**warning, "message": t("At that time: {message}", message=warning["message"])}
        for warning in earlier_warnings
        if warning["code"] == "missing_rate" and warning not in warnings
    ]
    if first_load and since < first_load:
        message = t(
            "Nothing had been loaded by that time, so everything counts as new. "
            "This project's history begins at {time}.",
            time=spell(first_load, config.zone),
        )
        warnings.append(notice("before_first_load", message))
    return {
        "since": since.astimezone(config.zone),
        "from": min(filter(None, (then.first_day, now.first_day)), default=None),
        "to": max(filter(None, (then.last_day, now.last_day)), default=None),
        "currency": config.currency,
        "timezone": config.timezone,
        "then": before,
        "now": after.total,
        "changes": discreet(changes),
        "warnings": discreet(warnings),
    }


def _days_of(scope: Scope) -> list[Row]:
    daily = roas.summed(scope, by="day", first_day=date.min, last_day=date.max)
    return within(daily, (scope.first_day or date.min, scope.last_day or date.max))


def _compare(session: Session, period: Query, listed: int, is_remembered: bool) -> list[Row]:
    """From the commit that the session looks at to the latest.

    A day that was not asked for is open, since the stored days differ between the moments.
    """
    days = {"first_day": period.first_day or date.min, "last_day": period.last_day or date.max}
    if is_remembered and (notes := kept(session, _notes_of_all_days)):
        session.run(sql_file(__file__, "explain_notes"))
        for table, frame in notes.items():
            session.append(table, frame)
            session.run(f"analyze {table}")
    else:
        _find_moved(session)
        _note_shares(session, **days)
    return session.rows(sql_file(__file__, "explain_causes"), listed=bounded(listed), **days)


def _notes_of_all_days(session: Session) -> "dict[str, pl.DataFrame] | None":
    """If they are few."""
    import polars as pl

    _find_moved(session)
    if session.value(_COUNT_MOVED) > _MOST_MOVED:
        return None
    _note_shares(session, first_day=date.min, last_day=date.max)
    rows = {table: session.rows(f"select * from {table}") for table in _NOTES}
    return {table: pl.DataFrame(rows[table], infer_schema_length=None) for table in _NOTES}


def _find_moved(session: Session) -> None:
    since = session.looks_at
    currencies = session.value(_MOVED_RATES, since=since)
    moved = {"currencies": currencies, "repriced_from": rollups.repriced_from(session, since=since)}
    session.run(sql_file(__file__, "explain_notes"))
    session.run(sql_file(__file__, "explain_moved"), since=since, **moved)


def _note_shares(session: Session, **days: date) -> None:
    note_shares = sql_file(__file__, "explain_sales")
    if session.value("select 1 from moved_spend limit 1"):
        note_shares = sql_file(__file__, "explain_spend") + note_shares
    session.run(note_shares, is_now=False, **days)
    session.look_at(LATEST)
    session.run(note_shares, is_now=True, **days)


def _change(cause: str, found: list[Row]) -> Row:
    rows = [row for row in found if row["cause"] == cause]
    return {
        "cause": cause,
        "count": rows[0]["all_count"],
        **{figure: rows[0][f"all_{figure}"] for figure in FIGURES},
        "largest": [
            {
                **{field: row[field] for field in ("source", "payment_id", "day")},
                "campaign": _campaign(row),
                **{figure: cents(row[figure]) for figure in FIGURES},
            }
            for row in rows
        ],
    }


def _campaign(row: Row) -> str | None:
    """One with no name goes by its id, which may be any number that was in a buyer's link."""
    is_hidden = customers_are_hidden() and row["payment_id"] and may_be_personal(row["campaign"])
    return HIDDEN if is_hidden else row["campaign"]


def _round(changes: list[Row], figure: str, then: Decimal | None, now: Decimal | None) -> None:
    """Round one figure of every cause, so that they add up to `now - then` as those are printed.

    A cent that rounding leaves over goes to the cause that lost most by it.
    """
    if then is None or now is None:
        for row in (*changes, *(item for change in changes for item in change["largest"])):
            row[figure] = None
        return
    exact = {change["cause"]: change[figure] for change in changes if change[figure]}
    rounded = {cause: cents(amount) for cause, amount in exact.items()}
    with localcontext(EXACT):
        if abs(now - then - sum(exact.values())) > _CENT * Decimal("1.01"):
            raise NetroasError(
                "The causes do not add up to the change of {figure}. Please report this.",
                figure=figure,
            )
        while exact and (left := now - then - sum(rounded.values())):
            step = _CENT.copy_sign(left)
            _, cause = max(((exact[cause] - rounded[cause]) * step, cause) for cause in exact)
            rounded[cause] += step
    for change in changes:
        change[figure] = cents(rounded.get(change["cause"], 0))
