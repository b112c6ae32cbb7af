"""Telling people: once when a source gets into trouble, and once when it recovers."""

from contextlib import suppress

from netroas.reports.health.sources import Health, describe_trouble, health_of_sources
from netroas.support.errors import UsageError, WarehouseError
from netroas.support.logs import log
from netroas.support.secrets import Secrets, hide, mask
from netroas.support.translation import plural, t
from netroas.warehouse import runs
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import AlreadyRunningError
from netroas.warehouse.runs import Run

# No source can have this name.
_ALERTS_LOCK = "#alerts"
_HEARTBEAT_TIMEOUT_SECONDS = 15


class Alerts:
    """An alert that reaches nobody is logged and tried again later. It never fails a sync."""

    def __init__(self, warehouse: Warehouse, secrets: Secrets) -> None:
        self._warehouse, self._secrets = warehouse, secrets
        self._config = warehouse.config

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
            self._send(t("the database failed"), str(error))
        for run in finished:
            if run["rows_rejected"] and run["finished_at"]:
                body = plural(
                    "{count} record counts nowhere. `netroas check` shows why.",
                    "{count} records count nowhere. `netroas check` shows why.",
                    run["rows_rejected"],
                )
                self._send(t("{source} rejected records", source=run["source"]), body)
        if finished and all(run["state"] == "ok" for run in finished):
            self._beat()

    def _tell(self, source: Health) -> bool:
        if source.trouble:
            return self._send(f"{source.name}: {source.trouble}", describe_trouble(source))
        recovered = t("The source {source} has recovered.", source=source.name)
        return self._send(f"{source.name}: ok", recovered, "success")

    def _send(self, title: str, body: str, tone: str = "failure") -> bool:
        """Whether anyone got it. Waiting for a broken address would repeat it to all the others."""
        from apprise import Apprise

        urls = [hide(url) for url in (self._secret(self._config.alerts.urls_env) or "").split()]
        heading, is_sent = mask(f"netroas {self._config.name}, {title}"), False
        for number, url in enumerate(urls, start=1):
            notifier = Apprise()
            if not notifier.add(url):
                log.error("an alert address is not an Apprise URL", address=number)
            elif notifier.notify(mask(body), heading, notify_type=tone, body_format="text"):
                is_sent = True
            else:
                log.error("the alert could not be sent", title=title, address=number)
        return is_sent

    def _beat(self) -> None:
        url = self._secret(self._config.alerts.heartbeat_url_env)
        if url:
            import httpx2

            try:
                httpx2.get(url, timeout=_HEARTBEAT_TIMEOUT_SECONDS).raise_for_status()
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                log.error("the heartbeat could not be sent", error=type(error).__name__)

    def _secret(self, name: str | None) -> str | None:
        try:
            return name and self._secrets[name]
        except UsageError as error:
            log.error("nothing can be sent", error=str(error))
            return None
