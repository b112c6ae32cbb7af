"""Who is asking, and what they may do."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, get_args

from msgspec import Struct

from netroas.support.context import set_to

# Each may do all that those before it may.
Role = Literal["viewer", "editor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


class Rights(Struct, frozen=True, kw_only=True):
    role: Role
    # The projects, by name. None is every one, those to come too.
    access: frozenset[str] | None = None

    def is_at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def may_see(self, project: str) -> bool:
        return self.access is None or project in self.access

    def may_manage(self, other: "Rights") -> bool:
        is_within = self.access is None or (
            other.access is not None and other.access <= self.access
        )
        return self.role == "admin" and is_within


class Caller(Rights, frozen=True, kw_only=True):
    via: Literal["browser", "token", "command", "python"]
    # Of a person who signed in.
    email: str | None = None
    # What is known of anyone else: that they hold NETROAS_TOKEN, or their name on this machine.
    alias: str | None = None


_PROGRAM = Caller(role="admin", via="python")
_caller: ContextVar[Caller] = ContextVar("caller", default=_PROGRAM)


@contextmanager
def acting(caller: Caller) -> Iterator[None]:
    with set_to(_caller, caller):
        yield


def current_caller() -> Caller:
    return _caller.get()
