"""A stored message, said again for a page's reader, whoever it was first said to.

Runs and rejected records keep plain text, often several messages in a row. The catalogue tells
which messages those were. What is no message, such as a platform's own answer, stays as it is.
Where customers are hidden that is left out, as are the values that may quote a record.
"""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache
from string import Formatter
from typing import NamedTuple

from netroas.support.display import spell
from netroas.support.identities import HIDDEN, customers_are_hidden
from netroas.support.money import spelled
from netroas.support.translation import LOCALES, is_on_page, template

# The packages whose messages may be stored.
_LOADING = ("pipeline/", "records/", "settings/", "sources/", "support/", "warehouse/")
# Values that are a user's own words, however much they look like a message or a day.
_VERBATIM = {"column", "columns", "file", "id", "name", "source", "value", "word"}
# Values that are never a record's text, and those that are messages themselves.
_IMPERSONAL = set(
    "account amount column count credential day field file first last name platform row run source "
    "status time variable version what words".split()
)
_MESSAGES = {"error", "reason", "why"}
_START = r"(?:^|(?<=^ )|(?<=[.:?)] )|(?<=\())(?! )"
_END = r"(?:$|(?<=[.?])(?= )|(?=[.:] | \(|\)|\.$))"
# A value that opens a message must not take in the sentence before.
_OPENING_VALUE = r"(?:(?![.:] )[^(])+?"


class _Form(NamedTuple):
    """A message in one language and number."""

    message: tuple[str, ...]  # in English: one text, or a singular and a plural
    words: list[str]
    pattern: str


def retold(text: str) -> str:
    """Others than pages get what was stored, unless customers are hidden."""
    is_retold = is_on_page() or customers_are_hidden()
    return "\n".join(map(_retold, text.split("\n"))) if is_retold and text else text


def _retold(line: str) -> str:
    matches = (
        (match, form)
        for form in _forms()
        if all(words in line for words in form.words) and (match := re.search(form.pattern, line))
    )
    # The first, since the others may be its values. Of two that begin together, the wordier.
    found = min(matches, key=lambda pair: pair[0].start(), default=None)
    if found is None:
        return _foreign(line)
    match, form = found
    values = match.groupdict()
    count = int(values["count"]) if values.get("count", "").isdecimal() else 2
    said = "".join(
        words + (_value(name, values[name]) if name else "")
        for words, name, _, _ in Formatter().parse(template(*form.message, count=count))
    )
    return _foreign(line[: match.start()]) + said + _retold(line[match.end() :])


def _foreign(text: str) -> str:
    return re.sub(r"[^\s.:()](.*[^\s.:()])?", HIDDEN, text) if customers_are_hidden() else text


def _value(name: str, text: str) -> str:
    if customers_are_hidden() and name not in _MESSAGES:
        return text if name in _IMPERSONAL else HIDDEN
    if name in _VERBATIM:
        return text
    if money := re.fullmatch(r"([A-Z]{3}) (-?\d+\.\d\d)", text):
        return spelled(Decimal(money[2]), money[1])
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d{4}", text):
        with suppress(ValueError):
            return spell(date.fromisoformat("-".join(reversed(text.split("/")))))
    return _retold(text)


@cache
def _forms() -> list[_Form]:
    """The wordiest first."""
    from babel.messages.pofile import read_po

    forms = []
    for path in LOCALES.glob("*/LC_MESSAGES/messages.po"):
        with path.open("rb") as file:
            entries = read_po(file)
        for entry in entries:
            if any(place.startswith(_LOADING) for place, _ in entry.locations):
                english = _texts(entry.id)
                texts = (*english, *_texts(entry.string or ()))
                # A lone word is too likely to be someone else's.
                forms += [_form(english, text) for text in texts if " " in text]
    return sorted(forms, key=lambda form: -sum(map(len, form.words)))


def _texts(entry: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (entry,) if isinstance(entry, str) else tuple(entry)


def _form(message: tuple[str, ...], text: str) -> _Form:
    parts = [(words, name) for words, name, _, _ in Formatter().parse(text)]
    pattern = ""
    for number, (words, name) in enumerate(parts, 1):
        pattern += re.escape(words)
        if name and f"(?P<{name}>" in pattern:
            pattern += f"(?P={name})"
        elif name:
            value = _OPENING_VALUE if not pattern else ".*" if number == len(parts) else ".*?"
            pattern += f"(?P<{name}>{value})"
    return _Form(message, [words for words, _ in parts], _START + pattern + _END)
