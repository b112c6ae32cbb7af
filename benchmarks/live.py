"""Webhooks at a steady rate beside a long import, and how soon one sale reaches a report."""

import argparse
import asyncio
import time
from decimal import Decimal
from statistics import median, quantiles

import httpx2

from benchmarks import payments
from benchmarks.harness import fresh_shop, print_table, require, serving
from netroas.support import clock
from tests.live.hooks import ORDERS, SECRET, order, take_webhooks
from tests.postgres import throwaway_postgres
from tests.unattended.waiting import until

IDLE_SALES = 10
PUSHED = "select count(*), count(distinct payment_id) from gold.sales where source = 'source'"


async def send(url: str, number: int, due: float) -> float:
    """On a new connection, as vendors do. Timed from when it was due, so no delay is hidden."""
    body = order(f"live-{number}")["content"]
    reader, writer = await asyncio.open_connection(*url.removeprefix("http://").split(":"))
    head = f"POST {ORDERS} HTTP/1.1\r\nHost: h\r\nx-api-token: {SECRET}\r\n"
    writer.write(f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body)
    require((await reader.read()).split()[1], b"200", "An event")
    writer.close()
    return time.perf_counter() - due


async def stream(url: str, rate: int, seconds: int) -> list[float]:
    start, sending = time.perf_counter(), []
    for number in range(rate * seconds):
        due = start + number / rate
        await asyncio.sleep(due - time.perf_counter())
        sending.append(asyncio.create_task(send(url, number, due)))
    return await asyncio.gather(*sending)


def seconds_until_reported(url: str, number: int) -> float:
    today = f"{clock.now():%F}"
    query = {"filter": f"product=idle-{number}", "from": today, "to": today}
    sale = order(f"idle-{number}", createdAt=f"{today} 12:00:00")
    sale["content"] = sale["content"].replace(b"Course", f"idle-{number}".encode())

    def is_reported() -> bool:
        report = httpx2.get(f"{url}/api/v1/reports/roas", params=query, timeout=60).json()
        return Decimal(report["total"]["net_revenue"]) > 0

    time.sleep(2)
    started = time.perf_counter()
    httpx2.post(url + ORDERS, **sale).raise_for_status()
    until(is_reported, every=0.1)
    return time.perf_counter() - started


def run(postgres: str | None, options: argparse.Namespace) -> list[object]:
    count = options.rate * options.seconds
    with fresh_shop(postgres) as shop:
        take_webhooks(shop, "order_api")
        payments.write_csv(path := shop.folder / "payments.csv", options.payments)
        with serving(shop) as url, shop.start("import", path) as importing:
            answers = asyncio.run(stream(url, options.rate, options.seconds))
            require(importing.poll(), None, "The import must outlast the events, but it")
            importing.communicate()
            require(importing.returncode, 0, "The import")
            until(lambda: shop.sql(PUSHED)[0][0] >= count, seconds=600, every=2)
            require(shop.sql(PUSHED), [(count, count)], "The events")
            idle = [seconds_until_reported(url, number) for number in range(IDLE_SALES)]
    waits = median(answers), quantiles(answers, n=100)[-1], max(answers)
    return [
        "PostgreSQL" if postgres else "DuckDB",
        *(f"{wait * 1000:.0f} ms" for wait in waits),
        f"{median(idle):.1f} s ({max(idle):.1f} s)",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=int, default=200, help="events a second")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--payments", type=int, default=3_000_000, help="rows of the import")
    parser.add_argument("--engines", nargs="+", default=["DuckDB", "PostgreSQL"])
    options = parser.parse_args()
    with throwaway_postgres(settings="") as postgres:
        urls = {"DuckDB": None, "PostgreSQL": postgres}
        rows = [run(urls[engine], options) for engine in options.engines]
    print_table(["", "median answer", "p99", "slowest", "in a report, when idle (slowest)"], rows)


if __name__ == "__main__":
    main()
