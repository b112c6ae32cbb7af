"""Translation, by gettext. `scripts/translate` keeps `locales/` in step with the code."""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["en", "pt-BR"]
LOCALES = Path(__file__).parents[1] / "locales"

_language: ContextVar[Language] = ContextVar("language", default="en")


def current_language() -> Language:
    return _language.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def t(text: str, /, **values: object) -> str:
    """`text` in the current language. With no `values`, its braces are no placeholders."""
    translated = text and catalogue(current_language()).gettext(text)
    return translated.format(**values) if values else translated


def plural(one: str, many: str, count: int, /, **values: object) -> str:
    """As `t`, in the form that suits `{count}`."""
    return catalogue(current_language()).ngettext(one, many, count).format(count=count, **values)


@cache
def catalogue(language: Language, domain: str = "messages") -> gettext.NullTranslations:
    return gettext.translation(domain, LOCALES, [language.replace("-", "_")], fallback=True)
