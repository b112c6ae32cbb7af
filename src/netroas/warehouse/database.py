"""A project's database, and the ways to open a session on it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from netroas.settings.models import Config
from netroas.support.errors import SettingsError
from netroas.support.secrets import SealedSecrets, Secrets
from netroas.warehouse import one_session, upgrade
from netroas.warehouse.engines.base import Engine, Session, Statements

DUCKDB_FILE = "netroas.duckdb"


class _RollBackError(Exception):
    pass


class Warehouse:
    """Every session finds it migrated, and in step with what `settings` gives at that moment."""

    def __init__(
        self,
        engine: Engine,
        settings: Callable[[], Config],
        catch_up: upgrade.CatchUp = lambda session, config, edition: None,
    ) -> None:
        self._engine, self._settings, self._catch_up = engine, settings, catch_up
        self.config = settings()
        self.location = engine.location

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with one_session.reading(self._engine) as session:
            if self._is_ready(session):
                yield session
                return
        with self.writing():
            pass
        with one_session.reading(self._engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        one_session.end_idle_sessions()
        with self._engine.writing() as session:
            if not self._is_ready(session):
                upgrade.upgrade(session, self.config, self._catch_up)
            yield session

    @contextmanager
    def writing_then_rolling_back(self) -> Iterator[Session]:
        with suppress(_RollBackError), self.writing() as session:
            yield session
            raise _RollBackError

    @contextmanager
    def reading_without_changes(self) -> Iterator[Session | None]:
        """What `reading` would show, with nothing created or upgraded. None if it is empty."""
        if isinstance(self.location, Path) and not self.location.exists():
            yield None
            return
        with self._engine.reading() as session:
            is_empty = not session.has_table("control", "migrations")
            if is_empty or self._is_ready(session):
                yield None if is_empty else session
                return
        with self.writing_then_rolling_back() as session:
            yield session

    def sidecar(self) -> AbstractContextManager[Statements]:
        return self._engine.sidecar()

    @contextmanager
    def connected(self) -> Iterator["Warehouse"]:
        with self._engine.connected() as engine:
            yield Warehouse(engine, self._settings, self._catch_up)

    @contextmanager
    def holding(self, source: str) -> Iterator["Warehouse"]:
        with self._engine.holding(source) as engine:
            yield Warehouse(engine, self._settings, self._catch_up)

    def _is_ready(self, session: Session) -> bool:
        self.config = self._settings()
        return not upgrade.is_due(session, self.config)


def engine_of(folder: Path, config: Config, secrets: Secrets) -> Engine:
    name = config.database_env
    # Where another variable is named, falling back to an empty file would report zeros.
    url = secrets.find(name) if name == Config().database_env else secrets[name]
    if url is None:
        from netroas.warehouse.engines.duck import Duck

        for ending in (".wal", ".sidecar"):
            secrets.reachable(folder / f"{DUCKDB_FILE}{ending}")
        return Duck(secrets.reachable(folder / DUCKDB_FILE))
    if not url.startswith(("postgresql://", "postgres://")):
        raise SettingsError("{variable} must be a postgresql:// URL.", variable=name)
    try:
        from netroas.warehouse.engines.postgres import Postgres
        from netroas.warehouse.engines.postgres_sealing import sealed_url
    except ModuleNotFoundError:
        raise SettingsError("PostgreSQL needs netroas's `postgres` extra installed.") from None
    return Postgres(sealed_url(url, secrets) if isinstance(secrets, SealedSecrets) else url)
