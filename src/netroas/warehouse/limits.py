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
_UNCONVERTED = """
    select sum(gross_revenue + pending + abs(fee) + abs(commission)) from silver.sales
    where known_until = 2147483647
"""
_CONVERTED = """
    select sum(coalesce(gross_revenue + pending, 0) + abs(fees)) from silver.priced_sales
"""


def check_sums(session: Session, largest: Decimal) -> None:
    """Refuses a load that no report could add up. `largest` is the largest amount in it."""
    ((rate, unit_cost),) = session.tuples(_FACTORS)
    is_suspect = max(largest, unit_cost or 0) * max(rate or 1, 1) >= _SUSPECT
    if is_suspect and any(
        total and total >= _MOST_IN_ALL for total in session.tuples(sql_file(__file__))[0]
    ):
        raise TooLargeError


def can_sum_sales(session: Session) -> bool:
    """Not always, since 0.1.0 stored sales whatever they came to."""
    ((rate, _),) = session.tuples(_FACTORS)
    at_most = (session.value(_UNCONVERTED) or 0) * max(rate or 1, 1)
    return at_most < _MOST_IN_ALL or (session.value(_CONVERTED) or 0) < _MOST_IN_ALL
