"""Files as users save them: platform exports and four plain layouts, as CSV, TSV or workbooks.

`open_table` takes every decision that needs the whole file, and puts them in a `Reading`. From then
on, a row's meaning depends on nothing but that reading and its own cells.
"""

from netroas.sources.tables.meaning import cells, normalise
from netroas.sources.tables.reading import Reading, ReadOptions, Span
from netroas.sources.tables.table import Table, open_table

__all__ = ["ReadOptions", "Reading", "Span", "Table", "cells", "normalise", "open_table"]
