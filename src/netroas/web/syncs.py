"""The syncs that run in this server, whoever started them: each can be watched, and stopped."""

from threading import Lock, Thread

from netroas.commands import Commands, Result
from netroas.support.activity import Activity, following
from netroas.support.errors import NetroasError
from netroas.support.logs import surviving
from netroas.support.secrets import mask
from netroas.support.threads import start_thread
from netroas.support.translation import t

_GRACE_SECONDS = 5


class Syncs:
    def __init__(self) -> None:
        self._lock = Lock()
        self._activities: dict[str, Activity] = {}
        self._threads: list[Thread] = []
        self._is_closed = False
        # By source: why its last sync could not even record a run.
        self.errors: dict[str, str] = {}

    def activities(self) -> dict[str, Activity]:
        return dict(self._activities)

    def run(self, project: Commands, source: str, *, today: bool = False) -> Result | None:
        """Sync in this thread, and give the run. None if the source was left alone."""
        activity = self._admit(source)
        return self._sync(project, source, activity, today) if activity else None

    def start(self, project: Commands, *sources: str) -> None:
        """Sync each in a thread of its own, which outlasts the request."""
        for source in sources:
            if activity := self._admit(source):
                with self._lock:
                    thread = start_thread(self._sync_or_log, project, source, activity)
                    self._threads = [*filter(Thread.is_alive, self._threads), thread]

    def stop(self, source: str) -> None:
        if activity := self._activities.get(source):
            activity.stop.set()

    def stop_for_good(self) -> None:
        with self._lock:
            self._is_closed = True
        for source in self.activities():
            self.stop(source)

    def close(self) -> None:
        self.stop_for_good()
        for thread in self._threads:
            thread.join(_GRACE_SECONDS)

    def _admit(self, source: str) -> Activity | None:
        with self._lock:
            if self._is_closed or source in self._activities:
                return None
            self.errors.pop(source, None)
            return self._activities.setdefault(source, Activity())

    def _sync(
        self, project: Commands, source: str, activity: Activity, today: bool = False
    ) -> Result:
        try:
            with following(activity):
                run: Result = project.sync(source, today=today, stop=activity.stop)["runs"][0]
            if run["id"] is None and run["error"]:
                self.errors[source] = run["error"]
            return run
        except Exception as error:
            is_known = isinstance(error, NetroasError)
            message = str(error) if is_known else t("Unexpected: {error}", error=repr(error))
            self.errors[source] = mask(message)
            raise
        finally:
            del self._activities[source]

    def _sync_or_log(self, project: Commands, source: str, activity: Activity) -> None:
        with surviving("the sync failed", source=source):
            self._sync(project, source, activity)
