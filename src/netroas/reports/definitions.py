"""What each figure means."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path


def definitions(name: str, fields: Iterable[str]) -> dict[str, str]:
    """Of those fields of a report or a command that have one."""
    known = tables()["roas"] | tables().get(name, {})
    return {field: known[field] for field in fields if field in known}


@cache
def tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
