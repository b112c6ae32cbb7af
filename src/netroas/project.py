"""The public facade: the commands, and making and serving a project."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from netroas.commands import Commands, Result
from netroas.people.managing import People
from netroas.people.users import Users, UsersOfProjects
from netroas.settings.locating import (
    FILE_NAME,
    checked_language,
    folder_of_projects,
    project_folder,
)
from netroas.support.errors import UsageError
from netroas.support.identities import hiding_customers
from netroas.support.secrets import Secrets
from netroas.support.translation import speaking

if TYPE_CHECKING:
    from netroas.web.listeners import Listeners

_TOKEN = "NETROAS_TOKEN"


class Project(Commands, Users):
    """A folder with a netroas.toml. It holds no connection, and may be shared between threads.

    Each method gives what its command prints as JSON, with money as `Decimal`, days as `date` and
    times as `datetime`. `secrets` is asked for a variable before the environment and `.env` are.
    `language` overrides the project's, for messages.
    """

    @classmethod
    def init(
        cls,
        folder: str | PathLike[str] = ".",
        *,
        timezone: str = "America/Sao_Paulo",
        currency: str = "BRL",
        language: str = "en",
    ) -> Self:
        """Write a commented project. One that exists is never overwritten."""
        from netroas.settings.starter import write_project

        path = Path(folder).resolve()
        with speaking(checked_language(language)):
            write_project(path, timezone=timezone, currency=currency.upper(), language=language)
        return cls(path)

    @classmethod
    def demo(cls, folder: str | PathLike[str] = "netroas-demo", *, language: str = "en") -> Self:
        """Build a project of fictional data, or build it anew. Anything else there is refused."""
        from netroas.demo import build

        path, spoken = Path(folder).resolve(), checked_language(language)
        with speaking(spoken):
            build(path, spoken, lambda file, to: cls(path).import_files(file, source=to)["runs"][0])
        return cls(path)

    @classmethod
    def start(
        cls,
        folder: str | PathLike[str] | None = None,
        *,
        port: int | None = None,
        browser: bool = True,
        language: str = "en",
    ) -> None:
        """Make a project if there is none, serve it with the scheduler, and open the browser.

        `language` is a new project's. Webhooks also get the next port, to themselves.
        """
        from netroas.web.listeners import Listeners

        path = project_folder(folder)
        with speaking(checked_language(language)), Listeners.local(port) as listeners:
            is_new = not (path / FILE_NAME).exists()
            project = cls.init(path, language=language) if is_new else cls(path)
            first_page = ("/welcome" if is_new else "/") if browser else None
            project._serve(listeners, schedule=True, first_page=first_page)

    @staticmethod
    def users_of(projects: str | PathLike[str]) -> Users:
        """The `user_…` methods, for the people of a folder of projects."""
        return UsersOfProjects(folder_of_projects(projects))

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        schedule: bool = False,
        hooks_port: int | None = None,
    ) -> None:
        """Serve the dashboard, the API and the webhooks until SIGINT or SIGTERM.

        `schedule` also runs syncs. `hooks_port` is a second port, where only webhooks are answered.
        """
        from netroas.web.access import require_safe_host
        from netroas.web.listeners import Listeners

        with speaking(self.language):
            require_safe_host(host, self._secrets.find(_TOKEN), self._sidecar)
            with Listeners(host, port, hooks_port) as listeners:
                self._serve(listeners, schedule=schedule)

    @staticmethod
    def serve_projects(
        folder: str | PathLike[str],
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        schedule: bool = False,
        hooks_port: int | None = None,
    ) -> None:
        """As `serve`, for every project in the folder's subfolders, each under `/p/NAME`.

        A project's secrets and database then come from its own `.env`, and from nowhere else.
        """
        from netroas.people.store import sidecar_of_projects
        from netroas.web.access import require_safe_host
        from netroas.web.agency import Agency
        from netroas.web.listeners import Listeners
        from netroas.web.server import serve

        path = folder_of_projects(folder)
        token = Secrets(path).find(_TOKEN)
        require_safe_host(host, token, sidecar_of_projects(path))
        with Listeners(host, port, hooks_port) as listeners:
            serve(partial(Agency, path, token, schedule=schedule), listeners)

    @staticmethod
    def backup(folder: str | PathLike[str], target: str | PathLike[str]) -> Result:
        """Copy a project, or a folder of projects and its people, to a new folder.

        A server may be running. A project on PostgreSQL also needs `pg_dump`, as its row says.
        """
        from netroas.backup import back_up

        return back_up(folder_of_projects(folder), Path(target).resolve())

    def mcp(self, *, customers: bool = False) -> None:
        """Serve the reports over MCP on stdio, read-only, until stdin ends.

        No answer names a customer, unless `customers` is true.
        """
        with self._in_use(), hiding_customers(not customers):
            if not find_spec("mcp"):
                raise UsageError(
                    "MCP needs the extra netroas[mcp]. In netroas's source folder, run: "
                    "pip install '.[mcp]'"
                )
            from netroas.mcp.server import serve

            serve(self)

    def _serve(self, listeners: "Listeners", schedule: bool, first_page: str | None = None) -> None:
        from netroas.web.server import serve
        from netroas.web.state import ServerState

        alone = partial(ServerState.alone, self, self._secrets.find(_TOKEN), schedule=schedule)
        with speaking(self.language):
            serve(alone, listeners, first_page)

    @contextmanager
    def _people(self) -> Iterator[People]:
        with self._in_use():
            yield People(self._sidecar)
