"""Where a project's secrets come from, and how they are kept out of everything it writes."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from io import StringIO
from pathlib import Path
from types import MappingProxyType
from urllib.parse import quote, quote_plus

from netroas.support.context import set_to
from netroas.support.errors import SettingsError, UsageError
from netroas.support.files import PRIVATE, replace_file

# Hiding anything shorter would garble ordinary text, and no platform issues such a credential.
_SHORTEST_SECRET = 6
# By project, since one's password may well be a word in another's data.
_hidden: dict[Path | None, set[str]] = defaultdict(set)
_in_use: ContextVar["Secrets | None"] = ContextVar("secrets", default=None)


def secrets_in_use() -> "Secrets | None":
    return _in_use.get()


def _project() -> Path | None:
    return secrets.folder if (secrets := _in_use.get()) else None


def hide(secret: str) -> str:
    """Have `mask` remove this value from now on, as it is and as a URL would carry it."""
    if len(secret) >= _SHORTEST_SECRET:
        _hidden[_project()].update((secret, quote(secret, safe=""), quote_plus(secret)))
    return secret


def hidden(*, of_all_projects: bool = False) -> list[str]:
    """Those of the project in use, if there is one. Longest first, since one may hold another."""
    own = None if of_all_projects else _project()
    return sorted(_hidden[own] if own else set().union(*_hidden.values()), key=len, reverse=True)


def mask(text: str, *, of_all_projects: bool = False) -> str:
    for secret in hidden(of_all_projects=of_all_projects):
        text = text.replace(secret, "***")
    return text


class Secrets:
    """Asks the caller's own lookup, then the environment, then the project's `.env`."""

    _environment: Mapping[str, str] = os.environ

    def __init__(self, folder: Path, lookup: Callable[[str], str | None] | None = None) -> None:
        self.folder, self._file = folder, folder / ".env"
        self._lookup = lookup

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Within this, what is hidden is this project's, and nothing else is masked."""
        with set_to(_in_use, self):
            yield

    def find(self, name: str) -> str | None:
        given = (self._lookup and self._lookup(name)) or self._environment.get(name)
        value = given or self._saved(name)
        with self.in_use():
            return hide((value or "").strip()) or None

    def __getitem__(self, name: str) -> str:
        if value := self.find(name):
            return value
        raise SettingsError(
            "{name} is not set. Put it in the environment or in {file}.", name=name, file=self._file
        )

    def is_unused(self, name: str) -> bool:
        is_named = name in self._environment or name in _values_in(self._text())
        return not (is_named or self.find(name))

    def is_set_elsewhere(self, name: str) -> bool:
        """Whether writing it to `.env` would change nothing."""
        saved = (self._saved(name) or "").strip()
        return name in self._environment or (self.find(name) or "") != saved

    def reachable(self, path: Path) -> Path:
        """A file that the project names, if it may use it."""
        return path

    def save(self, changes: Mapping[str, str | None]) -> None:
        """Set these in `.env`, or drop them for `None`. Every other line stays as it is."""
        from dotenv.parser import parse_stream

        before, text = self._text(), ""
        unwritten = {name: value for name, value in changes.items() if value is not None}
        for line in parse_stream(StringIO(before)):
            if line.key not in changes:
                text += line.original.string
            elif line.key in unwritten:
                text += _blank_lines(line.original.string) + _line(
                    line.key, unwritten.pop(line.key)
                )
        if text and not text.endswith("\n"):
            text += "\n"
        text += "".join(_line(name, value) for name, value in unwritten.items())
        if _values_in(text) != {
            name: value
            for name, value in {**_values_in(before), **changes}.items()
            if value is not None or name not in changes
        }:
            raise UsageError("A quote is left open in .env. Close it, and try again.")
        replace_file(self._file, text.encode(), PRIVATE)

    def _saved(self, name: str) -> str | None:
        # Read each time, so that a running server picks up a renewed token.
        text = self._text()
        return _values_in(text).get(name) if text else None

    def _text(self) -> str:
        try:
            return self._file.read_text("utf-8-sig") if self._file.is_file() else ""
        except UnicodeDecodeError:
            raise SettingsError("{file} must be saved as UTF-8.", file=self._file) from None


class SealedSecrets(Secrets):
    """Of one project among others: it has its own `.env` and its own files, and nothing else."""

    _environment = MappingProxyType({})

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder)
        self.name = name

    def __getitem__(self, name: str) -> str:
        if value := self.find(name):
            return value
        raise SettingsError("{name} is not set in this project's own .env.", name=name)

    def reachable(self, path: Path) -> Path:
        if not Path(os.path.realpath(path)).is_relative_to(self.folder):
            raise SettingsError(
                "{path} leads out of the project's folder, which a server of many projects "
                "does not allow.",
                path=path,
            )
        return path

    def _text(self) -> str:
        self.reachable(self._file)
        return super()._text()


def _values_in(text: str) -> dict[str, str | None]:
    from dotenv import dotenv_values

    return dotenv_values(stream=StringIO(text), interpolate=False)


def _line(name: str, value: str) -> str:
    """In single quotes where they will do, since Docker and shells expand `$` in double ones."""
    if not re.search(r"[\\'\r\n]", value):
        return f"{name}='{value}'\n"
    escaped = re.sub(r'[\\"]', r"\\\g<0>", value).replace("\r", r"\r").replace("\n", r"\n")
    return f'{name}="{escaped}"\n'


def _blank_lines(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]
