"""A form for any settings model: the keys that it may set, and their values as people type them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from babel.numbers import NumberFormatError, get_decimal_symbol, get_group_symbol, parse_decimal
from msgspec import NODEFAULT, Struct, structs

from netroas.records import FIRST_YEAR
from netroas.settings.alerts import FIGURES, SIGNS, Condition, ConditionText
from netroas.settings.durations import parse_duration, spell_duration
from netroas.support.display import SHARES, current_locale
from netroas.support.errors import InvalidValueError, UsageError

Kind = Literal[
    "text", "choice", "flag", "day", "duration", "number", "percent", "conditions", "pairs",
    "secret", "key_file",
]  # fmt: skip
# By input, as a browser sends them: `pairs` come in twos, and `conditions` in threes.
Typed = Mapping[str, Sequence[str]]

_KINDS: dict[Any, Kind] = {
    str: "text",
    Literal: "choice",
    bool: "flag",
    date: "day",
    timedelta: "duration",
    Decimal: "number",
    int: "number",
    dict: "pairs",
}
# They say where calls go, how hard, and what is read from this machine.
_ONLY_BY_HAND = re.compile(r"type|retry_wait|(.+_)?(path|file|folder)|.+_url|(.+_)?urls?_env")
# Their text becomes part of an address.
_SHAPES = {
    "api_version": r"v[0-9]+(\.[0-9]+)?",
    "url": r"https://docs\.google\.com/spreadsheets(/[\w-]+)+/?([?#][!-~]*)?",
}


class FieldError(UsageError):
    """What was typed for `key` will not do."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key


class Field(Struct, kw_only=True):
    key: str
    kind: Kind
    is_required: bool
    default: Any
    choices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The input's. For a secret it takes the value, where the key takes a variable's name."""
        return self.key.removesuffix("_env")

    @property
    def is_credential(self) -> bool:
        return self.kind in ("secret", "key_file")

    @property
    def is_private(self) -> bool:
        """Whether what was typed must never be sent back."""
        return self.is_credential or self.key.endswith(("password", "token", "webhook"))

    def shown(self, table: Mapping[str, Any]) -> list[str]:
        """Its value there, as it would be typed."""
        value = table.get(self.key, self.default)
        if self.is_credential or value is None or value is False or value == date.min:
            return []
        if self.kind == "pairs":
            return [str(text) for pair in value.items() for text in pair]
        if self.kind == "conditions":
            return [part for text in value for part in _parts(Condition.parse(text))]
        if self.kind in ("number", "percent"):
            return [_as_typed(Decimal(value), is_share=self.kind == "percent")]
        if isinstance(value, timedelta):
            return [spell_duration(value)]
        return ["yes" if value is True else str(value)]

    def read(self, typed: Sequence[str]) -> Any:
        """The value for the file. None for a blank, which leaves the default."""
        texts = [text.strip() for text in typed]
        if self.kind == "flag":
            return any(texts)
        if self.kind == "pairs":
            return _pairs(texts) or None
        if self.kind == "conditions":
            return _conditions(texts)
        text = texts[-1] if texts else ""
        if not text:
            return None
        match self.kind:
            case "day":
                return _day(text)
            case "number":
                return _number(text)
            case "percent":
                return _share(text)
            case "duration":
                parse_duration(text)
            case "choice" if text not in self.choices:
                raise InvalidValueError("Choose one from the list.")
        if self.key in _SHAPES and not re.fullmatch(_SHAPES[self.key], text, re.ASCII):
            if self.key == "url":
                raise InvalidValueError("Paste the address of a sheet at docs.google.com.")
            raise InvalidValueError("Write it like {example}.", example=self.default)
        return text


def fields_of(model: type[Struct], *keys: str) -> list[Field]:
    """Those that a form may set, among `keys` if any are given."""
    fields = []
    for info in structs.fields(model):
        kind, default = _kind_of(info), None if info.default is NODEFAULT else info.default
        if kind and (not keys or info.name in keys):
            choices = get_args(_plain(info.type)) if kind == "choice" else ()
            fields.append(
                Field(
                    key=info.name,
                    kind=kind,
                    is_required=info.required,
                    default=default,
                    choices=choices,
                )
            )
    return fields


def lists_of(model: type[Struct]) -> dict[str, type[Struct]]:
    """Its lists of entries, such as `[[costs.product]]`, each with its entries' model."""
    return {info.name: entry for info in structs.fields(model) if (entry := _entry_of(info.type))}


