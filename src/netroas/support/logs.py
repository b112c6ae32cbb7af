"""Structured logs: one masked `key=value` line per event, through the standard `logging`."""

import logging

import structlog

from netroas.support.secrets import mask


def _mask_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = mask(record.getMessage(), of_all_projects=True), None
    return True


# The HTTP and alert libraries log addresses, and a few platforms put the credential there.
for _name in ("netroas", "httpx2", "apprise"):
    logging.getLogger(_name).addFilter(_mask_record)

log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("netroas"),
    wrapper_class=structlog.stdlib.BoundLogger,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        structlog.processors.format_exc_info,
        structlog.processors.LogfmtRenderer(key_order=["time", "level", "event"]),
    ],
)
