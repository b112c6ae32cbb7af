"""What the user states about a file, and what is decided about it."""

from datetime import date, datetime
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
FileKind = Literal["sales", "items", "unit_costs", "leads", "spend", "rates"]

# Joins a row's cells into its payload.
SEPARATOR = "\x1f"
# Follows the cells, with `field=text`, where other rows of the file tell something about this one.
AMENDMENT = "\x1e"


class ReadOptions(Struct, frozen=True, kw_only=True):
    """Each option states what a file does not, and never overrules what it does."""

    locale: str | None = None
    timezone: str | None = None
    currency: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    columns: dict[str, str] = {}  # field -> header
    encoding: str | None = None
    layout: str | None = None


class Reading(Struct, frozen=True, kw_only=True):
    """How a file's rows are read. It is stored for good, so new fields need defaults.

    Two exports with the same header and spellings have equal readings.
    """

    layout: str
    kind: FileKind
    has_payments: bool
    platform: str | None
    header: tuple[str, ...]
    columns: dict[str, str]
    decimal_mark: DecimalMark
    date_order: DateOrder
    timezone: str
    currency: str
    # The report's range, only where spend rows have no days or name a week or month.
    first_day: date | None = None
    last_day: date | None = None
    revision: int | UnsetType = UNSET  # the layout's, from 2 on


class Span(Struct, frozen=True):
    """The days that a file covers, and the latest creation or update time in it."""

    first_day: date
    last_day: date
    latest: datetime | None = None
