"""Telling people: of sources in trouble, of rules that fit, of live sales, and of yesterday."""

from contextlib import AbstractContextManager, suppress
from datetime import date
from functools import partial

from netroas.alerts import background, digest, rules, sales, sources
from netroas.alerts.messenger import Message, Messenger
from netroas.alerts.outbox import Outbox
from netroas.support.errors import NetroasError, UsageError, WarehouseError
from netroas.support.logs import surviving
from netroas.support.secrets import Secrets
from netroas.support.translation import current_language, speaking, t
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row
from netroas.warehouse.runs import Run


class Alerts:
    """An alert that reaches nobody is logged and tried again later. It never fails a sync."""

    def __init__(self, warehouse: Warehouse, secrets: Secrets) -> None:
        self._warehouse, self._settings = warehouse, warehouse.config.alerts
        self._messenger = Messenger(warehouse.config, secrets)
        self._outbox = Outbox(warehouse, self._messenger)

    def announce_changes(self) -> None:
        if self._settings.urls_env:
            with self._in_own_language():
                sources.tell_of_changes(self._warehouse, self._messenger)

    def before_sync(self) -> None:
        """A dead run must be told of before the next one mends it."""
        with suppress(WarehouseError):  # each run meets the same fault, and reports it
            self.announce_changes()

    def after_sync(self, finished: list[Run]) -> None:
        try:
            self._tell_of_loads(finished)
        except WarehouseError as error:
            # There is nowhere to note this one, so it is sent on every sync.
            with self._in_own_language():
                self._messenger.send(Message(t("the database failed"), str(error)))
        else:
            self._tell_of_figures()
        if finished and all(run["state"] == "ok" for run in finished):
            self._messenger.beat()

    def after_webhooks(self, run: Run) -> None:
        """Returns at once, since more events may be waiting."""
        if self._settings.urls_env:
            job = partial(self._tell_of_loads, [run])
            background.start(self._warehouse.location, job, is_routine=not run["rows_rejected"])

    def send_due(self) -> None:
        self._tell_of_loads([])
        self._tell_of_figures()

    def fitting(self, *, send: bool) -> list[Row]:
        findings = self._findings()
        if send:
            self._require_addresses()
            _require_sent(self._tell_of_rules(findings if self._speaks_own_language() else None))
        return [alert for finding in findings for alert in finding.listed()]

    def digest(self, day: date, *, send: bool) -> Row:
        made = digest.make(self._warehouse, day)
        if send:
            self._require_addresses()
            _require_sent(self._tell_of_day(day, made if self._speaks_own_language() else None))
        return made

    def _tell_of_loads(self, finished: list[Run]) -> bool:
        """Whether sales may be left to tell of."""
        if not self._settings.urls_env:
            return False
        self.announce_changes()
        with self._in_own_language():
            sources.tell_of_rejections(self._outbox, finished)
            return self._settings.sales and sales.tell(self._warehouse, self._outbox)

    def _tell_of_figures(self) -> None:
        if not self._settings.urls_env:
            return
        with surviving("the alerts could not be made"):
            self._tell_of_rules()
            if day := digest.due_day(self._warehouse, self._outbox):
                self._tell_of_day(day)

    def _findings(self) -> list[rules.Finding]:
        return [rules.find(self._warehouse, rule) for rule in self._settings.rule]

    def _tell_of_rules(self, findings: list[rules.Finding] | None = None) -> bool:
        with self._in_own_language():
            sent = [rules.tell(self._outbox, each) for each in findings or self._findings()]
        return all(sent)

    def _tell_of_day(self, day: date, made: Row | None = None) -> bool:
        with self._in_own_language():
            return digest.tell(self._outbox, made or digest.make(self._warehouse, day))

    def _speaks_own_language(self) -> bool:
        """Whether what is worded for the caller may be sent as it is."""
        return current_language() == self._warehouse.config.language

    def _in_own_language(self) -> AbstractContextManager[None]:
        """The project's, whichever the caller or the page speaks."""
        return speaking(self._warehouse.config.language)

    def _require_addresses(self) -> None:
        if not self._settings.urls_env:
            raise UsageError("There is nowhere to send it. Set urls_env under [alerts].")


def _require_sent(is_sent: bool) -> None:
    if not is_sent:
        raise NetroasError("No address took the message. The log says why.")
