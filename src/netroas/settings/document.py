"""Editing TOML so that its comments and its order stay.

tomlkit loses edits to tables whose parts are scattered over a file, as pasted blocks are. So it
gets one block at a time where that will do, and each result is read back before it is believed.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from netroas.support.errors import UsageError

Table = dict[str, Any]
# Where a table is in the file, as in ("costs", "product", 0).
Place = tuple[str | int, ...]

_REMARK = r"[ \t]*(?:#.*)?\n"


class _Block(NamedTuple):
    place: Place
    # A heading and its keys, then the comments after them, which are mostly about the next block.
    body: str
    tail: str


class Document:
    def __init__(self, text: str) -> None:
        self.text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
        self.table = parsed(self.text)

    def at(self, place: Place) -> Any:
        """What the file says there, with no defaults. Empty where it says nothing."""
        found: Any = self.table
        try:
            for step in place:
                found = found[step]
        except LookupError:
            return {}
        return found

    def change(self, place: Place, values: Mapping[str, Any]) -> None:
        """Set these keys of a table. `None` takes one out."""
        items = {key: _item(value) for key, value in values.items()}

        def in_its_block() -> str:
            blocks = _blocks(self.text)
            if place not in (block.place for block in blocks):
                return f"{self.text}\n[{_heading(place)}]\n{_with('', items)}"
            return "".join(
                (_rewritten(body, own, items) if own == place else body) + tail
                for own, body, tail in blocks
            )

        _update(_reach(self.table, place), values)
        self._adopt(in_its_block, lambda whole: _update(_reach(whole, place), items))

    def add(self, place: Place, entry: Mapping[str, Any]) -> None:
        """Put an entry at the end of a list. A button that is pressed twice adds it once."""
        entry = {key: value for key, value in entry.items() if value is not None}
        items = {key: _item(value) for key, value in entry.items()}

        def append(root: Any, values: Mapping[str, Any]) -> None:
            parent = _reach(root, place[:-1])
            if place[-1] in parent:
                parent[place[-1]].append(values)
            else:
                parent[place[-1]] = [values]

        if entry not in list(self.at(place)):
            append(self.table, entry)
            self._adopt(
                lambda: f"{self.text}\n[[{_heading(place)}]]\n{_with('', items)}",
                lambda whole: append(whole, items),
            )

    def remove(self, place: Place) -> None:
        def drop(root: Any) -> None:
            del _reach(root, place[:-1])[place[-1]]

        def without_its_blocks() -> str:
            return "".join(
                _comments(body) + tail.lstrip("\n") if own[: len(place)] == place else body + tail
                for own, body, tail in _blocks(self.text)
            )

        drop(self.table)
        self._adopt(without_its_blocks, drop)

    def _adopt(self, by_block: Callable[[], str], edit: Callable[[Any], None]) -> None:
        """Bring the text in step with the table. Inline tables and dotted keys need `edit`."""

        def as_a_whole() -> str:
            edit(whole := tomlkit.parse(self.text))
            return whole.as_string()

        attempts: list[Callable[[], str]] = [lambda: self.text, by_block, as_a_whole]
        for attempt in attempts:
            with suppress(TOMLKitError, ValueError):
                if _without_empties(parsed(text := attempt())) == _without_empties(self.table):
                    self.text = text
                    return
        raise UsageError("netroas.toml is laid out in a way that only an edit by hand can keep.")


def parsed(text: str) -> Table:
    return tomllib.loads(text, parse_float=Decimal)


def _blocks(text: str) -> list[_Block]:
    pieces = [""]
    for piece in re.split(r"(?m)^(?=[ \t]*\[)", text):
        # A line of a long list or text may open with a bracket too.
        if _is_whole(pieces[-1]) and piece.lstrip(" \t").startswith("["):
            pieces.append("")
        pieces[-1] += piece
    blocks, lengths = [], Counter[Place]()
    for number, piece in enumerate(pieces):
        place: Place = ()
        inner = parsed(piece.partition("\n")[0]) if number else {}
        while inner:
            ((key, inner),) = inner.items()
            place += (key,)
            if isinstance(inner, list):
                lengths[place] += 1
                inner = {}
            if place in lengths:
                place += (lengths[place] - 1,)
        lines = re.findall(r".*\n", piece)
        while lines and re.fullmatch(_REMARK, lines[-1]):
            lines.pop()
        blocks.append(_Block(place, body := "".join(lines), piece[len(body) :]))
    return blocks


def _is_whole(text: str) -> bool:
    try:
        parsed(text)
    except ValueError:
        return False
    return True


def _rewritten(body: str, place: Place, items: Mapping[str, Any]) -> str:
    heading, newline, keys = body.partition("\n") if place else ("", "", body)
    return heading + newline + _with(keys, items)


def _with(keys: str, items: Mapping[str, Any]) -> str:
    _update(table := tomlkit.parse(keys), items)
    return table.as_string()


def _comments(text: str) -> str:
    return "".join(re.findall(r"(?m)^[ \t]*#.*\n", text))


def _heading(place: Place) -> str:
    return ".".join(tomlkit.key(str(step)).as_string() for step in place)


def _reach(table: Any, place: Place) -> Any:
    for step in place:
        if isinstance(step, str) and step not in table:
            table[step] = {}
        table = table[step]
    return table


def _update(table: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if value is not None:
            table[key] = value
        elif key in table:
            del table[key]


def _item(value: Any) -> Any:
    if isinstance(value, Decimal):
        return tomlkit.value(f"{value:f}")
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update(value)
        return inline
    return value


def _without_empties(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kept = {key: _without_empties(each) for key, each in value.items()}
    return {key: each for key, each in kept.items() if each not in ({}, [])}
