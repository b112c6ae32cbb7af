"""Messages about sources: once when one gets into trouble, and once when it recovers."""

from contextlib import suppress

from netroas.alerts.messenger import Message, Messenger
from netroas.alerts.outbox import Outbox
from netroas.reports.health.sources import Health, describe_trouble, health_of_sources
from netroas.support.display import label
from netroas.support.translation import plural, t
from netroas.warehouse import runs
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import AlreadyRunningError
from netroas.warehouse.runs import Run

# No source can have this name.
_LOCK = "#alerts"


def tell_of_changes(warehouse: Warehouse, messenger: Messenger) -> None:
    # Sent first and noted after, under a lock: a crash may repeat an alert, but loses none.
    with suppress(AlreadyRunningError), warehouse.holding(_LOCK) as held:
        with held.reading() as session:
            sources = health_of_sources(session, held.config)
        for source in sources:
            has_changed = source.is_watched and source.trouble != source.alerted
            if has_changed and messenger.send(_state(source)):
                with held.writing() as session:
                    runs.update_source(session, source.name, alerted=source.trouble)


def tell_of_rejections(outbox: Outbox, finished: list[Run]) -> None:
    """At most hourly for each source, since webhooks make a run a second."""
    news = {
        f"{run['source']} {run['finished_at']:%F %H}": run
        for run in finished
        if run["rows_rejected"] and run["finished_at"]
    }
    outbox.tell("rejection", news, _rejection)


def _state(source: Health) -> Message:
    if source.trouble:
        title = f"{source.name}: {label(source.trouble).lower()}"
        return Message(title, describe_trouble(source))
    recovered = t("The source {source} has recovered.", source=source.name)
    return Message(f"{source.name}: ok", recovered, "success")


def _rejection(run: Run) -> Message:
    body = plural(
        "{count} record counts nowhere. The checks in Sources show why.",
        "{count} records count nowhere. The checks in Sources show why.",
        run["rows_rejected"],
    )
    return Message(t("{source} rejected records", source=run["source"]), body)
