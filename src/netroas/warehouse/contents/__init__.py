"""What a source holds, in its own currencies and words, to compare with the platform's panel."""

from datetime import date
from decimal import Decimal

from netroas.support.money import cents
from netroas.warehouse.engines.base import Row, Session, sql_file


def of_source(session: Session, source: str, since: date) -> dict[str, list[Row]]:
    def rows(name: str) -> list[Row]:
        return _rows(session, name, source=source, since=since)

    return {
        "days": [
            day for kind in ("sales", "leads", "spend", "traffic", "search") for day in rows(kind)
        ],
        "net_mismatches": rows("net_mismatches"),
        "left_out": rows("rejected"),
    }


def of_file(session: Session, source: str, run_id: int) -> list[Row]:
    return _rows(session, "of_file", source=source, run=run_id)


def stray_items(session: Session, order_source: str, first_record: int) -> Row | None:
    query = sql_file(__file__, "stray_items")
    return session.row(query, order_source=order_source, first_record=first_record)


def renamed_parts(session: Session, run_id: int, first_record: int) -> Row | None:
    return session.row(sql_file(__file__, "renamed_parts"), run=run_id, first_record=first_record)


def _rows(session: Session, name: str, **params: object) -> list[Row]:
    found = session.rows(sql_file(__file__, name), **params)
    return [{k: cents(v) if isinstance(v, Decimal) else v for k, v in r.items()} for r in found]
