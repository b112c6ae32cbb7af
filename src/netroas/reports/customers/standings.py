"""Every customer's purchases and money so far, on any day, without asking the database again."""

from datetime import date
from decimal import Decimal

import numpy as np

from netroas.models import Columns, Ints, Mask
from netroas.models.lifetime import Customers
from netroas.support.money import exact_sum
from netroas.warehouse.engines.base import Session, sql_file

_PLACES = 16
_TYPES = {
    "first_ref": "int64",
    **dict.fromkeys(("first_day", "day", "next_day", "repeats", "last_purchase_age"), "int32"),
    **dict.fromkeys(("whole_revenue", "revenue_fraction"), "int64"),
    **dict.fromkeys(("lacks_rate", "has_stale_rate"), "bool"),
}


class Standings(Columns):
    """The rows of standings.sql. Days are ordinals."""

    first_ref: Ints
    first_day: Ints
    day: Ints
    next_day: Ints
    repeats: Ints
    last_purchase_age: Ints
    # Of repeat purchases. Two whole numbers hold it exactly.
    whole_revenue: Ints
    revenue_fraction: Ints
    lacks_rate: Mask
    has_stale_rate: Mask

    def on(self, day: date) -> "Standings":
        """A row for each who was a customer by then."""
        return self[(self.day <= day.toordinal()) & (day.toordinal() < self.next_day)]

    def as_customers(self, day: date) -> Customers:
        revenue = self.whole_revenue + self.revenue_fraction / 10**_PLACES
        known = np.where(self.lacks_rate, np.nan, revenue)
        return Customers(
            self.repeats, self.last_purchase_age, day.toordinal() - self.first_day, known
        )

    def revenue_since(self, earlier: "Standings") -> Decimal:
        whole = int((self.whole_revenue - earlier.whole_revenue).sum())
        # As Python's numbers, since these would overflow NumPy's.
        fraction = sum((self.revenue_fraction - earlier.revenue_fraction).tolist())
        return exact_sum([Decimal(whole), Decimal(fraction).scaleb(-_PLACES)])


def all_standings(session: Session) -> Standings:
    return Standings(**session.arrays(sql_file(__file__), _TYPES, ever=date.min, forever=date.max))
