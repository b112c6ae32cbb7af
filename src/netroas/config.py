"""netroas.toml, validated."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import msgspec
from cronsim import CronSim, CronSimError
from msgspec import Struct

from netroas.durations import parse_duration
from netroas.errors import UsageError
from netroas.i18n import Language
from netroas.sources import SOURCE_TYPES, source_class
from netroas.sources.base import Settings

FILE_NAME = "netroas.toml"
T = TypeVar("T", bound=Struct)


class Alerts(Struct, frozen=True):
    urls_env: str | None = None
    heartbeat_url_env: str | None = None


class Tax(Struct, frozen=True, kw_only=True):
    rate: Decimal
    since: date = date.min

    def __post_init__(self) -> None:
        if not (self.rate.is_finite() and 0 <= self.rate < 1):
            raise ValueError(f"rate is a share, so 6% is 0.06; {self.rate} cannot be right")


class AdTax(Tax, frozen=True, kw_only=True):
    channel: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.channel and self.source:
            raise ValueError("give channel or source, not both")


class ProductCost(Struct, frozen=True, kw_only=True):
    per_order: Decimal
    product: str | None = None
    since: date = date.min

    def __post_init__(self) -> None:
        if not (self.per_order.is_finite() and 0 <= self.per_order < 10**10):
            raise ValueError(f"per_order cannot be {self.per_order}")


class Costs(Struct, frozen=True):
    sales_tax: list[Tax] = []
    ad_tax: list[AdTax] = []
    product: list[ProductCost] = []


class Config(Struct, frozen=True, kw_only=True):
    name: str = "default"
    timezone: str = "America/Sao_Paulo"
    currency: str = "BRL"
    language: Language = "en"
    database_env: str = "NETROAS_DATABASE"
    sources: dict[str, Settings] = {}
    # For each source whose order ids refer to another's, that other source.
    order_links: dict[str, str] = {}
    alerts: Alerts = Alerts()
    costs: Costs = msgspec.field(default_factory=Costs)

    def __post_init__(self) -> None:
        check_zone(self.timezone)
        if not re.fullmatch("[A-Z]{3}", self.currency):
            raise ValueError(f'currency is a code such as "BRL", not {self.currency!r}')

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def load_config(folder: Path) -> Config:
    path = folder / FILE_NAME
    try:
        return parse_config(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(
            f"There is no {FILE_NAME} in {folder}. "
            "Start a project with `netroas init`, or point to one with --project."
        ) from None
    except (OSError, ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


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


def check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UsageError(
            f'{name!r} is not a time zone. Use a name such as "America/Sao_Paulo".'
        ) from None


def check_source_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise UsageError(f"{name!r} cannot name a source. Use letters, digits, - and _.")


def unknown(what: str, word: str, known: Iterable[str]) -> UsageError:
    """The error for a word that is not among `known`, with the nearest one that is."""
    choices = list(known)
    nearest = get_close_matches(word, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = f" The choices are: {', '.join(choices)}." if choices else ""
    return UsageError(f"Unknown {what} {word!r}.{hint}{listed}")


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
