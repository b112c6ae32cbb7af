"""A report, declared once. The command's help, table, CSV, OpenAPI and MCP derive from this."""

from collections.abc import Callable
from datetime import date
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from typing_extensions import TypedDict

from netroas.reports.options import SALE_FILTERS
from netroas.support.errors import unknown

if TYPE_CHECKING:
    from netroas.reports.scope import Body, Scope

_ROOMS = ("money", "finance", "forecast", "customers", "site")

Days = TypedDict("Days", {"from": date | None, "to": date | None})


class Place(TypedDict):
    id: str | None
    name: str | None
    channel: str | None


class Report(Struct, kw_only=True):
    build: Callable[["Scope"], "Body"]
    # Each `--by`, the default first, and the typed dict that a row then is.
    rows: dict[str, type]
    total: type
    columns: str  # the fields that a terminal shows, if a row has them
    extra: type | None = None  # further fields beside `rows` and `total`
    filters: tuple[str, ...] = SALE_FILTERS
    options: tuple[str, ...] = ()  # of `as_of`, `horizon` and `basis`
    reads_sales: bool = True
    # The fields of a row that may name a customer. Where customers are hidden, these are
    # emptied, and a `--by` of the same name is refused.
    personal: tuple[str, ...] = ("customer",)


@cache
def report_named(name: str) -> Report:
    """Imports no other report, since some take half a second to."""
    for path in _modules():
        if path.stem.replace("_", "-") == name and (report := _declared_in(path)):
            return report
    raise unknown("report", name, all_reports())


@cache
def all_reports() -> dict[str, Report]:
    found = {path.stem.replace("_", "-"): _declared_in(path) for path in _modules()}
    return {name: report for name, report in found.items() if report}


def _modules() -> list[Path]:
    return [
        path for room in _ROOMS for path in sorted(Path(__file__).parent.glob(f"{room}/[a-z]*.py"))
    ]


def _declared_in(path: Path) -> Report | None:
    return getattr(import_module(f"{__package__}.{path.parent.name}.{path.stem}"), "REPORT", None)
