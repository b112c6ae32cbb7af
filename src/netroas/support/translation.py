"""Translation. The English text is the key, and `locales/<language>/*.toml` hold the others."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["en", "pt-BR"]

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
    """`text` in the current language, with its `{placeholders}` filled."""
    return catalogue(current_language()).get(text, text).format(**values)


def plural(one: str, many: str, count: int, /, **values: object) -> str:
    """As `t`, in the form that suits `{count}`."""
    forms = catalogue(current_language()).get(one, (one, many))
    return forms[count != 1].format(count=count, **values)


@cache
def catalogue(language: Language) -> dict[str, str]:
    files = sorted((Path(__file__).parents[1] / "locales" / language).glob("*.toml"))
    return {k: v for file in files for k, v in tomllib.loads(file.read_text("utf-8")).items()}
