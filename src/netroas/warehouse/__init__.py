"""Stage 3, load: the two engines behind one interface, the schema, and the SQL that fills it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from netroas.config import Config
from netroas.errors import UsageError
from netroas.secrets import Secrets
from netroas.sources import READING_EDITION
from netroas.warehouse import schema
from netroas.warehouse.engine import Engine, Session

DUCKDB_FILE = "netroas.duckdb"
_EDITIONS = {"reading": str(READING_EDITION)}
_SETTINGS = "select * from control.project left join control.order_links on true"
# Reads again the raw records that an earlier edition has read, which the warehouse cannot do.
CatchUp = Callable[[Session, int], None]


class _RollBackError(Exception):
    pass


class Warehouse:
    """A project's database. Every session finds it migrated, and in step with netroas.toml."""

    def __init__(self, engine: Engine, config: Config, catch_up: CatchUp) -> None:
        self._engine, self._catch_up = engine, catch_up
        self.config = config
        self.location = engine.location

    @classmethod
    def open(cls, folder: Path, config: Config, secrets: Secrets, catch_up: CatchUp) -> "Warehouse":
        url = secrets.find(config.database_env)
        if url is None and config.database_env != Config().database_env:
            # Falling back to an empty file would report zeros.
            url = secrets[config.database_env]
        if url is None:
            from netroas.warehouse.duck import Duck

            return cls(Duck(folder / DUCKDB_FILE), config, catch_up)
        if not url.startswith(("postgresql://", "postgres://")):
            raise UsageError(f"{config.database_env} must be a postgresql:// URL.")
        try:
            from netroas.warehouse.postgres import Postgres
        except ModuleNotFoundError:
            raise UsageError("PostgreSQL needs netroas's `postgres` extra installed.") from None
        return cls(Postgres(url), config, catch_up)

    @classmethod
    def scratch(cls, folder: Path, config: Config) -> "Warehouse":
        """An empty one, apart from the project's own."""
        from netroas.warehouse.duck import Duck

        return cls(Duck(folder / DUCKDB_FILE), config, lambda session, edition: None)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._engine.reading() as session:
            if self._is_ready(session):
                yield session
                return
        with self.writing():
            pass
        with self._engine.reading() as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._engine.writing() as session:
            if not self._is_ready(session):
                from netroas.warehouse.settings import adopt_settings

                schema.migrate(session)
                adopt_settings(session, self.config)
                edition = int(schema.editions(session).get("reading", 1))
                if edition < READING_EDITION and session.value("select max(id) from control.runs"):
                    self._catch_up(session, edition)
                schema.note_edition(session, "reading", str(READING_EDITION))
            yield session

    @contextmanager
    def trying(self) -> Iterator[Session]:
        """A transaction that is never committed."""
        with suppress(_RollBackError), self.writing() as session:
            yield session
            raise _RollBackError

    @contextmanager
    def peeking(self) -> Iterator[Session | None]:
        """What `reading` would show, with nothing created or changed. None if nothing is stored."""
        if isinstance(self.location, Path) and not self.location.exists():
            yield None
            return
        with self._engine.reading() as session:
            is_empty = not session.has_table("control", "migrations")
            if is_empty or self._is_ready(session):
                yield None if is_empty else session
                return
        with self.trying() as session:
            yield session

    @contextmanager
    def holding(self, source: str) -> Iterator["Warehouse"]:
        with self._engine.holding(source) as engine:
            yield Warehouse(engine, self.config, self._catch_up)

    def _is_ready(self, session: Session) -> bool:
        if not schema.is_current(session) or schema.editions(session) != _EDITIONS:
            return False
        stored = session.lasting_rows(_SETTINGS)
        links = {row["source"]: row["orders_from"] for row in stored if row["source"]}
        config = self.config
        return links == config.order_links and all(
            stored[0][key] == getattr(config, key) for key in ("name", "timezone", "currency")
        )
