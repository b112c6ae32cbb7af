"""What a server keeps of one project between requests."""

from contextlib import ExitStack
from typing import Annotated, Self

from fastapi import Depends, HTTPException, Request

from netroas.admin import Admin
from netroas.commands import Commands
from netroas.support.threads import start_thread
from netroas.support.translation import current_language
from netroas.web.access import Gate
from netroas.web.hooks import Hooks, asking_again
from netroas.web.inbox import Inbox
from netroas.web.metrics import Metrics
from netroas.web.scheduler import Scheduler, Turns
from netroas.web.syncs import Syncs
from netroas.web.uploads import Uploads


class ServerState(ExitStack):
    def __init__(self, project: Admin, gate: Gate, hooks_port: int | None = None) -> None:
        """At `hooks_port` only webhooks are answered, whatever a request says of itself."""
        super().__init__()
        # It remembers the last settings that were good.
        self.live = project
        self.gate, self.hooks_port = gate, hooks_port
        self.language = project.language  # for those who have not chosen one
        self.metrics, self.uploads, self.syncs = Metrics(), Uploads(), Syncs()
        self.inbox = Inbox(project)
        self.hooks = Hooks(project, self.inbox)
        for part in (self.uploads, self.inbox, self.syncs):
            self.callback(part.close)

    @classmethod
    def alone(
        cls,
        project: Commands,
        token: str | None = None,
        *,
        schedule: bool = False,
        hooks_port: int | None = None,
    ) -> Self:
        """For a server of this project only, which then holds its people too."""
        live = Admin.of(project)
        state = cls(live, Gate(token, live.sidecar, f"{live.folder} {live.name}"), hooks_port)
        state.language = project.language
        start_thread(state.inbox.keep_polling)
        if schedule:
            state.enter_context(state.scheduler())
        return state

    def scheduler(self, turns: Turns | None = None) -> Scheduler:
        return Scheduler(self.live.reopened(self.language), self.syncs, turns)

    async def take_hook(self, request: Request) -> None:
        with asking_again():
            await self.hooks.take(request)


def state_of(request: Request) -> ServerState:
    """An agency's own addresses lead to no project."""
    state: ServerState | None = request.scope.get("served")
    if state is None:
        raise HTTPException(404)
    return state


def _project(request: Request) -> Admin:
    """A fresh one, so that settings that were broken since are refused, not passed over."""
    return state_of(request).live.reopened(current_language())


CurrentProject = Annotated[Admin, Depends(_project)]
