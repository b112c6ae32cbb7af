"""`status`: the state of each source, and how far it has read."""

from typing import Any

from netroas.reports.health.maturity import Coverage
from netroas.reports.health.sources import describe_trouble, health_of_sources
from netroas.support.identities import discreet
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, bounded, sql_file
from netroas.warehouse.runs import as_run

# Webhooks' runs that went well would crowd out all others.
_RECENT_RUNS = """
    select * from control.runs where kind != 'webhook' or state != 'ok' or rows_rejected > 0
    order by id desc limit $count
"""


def status(warehouse: Warehouse, run_count: int) -> dict[str, Any]:
    with warehouse.reading() as session:
        sources = health_of_sources(session, warehouse.config)
        coverage = Coverage(session, warehouse.config, sources)
        filled = {
            row["source"] for row in session.lasting_rows(sql_file(__file__, "filled_sources"))
        }
        recent = session.rows(_RECENT_RUNS, count=bounded(run_count)) if run_count else []
    result = {
        "ok": not any(source.trouble or source.state == "never_run" for source in sources),
        "sources": [
            {
                "name": source.name,
                "type": source.type,
                "state": source.state,
                "syncs": source.is_watched,
                "problem": describe_trouble(source) if source.trouble else None,
                "watermark": source.watermark,
                "complete_through": coverage.complete_through(source.name),
                "final_through": coverage.final_through(source.name),
                "last_run": source.last_run,
                # Only imports fed it, and none of them counts.
                "empty": source.is_by_hand and source.name not in filled,
                "last_event": source.last_event,
            }
            for source in sources
        ],
    }
    if run_count:
        dead = {s.last_run["id"] for s in sources if s.last_run and s.last_run["state"] == "dead"}
        result["runs"] = [
            {
                **as_run(row),
                **({"state": "dead"} if row["id"] in dead else {}),
                "file": row["file_name"],
                "undone": not _stands(row),
                "undoable": row["file_digest"] is not None and _stands(row),
                "superseded_by": None if row["is_undone"] else row["superseded_by"],
            }
            for row in recent
        ]
    return discreet(result)


def _stands(run: Row) -> bool:
    return not run["is_undone"] and run["superseded_by"] is None
