import json
import re
import time
from datetime import datetime, timedelta
from urllib.request import urlopen

import pytest
import time_machine

from netroas import Project
from netroas.cli import tables
from netroas.demo.shop import ZONE
from netroas.reports.export import to_json
from netroas.support import clock
from netroas.support.errors import UsageError
from tests.shop import Shop

pytestmark = pytest.mark.slow

TRAP = "Oferta Relâmpago"
SALE = "payment_id,status,amount,created_at\nreal,paid,10.00,2026-01-05 10:00"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """At noon, so that no midnight comes between the demo and those who read it."""
    noon = clock.noon_of(clock.today(ZONE), ZONE)
    with time_machine.travel(noon.timestamp()):
        return Project.demo(tmp_path_factory.mktemp("demo")), noon


@pytest.fixture
def demo(built):
    project, noon = built
    with time_machine.travel((noon + timedelta(minutes=10)).timestamp()):
        yield project


def sql(project, query):
    with project._warehouse() as warehouse, warehouse.reading() as session:
        return session.tuples(query)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_sound(project):
    report = project.report(period="30d")
    sizeable = [row for row in report["rows"] if row["spend"] > 1000]
    best = max(sizeable, key=lambda row: row["platform_roas"])
    assert (best["name"], best["profit"] < 0) == (TRAP, True)
    assert 0 < report["total"]["profit"] < report["total"]["net_revenue"] / 3
    assert report["warnings"] == []
    assert project.check()["ok"]
    days = project.report(by="day")["rows"]
    assert len(days) == 366
    assert [day["id"] for day in days if day["maturity"] == "incomplete"] == [
        str(clock.today(ZONE))
    ]


def test_the_best_campaign_in_the_panel_loses_money_in_a_sound_project(demo):
    assert_sound(demo)
    assert [run["warnings"] for run in demo.status(runs=20)["runs"]] == [[]] * 13


def test_the_shop_has_one_of_everything_and_nothing_from_the_future(demo):
    def distinct(column):
        return {value for (value,) in sql(demo, f"select distinct {column} from gold.sales")}

    assert len(distinct("status")) == 6
    assert distinct("kind") == {"main", "bump", "upsell", "renewal"}
    assert distinct("split_part(customer, '@', 2)") == {"example.com"}
    assert len(demo.report("tracking")["rows"]) == 4
    latest = "greatest(created_at, updated_at, paid_at, refunded_at, charged_back_at)"
    assert sql(demo, f"select max({latest}) from silver.sale_versions")[0][0] <= clock.now()


def test_goods_have_their_costs_and_shipping_and_the_shop_pays_its_agency(demo):
    goods = [row for row in demo.report(by="sku")["rows"] if row["id"]]
    assert len(goods) == 4
    for row in goods:
        assert 0 < row["product_cost"] + row["shipping_cost"] < row["net_revenue"]
        assert min(row["units"], row["product_cost"], row["shipping_cost"]) > 0
    total = demo.report("statement", by="month")["total"]
    assert 0 < total["operating_profit"] == total["profit"] - total["expenses"] < total["profit"]


def test_a_lead_funnel_and_a_broken_link_are_not_cut(demo, capsys):
    for period in ("7d", "30d"):
        rows = demo.report("forecast", period=period)["rows"]
        reasons = {row["name"]: row["reason"] for row in rows}
        assert reasons["Semana da Horta"] == "open_leads"
        assert reasons["Depoimentos de Alunos"] == "untracked_sales"
        assert reasons[TRAP] == "below_break_even"
    tables.report(demo.report("forecast", period="7d"))
    assert "Untracked sales may be its own" in capsys.readouterr().out
    by_evidence = {row["id"]: row for row in demo.report(by="evidence", period="30d")["rows"]}
    assert by_evidence["lead"]["orders"] > 10


def test_the_kit_loses_on_the_first_order_and_pays_back_by_day_90(demo):
    until = clock.today(ZONE) - timedelta(days=90)
    kit = "Kit Primeira Horta"
    first_orders = demo.report(last_day=until, filters={"campaign": kit})["total"]
    [(by_day_90,)] = sql(
        demo,
        f"""
        select sum(later.net_revenue) from gold.sales as kits
        join gold.sales as later on later.customer = kits.customer and later.day < kits.day + 90
        where kits.campaign = '{kit}' and kits.orders = 1 and kits.day <= '{until}'
        """,
    )
    assert first_orders["net_revenue"] < first_orders["spend"] < by_day_90


