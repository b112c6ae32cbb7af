"""Where a project's secrets come from, and how they are kept out of everything it writes."""

import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, quote_plus

from netroas.support.errors import SettingsError

SecretLookup = Callable[[str], str | None]

# Hiding anything shorter would garble ordinary text, and no platform issues such a credential.
_SHORTEST_SECRET = 6
_hidden: set[str] = set()


def hide(secret: str) -> str:
    """Have `mask` remove this value from now on, as it is and as a URL would carry it."""
    if len(secret) >= _SHORTEST_SECRET:
        _hidden.update((secret, quote(secret, safe=""), quote_plus(secret)))
    return secret


def hidden() -> list[str]:
    """Longest first, since one may hold another."""
    return sorted(_hidden, key=len, reverse=True)


def mask(text: str) -> str:
    for secret in hidden():
        text = text.replace(secret, "***")
    return text


class Secrets:
    """Asks the caller's own lookup, then the environment, then the project's `.env`."""

    def __init__(self, folder: Path, lookup: SecretLookup | None = None) -> None:
        self._file = folder / ".env"
        self._lookup = lookup

    def find(self, name: str) -> str | None:
        value = (self._lookup and self._lookup(name)) or os.environ.get(name) or self._saved(name)
        return hide(value.strip()) if value and value.strip() else None

    def __getitem__(self, name: str) -> str:
        value = self.find(name)
        if value is None:
            raise SettingsError(f"{name} is not set. Put it in the environment or in {self._file}.")
        return value

    def _saved(self, name: str) -> str | None:
        # Read each time, so that a running server picks up a renewed token.
        if not self._file.is_file():
            return None
        from dotenv import dotenv_values

        return dotenv_values(self._file, interpolate=False, encoding="utf-8-sig").get(name)
