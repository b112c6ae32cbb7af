"""What one server keeps between requests."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request

from netroas.commands import Commands
from netroas.support.translation import current_language
from netroas.web.access import Gate
from netroas.web.hooks import Hooks
from netroas.web.inbox import Inbox
from netroas.web.live import LiveProject
from netroas.web.metrics import Metrics
from netroas.web.syncs import Syncs
from netroas.web.uploads import Uploads

# Takes the `language` of its messages.
OpenProject = Callable[..., Commands]


class ServerState:
    def __init__(
        self,
        open_project: OpenProject,
        token: str | None,
        secrets: Callable[[str], str | None] | None = None,
    ) -> None:
        self.live = LiveProject(open_project().folder, secrets=secrets)
        self.open_project = open_project
        self.language = current_language()  # for those who have not chosen one
        self.gate = Gate(token, self.live.sidecar, f"{self.live.folder} {self.live.name}")
        self.metrics = Metrics()
        self.uploads = Uploads()
        self.syncs = Syncs()
        self.inbox = Inbox(self.live)
        self.hooks = Hooks(self.live, self.inbox)

    def close(self) -> None:
        self.syncs.close()
        self.inbox.close()
        self.uploads.close()


def state_of(request: Request) -> ServerState:
    state: ServerState = request.app.state.server
    return state


def _project(request: Request) -> Commands:
    """A fresh one, so that settings that were broken since are refused, not passed over."""
    return state_of(request).open_project(language=current_language())


CurrentProject = Annotated[Commands, Depends(_project)]
