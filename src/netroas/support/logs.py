"""Structured logs: one masked `key=value` line per event, through the standard `logging`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from structlog.typing import EventDict

from netroas.support.errors import NetroasError
from netroas.support.secrets import SealedSecrets, mask, secrets_in_use


def _mask_record(record: logging.LogRecord) -> bool:
    # A sealed project knows no other's secrets, and must not blot out words of their lines.
    is_sealed = isinstance(secrets_in_use(), SealedSecrets)
    record.msg, record.args = mask(record.getMessage(), of_all_projects=not is_sealed), None
    return True


def _name_project(_logger: object, _level: str, event: EventDict) -> EventDict:
    secrets = secrets_in_use()
    return {"project": secrets.name, **event} if isinstance(secrets, SealedSecrets) else event


# The HTTP and alert libraries log addresses, and a few platforms put the credential there.
for _name in ("netroas", "httpx2", "apprise"):
    logging.getLogger(_name).addFilter(_mask_record)

log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("netroas"),
    wrapper_class=structlog.stdlib.BoundLogger,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        _name_project,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        structlog.processors.format_exc_info,
        structlog.processors.LogfmtRenderer(key_order=["time", "level", "event"]),
    ],
)


def log_failure(event: str, error: BaseException, **details: object) -> None:
    """With a traceback, if it is none of ours."""
    unknown = None if isinstance(error, NetroasError) else error
    log.error(event, **details, error=str(error), exc_info=unknown)


@contextmanager
def surviving(event: str, **details: object) -> Iterator[None]:
    """For work that nobody waits for: what it raises is logged."""
    try:
        yield
    except Exception as error:
        log_failure(event, error, **details)
