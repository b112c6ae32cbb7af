"""The read model. Each SQL file here is the view of its name, made again whenever any text changes.

Those in `selections` are functions of a period and its filters, from which reports start.
"""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from netroas.warehouse.engines.base import Idle, Session

_HERE = Path(__file__).parent
# These tell nothing unless their constants hold: they have no rows, or only those of another view.
_NEEDS = {
    "silver.daily_rates": ("control.has_rates()", None),
    "silver.unit_prices": ("control.prices_goods()", None),
    "silver.item_costs": ("control.has_items()", None),
    "silver.order_costs": ("control.has_items() and control.prices_goods()", None),
    "silver.costed_sales": ("control.prices_goods()", "silver.converted_sales"),
}


@cache
def edition() -> str:
    return xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sorted(_HERE.rglob("*.sql"))))


def create(session: Session) -> None:
    session.run((_HERE / "functions" / f"{session.dialect}.sql").read_text("utf-8"))
    session.replace_views(_in_order(_HERE), _in_order(_HERE / "selections"), _idle(session))


def switch_on(session: Session, constant: str) -> None:
    """For a load that brings the first record of its kind."""
    if not session.value(f"select control.{constant}()"):
        session.define_constant(constant, "true", "boolean")
        follow_constants(session)


def follow_constants(session: Session) -> None:
    queries = {name: query for name, query in _in_order(_HERE).items() if name in _NEEDS}
    session.adapt_views(queries, _idle(session))


def _idle(session: Session) -> Idle:
    return {
        name: base for name, (need, base) in _NEEDS.items() if session.value(f"select not ({need})")
    }


def _in_order(folder: Path) -> dict[str, str]:
    """Each name and query, after those that it reads."""
    queries = {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.sql"))}
    reads = {
        name: [other for other in re.findall(r"\w+\.\w+", query) if other in queries]
        for name, query in queries.items()
    }
    return {name: queries[name] for name in TopologicalSorter(reads).static_order()}
