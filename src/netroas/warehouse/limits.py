"""Amounts, rates and costs are each within their limits, but their products may not be."""

from decimal import Decimal

from netroas.warehouse.engines.base import Session, sql_file
from netroas.warehouse.engines.faults import TooLargeError

# What DuckDB's 38 digits leave, beside the decimals of an amount times a rate times a tax.
_MOST_IN_ALL = 10**14
# Adding everything up takes as long as a report, which no ordinary load should wait for.
_SUSPECT = 10**10
_FACTORS = """
    select
        (select max(rate) from silver.rates where known_until = 2147483647),
        (select max(unit_cost) from silver.unit_costs where known_until = 2147483647)
"""


def check_sums(session: Session, largest: Decimal) -> None:
    """Refuses a load that no report could add up. `largest` is the largest amount in it."""
    ((rate, unit_cost),) = session.tuples(_FACTORS)
    is_suspect = max(largest, unit_cost or 0) * max(rate or 1, 1) >= _SUSPECT
    if is_suspect and any(
        total and total >= _MOST_IN_ALL for total in session.tuples(sql_file(__file__))[0]
    ):
        raise TooLargeError
