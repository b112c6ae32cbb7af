"""What a source holds, in its own currencies and words, to compare with the platform's panel."""

from datetime import date
from decimal import Decimal

from netroas.support.money import cents
from netroas.warehouse.engines.base import Row, Session, sql_file


def of_source(session: Session, source: str, since: date) -> dict[str, list[Row]]:
    def rows(name: str) -> list[Row]:
        found = session.rows(sql_file(__file__, name), source=source, since=since)
        return [{k: cents(v) if isinstance(v, Decimal) else v for k, v in r.items()} for r in found]

    return {
        "days": [
            day for kind in ("sales", "leads", "spend", "traffic", "search") for day in rows(kind)
        ],
        "net_mismatches": rows("net_mismatches"),
        "left_out": rows("rejected"),
    }
