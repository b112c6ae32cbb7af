"""Durations as people write them: `3d`, `12h`, `1h30m`, `0.05s`."""

import re
from datetime import timedelta

from netroas.support.errors import InvalidValueError

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) *(ms|s|m|h|d|w) *"
_LONGEST = timedelta(days=3650)


def parse_duration(text: str) -> timedelta:
    spelled = text.strip().lower()
    if not re.fullmatch(f"(?:{_PART})+", spelled):
        raise InvalidValueError(
            '{text!r} is not a duration. Write it like "3d", "12h", "30m" or "0.5s".', text=text
        )
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, spelled))
    if seconds > _LONGEST.total_seconds():
        raise InvalidValueError("{text!r} is longer than ten years.", text=text)
    return timedelta(seconds=seconds)


def spell_duration(length: timedelta) -> str:
    seconds = length.total_seconds()
    unit = next((unit for unit in "dhm" if seconds % _SECONDS[unit] == 0), "s")
    return f"{seconds / _SECONDS[unit]:g}{unit}"
