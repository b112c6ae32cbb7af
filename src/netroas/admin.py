"""What only a server asks of a project. Unlike the commands, none of it is public."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Timer
from typing import Any, Self

from netroas.alerts.messenger import Messenger
from netroas.commands import Commands, Result
from netroas.pipeline.dry_run import dry_runs
from netroas.pipeline.inbox import drain, entry_for
from netroas.pipeline.sync import Sync
from netroas.records import FIRST_YEAR
from netroas.reports.finance import live
from netroas.reports.making import Build, make_report, name_of_place
from netroas.reports.money.missing_costs import uncosted_products
from netroas.reports.money.today import Today, today
from netroas.reports.options import Day, parse_days
from netroas.reports.portfolio import PortfolioRows
from netroas.reports.scope import Query, Scope
from netroas.settings.connecting import as_if_running
from netroas.settings.models import Config
from netroas.settings.reading import SettingsFile
from netroas.settings.writing import Draft, editing
from netroas.sources.base import ListedAccount, Source, StoppedError, TableSource
from netroas.sources.webhooks import Delivery, WebhookSettings, WebhookSource, takes_webhooks
from netroas.support.errors import SourceError, UsageError
from netroas.support.identities import discreet
from netroas.support.translation import Language
from netroas.warehouse import setup
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import AlreadyRunningError, Statements
from netroas.warehouse.sidecar import inbox

# Someone is waiting for the page, where a sync may wait out a rate limit for many minutes.
PATIENCE_SECONDS = 90


class Admin(Commands):
    @classmethod
    def of(cls, project: Commands) -> Self:
        return cls(project.folder, secrets=project._secrets.find)

    def reopened(self, language: Language) -> Self:
        """With the settings as they are now, which must be good."""
        fresh = copy(self)
        fresh._settings, fresh.language = SettingsFile(self.folder, language), language
        return fresh

    @property
    def config(self) -> Config:
        return self._config

    @property
    def last_good_config(self) -> Config:
        return self._settings.last_good()

    def sidecar(self) -> AbstractContextManager[Statements]:
        return self._sidecar()

    @contextmanager
    def connected(self) -> Iterator[Warehouse]:
        with self._warehouse(self.last_good_config) as warehouse, warehouse.connected() as kept:
            yield kept

    def hooked_sources(self) -> dict[str, WebhookSettings]:
        """Paused ones too, whose events wait in the inbox."""
        sources = self.last_good_config.sources.items()
        return {name: settings for name, settings in sources if takes_webhooks(settings)}

    def secret_of(self, settings: WebhookSettings) -> str | None:
        return self._secrets.find(settings.webhook_secret_env or "")

    def admit(
        self, name: str, settings: WebhookSettings, secret: str, delivery: Delivery
    ) -> inbox.Entry | None:
        """What the inbox is to keep of it, if it is authentic."""
        source = self._hooked_source(settings)
        if not source.is_authentic(delivery, secret):
            return None
        with self._in_use():
            return entry_for(name, source, delivery, secret)

    def drain(self, name: str, settings: WebhookSettings, stop: Event) -> None:
        with self._warehouse(self.last_good_config) as warehouse:
            source = self._hooked_source(settings)
            source.stop = stop
            for run in drain(warehouse, name, source, is_patient=True):
                self._alerts(warehouse).after_webhooks(run)

    def today(self, filters: dict[str, list[str]]) -> Today:
        with self._warehouse() as warehouse:
            return today(warehouse, filters)

    def report_built(self, name: str, query: Query, build: Build) -> Result:
        with self._warehouse() as warehouse:
            return make_report(warehouse, name, query, build)

    def name_of_place(self, level: str, value: str) -> str:
        with self._warehouse() as warehouse:
            return name_of_place(warehouse, level, value)

    def portfolio_row(
        self, rows: PortfolioRows, first: Day, last: Day, period: str | None
    ) -> Result:
        with self._warehouse() as warehouse, warehouse.reading() as session:
            days = parse_days(first, last, period, warehouse.config.zone)
            return rows.row(session, warehouse.config, *days)

    def saved(self) -> Draft:
        return Draft(self.folder, self._secrets)

    @contextmanager
    def editing(self, version: str | None) -> Iterator[Draft]:
        with self._in_use(), editing(self.folder, self._secrets, version) as draft:
            yield draft
        if changed := draft.changed_keys():
            self._record("settings", ", ".join(changed))

    def record_sync(self, *sources: str) -> None:
        """One that goes on in a thread, which does not know who started it."""
        if sources:
            self._record("sync", ", ".join(sources))

    def accounts(self, name: str) -> list[ListedAccount]:
        source = self._source(name)
        with self._in_use(), source.resources, _patience() as source.stop:
            try:
                return source.accounts()
            except StoppedError:
                raise SourceError("The platform did not answer in time. Try again.") from None

    def try_source(self, name: str, since: date | None) -> Result:
        """A dry run, of a paused source too. A sheet is read whole in any case."""
        source = self._source(name)
        if isinstance(source, TableSource):
            since = date(FIRST_YEAR, 1, 1)
        with self._in_use(), _patience() as stop:
            return dry_runs(self._config, {name: source}, Sync(since=since, stop=stop))[0]

    def goods(self, field: str) -> list[str]:
        """Every `sku`, or every `product`."""
        with self._warehouse() as warehouse, warehouse.reading() as session:
            return setup.goods(session, field)

    def uncosted_products(self) -> list[str]:
        with self._warehouse() as warehouse, warehouse.reading() as session:
            return uncosted_products(Scope(session, self._config, Query(), "channel"))

    def is_empty(self, source: str) -> bool:
        """The inbox is asked first, since an event leaves it only once it is stored."""
        with self._warehouse() as warehouse:
            with warehouse.sidecar() as sidecar:
                if source in inbox.sources(sidecar):
                    return False
            with warehouse.reading() as session:
                return not setup.holds_records(session, source)

    def remove_source(self, name: str, version: str) -> None:
        try:
            with self._warehouse() as warehouse, warehouse.holding(name) as held:
                with self.editing(version) as draft:
                    if not self.is_empty(name):
                        raise UsageError("{name} holds data, so it can only be paused.", name=name)
                    for other, shop in self._config.order_links.items():
                        if shop == name:
                            draft.change(("sources", other), {"orders_from": None})
                    draft.remove(("sources", name))
                with held.writing() as session:
                    setup.drop_source(session, name)
        except AlreadyRunningError:
            raise UsageError("{name} is syncing. Pause it, and try again.", name=name) from None

    def latest_rates(self) -> list[Result]:
        with self._warehouse() as warehouse, warehouse.reading() as session:
            return setup.latest_rates(session)

    def add_rate(self, day: date, currency: str, rate: Decimal) -> None:
        """As an import, so that it is in the history, and can be undone."""
        with TemporaryDirectory(prefix="netroas-") as folder:
            path = Path(folder) / f"{currency} {day}.csv"
            path.write_text(f"day,currency,rate\n{day},{currency},{rate:f}\n")
            # Without `replace`, going back to an earlier rate would be taken for a repeat.
            (run,) = self.import_files(path, locale="en-US", overlap="replace")["runs"]
        if run["error"]:
            raise UsageError(run["error"])

    def stored_days(self) -> tuple[date | None, date | None]:
        with self._warehouse() as warehouse, warehouse.reading() as session:
            return Scope(session, warehouse.config, Query(), "").stored_days

    def payments_behind(self, month: date, basis: str, line: str) -> list[Result]:
        with self._warehouse() as warehouse, warehouse.reading() as session:
            scope = Scope(session, warehouse.config, Query(), "")
            return discreet(live.payments_behind(scope, basis, month, line))

    def field_holding(self, value: str) -> str | None:
        with self._warehouse() as warehouse, warehouse.reading() as session:
            return setup.field_holding(session, value)

    def send_test_alert(self) -> list[bool]:
        with self._in_use():
            return Messenger(self._config, self._secrets).send_test()

    def _source(self, name: str) -> Source[Any]:
        settings = as_if_running(name, self.saved().at(("sources", name)))
        return self._source_of(settings, self._config)

    def _hooked_source(self, settings: WebhookSettings) -> WebhookSource[Any]:
        source = self._source_of(settings, self.last_good_config)
        assert isinstance(source, WebhookSource)
        return source


@contextmanager
def _patience() -> Iterator[Event]:
    stop = Event()
    timer = Timer(PATIENCE_SECONDS, stop.set)
    timer.daemon = True
    timer.start()
    try:
        yield stop
    finally:
        timer.cancel()
