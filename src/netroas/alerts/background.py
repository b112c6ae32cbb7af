"""Sending beside a load, which a slow address must not hold up: one thread a project, at most."""

from collections.abc import Callable, Hashable
from contextvars import copy_context
from functools import partial
from threading import Lock, Thread, main_thread

from netroas.support.logs import log

# A job says whether it wants to run again after a pause.
Job = Callable[[], bool]

_PAUSE_SECONDS = 5
_waiting: dict[Hashable, list[Job]] = {}
_lock = Lock()


def start(project: Hashable, job: Job, *, is_routine: bool) -> None:
    """A routine job does only what every job does, so it is dropped if another is waiting."""
    with _lock:
        if project not in _waiting:
            _waiting[project] = []
            # No daemon, since what it has noted as told must still be sent.
            Thread(target=_work, args=(project,), name="netroas-alerts", daemon=False).start()
        if not (is_routine and _waiting[project]):
            _waiting[project].append(partial(copy_context().run, job))


def _work(project: Hashable) -> None:
    again: Job | None = None
    while job := _next(project, again):
        try:
            again = job if job() else None
        except Exception as error:
            again = None
            log.error("the alerts could not be sent", error=str(error))
        if again:
            main_thread().join(_PAUSE_SECONDS)


def _next(project: Hashable, again: Job | None) -> Job | None:
    with _lock:
        if _waiting[project]:
            return _waiting[project].pop(0)
        if again and main_thread().is_alive():
            return again
        del _waiting[project]
        return None