def test_last_weeks_figures_can_be_looked_back_on(demo):
    period = {"last_day": clock.today(ZONE) - timedelta(days=8)}
    then = demo.report(**period, as_of=clock.now() - timedelta(days=6))["total"]
    now = demo.report(**period)["total"]
    assert 0 < then["refunds"] < now["refunds"]
    assert then["pending"] > now["pending"]


def test_a_folder_that_holds_anything_else_is_left_as_it_is(tmp_path, demo):
    real = Project.init(tmp_path / "netroas-demo").folder
    (real / ".gitignore").unlink()
    (tmp_path / "notes.txt").write_text("mine")
    borrowed = tmp_path / "borrowed"
    (borrowed / "exports").mkdir(parents=True)
    (borrowed / "netroas.toml").write_bytes((demo.folder / "netroas.toml").read_bytes())
    (borrowed / "exports" / "mine.csv").write_text(SALE)
    before = contents(tmp_path)
    for folder in (tmp_path, real, borrowed, tmp_path / "notes.txt"):
        with pytest.raises(UsageError, match="is not the demo's"):
            Project.demo(folder)
    with pytest.raises(UsageError, match="Unknown language"):
        Project.demo(tmp_path / "new", language="fr")
    assert contents(tmp_path) == before


def test_a_users_own_import_is_not_wiped(duck_shop, tmp_path, demo):
    folder = tmp_path / "adopted"
    folder.mkdir()
    (folder / "netroas.toml").write_bytes((demo.folder / "netroas.toml").read_bytes())
    Project(folder).import_files(duck_shop.file(SALE, "mine.csv"))
    with pytest.raises(UsageError, match=r"holds mine\.csv"):
        Project.demo(folder)
    assert Project(folder).report()["total"]["orders"] == 1


def test_a_real_projects_database_is_refused(tmp_path, new_database, monkeypatch):
    real = Shop(tmp_path / "real", new_database())
    real.configure('name = "netroas-demo"')
    real.load(SALE)
    before = real.stored_text()
    monkeypatch.setenv("NETROAS_DATABASE", real.database)
    with pytest.raises(UsageError, match="NETROAS_DATABASE unset"):
        Project.demo(tmp_path / "netroas-demo")
    assert real.stored_text() == before
    assert not (tmp_path / "netroas-demo").exists()


def test_on_postgresql_it_runs_again_on_another_day(tmp_path, new_database, monkeypatch):
    monkeypatch.setenv("NETROAS_DATABASE", new_database())
    # The eve of a Black Friday's week, and the first seconds of a day in it.
    for moment in ("2025-11-23T23:50-03:00", "2025-11-24T00:00:01-03:00"):
        with time_machine.travel(datetime.fromisoformat(moment)):
            assert_sound(Project.demo(tmp_path))
    assert not (tmp_path / "netroas.duckdb").exists()


def test_after_a_kill_it_builds_again_points_at_the_loser_and_serves(duck_shop):
    folder = duck_shop.folder / "netroas-demo"
    with duck_shop.start("demo", "--no-serve") as process:
        while not (folder / "exports" / "meta-today.csv").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()

    with duck_shop.start("demo", "--port", 0, env={"LC_ALL": "", "LANG": "pt_BR.UTF-8"}) as process:
        try:
            line = next(line for line in process.stderr if "http://127.0.0.1:" in line)
            port = re.search(r"127\.0\.0\.1:(\d+)", line)[1]
            with urlopen(f"http://127.0.0.1:{port}/api/v1/reports/roas?period=30d") as answer:
                served = json.load(answer)
        finally:
            process.terminate()
        lesson = process.stdout.read().splitlines()[-1]
    project = Project(folder)
    assert_sound(project)
    assert served["total"] == json.loads(to_json(project.report(period="30d")))["total"]
    loss = -project.report(period="30d", filters={"campaign": TRAP})["total"]["profit"]
    assert lesson.startswith(f'"{TRAP}" parece a melhor')
    assert lesson.replace(".", "").endswith(f"R$ {loss}".replace(".", ","))
