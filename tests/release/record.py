"""`python -m tests.release.record` keeps an invented shop as this version stores it.

Run it for each release that changes what is stored. An earlier release's folder never changes.
"""

import gzip
import json
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path

from netroas.reports.export import to_json
from netroas.support import clock
from tests.fakes.ga4 import FakeGa4
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.search_console import FakeSearchConsole
from tests.fakes.server import ago
from tests.postgres import empty_database, program, throwaway_postgres
from tests.shop import Shop

SAMPLES = Path(__file__).parents[1] / "files/samples"
SETTINGS = """
name = "released"
[[costs.sales_tax]]
rate = 0.06
[[costs.ad_tax]]
channel = "meta"
rate = 0.1215
[[costs.product]]
per_order = 5.00
[[costs.shipping]]
per_order = 2.00
[[costs.expense]]
name = "Launch"
amount = 300.00
day = 2026-03-02
[[attribution.rule]]
when = { utm_source = "newsletter" }
channel = "email"
"""
HEADER = "payment_id,status,amount,created_at,customer"
PASSWORD = "a long invented password"
VIEWS = {
    "gold.sales": "source, payment_id",
    "gold.spend": "source, day, campaign_id, ad_id, spend",
}


def fill(shop):
    """Some of everything that is stored. Gives a moment before the last changes, and an import."""
    shop.configure(SETTINGS)
    fakes = {
        "checkout": FakeMercadoPago(),
        "ads": FakeMetaAds(),
        "site": FakeGa4(),
        "search": FakeSearchConsole(),
    }
    gateway, ads, site, search = fakes.values()
    day = ago(6).date()
    with ExitStack() as stack:
        for name, fake in fakes.items():
            shop.connect(stack.enter_context(fake), name, since=day - timedelta(1))
        gateway.sell(500, ago(6), fee=Decimal("24.95"), utm_campaign="Course|201")
        refunded = gateway.sell(200, ago(6), method="pix", utm_campaign="Course")
        gateway.sell(70, ago(5), status="a_word_nobody_knows")
        restated = ads.spend(day, "150.00", purchases=3, revenue=Decimal(900))
        ads.unexplained[day] = Decimal("9.50")
        site.visit(day, 18)
        search.search(day, 4)
        runs = shop.project.sync()["runs"]
        names = ("rates", "payments", "orders", "spend", "hotmart")
        runs += shop.project.import_files(*(SAMPLES / f"{name}.csv" for name in names))["runs"]
        runs += shop.project.import_files(SAMPLES / "meta.csv", source="abroad")["runs"]
        shop.load("order_id,sku,product,quantity,amount\no1,GUITAR-1,Curso de violão,2,1297.50")
        shop.load("sku,unit_cost\nGUITAR-1,40.00")
        shop.load("email,created_at,utm_source\ncaio@example.com,2026-03-01,newsletter")
        shop.project.close("2026-03")
        shop.project.user_add("owner@example.com", role="admin", password=PASSWORD)
        undone = shop.load(f"{HEADER}\nmistake,paid,999.00,2026-03-10 10:00,")
        before = clock.now()

        gateway.refund(refunded)
        restated.spend = Decimal("148.20")
        runs += shop.project.sync()["runs"]
        assert {run["state"] for run in runs} == {"ok"}, runs
        for name, fake in fakes.items():
            shop.connect(fake, name, enabled=False, base_url="http://127.0.0.1:9")
    shop.project.undo(undone["id"])
    shop.project.forget("bia@example.com")
    return before, shop.load(f"{HEADER}\nlast,paid,40.00,2026-03-11 10:00,")["id"]


def figures(shop, before):
    """What the shop answers, where that does not depend on today's date."""
    with shop.session() as session:
        found = {
            view: session.rows(f"select * from {view} order by {VIEWS[view]}") for view in VIEWS
        }
    # The engines keep different numbers of trailing zeros.
    for row in (row for rows in found.values() for row in rows):
        row |= {name: f"{v.normalize():f}" for name, v in row.items() if isinstance(v, Decimal)}
    found["people"] = shop.project.user_list()["users"]
    for name in ("roas", "rfm", "cohorts", "traffic", "search", "statement"):
        found[name] = shop.report(name)["rows"]
    found["roas as it was"] = shop.report(as_of=before)["rows"]
    found["changes since"] = shop.project.explain(before)["changes"]
    found["runs"] = shop.project.status(runs=100)["runs"]
    found["failed checks"] = sorted(shop.failed_checks())
    return json.loads(to_json(found))


def dump(url):
    command = [program("pg_dump"), "--inserts", "--no-owner", url]
    text = subprocess.run(command, check=True, capture_output=True).stdout
    return re.sub(rb"(?m)^(--|\\).*\n", b"", text)  # comments, and what only psql understands


def main():
    kept = Path(__file__).with_name(version("netroas"))
    kept.mkdir()
    with (
        tempfile.TemporaryDirectory() as folder,
        throwaway_postgres() as server,
        empty_database(server) as database,
    ):
        for engine, url in {"duckdb": None, "postgres": database}.items():
            shop = Shop(Path(folder) / engine, url)
            before, last_import = fill(shop)
            known = {"before": before.isoformat(), "last_import": last_import}
            known["figures"] = figures(shop, before)
            stored = dump(url) if url else (shop.folder / "netroas.duckdb").read_bytes()
            (kept / f"{engine}.gz").write_bytes(gzip.compress(stored, mtime=0))
            if not url:
                sidecar = (shop.folder / "netroas.duckdb.sidecar").read_bytes()
                (kept / "sidecar.gz").write_bytes(gzip.compress(sidecar, mtime=0))
            (kept / f"{engine}.json").write_text(json.dumps(known, indent=1) + "\n")
        shutil.copy(shop.folder / "netroas.toml", kept)


if __name__ == "__main__":
    main()
