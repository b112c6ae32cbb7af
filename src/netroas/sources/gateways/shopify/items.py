"""What the lines of one order of Shopify's API mean."""

from netroas.records import Payment
from netroas.records.goods import Item
from netroas.records.values import count, required
from netroas.sources.base import Json
from netroas.sources.gateways.common import money_at
from netroas.sources.http.payloads import entries, word


def items_of(order: Json, payment: Payment) -> list[Item]:
    lines = entries(order, "lineItems.nodes")
    # `currentQuantity` lacks what an edit removed, but also what was refunded or cancelled.
    is_edited = not payment.refunded_amount and any(line.get("currentQuantity") for line in lines)
    return [_item(line, payment.payment_id, is_edited) for line in lines]


def _item(line: Json, order_id: str, is_edited: bool) -> Item:
    quantity = ordered = required(count(line.get("quantity")), "quantity")
    amount = money_at(line, "discountedTotalSet.shopMoney.amount")
    if is_edited and (left := count(line.get("currentQuantity"))) is not None and left < ordered:
        quantity, amount = left, amount and round(amount * left / ordered, 6)
    return Item(
        order_id=order_id,
        sku=word(line, "sku"),
        product=word(line, "name"),
        quantity=quantity,
        amount=amount,
    )
