"""Every command, report and page, in one shop that uses every feature.

The lists come from the code, so a new path is measured too, or stops the benchmark.
"""

import tempfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx2
import polars as pl

from benchmarks import payments
from benchmarks.gateway import Gateway
from benchmarks.harness import require
from benchmarks.scale import COSTS
from netroas import Project
from netroas.admin import Admin
from netroas.reports.declaring import all_reports
from netroas.reports.portfolio import PortfolioRows
from netroas.support import clock
from netroas.web import api, pages
from tests.fakes.ga4 import FakeGa4
from tests.fakes.search_console import FakeSearchConsole
from tests.live.hooks import ORDERS, Receiver, order, take_webhooks
from tests.shop import Shop

# A load of this many records is the same load in a shop of any size.
FEW = 100
PAYMENT = "90000000001"
DAYS = [(payments.START + timedelta(day)).date() for day in range(payments.DAYS)]
MONTH = {"first_day": DAYS[-30], "last_day": DAYS[-1]}
SETTINGS = f"""{COSTS}
    [[attribution.rule]]
    when = {{ product = "Product 1" }}
    campaign = "1001"
    [[alerts.rule]]
    name = "Burning"
    by = "ad"
    period = "30d"
    when = ["profit < 0"]
"""
# These make a project, name it, or serve the paths below. Those of people read no figures.
NO_WORK = ("demo", "init", "name", "timezone", "mcp", "serve", "start", "user")
OF_PEOPLE = ("/account", "/invitation/", "/people/person")
# What a route's path or query may ask for.
PARAMETERS = {
    "from": MONTH["first_day"],
    "to": MONTH["last_day"],
    "id": PAYMENT,
    "month": f"{DAYS[-45]:%Y-%m}",
    "line": "fees",
    "back": "/",
    "field": "ad",
    "value": "nowhere",
}
FILLED = {
    "/sources/checks/{name}": "/sources/checks/unique_keys",
    "/settings/connect/{source_type}": "/settings/connect/stripe",
    "/settings/sources/{name}": "/settings/sources/api",
    "/settings/sources/{name}/accounts": "/settings/sources/site/accounts",
    "/settings/sources/{name}/test": "/settings/sources/api/test",
    "/settings/alerts/add/{service}": "/settings/alerts/add/ntfy",
    "/settings/{section}/{key}/{index}": "/settings/costs/product/0",
    "/api/v1/reports/{name}": "/api/v1/reports/roas?by=ad&format=csv",
    "/api/v1/trace/{payment_id:path}": f"/api/v1/trace/{PAYMENT}",
}
VARIANTS = ("/?period=all", "/campaigns?by=ad", "/campaigns?by=ad&download=xlsx")

# Each has a label, and is called before the next is made.
Paths = Iterator[tuple[str, Callable[[], object]]]


class Size(NamedTuple):
    payments: int
    ads: int


def all_paths(shop: Shop, size: Size) -> Paths:
    with Gateway() as gateway, FakeGa4() as site, FakeSearchConsole() as search:
        shop.configure(SETTINGS)
        yield from _imports(shop, size)
        earlier = clock.now()
        changed = _written(shop, "changed", payments.with_changes(_sales(size)))
        yield "import_files with 1% changed", partial(_load, shop, changed, source="api")
        (last_import,) = shop.project.status(runs=1)["runs"]
        yield from _syncs(shop, size, gateway, site, search)
        yield from _reports(shop.project, earlier)
        yield from _served(shop, earlier)
        yield from _commands(shop.project, earlier)
        yield "undo of the 1%", partial(shop.project.undo, last_import["id"])
        yield from _changes_of_settings(shop)


def require_every_command(labels: list[str]) -> None:
    commands = {name for name in dir(Project) if not name.startswith(("_", *NO_WORK))}
    require(commands - {label.split()[0] for label in labels}, set(), "What is unmeasured")


def _load(shop: Shop, path: Path, **options: str) -> None:
    require(shop.project.import_files(path, **options)["runs"][0]["error"], None, path.name)


def _written(shop: Shop, name: str, frame: pl.DataFrame) -> Path:
    path = shop.folder / f"{name}.csv"
    frame.drop("n", strict=False).write_csv(path, datetime_format="%FT%TZ")
    return path


def _sales(size: Size) -> pl.DataFrame:
    """A tenth have no tracking, and half of those name a parent."""
    number, sales = pl.col("n"), payments.payments(size.payments, ads=size.ads)
    return sales.with_columns(
        pl.when(number % 10 != 9).then(pl.col("^utm_.*$")),
        parent_order_id=pl.when(number % 20 == 9).then(pl.format("order-{}", number - 1)),
    )


def _imports(shop: Shop, size: Size) -> Paths:
    sales = _sales(size)
    tenth = payments.payments(size.payments, ads=size.ads).filter(pl.col("n") % 10 == 9)
    sku = pl.format("SKU-{}", pl.col("n") % 499)
    items = tenth.select("order_id", "product", "amount", sku=sku, quantity=1)
    files = {
        "payments": sales,
        "items": items,
        "unit costs": items.select(pl.col("sku").unique(), unit_cost=2),
        "leads": tenth.select("^utm_.*$", "created_at", email="customer"),
        "rates": pl.DataFrame({"day": DAYS, "currency": "USD", "rate": 5}),
    }
    payments.write_spend(spend := shop.folder / "spend.csv", size.ads)
    yield "import_files of spend", partial(_load, shop, spend, source="ads")
    for name, frame in files.items():
        source = {"source": "api"} if name in ("payments", "items") else {}
        yield f"import_files of {name}", partial(_load, shop, _written(shop, name, frame), **source)
    day = pl.read_csv(spend).filter(day=str(DAYS[-1])).with_columns(spend=1)
    load = partial(_load, shop, _written(shop, "day", day), source="ads", overlap="replace")
    yield "import_files of a day's spend", load


