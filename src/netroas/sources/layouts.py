"""Every layout that netroas knows, and reading files and stored rows by them."""

from contextlib import AbstractContextManager
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

import polars as pl

from netroas.normalise.frames import Normalised
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.reading import Reading, ReadOptions
from netroas.sources.tables.table import Table, opened

# Exports first: their headers are the more particular.
_MODULES = (
    "gateways.kiwify.export",
    "gateways.hotmart.export",
    "gateways.eduzz.export",
    "gateways.stripe.export",
    "gateways.shopify.export",
    "gateways.nuvemshop.export",
    "gateways.mercado_pago.export",
    "ads.meta.export",
    "ads.google.export",
    "ads.tiktok.export",
    "files.plain",
)


@cache
def layouts() -> dict[str, Layout]:
    modules = (import_module(f"{__package__}.{name}") for name in _MODULES)
    return {layout.name: layout for module in modules for layout in module.LAYOUTS}


def open_table(
    path: Path, options: ReadOptions, *, zone: str, currency: str
) -> AbstractContextManager[Table]:
    """`zone` and `currency` are the project's. Raises `FileRefusedError`, which names the file."""
    return opened(path, options, list(layouts().values()), zone, currency)


def fields_of(reading: Reading, batch: pl.DataFrame) -> Fields:
    """Any rows of a file, from their `row` and `payload`."""
    header = _header(reading.layout, tuple(reading.header), tuple(reading.columns.items()))
    return Fields(header, reading, batch)


def normalise(reading: Reading, batch: pl.DataFrame) -> Normalised:
    return fields_of(reading, batch).normalised()


@lru_cache(maxsize=64)
def _header(layout: str, cells: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> Header:
    return Header(layouts()[layout], cells, dict(chosen))
