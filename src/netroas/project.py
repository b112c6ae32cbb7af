"""The public facade: the commands, and making and serving a project."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Self

from netroas.commands import Commands
from netroas.settings.locating import checked_language
from netroas.support.translation import speaking


class Project(Commands):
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

    def serve(self, *, host: str = "127.0.0.1", port: int = 8000, schedule: bool = False) -> None:
        """Serve the dashboard and the API until SIGINT or SIGTERM. `schedule` also runs syncs."""
        from netroas.web.server import serve

        reopen = partial(Project, self.folder, secrets=self._secrets.find)
        with speaking(self.language):
            token = self._secrets.find("NETROAS_TOKEN")
            serve(reopen, token, host=host, port=port, schedule=schedule)
