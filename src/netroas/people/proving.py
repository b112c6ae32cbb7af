"""How people show who they are: a password or a link for a session, and then that or a token."""

from msgspec.structs import replace

from netroas.people import passwords
from netroas.people.store import OpenSidecar, as_email, digest_of, issue
from netroas.support.callers import Caller, acting
from netroas.warehouse.engines.base import Statements
from netroas.warehouse.sidecar import acts, passes, people
from netroas.warehouse.sidecar.people import Person


def holder(sidecar: Statements, kind: passes.Kind, secret: str) -> Caller | None:
    """With the rights that they have now."""
    held = passes.find(sidecar, kind, digest_of(secret))
    person = people.find(sidecar, held.email) if held and held.email else None
    return _as_caller(person, kind) if person else None


def sign_in(
    open_sidecar: OpenSidecar, email: str, password: str, new_password: str | None = None
) -> str | None:
    """A session, for the right password. With a new one, their other sessions end."""
    with open_sidecar() as sidecar:
        known = people.find(sidecar, as_email(email))
    if not passwords.is_right(password, known.password_hash if known else None) or not known:
        return None
    new_hash = None if new_password is None else passwords.hashed(new_password)
    with open_sidecar() as sidecar:
        people.lock(sidecar)
        # They may have been reset or removed while the hash was worked out.
        person = people.find(sidecar, known.email)
        if not person or person.password_hash != known.password_hash:
            return None
        if new_hash:
            _set_password(sidecar, person, new_hash)
        return issue(sidecar, "session", person.email)


def follow_link(open_sidecar: OpenSidecar, link: str, password: str) -> str | None:
    """Set the password, and give a session. The link then works no more."""
    password_hash = passwords.hashed(password)
    with open_sidecar() as sidecar:
        people.lock(sidecar)
        invited = holder(sidecar, "link", link)
        if not (person := invited and people.find(sidecar, invited.email or "")):
            return None
        _set_password(sidecar, person, password_hash)
        return issue(sidecar, "session", person.email)


def _set_password(sidecar: Statements, person: Person, password_hash: str) -> None:
    people.keep(sidecar, replace(person, password_hash=password_hash))
    passes.end_all(sidecar, person.email, "session", "link")
    with acting(_as_caller(person, "session")):
        acts.record(sidecar, "choose_password", person.email)


def _as_caller(person: Person, kind: passes.Kind) -> Caller:
    return Caller(
        role=person.role,
        access=person.access,
        email=person.email,
        via="token" if kind == "token" else "browser",
    )
