"""The people of a served folder."""

import json

from netroas.support.callers import Rights
from netroas.warehouse.engines.base import Row, Statements


class Person(Rights, frozen=True, kw_only=True):
    email: str
    password_hash: str | None = None


def lock(sidecar: Statements) -> None:
    """Until this transaction ends, any other that asks the same waits."""
    taken = "insert into sidecar.locks values ($name) on conflict (name) do update set name = $name"
    sidecar.run(taken, name="people")


def exist(sidecar: Statements) -> bool:
    return bool(sidecar.value("select 1 from sidecar.people limit 1"))


def everyone(sidecar: Statements) -> list[Person]:
    return [_person(row) for row in sidecar.rows("select * from sidecar.people order by email")]


def find(sidecar: Statements, email: str) -> Person | None:
    row = sidecar.row("select * from sidecar.people where email = $email", email=email)
    return _person(row) if row else None


def keep(sidecar: Statements, person: Person) -> None:
    remove(sidecar, person.email)
    sidecar.insert(
        "sidecar.people",
        email=person.email,
        role=person.role,
        access=None if person.access is None else json.dumps(sorted(person.access)),
        password_hash=person.password_hash,
    )


def remove(sidecar: Statements, email: str) -> None:
    sidecar.run("delete from sidecar.people where email = $email", email=email)


def _person(row: Row) -> Person:
    access = None if row["access"] is None else frozenset(json.loads(row["access"]))
    return Person(**{**row, "access": access})
