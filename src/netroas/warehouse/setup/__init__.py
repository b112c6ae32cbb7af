"""What the settings need to know of the stored data."""

from netroas.warehouse.engines.base import Row, Session, sql_file


def goods(session: Session, field: str) -> list[str]:
    return [name for (name,) in session.tuples(sql_file(__file__, "goods"), field=field)]


def holds_records(session: Session, source: str) -> bool:
    return bool(session.value(sql_file(__file__, "holds_records"), source=source))


def drop_source(session: Session, source: str) -> None:
    """One that has only undone records stays known, since `replay` still reads those."""
    if not session.value("select min(id) from bronze.records where source = $name", name=source):
        session.run("delete from control.windows where source = $name", name=source)
        session.run("delete from control.sources where name = $name", name=source)


def latest_rates(session: Session) -> list[Row]:
    return session.rows(sql_file(__file__, "latest_rates"))


def field_holding(session: Session, value: str) -> str | None:
    """Which field of their tracking has the value that unplaced sales are listed under."""
    found = session.row(sql_file(__file__, "field_holding"), value=value)
    return found["field"] if found else None
