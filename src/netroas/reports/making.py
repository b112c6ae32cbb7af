"""What every report has round its rows: its period, its currency and its warnings."""

from collections.abc import Callable

from netroas.reports.declaring import Report, report_named
from netroas.reports.money.doubts import doubts
from netroas.reports.scope import Body, Query, Scope
from netroas.reports.warnings import warnings_about_sources
from netroas.settings.models import Config
from netroas.support.errors import ForbiddenError, UsageError, unknown
from netroas.support.identities import HIDDEN, customers_are_hidden, discreet, may_be_personal
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, Session

Build = Callable[[Scope], Body]

_NAME = """
    select coalesce(min({0}), min({0}_id)) from silver.known_attributions
    where $id in ({0}_key, {0}_id, {0})
"""
# An id that no spend knows has a key that begins with a ?.
_IS_KNOWN = """
    select 1 from silver.attributions
    where $id in ({0}_key, {0}_id, {0}) and ({0} is not null or left({0}_key, 1) != '?') limit 1
"""


def make_report(warehouse: Warehouse, name: str, query: Query, build: Build | None = None) -> Row:
    """`build` takes the place of the report's own."""
    with warehouse.reading() as session:
        return discreet(report_in(session, warehouse.config, name, query, build))


def name_of_place(warehouse: Warehouse, level: str, value: str) -> str:
    """Of the campaign, ad set or ad that a filter's value picks."""
    with warehouse.reading() as session:
        if customers_are_hidden() and _seeks_someone(session, Query(filters={level: [value]})):
            return value
        name: str | None = session.value(_NAME.format(level), id=value)
        return discreet(name or value)


def report_in(
    session: Session, config: Config, name: str, query: Query, build: Build | None = None
) -> Row:
    report = report_named(name)
    by = query.by or next(iter(report.rows))
    _check(report, name, by, query)
    if customers_are_hidden() and (by in report.personal or _seeks_someone(session, query)):
        raise ForbiddenError("This list may name customers, who are not shown to you.")
    scope = Scope(session, config, query, by)
    body = (build or report.build)(scope)
    warnings = [*warnings_about_sources(scope), *(doubts(scope) if report.reads_sales else ())]
    return {
        "report": name,
        "from": scope.first_day,
        "to": scope.last_day,
        "by": by,
        "currency": scope.config.currency,
        "timezone": scope.config.timezone,
        "rows": _impersonal(body.rows, report) if customers_are_hidden() else body.rows,
        "total": body.total,
        **body.extra,
        "warnings": warnings + body.warnings,
    }


def _impersonal(rows: list[Row], report: Report) -> list[Row]:
    def emptied(row: Row) -> Row:
        hidden: Row = {
            f: [] if isinstance(row[f], list) else None for f in report.personal if f in row
        }
        # A number in a buyer's link passes for an id, though no spend knows it.
        if may_be_personal(row.get("id")) and not (row.get("name") or row.get("spend")):
            hidden |= {field: HIDDEN for field in ("id", "key") if field in row}
        return row | hidden

    return [emptied(row) for row in rows]


def _seeks_someone(session: Session, query: Query) -> bool:
    """Whether such a filter finds anything would tell who bought."""
    return discreet(query.filters) != query.filters or any(
        may_be_personal(id_.lstrip("?")) and not session.value(_IS_KNOWN.format(level), id=id_)
        for level in ("campaign", "adset", "ad")
        for id_ in query.filters.get(level, ())
    )


def _check(report: Report, name: str, by: str, query: Query) -> None:
    if by not in report.rows:
        raise unknown(f"--by ({name})", by, report.rows)
    if query.filters and not report.filters:
        raise UsageError(
            "The {report} report takes no filter. Use roas for a part of the business.", report=name
        )
    for field in query.filters.keys() - report.filters:
        raise UsageError(
            "The {report} report has no {field} to filter by. It takes: {filters}.",
            report=name,
            field=field,
            filters=", ".join(report.filters),
        )
    for option in ("as_of", "horizon", "basis"):
        if getattr(query, option) is not None and option not in report.options:
            flag = f"--{option.replace('_', '-')}"
            raise UsageError(
                "{flag} does not apply to the {report} report.", flag=flag, report=name
            )
