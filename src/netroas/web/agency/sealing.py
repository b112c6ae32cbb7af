"""A project among others, which makes sure that a PostgreSQL database is its own."""

import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from netroas.admin import Admin
from netroas.settings.locating import FILE_NAME
from netroas.settings.models import Config
from netroas.support.errors import NetroasError, SettingsError
from netroas.support.secrets import SealedSecrets
from netroas.warehouse.database import Warehouse

# Another project's .env may be edited at any time.
_RECHECK_SECONDS = 5


class _Checks(Struct):
    passed_for: tuple[str, str] | None = None
    due_at: float = 0


class SealedProject(Admin):
    def __init__(
        self, secrets: SealedSecrets, everyone: Callable[[], Iterable["SealedProject"]]
    ) -> None:
        secrets.reachable(secrets.folder / FILE_NAME)
        super().__init__(secrets.folder)
        self._secrets, self._listed_as, self._everyone = secrets, secrets.name, everyone
        self._checks = _Checks()  # which its reopened copies share

    @property
    def title(self) -> str:
        name = self.last_good_config.name
        return self._listed_as if name == Config().name else name

    def database_url(self) -> str | None:
        """None on DuckDB."""
        with super()._warehouse(self.last_good_config) as warehouse:
            return warehouse.location if isinstance(warehouse.location, str) else None

    def reach_database(self) -> None:
        """Connect, and wait for no load."""
        with super()._warehouse() as warehouse, warehouse.sidecar():
            pass

    @contextmanager
    def _warehouse(self, config: Config | None = None) -> Iterator[Warehouse]:
        with super()._warehouse(config) as warehouse:
            if isinstance(warehouse.location, str):
                self._require_own(warehouse, warehouse.location)
            yield warehouse

    def _require_own(self, warehouse: Warehouse, url: str) -> None:
        name, checks = warehouse.config.name, self._checks
        is_new = checks.passed_for != (url, name)
        if is_new or checks.due_at < time.monotonic():
            # A database knows its project by name, so it cannot tell a copy from the original.
            if name != self._listed_as and any(self._twins(name, url)):
                raise SettingsError(
                    "Another project of this name has this database. Give each its own, in .env."
                )
            if is_new:
                # This refuses any other name, before the inbox, which does not ask, is touched.
                with warehouse.reading():
                    pass
            checks.passed_for, checks.due_at = (url, name), time.monotonic() + _RECHECK_SECONDS

    def _twins(self, name: str, url: str) -> Iterator[bool]:
        for other in self._everyone():
            if other.folder != self.folder and other.last_good_config.name == name:
                with suppress(NetroasError, OSError):
                    theirs = other.database_url()
                    yield bool(theirs and _is_same_database(url, theirs))


def _is_same_database(url: str, other: str) -> bool:
    own, theirs = (dict(parse_qsl(urlsplit(each).query)) for each in (url, other))
    if any(own.get(key) != theirs.get(key) for key in ("dbname", "port")):
        return False
    return not _addresses(own["host"]).isdisjoint(_addresses(theirs["host"]))


@lru_cache(maxsize=256)
def _addresses(hosts: str) -> set[str]:
    found = set(hosts.lower().split(","))
    for host in hosts.split(","):
        with suppress(OSError, ValueError):
            found |= {str(info[4][0]) for info in socket.getaddrinfo(host, None)}
    return found
