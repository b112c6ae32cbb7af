"""How loading, an hourly sync and the reports hold up as the payments grow tenfold."""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import httpx2
import polars as pl

from benchmarks import payments
from benchmarks.gateway import Gateway
from benchmarks.harness import NETROAS, fresh_shop, measure, print_table, require
from tests.postgres import free_port, throwaway_postgres
from tests.shop import Shop

CALLS = 201
CHANGES = 1000
CLIENTS = 20
REPORTS_AT = 1_000_000
MONTH = {
    "first_day": (payments.START + timedelta(200)).date(),
    "last_day": (payments.START + timedelta(229)).date(),
}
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
        shop.configure(
            f'[sources.api]\ntype = "mercado_pago"\nbase_url = "{gateway.url}"\nsince = {since}'
        )
        shop.keep_secrets(MP_TOKEN="benchmark-token")
        for turn in range(3):
            scattered = range(turn, count, count // CHANGES)
            changed = pl.concat(payments.payments(count, n, n + 1) for n in scattered)
            moments = pl.lit(datetime.now(UTC)) - pl.duration(seconds=pl.int_range(pl.len()))
            gateway.serve(changed.with_columns(status=pl.lit("refunded"), updated_at=moments))
            seconds.append(measure([*NETROAS, "sync"], shop.folder).seconds)
            require(shop.state("api")["last_run"]["rows_written"], CHANGES, "The sync")
    return median(seconds)


def timed(call: Callable[[], object], times: int) -> str:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return f"{median(seconds) * 1000:,.0f} ms"


def reports(shop: Shop) -> dict[str, str]:
    project = shop.project
    figures = {"a month's roas": timed(lambda: project.report("roas", **MONTH), CALLS)}
    port = free_port()
    url = f"http://127.0.0.1:{port}/api/v1/reports/roas?from={MONTH['first_day']}&to={MONTH['last_day']}"
    with (
        tempfile.TemporaryFile() as log,
        shop.start("serve", "--port", port, stdout=log, stderr=log) as server,
        httpx2.Client(transport=httpx2.HTTPTransport(retries=8), timeout=60) as client,
    ):
        try:
            figures["the same, through the API"] = timed(
                lambda: client.get(url).raise_for_status(), CALLS
            )
            shop.configure(COSTS)
            figures["the same, with taxes and product costs"] = timed(
                lambda: client.get(url).raise_for_status(), CALLS
            )
            with ThreadPoolExecutor(CLIENTS) as pool:
                statuses = list(pool.map(lambda _: client.get(url).status_code, range(100)))
        finally:
            server.terminate()
    figures[f"errors in 100 calls by {CLIENTS} clients"] = str(100 - statuses.count(200))
    figures["a month's forecast"] = timed(lambda: project.report("forecast", **MONTH), 3)
    for name in ("rfm", "cohorts", "ltv"):
        figures[name] = timed(lambda name=name: project.report(name), 7)
    figures["ltv, filtered by channel"] = timed(
        lambda: project.report("ltv", filters={"channel": "meta"}), 3
    )
    return figures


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
                    cost = measure([*NETROAS, "import", sales, "--source", "api"], shop.folder)
                    require(shop.sql("select sum(net_revenue) from gold.sales"), [(total,)], engine)
                    shop.project.import_files(spend)
                    sync = hourly_sync(shop, count)
                    loads.append(
                        (
                            engine,
                            f"{count:,}",
                            f"{cost.seconds:.1f} s",
                            f"{cost.megabytes:.0f} MB",
                            f"{sync:.1f} s",
                        )
                    )
                    if count == REPORTS_AT:
                        figures[engine] = reports(shop)
        help_seconds = median(measure([*NETROAS, "--help"], Path(folder)).seconds for _ in range(9))
    header = ("engine", "payments", "first load", "peak memory", f"sync of {CHANGES:,} changes")
    print_table(header, sorted(loads, key=lambda row: row[0]))
    if figures:
        names = next(iter(figures.values()))
        rows = [(name, *(by_name[name] for by_name in figures.values())) for name in names]
        print_table((f"at {REPORTS_AT:,} payments", *figures), rows)
    print(f"netroas --help: {help_seconds:.2f} s")


if __name__ == "__main__":
    main()
