"""What stored rows mean. Pure, so that a replay gives what the import gave."""

import polars as pl

from netroas.normalise import frames
from netroas.sources.tables import sales, spend
from netroas.sources.tables.fields import Fields
from netroas.sources.tables.reading import SEPARATOR, Reading


def normalise(reading: Reading, batch: pl.DataFrame) -> frames.Normalised:
    """The records of any rows of a file, from their `row` and `payload`."""
    fields = Fields(reading, batch)
    read = {"sales": sales.read, "spend": spend.read, "rates": spend.read_rates}[reading.kind]
    records = frames.conform(read(fields), reading.kind)
    return frames.Normalised({reading.kind: records}, fields.problems)


def cells(reading: Reading, payload: str) -> dict[str, str]:
    """Each cell under its header. A header that is blank or repeated gets its column's number."""
    found: dict[str, str] = {}
    for index, cell in enumerate(payload.split(SEPARATOR)):
        name = reading.header[index] if index < len(reading.header) else ""
        if name or cell:
            found[name if name and name not in found else f"{name} ({index + 1})".strip()] = cell
    return found
