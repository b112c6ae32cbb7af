"""How loading, an hourly sync and the reports hold up as the payments grow tenfold."""

import argparse
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import median

import httpx2
import polars as pl

from benchmarks import payments
from benchmarks.gateway import Gateway
from benchmarks.harness import (
    NETROAS,
    fresh_shop,
    measure,
    print_columns,
    print_table,
    require,
    seconds_of,
    serving,
)
from tests.postgres import throwaway_postgres
from tests.shop import Shop

CALLS = 41
CHANGES = 1000
CLIENTS = 20
REPORTS_AT = 1_000_000
CUSTOMERS = ("rfm", "cohorts", "ltv", "predicted-ltv")
COSTS = """
    [[costs.sales_tax]]
    rate = 0.06
    [[costs.ad_tax]]
    rate = 0.1215
    [[costs.product]]
    per_order = 3
"""


def hourly_sync(shop: Shop, count: int) -> float:
    """Refunds scattered over the whole year, which is the costly case."""
    seconds = []
    with Gateway() as gateway:
        since = datetime.now(UTC).date() - timedelta(1)
        shop.add_source("api", type="mercado_pago", base_url=gateway.url, since=since)
        shop.keep_secrets(MP_TOKEN="benchmark-token")
        for turn in range(3):
            scattered = range(turn, count, count // CHANGES)
            changed = pl.concat(payments.payments(count, n, n + 1) for n in scattered)
            moments = pl.lit(datetime.now(UTC)) - pl.duration(seconds=pl.int_range(pl.len()))
            gateway.serve(changed.with_columns(status=pl.lit("refunded"), updated_at=moments))
            seconds.append(measure([*NETROAS, "sync"], shop.folder).seconds)
            require(shop.state("api")["last_run"]["rows_written"], CHANGES, "The sync")
    return median(seconds)


def timed(call: Callable[[int], object], times: int) -> str:
    """The median, and the first call. Each is given its number."""
    first, *later = (seconds_of(call, number) * 1000 for number in range(times + 1))
    return f"{median(later):,.0f} ms ({first:,.0f})"


def monthly(shop: Shop, name: str, times: int) -> str:
    project = shop.project
    return timed(lambda number: project.report(name, **payments.month(number)), times)


def whole_history(shop: Shop, name: str, filters: dict[str, str], number: int) -> None:
    """To another of the last days on each call, so that no fit is used twice."""
    last = payments.START.date() + timedelta(payments.DAYS - number)
    shop.project.report(name, filters=filters, last_day=last)


def reports(shop: Shop) -> dict[str, str]:
    project = shop.project
    with serving(shop) as url, httpx2.Client(base_url=url, timeout=60) as client:

        def ask(number: int) -> httpx2.Response:
            days = dict(zip(("from", "to"), payments.month(number).values(), strict=True))
            return client.get("/api/v1/reports/roas", params=days)

        figures = {"a month's roas, by API": timed(lambda n: ask(n).raise_for_status(), CALLS)}
        with ThreadPoolExecutor(CLIENTS) as pool:
            errors = sum(answer.status_code != 200 for answer in pool.map(ask, range(100)))
    figures[f"errors in 100 calls by {CLIENTS} clients"] = str(errors)
    figures["a month's forecast"] = monthly(shop, "forecast", 7)
    for name in CUSTOMERS:
        for label, filters in ((name, {}), (f"{name}, of one channel", {"channel": "meta"})):
            figures[label] = timed(partial(whole_history, shop, name, filters), 3)
        figures[f"{name}, of a month"] = monthly(shop, name, 8)
    figures["ltv by campaign"] = timed(lambda _: project.report("ltv", by="campaign"), 3)
    return figures


def load(shop: Shop, sales: Path, spend: Path, count: int, total: Decimal) -> list[str]:
    shop.configure(COSTS)
    cost = measure([*NETROAS, "import", sales, "--source", "api"], shop.folder)
    require(shop.sql("select sum(net_revenue) from gold.daily"), [(total,)], "The load")
    shop.project.import_files(spend)
    sync = hourly_sync(shop, count)
    roas = monthly(shop, "roas", CALLS)
    return [
        f"{count:,}",
        f"{cost.seconds:.1f} s",
        f"{cost.megabytes:.0f} MB",
        f"{sync:.1f} s",
        roas,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, REPORTS_AT])
    parser.add_argument("--engines", nargs="+", default=["DuckDB", "PostgreSQL"])
    options = parser.parse_args()
    loads, figures = [], {}
    with tempfile.TemporaryDirectory() as folder, throwaway_postgres(settings="") as postgres:
        sales, spend = Path(folder) / "payments.csv", Path(folder) / "spend.csv"
        payments.write_spend(spend)
        for count in options.rows:
            total = payments.write_csv(sales, count)
            for engine in options.engines:
                with fresh_shop(postgres if engine == "PostgreSQL" else None) as shop:
                    loads.append([engine, *load(shop, sales, spend, count, total)])
                    if count == REPORTS_AT:
                        figures[engine] = reports(shop)
        help_seconds = median(measure([*NETROAS, "--help"], Path(folder)).seconds for _ in range(9))
    header = ["engine", "payments", "first load", "peak memory", f"sync of {CHANGES:,} changes"]
    print_table([*header, "a month's roas"], sorted(loads, key=lambda row: row[0]))
    if figures:
        print_columns(f"at {REPORTS_AT:,} payments", figures)
    print(f"netroas --help: {help_seconds:.2f} s")


if __name__ == "__main__":
    main()
