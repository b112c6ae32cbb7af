"""The plain layouts of orders' items, and of what each unit costs."""

import polars as pl

from netroas.records.goods import MAX_COST, MAX_QUANTITY
from netroas.sources.tables.fields import Cells, Fields, undressed
from netroas.sources.tables.header import Header
from netroas.sources.tables.layout import Layout, load_layouts
from netroas.sources.tables.roles import TOTAL_WORD
from netroas.sources.tables.table import Table
from netroas.sources.tables.words import fold, folded
from netroas.support.translation import t

# What a sheet of ad spend by product also calls its columns.
_ANY_COST, _ANY_DAY = folded("cost|custo"), folded("date|data|day|dia")


class _Goods(Layout):
    turn = "goods"

    def is_total(self, cells: Cells) -> pl.Series:
        """A product may well be called "Total Repair", so a label is the word alone."""
        is_total = cells.payloads.str.contains(rf"(?i)\b{TOTAL_WORD}\b")
        for field in ("order_id", "sku", "product"):
            label = rf"(?i)^{TOTAL_WORD}(?: geral)?:?$"
            is_total &= cells.text(field).str.contains(label).fill_null(True)
        return is_total

    def names(self, fields: Fields) -> pl.DataFrame:
        sku, product = fields.id("sku"), fields.name("product")
        fields.require(sku.fill_null(product), "sku" if "sku" in fields else "product")
        return pl.DataFrame({"row": fields.rows, "sku": sku, "product": product})


class Items(_Goods):
    kind = "items"

    def fits(self, header: Header, title: list[str]) -> bool:
        return "quantity" in header.chosen or super().fits(header, title)

    def key(self, cells: Cells) -> pl.Series:
        return undressed(cells.text("order_id"))

    def read(self, fields: Fields) -> pl.DataFrame:
        order_id = fields.require(fields.id("order_id"), "order_id")
        frame, quantity = self.names(fields), fields.require(fields.count("quantity"), "quantity")
        fields.reject(quantity >= MAX_QUANTITY, "quantity", "it is too large. Correct it.")
        amount = fields.number("amount").fill_null(fields.number("unit_price") * quantity)
        priced_by = "amount" if "amount" in fields else "unit_price"
        fields.reject(amount >= MAX_COST, priced_by, "it is too large. Correct it.")
        frame = frame.with_columns(order_id=order_id, quantity=quantity, amount=amount)
        return frame.filter(fields.is_good)


class UnitCosts(_Goods):
    kind = "unit_costs"

    def fits(self, header: Header, title: list[str]) -> bool:
        may_be_spend = (
            "sku" not in header
            and fold(header.name("unit_cost")) in _ANY_COST
            and fold(header.name("since")) in _ANY_DAY
        )
        return "unit_cost" in header.chosen or (super().fits(header, title) and not may_be_spend)

    def key(self, cells: Cells) -> pl.Series:
        return undressed(cells.text("sku")).fill_null(cells.name("product"))

    def left_out(self, cells: Cells) -> dict[str, pl.Series]:
        """A catalogue lists products whose cost nobody has typed yet."""
        return {t("no cost"): cells.text("unit_cost").is_null()}

    def review(self, table: Table) -> None:
        costs = table.gather(
            lambda fields: {
                "name": self.key(fields),
                "since": fields.day("since"),
                "cost": fields.number("unit_cost"),
            }
        )
        twice = costs.drop_nulls("name").filter(pl.col("cost").n_unique().over("name", "since") > 1)
        if twice.height:
            table.warnings.append(
                t(
                    'Some products have two costs from the same day, such as "{name}" (row {row}). '
                    "The last one holds.",
                    name=twice["name"][0][:80],
                    row=twice["row"][0],
                )
            )

    def read(self, fields: Fields) -> pl.DataFrame:
        frame, cost = self.names(fields), fields.number("unit_cost")
        fields.reject(cost >= MAX_COST, "unit_cost", "it is too large. Correct it.")
        frame = frame.with_columns(
            unit_cost=cost,
            since=fields.day("since"),
            currency=fields.currency("currency", "unit_cost"),
        )
        return frame.filter(fields.is_good)


LAYOUTS = load_layouts(__file__, items=Items, unit_costs=UnitCosts)
ITEMS = LAYOUTS[0]
