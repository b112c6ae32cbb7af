"""The `user` commands."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from netroas.people.managing import People
from netroas.people.store import sidecar_of_projects
from netroas.settings.locating import projects_in
from netroas.support.callers import Role
from netroas.warehouse.sidecar.people import Person

Result = dict[str, Any]

_COUNTED = ("session", "token")


class Users(ABC):
    """A `link` is a path on the dashboard, at which a person chooses their password, once."""

    def user_add(
        self,
        email: str,
        *,
        role: Role,
        access: Iterable[str] | None = None,
        password: str | None = None,
    ) -> Result:
        """`access` names projects; without it, every one. Without a password, gives a `link`."""
        names = [access] if isinstance(access, str) else access
        with self._people() as people:
            person, link = people.add(email, role, names, password)
        return {**_described(person), "link": link}

    def user_list(self) -> Result:
        """Everyone, with how many sessions and tokens they hold."""
        with self._people() as people:
            listed = people.listed()
        return {
            "users": [
                _described(person)
                | {f"{kind}s": sum(each.kind == kind for each in held) for kind in _COUNTED}
                for person, held in listed.items()
            ]
        }

    def user_remove(self, email: str) -> Result:
        """Their sessions and tokens end at once. The last admin stays."""
        with self._people() as people:
            return {"removed": people.remove(email).email}

    def user_password(self, email: str, password: str | None = None) -> Result:
        """End their password and sessions. Without a new one, gives a `link`."""
        with self._people() as people:
            person, link = people.reset(email, password)
        return {**_described(person), "link": link}

    def user_token(self, email: str) -> Result:
        """A Bearer token with their rights, for a year. It cannot be had again."""
        with self._people() as people:
            return {"token": people.make_token(email)}

    @abstractmethod
    def _people(self) -> AbstractContextManager[People]: ...


class UsersOfProjects(Users):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _people(self) -> AbstractContextManager[People]:
        projects = partial(projects_in, self._folder)
        return nullcontext(People(sidecar_of_projects(self._folder), projects))


def _described(person: Person) -> Result:
    return {
        "email": person.email,
        "role": person.role,
        "access": None if person.access is None else sorted(person.access),
        "has_password": person.password_hash is not None,
    }
