"""The project as a running server keeps it: with the last settings that were good."""

from contextlib import AbstractContextManager
from threading import Event
from typing import Any

from netroas.alerts import Alerts
from netroas.commands import Commands
from netroas.pipeline.inbox import drain, entry_for
from netroas.reports.money.today import Today, today
from netroas.sources.webhooks import Delivery, WebhookSettings, WebhookSource, takes_webhooks
from netroas.warehouse.engines.base import Statements
from netroas.warehouse.sidecar.inbox import Entry


class LiveProject(Commands):
    @property
    def public_address(self) -> str | None:
        return self._settings.last_good().public_address

    def hooked_sources(self) -> dict[str, WebhookSettings]:
        """Paused ones too, whose events wait in the inbox."""
        sources = self._settings.last_good().sources.items()
        return {name: settings for name, settings in sources if takes_webhooks(settings)}

    def secret_of(self, settings: WebhookSettings) -> str | None:
        return self._secrets.find(settings.webhook_secret_env or "")

    def admit(
        self, name: str, settings: WebhookSettings, secret: str, delivery: Delivery
    ) -> Entry | None:
        """What the inbox is to keep of it, if it is authentic."""
        source = self._hooked_source(settings)
        if not source.is_authentic(delivery, secret):
            return None
        with self._in_use():
            return entry_for(name, source, delivery, secret)

    def drain(self, name: str, settings: WebhookSettings, stop: Event) -> None:
        with self._warehouse(self._settings.last_good()) as warehouse:
            source = self._hooked_source(settings)
            source.stop = stop
            for run in drain(warehouse, name, source, is_patient=True):
                Alerts(warehouse, self._secrets).after_webhooks(run)

    def has_sources(self) -> bool:
        return any(settings.enabled for settings in self._settings.last_good().sources.values())

    def today(self, filters: dict[str, list[str]]) -> Today:
        with self._warehouse() as warehouse:
            return today(warehouse, filters)

    def sidecar(self) -> AbstractContextManager[Statements]:
        return self._sidecar()

    def _hooked_source(self, settings: WebhookSettings) -> WebhookSource[Any]:
        source = self._source_of(settings, self._settings.last_good())
        assert isinstance(source, WebhookSource)
        return source
