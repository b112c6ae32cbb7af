"""The read model. Each SQL file here is the view of its name, made again whenever any text changes.

Those in `selections` are functions of a period and its filters, from which reports start. Those
in `expressions` read a row's own columns, and are written out wherever `name()` stands.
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
# Each of these is made twice: over the payments, and under its second name over their daily sums.
_TWINS = {
    "silver.priced_sales": "silver.summed_sales",  # which has its own file
    "silver.figures": "silver.summed_figures",
    "silver.selected": "silver.summed",
}
_NAME = re.compile(r"\w+\.\w+")


@cache
def edition() -> str:
    return xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sorted(_HERE.rglob("*.sql"))))


def create(session: Session, *, has_sums: bool = True) -> None:
    session.run((_HERE / "functions" / f"{session.dialect}.sql").read_text("utf-8"))
    session.define_constant("has_sums", str(has_sums), "boolean")
    own = {} if has_sums else {"silver.summed_sales": "select * from silver.priced_sales"}
    session.replace_views(_in_order(_HERE, **own), _in_order(_HERE / "selections"), _idle(session))


def switch_on(session: Session, constant: str) -> bool:
    """For a load that may bring the first record of its kind. Tells whether it was off."""
    if was_off := not session.value(f"select control.{constant}()"):
        session.define_constant(constant, "true", "boolean")
        follow_constants(session)
    return was_off


def follow_constants(session: Session) -> None:
    queries = {name: query for name, query in _in_order(_HERE).items() if name in _NEEDS}
    session.adapt_views(queries, _idle(session))


def _idle(session: Session) -> Idle:
    return {
        name: base for name, (need, base) in _NEEDS.items() if session.value(f"select not ({need})")
    }


def _in_order(folder: Path, /, **instead: str) -> dict[str, str]:
    """Each name and query, after those that it reads."""
    queries = {path.stem: _written_out(path) for path in sorted(folder.glob("*.sql"))} | instead
    for name in sorted(queries.keys() & _TWINS):
        twin = _NAME.sub(lambda read: _TWINS.get(read[0], read[0]), queries[name])
        queries.setdefault(_TWINS[name], twin)
    reads = {
        name: [other for other in _NAME.findall(query) if other in queries]
        for name, query in queries.items()
    }
    return {name: queries[name] for name in TopologicalSorter(reads).static_order()}


def _written_out(path: Path) -> str:
    query = path.read_text("utf-8")
    for own in (_HERE / "expressions").glob("*.sql"):
        expression = own.read_text("utf-8").partition("select\n")[2]
        query = query.replace(f"{own.stem}()", f"(\n{expression})")
    return query
