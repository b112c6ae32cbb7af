"""What an order holds, and what each unit of it costs the seller."""

from datetime import date
from decimal import Decimal

from msgspec import Struct

from netroas.support.errors import BadRecordError

MAX_QUANTITY = 10**6
MAX_COST = Decimal(10**10)


class Item(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One line of an order. An order's lines come together, and replace its earlier ones.

    A raw record that yields an `Order` or a `Payment` yields either all of that order's items or
    none, which leaves the earlier ones. An API's `normalise` gives them beside the payment, and a
    layout gives an `items` frame beside `sales`, with the same `row`. So a shop's export, with a
    row per line, stores only the order's first row, amended with the later ones (`Table.amend`).
    Equal lines then both count, and an order whose second line changed is a new record.

    In a file of the kind `items`, each row yields one item. All rows are stored, equal ones too,
    and an order's items are its rows anywhere in that file.
    """

    order_id: str  # as its order or payment has it
    sku: str | None = None
    product: str | None = None
    quantity: int  # 0 for a line that was taken off the order
    # For the whole line, after its discounts. It only weighs the line against the order's others.
    amount: Decimal | None = None

    def __post_init__(self) -> None:
        if not self.order_id:
            raise BadRecordError("the order has no id")
        _check_name(self.sku, self.product)
        if not 0 <= self.quantity < MAX_QUANTITY:
            raise BadRecordError("{value} is not a quantity", value=self.quantity)
        check_cost(self.amount)


class UnitCost(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What one unit costs, from `since` on. It is the SKU's if there is one, else the product's.

    Each row of a file of the kind `unit_costs` yields one. It holds in all sources.
    """

    sku: str | None = None
    product: str | None = None
    unit_cost: Decimal
    since: date | None = None  # always, when empty
    currency: str

    def __post_init__(self) -> None:
        _check_name(self.sku, self.product)
        check_cost(self.unit_cost)


def check_cost(value: Decimal | None) -> None:
    if value is not None and not 0 <= value < MAX_COST:
        raise BadRecordError("{value} is not an amount", value=value)


def _check_name(sku: str | None, product: str | None) -> None:
    if not (sku or product):
        raise BadRecordError("the item has neither a SKU nor a product")
