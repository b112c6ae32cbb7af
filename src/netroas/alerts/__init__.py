"""Telling people: once when a source gets into trouble, and once when it recovers."""

from contextlib import suppress

from netroas.alerts.messenger import Message, Messenger
from netroas.reports.health.sources import Health, describe_trouble, health_of_sources
from netroas.support.errors import WarehouseError
from netroas.support.secrets import Secrets
from netroas.support.translation import plural, t
from netroas.warehouse import runs
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import AlreadyRunningError
from netroas.warehouse.runs import Run

# No source can have this name.
_ALERTS_LOCK = "#alerts"


class Alerts:
    """An alert that reaches nobody is logged and tried again later. It never fails a sync."""

    def __init__(self, warehouse: Warehouse, secrets: Secrets) -> None:
        self._warehouse, self._config = warehouse, warehouse.config
        self._messenger = Messenger(self._config, secrets)

    def announce_changes(self) -> None:
        if not self._config.alerts.urls_env:
            return
        # Sent first and noted after, under a lock: a crash may repeat an alert, but loses none.
        with suppress(AlreadyRunningError), self._warehouse.holding(_ALERTS_LOCK) as warehouse:
            with warehouse.reading() as session:
                sources = health_of_sources(session, self._config)
            for source in sources:
                if source.is_watched and source.trouble != source.alerted and self._tell(source):
                    with warehouse.writing() as session:
                        runs.update_source(session, source.name, alerted=source.trouble)

    def before_sync(self) -> None:
        """A dead run must be told of before the next one mends it."""
        with suppress(WarehouseError):  # each run meets the same fault, and reports it
            self.announce_changes()

    def after_sync(self, finished: list[Run]) -> None:
        try:
            self.announce_changes()
        except WarehouseError as error:
            # There is nowhere to note this one, so it is sent on every sync.
            self._messenger.send(Message(t("the database failed"), str(error)))
        for run in finished:
            if run["rows_rejected"] and run["finished_at"]:
                body = plural(
                    "{count} record counts nowhere. `netroas check` shows why.",
                    "{count} records count nowhere. `netroas check` shows why.",
                    run["rows_rejected"],
                )
                self._messenger.send(
                    Message(t("{source} rejected records", source=run["source"]), body)
                )
        if finished and all(run["state"] == "ok" for run in finished):
            self._messenger.beat()

    def _tell(self, source: Health) -> bool:
        if source.trouble:
            return self._messenger.send(
                Message(f"{source.name}: {source.trouble}", describe_trouble(source))
            )
        recovered = t("The source {source} has recovered.", source=source.name)
        return self._messenger.send(Message(f"{source.name}: ok", recovered, "success"))
