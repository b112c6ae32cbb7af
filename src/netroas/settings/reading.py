"""Reading netroas.toml."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, get_args
from urllib.parse import urlsplit

import msgspec
from cronsim import CronSim, CronSimError
from msgspec import Struct

from netroas.settings.durations import parse_duration
from netroas.settings.models import Config, check_zone
from netroas.sources import SOURCE_TYPES, source_class
from netroas.sources.base import Settings
from netroas.support.errors import SettingsError, UsageError, unknown

FILE_NAME = "netroas.toml"
T = TypeVar("T", bound=Struct)


class SettingsFile:
    """Read at each use, so that nothing works with settings that were since edited."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._last = load_config(folder)

    def current(self) -> Config:
        self._last = load_config(self._folder)
        return self._last

    def last_good(self) -> Config:
        """For loads, which a slip in the file must not stop."""
        with suppress(SettingsError):
            self.current()
        return self._last


def load_config(folder: Path) -> Config:
    path = folder / FILE_NAME
    try:
        return parse_config(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise SettingsError(
            f"There is no {FILE_NAME} in {folder}. "
            "Start a project with `netroas init`, or point to one with --project."
        ) from None
    except (OSError, ValueError, UsageError) as error:
        raise SettingsError(f"{path}: {error}") from None


@lru_cache
def parse_config(text: str) -> Config:
    table = tomllib.loads(text, parse_float=Decimal)
    blocks = table.pop("sources", {})
    if not isinstance(blocks, dict) or not all(isinstance(b, dict) for b in blocks.values()):
        raise UsageError("each source needs a block of its own, such as [sources.meta]")
    if "order_links" in table:
        raise unknown("key:", "order_links", ["orders_from"])
    # A source that only imports feed needs a block only to name its shop.
    sources = {
        name: _source_settings(name, block)
        for name, block in blocks.items()
        if block.keys() != {"orders_from"}
    }
    links = {
        name: block["orders_from"] for name, block in blocks.items() if block.get("orders_from")
    }
    for name, shop in links.items():
        if not isinstance(shop, str) or name in (shop, links.get(shop)):
            raise UsageError(f"[sources.{name}] orders_from must name another source: its shop")
    return msgspec.structs.replace(_convert(table, Config, ""), sources=sources, order_links=links)


def check_source_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise UsageError(f"{name!r} cannot name a source. Use letters, digits, - and _.")


def _source_settings(name: str, block: dict[str, Any]) -> Settings:
    check_source_name(name)
    where = f"sources.{name}"
    if block.get("type") not in SOURCE_TYPES:
        raise unknown(f"type in [{where}]:", str(block.get("type", "")), SOURCE_TYPES)
    kind = source_class(block["type"]).settings_type
    # One that is never synced needs no account or credential.
    lesser = Settings if block.get("enabled") is False else None
    settings = _convert(block, kind, where, lesser)
    if settings.timezone is not None:
        check_zone(settings.timezone)
    if settings.base_url is not None:
        url = urlsplit(settings.base_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise UsageError(f"[{where}] base_url must look like https://host")
    try:
        next(CronSim(settings.schedule, datetime.fromisoformat("2024-01-01T00:00Z")))
    except (CronSimError, StopIteration) as error:
        raise UsageError(f"[{where}] schedule is not a cron line: {error}") from None
    return settings


def _convert(
    table: Mapping[str, Any], kind: type[T], where: str, lesser: type[T] | None = None
) -> T:
    fields = {field.name: field.type for field in msgspec.structs.fields(kind)}
    place = f" in [{where}]" if where else ""
    values = {}
    for key, value in table.items():
        if key not in fields:
            raise unknown(f"key{place}:", key, fields)
        if key.endswith("_env") and not re.fullmatch(r"[A-Za-z_]\w*", str(value)):
            # The value is not shown, since it may be the secret itself.
            raise UsageError(f"{key}{place} takes the name of a variable, never the secret itself.")
        values[key] = _value(value, fields[key], f"{where}.{key}".lstrip("."))
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        if lesser:
            return _convert(
                {k: table[k] for k in lesser.__struct_fields__ if k in table}, lesser, where
            )
        raise UsageError(f"{str(error).replace('`$.', '`')}{place}") from None


def _value(value: Any, kind: Any, where: str) -> Any:
    if timedelta in (kind, *get_args(kind)):
        try:
            return parse_duration(str(value))
        except ValueError as error:
            raise UsageError(f"{where}: {error}.") from None
    if isinstance(value, list) and get_args(kind):
        return [_value(item, get_args(kind)[0], where) for item in value]
    if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Struct):
        return _convert(value, kind, where)
    return value
