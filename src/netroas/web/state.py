"""What one server keeps between requests."""

from collections.abc import Callable
from threading import Event, Lock, Thread

from fastapi import HTTPException, Request

from netroas.commands import Commands
from netroas.support.errors import NetroasError, UsageError
from netroas.support.logs import log
from netroas.support.secrets import mask
from netroas.support.translation import Language
from netroas.web.access import TokenAuth
from netroas.web.metrics import Metrics
from netroas.web.uploads import Uploads

OpenProject = Callable[[Language | None], Commands]
_GRACE_SECONDS = 5


class Site:
    def __init__(self, open_project: OpenProject, token: str | None) -> None:
        self._open_project = open_project
        self.auth = TokenAuth(token) if token else None
        self.metrics = Metrics()
        self.uploads = Uploads()
        self.syncs = Syncs()

    def project(self, language: Language | None = None) -> Commands:
        """A fresh one, so that an edit of netroas.toml needs no restart."""
        try:
            return self._open_project(language)
        except UsageError as error:
            # The request is not at fault.
            raise HTTPException(503, mask(str(error))) from None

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


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
