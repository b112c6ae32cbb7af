"""Errors, sorted by what happens next. Each message names the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches

from netroas.support.translation import t


class TranslatedError(Exception):
    """Takes what `t` takes, so that no message can be raised untranslated."""

    def __init__(self, text: object = "", /, *more: object, **values: object) -> None:
        super().__init__(t(str(text), **values), *more)


class NetroasError(TranslatedError):
    """The work failed. The command exits with 1."""


class UsageError(NetroasError):
    """The call or the configuration is wrong, so trying again is useless. Exit status 2."""


class SettingsError(UsageError):
    """The project is set up wrongly, whatever was asked of it."""


class ForbiddenError(UsageError):
    """What was asked for is not for this reader."""


class NotFoundError(UsageError):
    """There is no such thing, or none that this reader may know of."""


class FileRefusedError(NetroasError):
    """A file cannot be loaded as it is, and nothing was changed.

    `options` names the import options that would settle it, such as `("locale",)`, so that a
    front end can ask for them.
    """

    def __init__(self, text: str, /, *, options: tuple[str, ...] = (), **values: object) -> None:
        super().__init__(text, **values)
        self.options = options


class SourceError(NetroasError):
    """A source cannot be read until someone acts: a bad token, an unknown account."""


class PassingError(SourceError):
    """A fault that may be gone on the next try. `wait` is the platform's own demand, in seconds."""

    def __init__(self, text: str, /, *, wait: float | None = None, **values: object) -> None:
        super().__init__(text, **values)
        self.wait = wait


class InvalidValueError(TranslatedError, ValueError):
    """A value makes no sense. Whoever catches this says where it stood."""


class BadRecordError(InvalidValueError):
    """One record makes no sense. It is kept as rejected, and the run goes on."""


class WarehouseError(NetroasError):
    """The database failed or is out of reach. The transaction in hand changed nothing."""


def unknown(what: str, word: str, known: Iterable[str]) -> UsageError:
    """The error for a word that is not among `known`, with the nearest one that is.

    `what` is one of the nouns below, or an option's own name, which no language changes.
    """
    denials = {
        "field": t("Unknown field {word!r}.", word=word),
        "filter": t("Unknown filter {word!r}.", word=word),
        "key": t("Unknown key {word!r}.", word=word),
        "language": t("Unknown language {word!r}.", word=word),
        "period": t("Unknown period {word!r}.", word=word),
        "report": t("Unknown report {word!r}.", word=word),
        "source": t("Unknown source {word!r}.", word=word),
        "source type": t("Unknown source type {word!r}.", word=word),
    }
    sentences = [denials.get(what) or t("Unknown {option} {word!r}.", option=what, word=word)]
    choices = list(known)
    if nearest := get_close_matches(word, choices, n=1):
        sentences.append(t("Did you mean {word!r}?", word=nearest[0]))
    if choices:
        sentences.append(t("The choices are: {choices}.", choices=", ".join(choices)))
    return UsageError(" ".join(sentences))
