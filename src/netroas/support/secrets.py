"""Where a project's secrets come from, and how they are kept out of everything it writes."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from urllib.parse import quote, quote_plus

from netroas.support.errors import SettingsError

# Hiding anything shorter would garble ordinary text, and no platform issues such a credential.
_SHORTEST_SECRET = 6
# By project, since one's password may well be a word in another's data.
_hidden: dict[Path | None, set[str]] = defaultdict(set)
_project: ContextVar[Path | None] = ContextVar("project", default=None)


def hide(secret: str) -> str:
    """Have `mask` remove this value from now on, as it is and as a URL would carry it."""
    if len(secret) >= _SHORTEST_SECRET:
        _hidden[_project.get()].update((secret, quote(secret, safe=""), quote_plus(secret)))
    return secret


def hidden(*, of_all_projects: bool = False) -> list[str]:
    """Those of the project in use, if there is one. Longest first, since one may hold another."""
    own = None if of_all_projects else _project.get()
    return sorted(_hidden[own] if own else set().union(*_hidden.values()), key=len, reverse=True)


def mask(text: str, *, of_all_projects: bool = False) -> str:
    for secret in hidden(of_all_projects=of_all_projects):
        text = text.replace(secret, "***")
    return text


class Secrets:
    """Asks the caller's own lookup, then the environment, then the project's `.env`."""

    def __init__(self, folder: Path, lookup: Callable[[str], str | None] | None = None) -> None:
        self._file = folder / ".env"
        self._lookup = lookup

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Within this, what is hidden is this project's, and nothing else is masked."""
        token = _project.set(self._file.parent)
        try:
            yield
        finally:
            _project.reset(token)

    def find(self, name: str) -> str | None:
        value = (self._lookup and self._lookup(name)) or os.environ.get(name) or self._saved(name)
        with self.in_use():
            return hide((value or "").strip()) or None

    def __getitem__(self, name: str) -> str:
        if value := self.find(name):
            return value
        raise SettingsError(
            "{name} is not set. Put it in the environment or in {file}.", name=name, file=self._file
        )

    def _saved(self, name: str) -> str | None:
        # Read each time, so that a running server picks up a renewed token.
        if not self._file.is_file():
            return None
        from dotenv import dotenv_values

        try:
            return dotenv_values(self._file, interpolate=False, encoding="utf-8-sig").get(name)
        except UnicodeDecodeError:
            raise SettingsError("{file} must be saved as UTF-8.", file=self._file) from None
