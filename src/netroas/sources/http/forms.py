"""Forms as PHP posts them, whose keys spell a path: `comissoes[0][valor]`."""

from typing import Any
from urllib.parse import parse_qsl

from netroas.sources.base import Json
from netroas.support.errors import BadRecordError

_DEEPEST = 20


def nested_form(body: bytes) -> Json:
    """What the same fields would be in JSON, but that every value is text."""
    form: Json = {}
    for key, value in parse_qsl(body.decode(errors="replace"), keep_blank_values=True):
        *path, last = key.replace("]", "").split("[", _DEEPEST)
        place = form
        for name in path:
            place = place.setdefault(name, {})
            if not isinstance(place, dict):
                raise BadRecordError("the form gives {field} in two shapes", field=repr(name))
        place[last or str(len(place))] = value
    return {name: _with_lists(value) for name, value in form.items()}


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    inner = {name: _with_lists(each) for name, each in value.items()}
    return list(inner.values()) if all(map(str.isdigit, inner)) else inner
