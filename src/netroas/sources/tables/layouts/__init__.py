"""Layouts, as data: which headers mean which field. Alternatives are joined by `|`, best first."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

from netroas.sources.tables.reading import DateOrder, DecimalMark, FileKind

AMOUNTS = (
    *("amount", "refunded_amount", "chargeback_amount", "fee", "commission", "partner_commission"),
    *("net", "list_price", "converted_amount", "converted_refund", "financing_fee"),
    *("marketplace_fee", "spend", "platform_revenue"),
)
NUMBERS = (*AMOUNTS, "platform_purchases", "rate")
COUNTS = ("impressions", "clicks")
TIMES = ("created_at", "updated_at", "paid_at", "refunded_at", "charged_back_at")
PERIODS = ("day", "week", "month", "start", "end")
LEVELS = ("campaign_id", "campaign", "adset_id", "adset", "ad_id", "ad")


class Layout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str  # stored with every run, so it never changes
    label: str
    kind: FileKind
    columns: dict[str, str]
    needs: list[str]
    platform: str | None = None
    extends: str | None = None  # a layout whose columns and statuses this one starts from
    # Headers that tell an export from a plain file. `a+b` asks for both, and `a+!b` for a alone.
    signs: str = ""
    unless: str = ""  # headers that rule this layout out
    partial: str = ""  # headers of reports that hold only a part of the spend
    has_title: bool = False  # a line of dates above the header is a sign too
    has_keys: bool = False  # headers read `Translated label (stable_key)`
    statuses: dict[str, str] = {}  # beside the common words
    no_sale: str = ""  # values of `operation` whose rows are passed over
    # What the platform writes. They settle only what the file itself leaves open.
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    timezone: str | None = None

    @property
    def has_payments(self) -> bool:
        return "payment_id" in self.columns


@cache
def layouts() -> dict[str, Layout]:
    """Every layout, exports first: their headers are the more particular."""
    found: dict[str, Layout] = {}
    for group in ("gateways", "ads", "plain"):
        text = (Path(__file__).parent / f"{group}.toml").read_text("utf-8")
        for name, table in tomllib.loads(text).items():
            if base := found.get(table.get("extends")):
                table["columns"] = base.columns | table["columns"]
                table["statuses"] = base.statuses
            found[name] = msgspec.convert({"name": name, **table}, Layout)
    return found
