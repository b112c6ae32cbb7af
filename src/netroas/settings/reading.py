"""Reading netroas.toml."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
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
from netroas.settings.locating import FILE_NAME, language_of
from netroas.settings.models import Config, check_zone
from netroas.sources import SOURCE_TYPES, source_class
from netroas.sources.base import ApiSource, Settings, Source
from netroas.sources.webhooks import WebhookSettings, WebhookSource
from netroas.support.errors import SettingsError, UsageError, unknown
from netroas.support.translation import Language, speaking, t

T = TypeVar("T", bound=Struct)


class SettingsFile:
    """Read at each use, so that nothing works with settings that were since edited."""

    def __init__(self, folder: Path, language: Language | None = None) -> None:
        self._folder, self._language = folder, language
        self.current()

    def current(self) -> Config:
        self._last = load_config(self._folder, self._language)
        return self._last

    def last_good(self) -> Config:
        """For loads, which a slip in the file must not stop."""
        with suppress(SettingsError):
            self.current()
        return self._last


def load_config(folder: Path, language: Language | None = None) -> Config:
    path = folder / FILE_NAME
    with speaking(language or language_of(folder)):
        try:
            return parse_config(path.read_text("utf-8-sig"))
        except (FileNotFoundError, NotADirectoryError):
            fault = t(
                "There is no netroas.toml in {folder}. "
                "Start a project with `netroas init`, or point to one with --project.",
                folder=folder,
            )
        except UnicodeDecodeError:
            fault = t("{file} must be saved as UTF-8.", file=path)
        except tomllib.TOMLDecodeError as error:
            fault = t(
                "{file} is not valid TOML, on line {line} ({detail}).",
                file=path,
                line=_line_of(error, path),
                detail=error,
            )
        except OSError as error:
            fault = t("{file} cannot be read ({detail}).", file=path, detail=error.strerror)
        except (ValueError, UsageError) as error:
            fault = f"{path}: {error}"
    raise SettingsError(fault)


def _line_of(error: tomllib.TOMLDecodeError, path: Path) -> int:
    found = re.search(r"at line (\d+)", str(error))
    return int(found[1]) if found else len(path.read_bytes().splitlines())


@lru_cache
def parse_config(text: str) -> Config:
    table = tomllib.loads(text, parse_float=Decimal)
    blocks = table.pop("sources", {})
    if not isinstance(blocks, dict) or not all(isinstance(b, dict) for b in blocks.values()):
        raise UsageError("Each source needs a block of its own, such as [sources.meta].")
    if "order_links" in table:
        raise unknown("key", "order_links", ["orders_from"])
    sources: dict[str, Settings] = {}
    links: dict[str, str] = {}
    for name, block in blocks.items():
        with _within(f"sources.{name}"):
            # A source that only imports feed needs a block only to name its shop.
            if block.keys() != {"orders_from"}:
                sources[name] = source_settings(name, block)
            if shop := block.get("orders_from"):
                if not isinstance(shop, str) or name in (shop, links.get(shop)):
                    raise UsageError("orders_from must name another source: its shop.")
                links[name] = shop
    return msgspec.structs.replace(_convert(table, Config), sources=sources, order_links=links)


def rules_in(text: str) -> list[dict[str, Any]]:
    """The attribution rules of a piece of settings, such as a proposal, as they are written."""
    with suppress(ValueError):
        if parse_config(text).attribution.rule:
            return list(tomllib.loads(text)["attribution"]["rule"])
    raise UsageError("That is not an attribution rule.")


def check_source_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise UsageError("{name!r} cannot name a source. Use letters, digits, - and _.", name=name)


@contextmanager
def _within(key: str) -> Iterator[None]:
    """Puts the key before an error's message, so that no message has to say where it is."""
    try:
        yield
    except (UsageError, ValueError) as error:
        raise UsageError(f"{key}: {error}") from None


def source_settings(name: str, block: dict[str, Any]) -> Settings:
    check_source_name(name)
    kind = _settings_type(block)
    # One that is never synced needs no account or credential.
    settings = _convert(block, kind, Settings if block.get("enabled") is False else None)
    if settings.timezone is not None:
        check_zone(settings.timezone)
    if settings.base_url is not None:
        url = urlsplit(settings.base_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise UsageError("base_url must look like https://host")
    try:
        next(CronSim(settings.schedule, datetime.fromisoformat("2024-01-01T00:00Z")))
    except (CronSimError, StopIteration) as error:
        raise UsageError(
            "schedule is not a cron line such as 0 * * * * ({detail}).", detail=error
        ) from None
    return settings


def _settings_type(block: dict[str, Any]) -> type[Settings]:
    """Webhooks alone feed a source that names none of its API's keys, if they tell enough."""
    source = checked_source_class(str(block.get("type", "")))
    if issubclass(source, WebhookSource) and not source.fetches_sales:
        if "webhook_secret_env" not in block and not issubclass(source, ApiSource):
            raise UsageError("The key {key} is missing.", key="webhook_secret_env")
        if "webhook_secret_env" in block and block.keys() <= {*WebhookSettings.__struct_fields__}:
            return WebhookSettings
    return source.settings_type


def checked_source_class(name: str) -> type[Source[Any]]:
    if name not in SOURCE_TYPES:
        raise unknown("source type", name, SOURCE_TYPES)
    return source_class(name)


def _convert(table: Mapping[str, Any], kind: type[T], lesser: type[T] | None = None) -> T:
    fields = {field.name: field.type for field in msgspec.structs.fields(kind)}
    values = {}
    for key, value in table.items():
        if key not in fields:
            raise unknown("key", key, fields)
        with _within(key):
            if key.endswith("_env") and not re.fullmatch(r"[A-Za-z_]\w*", str(value)):
                # The value is not shown, since it may be the secret itself.
                raise UsageError("Give the name of a variable, never the secret itself.")
            values[key] = _value(value, fields[key])
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        if lesser:
            return _convert({k: table[k] for k in lesser.__struct_fields__ if k in table}, lesser)
        raise UsageError(_in_our_words(str(error))) from None


def _in_our_words(complaint: str) -> str:
    if found := re.fullmatch("Object missing required field `(.+)`", complaint):
        return t("The key {key} is missing.", key=found[1])
    if found := re.fullmatch(r"(.+) - at `\$\.(.+)`", complaint):
        return t("{key} cannot have this value ({detail}).", key=found[2], detail=found[1])
    return complaint


def _value(value: Any, kind: Any) -> Any:
    if timedelta in (kind, *get_args(kind)):
        return parse_duration(str(value))
    if isinstance(value, list) and get_args(kind):
        return [_value(item, get_args(kind)[0]) for item in value]
    if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Struct):
        return _convert(value, kind)
    return value
