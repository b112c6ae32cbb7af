"""Errors, sorted by what happens next. Each message names the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class NetroasError(Exception):
    """The work failed. The command exits with 1."""


class UsageError(NetroasError):
    """The call or the configuration is wrong, so trying again is useless. Exit status 2."""


class SettingsError(UsageError):
    """The project is set up wrongly, whatever was asked of it."""


class FileRefusedError(NetroasError):
    """A file cannot be loaded as it is, and nothing was changed.

    `options` names the import options that would settle it, such as `("locale",)`, so that a
    front end can ask for them.
    """

    def __init__(self, message: str, *, options: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.options = options


class SourceError(NetroasError):
    """A source cannot be read until someone acts: a bad token, an unknown account."""


class PassingError(SourceError):
    """A fault that may be gone on the next try. `wait` is the platform's own demand, in seconds."""

    def __init__(self, message: str, *, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class BadRecordError(ValueError):
    """One record makes no sense. It is kept as rejected, and the run goes on."""


class WarehouseError(NetroasError):
    """The database failed or is out of reach. The transaction in hand changed nothing."""


def unknown(what: str, word: str, known: Iterable[str]) -> UsageError:
    """The error for a word that is not among `known`, with the nearest one that is."""
    choices = list(known)
    nearest = get_close_matches(word, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = f" The choices are: {', '.join(choices)}." if choices else ""
    return UsageError(f"Unknown {what} {word!r}.{hint}{listed}")