def _syncs(
    shop: Shop, size: Size, gateway: Gateway, site: FakeGa4, search: FakeSearchConsole
) -> Paths:
    scattered = _sales(size).gather_every(size.payments // FEW, offset=1)
    moments = pl.lit(clock.now()) - pl.duration(seconds=pl.int_range(pl.len()))
    gateway.serve(scattered.with_columns(status=pl.lit("refunded"), updated_at=moments))
    shop.add_source("api", type="mercado_pago", base_url=gateway.url, since=DAYS[-1])
    shop.keep_secrets(MP_TOKEN="benchmark-token")
    yield f"sync of {FEW} refunds", partial(shop.sync, "api")
    for day in DAYS[-7:]:
        for ad in range(size.ads):
            site.visit(day, 10, campaign=f"Campaign {ad // 10}")
            search.search(day, 1, query=f"query {ad}")
    for name, fake in (("site", site), ("search", search)):
        fake.page_size = size.ads
        shop.connect(fake, name, since=DAYS[-7])
        yield f"sync of a week of {name}", partial(shop.sync, name)


def _reports(project: Project, earlier: datetime) -> Paths:
    choices = {"as_of": earlier, "basis": "event", "horizon": 90}
    for name, report in all_reports().items():
        # Customers and back-tests look at a whole history.
        days = MONTH if name not in ("backtest", "cohorts", "ltv", "predicted-ltv", "rfm") else {}
        variants = {f"by {by}": {"by": by} for by in report.rows}
        variants |= {f"with {option}": {option: choices[option]} for option in report.options}
        if "campaign" in report.filters:
            variants["of a campaign"] = {"filters": {"campaign": "1001"}}
        if name in ("roas", "tracking", "statement"):
            variants["of the year"] = dict.fromkeys(days)
        for label, options in variants.items():
            yield f"report {name} {label}", partial(project.report, name, **days | options)


def _served(shop: Shop, earlier: datetime) -> Paths:
    """A form that is sent runs one of the commands, or changes the settings."""
    routes = (route for router in (*pages.ROUTERS, api.router) for route in router.routes)
    paths = {route.path for route in routes if "GET" in route.methods}
    take_webhooks(shop, "order_api", "hooks")
    with Receiver(shop).hold() as server:
        client = server.client
        client.timeout = None

        def get(path: str) -> None:
            url, query = httpx2.URL(path), PARAMETERS | {"since": earlier.isoformat()}
            if path.startswith("/api/") or "period" in url.params:
                keys = ("from", "to", "since") if "explain" in path else ()
                query = {key: query[key] for key in keys}
            require(client.get(url.copy_merge_params(query)).is_error, False, f"An error at {path}")

        for number in range(FEW):
            at = f"{DAYS[-1]} 12:00:00"
            event = order(f"pushed-{number}", createdAt=at, approvedDate=at)
            client.post(ORDERS, **event).raise_for_status()
        yield f"loading {FEW} webhooks", server.wait_until_loaded
        sale = f"payment_id,status,amount,created_at\nuploaded,paid,10.00,{DAYS[-1]} 12:00:00"
        sent = client.post("/sources/uploads", files={"files": ("sale.csv", sale)})
        filled = FILLED | {"/sources/uploads/{key}": sent.headers["location"]}
        for path in sorted({*paths, *VARIANTS}):
            if not path.startswith(OF_PEOPLE):
                yield f"page {path}", partial(get, filled[path] if "{" in path else path)


def _commands(project: Project, earlier: datetime) -> Paths:
    row = partial(Admin.of(project).portfolio_row, PortfolioRows(), *MONTH.values(), None)
    yield "a row of the portfolio", row
    yield "explain", partial(project.explain, earlier, **MONTH)
    yield "explain of the year", partial(project.explain, earlier)
    yield "trace", partial(project.trace, PAYMENT)
    for name in ("status", "check", "alerts", "digest"):
        yield name, getattr(project, name)
    yield "diff", partial(project.diff, project.folder)
    with tempfile.TemporaryDirectory() as folder:
        yield "backup", partial(Project.backup, project.folder, Path(folder, "copy"))
    for name in ("close", "reopen"):
        yield name, partial(getattr(project, name), PARAMETERS["month"])
    yield "forget", partial(project.forget, "buyer-7@example.com")
    yield "replay", project.replay


def _changes_of_settings(shop: Shop) -> Paths:
    """The next command takes a change in."""
    settings = SETTINGS
    for name, change in {
        "costs": lambda text: text.replace("0.06", "0.07"),
        "[attribution]": lambda text: text.replace("Product 1", "Product 2"),
        "timezone": lambda text: f'timezone = "America/Manaus"\n{text}',
    }.items():
        shop.configure(settings := change(settings))
        yield f"a change of {name}", shop.project.status
    shop.add_source("api", orders_from="hooks")
    yield "a change of orders_from", shop.project.status
