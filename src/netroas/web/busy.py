"""A page behind another process's write says so, and asks again, where a program would wait."""

from contextlib import AbstractContextManager, nullcontext

from fastapi import Request

from netroas.support.translation import t
from netroas.warehouse.engines.patience import BusyError, waiting_at_most
from netroas.web.access import is_for_programs
from netroas.web.pages.spelling import ago

# Longer than most commits of a sync take.
_PATIENCE_SECONDS = 2.0
RETRY_SECONDS = 3


def patience_of(request: Request) -> AbstractContextManager[None]:
    """A form that was sent waits its turn, since it cannot be sent again by itself."""
    can_refresh = request.method == "GET" and not is_for_programs(request)
    return waiting_at_most(_PATIENCE_SECONDS) if can_refresh else nullcontext()


def what_is_awaited(error: BusyError) -> str:
    if not (holder := error.holder):
        return t("A long report is using the database.")
    who = f"netroas {holder.command}" if holder.command else "netroas"
    return t(
        "A load is using the database: {who} (process {pid}), which began {ago}.",
        who=who,
        pid=holder.pid,
        ago=ago(holder.since),
    )
