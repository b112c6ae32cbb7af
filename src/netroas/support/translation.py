"""Translation, by gettext. `scripts/translate` keeps `locales/` in step with the code."""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal

from netroas.support.context import set_to
from netroas.support.page_wording import for_pages

Language = Literal["en", "pt-BR"]
LOCALES = Path(__file__).parents[1] / "locales"

_language: ContextVar[Language] = ContextVar("language", default="en")
_is_on_page: ContextVar[bool] = ContextVar("is_on_page", default=False)


def current_language() -> Language:
    return _language.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    with set_to(_language, language):
        yield


def is_on_page() -> bool:
    return _is_on_page.get()


@contextmanager
def on_page(is_so: bool = True) -> Iterator[None]:
    """Within this, messages are worded for someone who has no terminal."""
    with set_to(_is_on_page, is_so):
        yield


def t(text: str, /, **values: object) -> str:
    """`text` in the current language. With no `values`, its braces are no placeholders."""
    translated = text and template(text)
    return _filled(translated, values) if values else translated


def plural(one: str, many: str, count: int, /, **values: object) -> str:
    """As `t`, in the form that suits `{count}`."""
    return _filled(template(one, many, count=count), {"count": count, **values})


def template(*forms: str, count: int = 1) -> str:
    """A message, or the one of its two forms that suits `count`, with its placeholders unfilled."""
    one, *many = map(for_pages, forms) if is_on_page() else forms
    messages = catalogue(current_language())
    return messages.ngettext(one, many[0], count) if many else messages.gettext(one)


def _filled(text: str, values: dict[str, object]) -> str:
    if current_language() == "pt-BR":
        values = {k: f"{v:%d/%m/%Y}" if type(v) is date else v for k, v in values.items()}
    return text.format(**values)


@cache
def catalogue(language: Language, domain: str = "messages") -> gettext.NullTranslations:
    return gettext.translation(domain, LOCALES, [language.replace("-", "_")], fallback=True)
