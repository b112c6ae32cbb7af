"""Every command, report and page, with ten times the payments and with ten times the ads.

The lists come from the code, so a new path is measured too, or stops the benchmark. Each is called
once, so that no remembered result hides how it grows.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import httpx2

from benchmarks import payments
from benchmarks.harness import fresh_shop, print_columns, require, seconds_of, serving
from benchmarks.scale import COSTS, hourly_sync
from netroas import Project
from netroas.reports.declaring import all_reports
from netroas.support import clock
from netroas.web import pages
from tests.postgres import throwaway_postgres
from tests.shop import Shop

PAYMENT = "90000000001"
RULE = '[[alerts.rule]]\nname = "Burning"\nby = "ad"\nperiod = "30d"\nwhen = ["profit < 0"]'
# These read no figures of their own. `serve` and `mcp` give the reports and pages.
UNMEASURED = {"demo", "init", "mcp", "name", "serve", "serve_projects", "start", "timezone"}
# Forms and redirects, which need a state or a choice of their own.
NO_PAGES = {"/filter", "/columns", "/account", "/settings/attribution/place"}
Times = Iterator[tuple[str, float]]


def reports(project: Project, month: dict[str, date], earlier: datetime) -> Times:
    for name, report in all_reports().items():
        # Customers and back-tests look at a whole history.
        days = month if name in ("roas", "tracking", "forecast", "statement") else {}
        variants = [{"by": by} for by in report.rows]
        choices = {"as_of": earlier, "basis": "event"}
        variants += [{key: choices[key]} for key in choices if key in report.options]
        for options in variants:
            label = f"report {name} {options.get('by') or next(iter(options))}"
            yield label, seconds_of(project.report, name, **days, **options)


def page_times(shop: Shop, month: dict[str, date]) -> Times:
    first, last = month.values()
    query = {"from": first, "to": last, "id": PAYMENT, "month": f"{first:%Y-%m}", "line": "fees"}
    routes = (route for router in pages.ROUTERS for route in router.routes)
    paths = {route.path for route in routes if "GET" in route.methods and "{" not in route.path}
    with serving(shop) as url, httpx2.Client(base_url=url, timeout=600) as client:

        def show(path: str) -> None:
            client.get(path, params=query, follow_redirects=True).raise_for_status()

        for path in sorted(paths - NO_PAGES):
            yield f"page {path}", seconds_of(show, path)


def times(shop: Shop, count: int, ads: int) -> Times:
    sales, changed, spend = (shop.folder / f"{n}.csv" for n in ("payments", "changed", "spend"))
    payments.write_csv(sales, count, ads=ads)
    payments.write_csv(changed, count, ads=ads, is_changed=True)
    payments.write_spend(spend, ads)
    shop.configure(COSTS + RULE)
    project, month = shop.project, payments.month(5)
    yield "import_files", seconds_of(project.import_files, sales, source="api")
    yield "import_files of spend", seconds_of(project.import_files, spend)
    earlier = clock.now()
    yield "import_files again", seconds_of(project.import_files, changed, source="api")
    last_import = project.status(runs=1)["runs"][0]
    require(last_import["state"], "ok", "The import")
    yield from reports(project, month, earlier)
    yield from page_times(shop, month)
    yield "explain", seconds_of(project.explain, earlier, **month)
    yield "trace", seconds_of(project.trace, PAYMENT)
    for name in ("status", "check", "alerts", "digest"):
        yield name, seconds_of(getattr(project, name))
    yield "diff", seconds_of(project.diff, shop.folder)
    with tempfile.TemporaryDirectory() as folder:
        yield "backup", seconds_of(Project.backup, shop.folder, Path(folder, "copy"))
    for name in ("close", "reopen"):
        yield name, seconds_of(getattr(project, name), f"{month['first_day']:%Y-%m}")
    yield "undo", seconds_of(project.undo, last_import["id"])
    yield "replay", seconds_of(project.replay)
    yield "forget", seconds_of(project.forget, "buyer-7@example.com")
    shop.configure(COSTS.replace("0.06", "0.07"))
    yield "a change of costs", seconds_of(project.status)
    yield "sync", hourly_sync(shop, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=20_000)
    parser.add_argument("--ads", type=int, default=100)
    parser.add_argument("--engines", nargs="+", default=["DuckDB", "PostgreSQL"])
    options = parser.parse_args()
    count, ads, columns = options.payments, options.ads, {}
    with throwaway_postgres(settings="") as postgres:

        def measured(engine: str, count: int, ads: int) -> dict[str, float]:
            with fresh_shop(postgres if engine == "PostgreSQL" else None) as shop:
                return dict(times(shop, count, ads))

        for engine in options.engines:
            # The small one last, or importing the code would flatter the ratios.
            sizes = {"payments": (count * 10, ads), "ads": (count, ads * 10)}
            grown = {what: measured(engine, *size) for what, size in sizes.items()}
            base = measured(engine, count, ads)
            commands = {name for name in dir(Project) if not name.startswith(("_", "user"))}
            left = commands - UNMEASURED - {label.split()[0] for label in base}
            require(left, set(), "The list of unmeasured commands")
            columns[engine] = {label: f"{base[label] * 1000:,.0f} ms" for label in base}
            for what, seconds in grown.items():
                ratios = {label: f"{seconds[label] / base[label]:.1f}×" for label in base}
                columns[f"{engine}, 10× {what}"] = ratios
    print_columns(f"at {count:,} payments and {ads} ads", columns)


if __name__ == "__main__":
    main()
