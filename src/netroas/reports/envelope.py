"""What every report has round its rows: its period, its currency and its warnings."""

from typing import Any

from netroas.config import unknown
from netroas.errors import UsageError
from netroas.reports import module_of
from netroas.reports.catalogue import REPORTS
from netroas.reports.doubts import doubts
from netroas.reports.scope import Body, Query, Scope
from netroas.reports.warnings import warnings_about_sources
from netroas.warehouse import Warehouse


def make_report(warehouse: Warehouse, name: str, query: Query) -> dict[str, Any]:
    if name not in REPORTS:
        raise unknown("report", name, REPORTS)
    by = query.by or REPORTS[name][0]
    if by not in REPORTS[name]:
        raise unknown(f"--by for {name}:", by, REPORTS[name])
    if query.as_of and name != "roas":
        raise UsageError("--as-of applies to the roas report alone.")
    if query.horizon is not None and name != "predicted-ltv":
        raise UsageError("--horizon applies to the predicted-ltv report alone.")
    module = module_of(name)
    with warehouse.reading() as session:
        scope = Scope(session, warehouse.config, query, by)
        body: Body = module.build(scope)
        return {
            "report": name,
            "from": scope.first_day,
            "to": scope.last_day,
            "by": by,
            "currency": scope.config.currency,
            "timezone": scope.config.timezone,
            "rows": body.rows,
            "total": body.total,
            **body.extra,
            "warnings": [
                *warnings_about_sources(scope),
                *(doubts(scope) if name != "search" else ()),
                *body.warnings,
            ],
        }