def changes_in(typed: Typed, fields: Sequence[Field], table: Mapping[str, Any]) -> dict[str, Any]:
    """What differs from `table`. Whatever else was sent is not read, nor are credentials."""
    changes = {}
    for field in fields:
        shown = field.shown(table)
        texts = typed.get(field.name, shown)
        if field.is_credential:
            continue
        try:
            if field.is_required and not any(map(str.strip, texts)):
                raise InvalidValueError("Fill this in.")
            if _filled(texts) != _filled(shown):
                changes[field.key] = field.read(texts)
        except InvalidValueError as error:
            raise FieldError(str(error), field.key) from None
    return changes


def _kind_of(info: structs.FieldInfo) -> Kind | None:
    if info.name == "key_file":
        return "key_file"
    if _ONLY_BY_HAND.fullmatch(info.name) or _entry_of(info.type):
        return None
    if info.name.endswith("_env"):
        return "secret"
    if info.type == list[ConditionText]:
        return "conditions"
    kind = _plain(info.type)
    return "percent" if info.name == "rate" else _KINDS.get(get_origin(kind) or kind)


def _plain(kind: Any) -> Any:
    """Of a union, the first type."""
    if get_origin(kind) in (Union, UnionType):
        return next(each for each in get_args(kind) if each is not NoneType)
    return kind


def _entry_of(kind: Any) -> type[Struct] | None:
    entry = get_args(kind)[0] if get_origin(kind) is list else None
    return entry if isinstance(entry, type) and issubclass(entry, Struct) else None


def _filled(texts: Sequence[str]) -> list[str]:
    return [text.strip().replace("\r\n", "\n") for text in texts if text.strip()]


def _pairs(texts: list[str]) -> dict[str, str]:
    """A value may be empty on purpose: a rule can ask that a UTM be missing."""
    pairs = [pair for pair in zip(texts[::2], texts[1::2], strict=False) if any(pair)]
    if not all(key for key, _ in pairs) or len(dict(pairs)) < len(pairs):
        raise InvalidValueError("Give each value a field of its own.")
    return dict(pairs)


def _conditions(texts: list[str]) -> list[str]:
    conditions = []
    for parts in filter(any, zip(texts[::3], texts[1::3], texts[2::3], strict=False)):
        field, sign, typed = parts
        if not (field in FIGURES and sign in SIGNS and typed):
            raise InvalidValueError("Give each condition a figure, a comparison and a number.")
        number = _number(typed.lstrip("-−").removesuffix("%").strip())
        number = -number if typed.startswith(("-", "−")) else number
        conditions.append(f"{field} {sign} {number.scaleb(-2 if field in SHARES else 0):f}")
    return conditions


def _parts(condition: Condition) -> list[str]:
    number = _as_typed(condition.number, is_share=condition.field in SHARES)
    return [condition.field, condition.sign, number]


def _as_typed(number: Decimal, *, is_share: bool) -> str:
    number = (number * 100).normalize() if is_share else number
    return f"{number:f}".replace(".", get_decimal_symbol(current_locale()))


def _day(text: str) -> date:
    """A browser's date field sends a year that was typed as 26 as 0026."""
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).year >= FIRST_YEAR:
            return day
    raise InvalidValueError("Give a day, with all four digits of its year.")


def _number(text: str) -> Decimal:
    """With either decimal mark, since a phone's keypad may offer only one."""
    locale = current_locale()
    group = get_group_symbol(locale)
    if re.fullmatch(rf"[1-9][0-9]{{0,2}}[{group}][0-9]{{3}}", text):
        raise InvalidValueError(
            "Is that {whole} or {fraction}? Write it as one of those.",
            whole=text.replace(group, ""),
            fraction=text.replace(group, get_decimal_symbol(locale)),
        )
    if re.fullmatch("[0-9]{1,15}([.,][0-9]{1,12})?", text):
        return Decimal(text.replace(",", "."))
    with suppress(NumberFormatError):
        if re.fullmatch("[0-9.,]{1,28}", text):
            return Decimal(parse_decimal(text, locale, strict=True))
    example = f"12{get_decimal_symbol(locale)}50"
    raise InvalidValueError("Write it like {example}.", example=example)


def _share(text: str) -> Decimal:
    if (percent := _number(text.removesuffix("%").strip())) >= 100:
        raise InvalidValueError("Give a percentage under 100.")
    return percent.scaleb(-2)
