"""The served folder: which projects it holds at the moment, and the thread that tends them all."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event, RLock, Thread

from fastapi import HTTPException, Request

from netroas.people.store import sidecar_of_projects
from netroas.settings.locating import FILE_NAME, projects_in
from netroas.settings.starter import write_project
from netroas.sources.tables.words import unaccented
from netroas.support.errors import UsageError
from netroas.support.logs import log, surviving
from netroas.support.secrets import Secrets
from netroas.support.threads import start_thread
from netroas.support.translation import Language, current_language
from netroas.web import hooks, scheduler
from netroas.web.access import Gate
from netroas.web.agency.client import Client
from netroas.web.agency.portfolio import Portfolio
from netroas.web.agency.sealing import SealedProject
from netroas.web.state import ServerState

_LONGEST_NAME = 60


class Agency:
    def __init__(
        self,
        folder: Path,
        token: str | None,
        *,
        schedule: bool = False,
        hooks_port: int | None = None,
    ) -> None:
        self.folder, self.secrets, self.hooks_port = folder, Secrets(folder), hooks_port
        self.gate = Gate(token, sidecar_of_projects(folder), str(folder), self.clients)
        self.language: Language = current_language()
        self.portfolio = Portfolio()
        self._turns = scheduler.Turns() if schedule else None
        self._clients: dict[str, Client] = {}
        # What tells a folder from one that has taken its place.
        self._identities: dict[str, object] = {}
        self._closing: list[Thread] = []
        self._lock, self._stop = RLock(), Event()
        # Apprise would sign in with the process's .netrc at any host that a client names.
        self._netrc, os.environ["NETRC"] = os.environ.get("NETRC"), os.devnull
        self.clients()
        self._tender = start_thread(self._tend)

    def clients(self) -> dict[str, Client]:
        """By name, as the folder is now."""
        with self._lock:
            found = projects_in(self.folder)
            identities = {name: _identity(path) for name, path in found.items()}
            if identities != self._identities and not self._stop.is_set():
                kept = {name for name, _ in identities.items() & self._identities.items()}
                self._let_go([c for name, c in self._clients.items() if name not in kept])
                self._clients = {
                    name: self._clients[name] if name in kept else self._admit(name, path)
                    for name, path in found.items()
                }
                self._identities = identities
                self._follow_language()
            return self._clients

    def find(self, name: str) -> Client:
        """Reads the whole folder only if this one has come or gone."""
        is_as_known = name in self._clients and (
            _identity(self._clients[name].folder) == self._identities.get(name)
        )
        if client := (self._clients if is_as_known else self.clients()).get(name):
            return client
        raise HTTPException(404)

    def add(self, title: str) -> str:
        """Start a project, in the reader's language. Gives its folder's name."""
        title = " ".join(title.split())
        name = "-".join(re.findall("[a-z0-9]+", unaccented(title).lower()))
        if not name or not title.isprintable() or max(len(title), len(name)) > _LONGEST_NAME:
            raise UsageError(
                "Give a name with letters or digits, of up to {most} characters.",
                most=_LONGEST_NAME,
            )
        heirs = [
            person.email for person in self.gate.people.listed() if name in (person.access or ())
        ]
        if heirs and name not in self.clients():
            raise UsageError(
                "{email} still has access to a former client named {name}, and would see this one. "
                "Change that access, or give another name.",
                email=heirs[0],
                name=name,
            )
        try:
            (self.folder / name).mkdir(0o700)
        except FileExistsError:
            raise UsageError("There is a folder named {name} already.", name=name) from None
        except OSError as error:
            raise UsageError("The folder cannot be made: {why}.", why=error.strerror) from None
        settings = {"timezone": "America/Sao_Paulo", "currency": "BRL"}
        with self._lock:  # or half of its settings might be read
            write_project(self.folder / name, name=title, language=current_language(), **settings)
        return name

    async def take_hook(self, request: Request) -> None:
        client = self.find(request.scope.get("project", ""))
        with client.secrets.in_use(), hooks.asking_again():
            await client.open()[1].take_hook(request)

    def close(self) -> None:
        self._stop.set()
        self._tender.join()
        with self._lock:
            self._let_go(list(self._clients.values()))
        for thread in self._closing:
            thread.join()
        os.environ.pop("NETRC", None)
        if self._netrc is not None:
            os.environ["NETRC"] = self._netrc

    def _admit(self, name: str, folder: Path) -> Client:
        log.info("serving", project=name)
        new_state = partial(ServerState, gate=self.gate, hooks_port=self.hooks_port)
        return Client(name, folder, self._projects, new_state, self._turns)

    def _let_go(self, clients: list[Client]) -> None:
        """Side by side, since each waits for its syncs to stop."""
        closing = [start_thread(client.close) for client in clients]
        self._closing = [*filter(Thread.is_alive, self._closing), *closing]

    def _follow_language(self) -> None:
        """The server's own pages speak what most of its projects do."""
        spoken = Counter(client.language for client in self._clients.values())
        self.language = max(spoken, key=spoken.__getitem__, default=self.language)

    def _projects(self) -> list[SealedProject]:
        projects = []
        for client in self._clients.values():
            with suppress(UsageError):
                projects.append(client.open()[0])
        return projects

    def _tend(self) -> None:
        while not self._stop.is_set():
            with surviving("the folder of projects cannot be read"):
                for client in self.clients().values():
                    client.tick()
            self._stop.wait(scheduler.TICK_SECONDS)


def _identity(folder: Path) -> object:
    try:
        return folder, folder.stat().st_ino, os.path.lexists(folder / FILE_NAME)
    except OSError:
        return None
