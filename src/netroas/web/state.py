"""What one server keeps between requests."""

from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Annotated

from fastapi import Depends, Request

from netroas.commands import Commands
from netroas.support.errors import NetroasError
from netroas.support.logs import log
from netroas.support.secrets import mask
from netroas.support.translation import current_language
from netroas.web.access import TokenAuth
from netroas.web.metrics import Metrics
from netroas.web.uploads import Uploads

# Takes the `language` of its messages.
OpenProject = Callable[..., Commands]
_GRACE_SECONDS = 5


class ServerState:
    def __init__(self, open_project: OpenProject, token: str | None) -> None:
        self.open_project = open_project
        self.language = current_language()  # for those who have not chosen one
        self.auth = TokenAuth(token) if token else None
        self.metrics = Metrics()
        self.uploads = Uploads()
        self.syncs = Syncs()

    def close(self) -> None:
        self.syncs.close()
        self.uploads.close()


class Syncs:
    """The syncs that the dashboard's buttons start. They outlast their request."""

    def __init__(self) -> None:
        self._threads: dict[tuple[str, ...], Thread] = {}
        self._lock = Lock()
        self._stop = Event()
        # Why the last one could not even record a run.
        self.error: str | None = None

    @property
    def are_running(self) -> bool:
        return any(thread.is_alive() for thread in list(self._threads.values()))

    def start(self, project: Commands, *sources: str) -> None:
        with self._lock:
            self._threads = {key: one for key, one in self._threads.items() if one.is_alive()}
            if sources not in self._threads:
                self.error = None
                thread = Thread(target=self._sync, args=(project, *sources), daemon=True)
                self._threads[sources] = thread
                thread.start()

    def close(self) -> None:
        self._stop.set()
        for thread in list(self._threads.values()):
            thread.join(_GRACE_SECONDS)

    def _sync(self, project: Commands, *sources: str) -> None:
        try:
            runs = project.sync(*sources, stop=self._stop)["runs"]
            self.error = next((run["error"] for run in runs if run["id"] is None), None)
        except NetroasError as error:
            self.error = mask(str(error))
        except Exception as error:
            log.exception("sync failed")
            self.error = mask(repr(error))


def state_of(request: Request) -> ServerState:
    state: ServerState = request.app.state.server
    return state


def _project(request: Request) -> Commands:
    """A fresh one, so that settings that were broken since are refused, not passed over."""
    return state_of(request).open_project(language=current_language())


CurrentProject = Annotated[Commands, Depends(_project)]
