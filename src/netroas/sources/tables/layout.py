"""A layout: which headers mean which field, and what is peculiar about its rows.

The first is data, in a TOML file beside the layout's module, where alternatives are joined by `|`,
best first. The second is the methods that a subclass overrides.
"""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

import msgspec
import polars as pl

from netroas.sources.tables.reading import DateOrder, DecimalMark, FileKind

if TYPE_CHECKING:
    from netroas.sources.tables.fields import Cells, Fields
    from netroas.sources.tables.header import Header
    from netroas.sources.tables.table import Table

MONEY = ("amount", "refunded_amount", "chargeback_amount", "fee", "commission", "gateway_net")
COUNTS = ("impressions", "clicks")
TIMES = ("created_at", "updated_at", "paid_at", "refunded_at", "charged_back_at")
PERIODS = ("day", "week", "month", "start", "end")
LEVELS = ("campaign_id", "campaign", "adset_id", "adset", "ad_id", "ad")


class Layout(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    kind: ClassVar[FileKind]
    # A file is tried as goods only if it is nothing of the first turn, and as leads last of all.
    turn: ClassVar[Literal["first", "goods", "leads"]] = "first"

    name: str  # stored with every run, so it never changes
    label: str
    columns: dict[str, str]  # `--column` takes these fields, so their names never change either
    needs: list[str]
    platform: str | None = None
    # Raised when rows as they were stored lack what a right reading needs. The same file then
    # loads anew, in place of its earlier import.
    revision: int = 1
    extends: str | None = None  # a layout to start from, all but its `revision` and `unless`
    # Headers that tell an export from a plain file. `a+b` asks for both, and `a+!b` for a alone.
    signs: str = ""
    unless: str = ""  # headers that rule this layout out
    unneeded: str = ""  # headers that look like a fee or a refund, and are rightly ignored
    amounts: str = ""  # fields of its own that hold money
    times: str = ""  # and times
    # Where a currency's header is repeated: the amount that each such field stands before.
    currency_before: dict[str, str] = {}
    has_title: bool = False  # a line of dates above the header gives the report's days
    has_keys: bool = False  # headers read `Translated label (stable_key)`
    statuses: dict[str, str] = {}  # beside the common words
    # What the platform writes. They settle only what the file itself leaves open.
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    timezone: str | None = None

    @property
    def has_payments(self) -> bool:
        return "payment_id" in self.columns

    def is_amount(self, field: str) -> bool:
        return field in (*MONEY, "spend", "platform_revenue", *self.amounts.split("|"))

    def is_number(self, field: str) -> bool:
        return self.is_amount(field) or field in ("platform_purchases", "rate", "quantity")

    def is_time(self, field: str) -> bool:
        return field in (*TIMES, *self.times.split("|"))

    def needs_revision(self, header: "Header") -> bool:
        """Whether an earlier revision may have misread a file with this header."""
        return True

    # From here on, in the order in which a file meets them.

    def refuse_look_alike(self, names: set[str]) -> None:
        """Raises for a header, given folded, of a file that is easily exported by mistake."""

    def fits(self, header: "Header", title: list[str]) -> bool:
        """Whether the header may be this layout's. `title` is the texts above it."""
        return not header.first_of(self.unless) and (
            not self.signs
            or any(
                all(header.has(name) != name.startswith("!") for name in sign.split("+"))
                for sign in self.signs.split("|")
            )
        )

    def check(self, header: "Header") -> None:
        """Raises for a header that has all that is needed, and still cannot give true figures."""

    def whole_rows(self, header: "Header", chunks: Iterator[pl.Series]) -> Iterator[pl.Series]:
        """The file's rows, each with what it leaves to be understood from the rows above."""
        return chunks

    def is_filler(self, cells: "Cells") -> pl.Series:
        """Rows that add nothing to another row. They are not stored."""
        return cells.nothing.is_not_null()

    def is_total(self, cells: "Cells") -> pl.Series:
        """Rows that sum up others. They are not stored, and the others are held against them."""
        raise NotImplementedError

    def key(self, cells: "Cells") -> pl.Series:
        """The id of what each row is a version of."""
        return cells.nothing

    def sale_times(self, cells: "Cells") -> pl.Series:
        """The creation times that show which days a file of sales covers."""
        return cells.text("created_at")

    def review(self, table: "Table") -> None:
        """A look at the whole file, which may refuse it, warn, find totals or amend rows."""

    def doubts(self, fields: "Fields") -> dict[str, pl.Series]:
        """Sales that count, though their money may be wrong, by the reason that users read."""
        return {}

    def left_out(self, cells: "Cells") -> dict[str, pl.Series]:
        """Rows that rightly count nowhere, by the reason that users read. They are stored."""
        return {}

    def read(self, fields: "Fields") -> pl.DataFrame:
        """The records of the good rows. Pure, so that a replay gives what the import gave."""
        raise NotImplementedError

    def items(self, fields: "Fields", sales: pl.DataFrame) -> pl.DataFrame | None:
        """The lines of the orders that `read` gave, where the rows have them."""
        return None


def load_layouts(module_file: str, **classes: type[Layout]) -> list[Layout]:
    """The layouts in the TOML file beside a module, each as the class given for its name."""
    found = []
    tables = tomllib.loads(Path(module_file).with_suffix(".toml").read_text("utf-8"))
    for name, table in tables.items():
        if base := tables.get(table.get("extends")):
            for key in ("columns", "statuses"):
                table[key] = base.get(key, {}) | table.get(key, {})
            table = {key: base[key] for key in base.keys() - {"revision", "unless"}} | table
        found.append(msgspec.convert({"name": name, **table}, classes[name]))
    return found
