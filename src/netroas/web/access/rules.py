"""Whom a route answers: `dependencies=[VIEWER]`, on it or on its own router. No rule, no answer."""

from collections.abc import AsyncIterator

from fastapi import Depends, HTTPException, Request, Response

from netroas.support.callers import Role, acting
from netroas.support.identities import hiding_customers
from netroas.support.translation import t
from netroas.web.access.requests import caller_of


class Rule:
    def __init__(self, role: Role | None, *, of_every_project: bool = False) -> None:
        self.role, self.of_every_project = role, of_every_project

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        if self.role is None:
            yield
            return
        caller = caller_of(request)
        is_confined = self.of_every_project and caller.access is not None
        if is_confined or not caller.is_at_least(self.role):
            raise HTTPException(403, t("Your role does not allow this."))
        with acting(caller), hiding_customers(not caller.is_at_least("editor")):
            yield


PUBLIC = Depends(Rule(None))
VIEWER = Depends(Rule("viewer"))
EDITOR = Depends(Rule("editor"))
ADMIN = Depends(Rule("admin"))
OWNER = Depends(Rule("admin", of_every_project=True))


def rules_of(route: object) -> list[Rule]:
    """A request must pass them all."""
    found = (each.dependency for each in getattr(route, "dependencies", ()))
    return [rule for rule in found if isinstance(rule, Rule)]


async def _require_declared(request: Request) -> None:
    if not rules_of(request.scope.get("route")):
        raise HTTPException(403, t("This route does not say who may use it."))


# Every application depends on it, so that it comes before all that a route does.
DECLARED = Depends(_require_declared)


def require_ruled(request: Request, response: Response) -> None:
    """Withholds what was answered by something that takes no dependencies, such as a mount."""
    if response.status_code < 300 and not rules_of(request.scope.get("route")):
        raise HTTPException(403, t("This route does not say who may use it."))
