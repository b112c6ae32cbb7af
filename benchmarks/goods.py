"""What costs add to a month's `roas`, for a shop whose orders have three lines of 5,000 SKUs."""

import argparse
import tempfile
import time
from decimal import Decimal
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

from benchmarks import payments
from benchmarks.harness import fresh_shop, print_columns, require, seconds_of
from tests.postgres import throwaway_postgres
from tests.shop import Shop

CALLS = 21
LINES = 3
SKUS = 5000
COSTS = """
    [[costs.sales_tax]]
    rate = 0.06
    [[costs.shipping]]
    per_order = 18
    [[costs.fee]]
    rate = 0.0499
    fixed = 0.39
"""


def write_files(folder: Path, orders: int) -> Decimal:
    """Gives the product cost that a right load ends with."""
    chance = np.random.default_rng(0)
    costs = pl.DataFrame({"sku": np.arange(SKUS), "unit_cost": chance.integers(1, 50, SKUS)})
    size = orders * LINES
    items = pl.DataFrame(
        {
            "n": np.arange(size) // LINES,
            "sku": chance.integers(0, SKUS, size),
            "quantity": chance.integers(1, 4, size),
            "amount": chance.integers(10, 200, size),
        }
    )
    sales = payments.payments(orders)
    sku = pl.format("SKU-{}", "sku").alias("sku")
    order_id, product = pl.format("order-{}", "n"), pl.format("Product {}", pl.col("sku") // 5)
    lines = items.select(sku, "quantity", "amount", order_id=order_id, product=product)
    lines.write_csv(folder / "items.csv")
    costs.with_columns(sku).write_csv(folder / "unit_costs.csv")
    sales.drop("n", "fee").write_csv(folder / "payments.csv", datetime_format="%FT%TZ")
    payments.write_spend(folder / "spend.csv")
    captured = sales.filter(pl.col("status").is_in(["paid", "refunded"]))
    sold = items.join(captured, on="n", how="semi").join(costs, on="sku")
    return Decimal((sold["quantity"] * sold["unit_cost"]).sum())


def month_seconds(shop: Shop, calls: int, **options: str) -> float:
    project = shop.project
    return median(
        seconds_of(project.report, **payments.month(number), **options) for number in range(calls)
    )


def load_seconds(shop: Shop, *paths: Path) -> float:
    started = time.perf_counter()
    for path in paths:
        require(shop.project.import_files(path)["runs"][0]["error"], None, path.name)
    return time.perf_counter() - started


def measured(shop: Shop, folder: Path, product_cost: Decimal) -> dict[str, str]:
    loading = load_seconds(shop, *(folder / f"{n}.csv" for n in ("spend", "items", "payments")))
    plain = month_seconds(shop, CALLS)
    shop.configure(COSTS)
    costing = load_seconds(shop, folder / "unit_costs.csv")
    require(shop.sql("select sum(product_cost) from gold.daily"), [(product_cost,)], "The cost")
    costed = month_seconds(shop, CALLS)
    return {
        "loading the orders and their items": f"{loading:.1f} s",
        "loading the unit costs": f"{costing:.1f} s",
        "a month's roas, with no costs": f"{plain * 1000:,.0f} ms",
        "with unit costs, shipping, fees and tax": f"{costed * 1000:,.0f} ms",
        "the one over the other, at most 2": f"{costed / plain:.2f}",
        "the same by SKU": f"{month_seconds(shop, 1, by='sku') * 1000:,.0f} ms",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=1_000_000)
    parser.add_argument("--engines", nargs="+", default=["DuckDB", "PostgreSQL"])
    options = parser.parse_args()
    figures = {}
    with tempfile.TemporaryDirectory() as folder, throwaway_postgres(settings="") as postgres:
        product_cost = write_files(Path(folder), options.orders)
        for engine in options.engines:
            with fresh_shop(postgres if engine == "PostgreSQL" else None) as shop:
                figures[engine] = measured(shop, Path(folder), product_cost)
    print_columns(f"at {options.orders:,} orders", figures)


if __name__ == "__main__":
    main()
