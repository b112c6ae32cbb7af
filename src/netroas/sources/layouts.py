"""Every layout that netroas knows, and reading files and stored rows by them."""

from contextlib import AbstractContextManager
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

import polars as pl

from netroas.records.frames import Normalised
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.header import Header, find_header
from netroas.sources.tables.layout import Layout
from netroas.sources.tables.reading import Reading, ReadOptions
from netroas.sources.tables.table import Table, opened
from netroas.support.errors import FileRefusedError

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
    "files.goods",
    "lists.export",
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


def is_outdated(reading: Reading) -> bool:
    """Whether the file must be imported again, since its stored rows no longer suffice."""
    layout = layouts()[reading.layout]
    # Those of a later turn are told only from each other, and may have been named as such.
    rivals = [each for each in layouts().values() if each.turn == layout.turn]
    try:
        found = find_header([reading.header], rivals, reading.columns)
    except FileRefusedError:
        return True
    # The title is not stored, so nothing speaks against a layout that it may have told.
    if not layout.has_title and (found is None or found.header.layout is not layout):
        return True
    header = Header(layout, reading.header, reading.columns)
    return (reading.revision or 1) < layout.revision and layout.needs_revision(header)


@lru_cache(maxsize=64)
def _header(layout: str, cells: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> Header:
    return Header(layouts()[layout], cells, dict(chosen))
