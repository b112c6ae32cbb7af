"""Changes to people, by whoever is asking. Each is checked, made and recorded under one lock."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from netroas.people import passwords
from netroas.people.store import LINKS, OpenSidecar, as_email, issue
from netroas.support.callers import ROLES, Rights, current_caller
from netroas.support.errors import ForbiddenError, NotFoundError, UsageError, unknown
from netroas.warehouse.engines.base import Statements
from netroas.warehouse.sidecar import acts, passes, people
from netroas.warehouse.sidecar.passes import Pass
from netroas.warehouse.sidecar.people import Person

_LONGEST_NAME = 60


class People:
    def __init__(
        self, sidecar: OpenSidecar, projects: Callable[[], Collection[str]] | None = None
    ) -> None:
        """`projects` names those of the folder, unless it is itself a project."""
        self._sidecar, self._projects = sidecar, projects

    def grantable(self) -> list[str] | None:
        """The projects that the caller may give access to. None in a single project."""
        return (
            sorted(filter(current_caller().may_see, self._projects())) if self._projects else None
        )

    def listed(self) -> dict[Person, list[Pass]]:
        """Those whom the caller may manage."""
        with self._sidecar() as sidecar:
            everyone, held = people.everyone(sidecar), passes.valid(sidecar)
        return {
            person: [each for each in held if each.email == person.email]
            for person in filter(current_caller().may_manage, everyone)
        }

    def one(self, email: str) -> tuple[Person, list[Pass]]:
        with self._sidecar() as sidecar:
            person = _managed(sidecar, email)
            return person, [each for each in passes.valid(sidecar) if each.email == person.email]

    def add(
        self, email: str, role: str, access: Iterable[str] | None, password: str | None = None
    ) -> tuple[Person, str | None]:
        """And, without a password, the link at which they choose one."""
        if not (address := as_email(email)):
            raise UsageError("{text!r} is not an e-mail address.", text=email[:80])
        rights = self._granted(role, access)
        password_hash = None if password is None else passwords.hashed(password)
        person = Person(
            email=address, role=rights.role, access=rights.access, password_hash=password_hash
        )
        with self._changing() as sidecar:
            if people.find(sidecar, address):
                raise UsageError("{email} has been added already.", email=address)
            people.keep(sidecar, person)
            acts.record(sidecar, "add_person", _in_words(person))
            return person, None if password_hash else LINKS + issue(sidecar, "link", address)

    def change(self, email: str, role: str, access: Iterable[str] | None) -> None:
        rights = self._granted(role, access)
        with self._changing() as sidecar:
            before = _managed(sidecar, email)
            after = replace(before, role=rights.role, access=rights.access)
            if after != before:
                people.keep(sidecar, after)
                _settle(sidecar, before)
                acts.record(sidecar, "change_person", _in_words(after))

    def remove(self, email: str) -> Person:
        with self._changing() as sidecar:
            person = _managed(sidecar, email)
            people.remove(sidecar, person.email)
            passes.end_all(sidecar, person.email, *passes.LIFETIMES)
            _settle(sidecar, person)
            acts.record(sidecar, "remove_person", person.email)
            return person

    def reset(self, email: str, password: str | None = None) -> tuple[Person, str | None]:
        """End their password and sessions. Without a new one, gives the link to choose it at."""
        password_hash = None if password is None else passwords.hashed(password)
        with self._changing() as sidecar:
            person = replace(_managed(sidecar, email), password_hash=password_hash)
            people.keep(sidecar, person)
            passes.end_all(sidecar, person.email, "session", "link")
            acts.record(sidecar, "reset_password", person.email)
            return person, None if password_hash else LINKS + issue(sidecar, "link", person.email)

    def end_sessions(self, email: str) -> None:
        with self._changing() as sidecar:
            person = _managed(sidecar, email)
            passes.end_all(sidecar, person.email, "session")
            acts.record(sidecar, "end_sessions", person.email)

    def make_token(self, email: str, name: str = "") -> str:
        name = "".join(filter(str.isprintable, name)).strip()[:_LONGEST_NAME]
        with self._changing() as sidecar:
            person = _managed(sidecar, email)
            acts.record(sidecar, "make_token", f"{person.email} {name}".strip())
            return issue(sidecar, "token", person.email, name)

    def revoke_token(self, email: str, digest: str) -> None:
        with self._changing() as sidecar:
            person = _managed(sidecar, email)
            for held in passes.valid(sidecar):
                if (held.kind, held.email, held.digest) == ("token", person.email, digest):
                    passes.end(sidecar, digest)
                    acts.record(sidecar, "revoke_token", f"{person.email} {held.name}".strip())

    @contextmanager
    def _changing(self) -> Iterator[Statements]:
        caller = current_caller()
        with self._sidecar() as sidecar:
            people.lock(sidecar)
            # Their own rights may have been taken while they waited.
            now = people.find(sidecar, caller.email) if caller.email else caller
            if not (now and now.may_manage(caller)):
                raise ForbiddenError("Only an admin may do this.")
            yield sidecar

    def _granted(self, role: str, access: Iterable[str] | None) -> Rights:
        if role not in ROLES:
            raise unknown("--role", role, ROLES)
        rights = Rights(role=role, access=None if access is None else frozenset(access))
        if not current_caller().may_manage(rights):
            raise ForbiddenError("You cannot grant more than you have.")
        if rights.access is None:
            return rights
        if (known := self.grantable()) is None:
            raise UsageError("Access is chosen only in a folder of projects.")
        if not rights.access:
            raise UsageError("Choose at least one client.")
        for name in rights.access.difference(known):
            raise unknown("--access", name, known)
        return rights


def _managed(sidecar: Statements, email: str) -> Person:
    person = people.find(sidecar, as_email(email))
    if not (person and current_caller().may_manage(person)):
        raise NotFoundError("Nobody here has the e-mail {text!r}.", text=email[:80])
    return person


def _settle(sidecar: Statements, before: Person) -> None:
    """What must hold once someone who was `before` has other rights, or is gone."""
    everyone = {person.email: person for person in people.everyone(sidecar)}
    # In a browser, an admin who was only invited is no way back in.
    is_remote = current_caller().via in ("browser", "token")
    admins = [
        p for p in everyone.values() if p.role == "admin" and (p.password_hash or not is_remote)
    ]
    if before.role == "admin" and (before.password_hash or not is_remote):
        if not admins:
            raise UsageError("{email} is the last admin. Add another first.", email=before.email)
        if before.access is None and all(admin.access is not None for admin in admins):
            raise UsageError(
                "{email} is the last admin of every project. Add another first.", email=before.email
            )
    # Whoever made a token or a link for another has seen it, and must not gain by that.
    for held in passes.valid(sidecar):
        if held.email and held.made_by not in (None, held.email):
            maker = everyone.get(held.made_by or "")
            if not (maker and maker.may_manage(everyone[held.email])):
                passes.end(sidecar, held.digest)


def _in_words(person: Person) -> str:
    return " ".join((person.email, person.role, *sorted(person.access or ())))
