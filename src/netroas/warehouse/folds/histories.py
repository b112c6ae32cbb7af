"""Each person's payments in their order, which spares the customer reports sorting them all."""

from datetime import date

from netroas.warehouse.engines.base import Session
from netroas.warehouse.folds import fold

TABLE = "silver.latest_histories"
# By the scattered customer, of which PostgreSQL has an index.
_EVERYONE = "control.scatter(customer) is not null"
_RELISTED = "control.scatter(customer) in (select scatter from relisted)"
_ANY_CUSTOMER = f"""
    select 1 from silver.sales
    where customer is not null and known_until = 2147483647 and {_EVERYONE} limit 1
"""


def discard(session: Session) -> None:
    """Have the end of this commit list everyone again."""
    session.run(f"delete from {TABLE}")


def list_everyone(session: Session) -> None:
    if session.value(_ANY_CUSTOMER):
        session.run(f"insert into {TABLE}\n{listing()}")


def follow(session: Session, commit: int, *, repriced_from: date | None) -> None:
    """List again all the payments of each person of whom the commit has changed one."""
    if not session.value(f"select 1 from {TABLE} limit 1"):
        list_everyone(session)
        return
    session.run(fold("touch_histories"), commit=commit, repriced_from=repriced_from)
    if session.value("select 1 from relisted limit 1"):
        session.run(fold("clear_histories"))
        session.run(f"insert into {TABLE}\n{listing(_RELISTED)}")


def listing(within: str = _EVERYONE) -> str:
    return fold("list_histories").format(within=within)
