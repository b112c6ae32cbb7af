"""The demo's pages and `backtest`, `report roas` as a process, and a page beside writes."""

import argparse
import html
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import count
from statistics import median, quantiles
from threading import Event
from time import perf_counter

import httpx2

from benchmarks.harness import (
    NETROAS,
    fresh_shop,
    measure,
    print_columns,
    require,
    seconds_of,
    serving,
)
from netroas.demo.shop import ZONE
from netroas.support import clock
from tests.postgres import throwaway_postgres
from tests.shop import Shop

CAMPAIGN, ADSET = "meta/120210000000002000", "meta/120210000000002100"
PAGES = (
    *("/", "/campaigns", "/campaigns?by=ad", "/campaigns?by=product"),
    f"/campaigns?by=adset&filter=campaign={CAMPAIGN}",
    f"/campaigns?by=ad&filter=campaign={CAMPAIGN}&filter=adset={ADSET}",
    *(f"{path}?filter=product=Guia de Pragas" for path in ("/", "/campaigns")),
    *("/customers", "/finance", "/traffic", "/search", "/changes", "/payment?id=PG010000"),
    *("/sources", "/settings", "/settings/sources", "/settings/costs", "/settings/rates"),
    *("/settings/attribution", "/settings/alerts"),
)
PARTS = re.compile(r'data-(?:load|fresh)="([^"]+)"')
SALE = "payment_id,status,amount,created_at\nbenchmark-{},paid,10.00,{:%F %T}"
P95_CALLS = 40

_months, _sales = count(), count()


@contextmanager
def demo(postgres: str | None) -> Iterator[Shop]:
    with fresh_shop(postgres) as shop:
        # The demo wants an empty folder.
        secrets = (shop.folder / ".env").read_text()
        for name in ("netroas.toml", ".env"):
            (shop.folder / name).unlink()
        variables = {"NETROAS_DATABASE": shop.database} if shop.database else {}
        require(shop.cli("demo", ".", "--no-serve", env=variables).returncode, 0, "The demo")
        (shop.folder / ".env").write_text(secrets)
        yield shop


def another_month() -> dict[str, str]:
    """For 336 calls, none that was asked for, nor one that Overview compared another with."""
    rest, back = divmod(next(_months), 28)
    earlier, longer = divmod(rest % 12, 4)
    last = clock.today(ZONE) - timedelta(1 + back + earlier * 70)
    return {"from": str(last - timedelta(27 + longer)), "to": str(last)}


def page_alone(client: httpx2.Client, path: str) -> str:
    return client.get(httpx2.URL(path).copy_merge_params(another_month())).raise_for_status().text


def page_and_parts(client: httpx2.Client, path: str) -> tuple[float, float]:
    """As a browser does: the seconds of the page, and then of its parts side by side."""
    started = perf_counter()
    parts = map(html.unescape, PARTS.findall(page_alone(client, path)))
    shown = perf_counter()
    with ThreadPoolExecutor() as threads:
        for response in threads.map(client.get, parts):
            response.raise_for_status()
    return shown - started, perf_counter() - shown


def upload_a_sale(client: httpx2.Client) -> None:
    number = next(_sales)
    file = f"sale-{number}.csv", SALE.format(number, clock.now() - timedelta(2))
    preview = client.post("/sources/uploads", files={"files": file}).headers["location"]
    require(client.post(preview, data={"overlap": "keep"}).status_code, 303, "An upload")


def p95(client: httpx2.Client, *, beside_uploads: bool) -> float:
    done = Event()

    def write() -> None:
        while beside_uploads and not done.wait(1):
            upload_a_sale(client)

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        try:
            times = [seconds_of(page_alone, client, "/") for _ in range(P95_CALLS)]
        finally:
            done.set()
        writing.result()
    return quantiles(times, n=20, method="inclusive")[-1]


def in_ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"


def timings(client: httpx2.Client, calls: int) -> dict[str, dict[str, str]]:
    def after_a_load(work: Callable[[], object]) -> str:
        work()  # which imports its code, and compiles its templates
        upload_a_sale(client)
        return in_ms(seconds_of(work))

    def backtest() -> None:
        client.get("/api/v1/reports/backtest").raise_for_status()

    whole = {path: partial(page_and_parts, client, path) for path in PAGES}
    first = {name: after_a_load(work) for name, work in (whole | {"backtest": backtest}).items()}
    alone, parts = {}, {}
    for path, work in whole.items():
        times = zip(*(work() for _ in range(calls)), strict=True)
        alone[path], parts[path] = (in_ms(median(own)) for own in times)
    alone["backtest"] = in_ms(median(seconds_of(backtest) for _ in range(3)))
    alone["p95 of /, idle"] = in_ms(p95(client, beside_uploads=False))
    alone["p95 of /, beside uploads"] = in_ms(p95(client, beside_uploads=True))
    return {"alone": alone, "then its parts": parts, "both, after a load": first}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5, help="of each page")
    parser.add_argument("--engines", nargs="+", default=["DuckDB", "PostgreSQL"])
    options = parser.parse_args()
    with throwaway_postgres(settings="") as postgres:
        for engine in options.engines:
            with demo(postgres if engine == "PostgreSQL" else None) as shop:
                reports = [measure([*NETROAS, "report", "roas"], shop.folder) for _ in range(3)]
                with serving(shop) as url, httpx2.Client(base_url=url, timeout=120) as client:
                    columns = timings(client, options.calls)
            columns["alone"]["netroas report roas"] = in_ms(median(reports).seconds)
            rows = columns["alone"]
            filled = {name: dict.fromkeys(rows, "") | own for name, own in columns.items()}
            print_columns(engine, filled)


if __name__ == "__main__":
    main()
