"""The manual as a newcomer follows it: its commands run, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl
from uuid import uuid4

import httpx2
import polars as pl
import psycopg
import pytest

from netroas import Project
from tests.unattended.waiting import until

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PROGRAMS = Path(sys.executable).parent
ATTRIBUTION = ROOT / "docs/attribution.md"
# What the platforms fill with the id of the campaign, the ad set and the ad, and with a name.
MACROS = (
    r"\{\{campaign\.id\}\}|\{campaignid\}|__CAMPAIGN_ID__",
    r"\{\{adset\.id\}\}|\{adgroupid\}|__AID__",
    r"\{\{ad\.id\}\}|\{creative\}|__CID__",
    r"\{\{\w+\.name\}\}|__[A-Z]+_NAME__",
)
META = """Reporting starts,Reporting ends,Campaign name,Amount spent (BRL)
2026-03-05,2026-03-05,Summer,400.00
"""
SALES = """payment_id,status,amount,created_at,utm_campaign
p1,paid,1000.00,2026-03-05 10:00,Summer
p2,refunded,300.00,2026-03-05 11:00,Summer
"""


def run(*command, cwd, **variables):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def commands(page):
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere_and_every_page_is_linked():
    linked, broken = {ROOT / "README.md"}, []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = (page.parent / path).resolve() if path else page
            linked.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
    assert set(PAGES) <= linked


def test_the_reference_is_what_the_code_says():
    run(sys.executable, "scripts/reference", "--check", cwd=ROOT)


def utm_templates(path):
    return re.findall(r"utm_source=\w+&(?:amp;)?utm_campaign=[^\s`<]+", path.read_text())


def test_the_utm_templates_stand_in_one_place():
    others = {*PAGES, *ROOT.glob("src/netroas/web/templates/**/*.html")} - {ATTRIBUTION}
    assert [path.name for path in others if utm_templates(path)] == []


def test_each_utm_template_leads_a_sale_to_its_ad(tmp_path, head_start):
    places, sales = [], []
    channels = ("meta", "google", "tiktok")
    for n, (channel, template) in enumerate(zip(channels, utm_templates(ATTRIBUTION), strict=True)):
        ids = [f"{level}{n}" for level in (1, 2, 3)]
        for macros, value in zip(MACROS, (*ids, "A name"), strict=True):
            template = re.sub(macros, value, template)
        # No spend knows the ad, which would imply the rest: each id must be read where it stands.
        places.append([channel, *ids])
        sale = {"payment_id": n, "status": "paid", "amount": 10, "created_at": "2026-03-05"}
        sales.append(sale | dict(parse_qsl(template)))
    pl.DataFrame(sales).write_csv(tmp_path / "sales.csv")
    project = Project.init(tmp_path / "shop")
    project.import_files(tmp_path / "sales.csv")
    for position, by in enumerate(("channel", "campaign", "adset", "ad")):
        found = {row["id"] for row in project.report("roas", by=by)["rows"]}
        assert found == {place[position] for place in places}


@pytest.mark.slow
def test_the_listed_privileges_are_enough_on_postgres(tmp_path, new_database):
    url, role = new_database(), f"owner_{uuid4().hex}"
    page = (ROOT / "docs/deployment.md").read_text()
    grants = re.search(r"## PostgreSQL\n.*?```sql\n(.*?)```", page, re.S)[1]
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"revoke all on database {admin.info.dbname} from public")
        admin.execute(grants.replace("shop", admin.info.dbname).replace("netroas", role))
    Project.init(tmp_path)
    secrets = {"NETROAS_DATABASE": url.replace("postgres:", f"{role}:", 1)}
    project = Project(tmp_path, secrets=secrets.get)
    (tmp_path / "sales.csv").write_text(SALES)
    project.import_files(tmp_path / "sales.csv")
    with (tmp_path / "netroas.toml").open("a") as settings:
        settings.write("[[costs.sales_tax]]\nrate = 0.1\n")
    assert project.report("roas")["total"]["profit"] == 900


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "figure"), [("README.md", "2.50"), ("docs/inicio-rapido.md", "2,50")]
)
def test_the_quick_start_ends_with_the_right_roas(page, figure, tmp_path):
    for name, text in {"meta.csv": META, "sales.csv": SALES, "vendas.csv": SALES}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / ".venv").symlink_to(PROGRAMS.parent)
    path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    output = run("bash", "-ec", commands(page)[1], cwd=tmp_path, PATH=path, COLUMNS="200")
    assert re.search(f"Summer.* {figure} ", output)


@pytest.fixture
def clone(tmp_path):
    """What a commit of this folder would hold, so that a file which git ignores is missed."""
    work = tmp_path / "work"
    shutil.copytree(ROOT, work, ignore=shutil.ignore_patterns(".git", ".venv*", ".*_cache"))
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *step, cwd=work)
    run("git", "clone", work, "clone", cwd=tmp_path)
    return tmp_path / "clone"


@pytest.mark.slow
def test_the_first_commands_set_up_a_fresh_clone_and_run(clone, tmp_path):
    start, demo, _ = (line.split()[0] for line in commands("README.md")[0].splitlines())
    report = json.loads(run(clone / demo, "--no-serve", "--format", "json", cwd=clone))
    assert "Oferta Relâmpago" in [row["name"] for row in report["rows"]]
    assert 'name="timezone"' in page_opened_by(clone / start, cwd=tmp_path)


def page_opened_by(*command, cwd):
    """What the browser is sent to, when the command starts a new project."""
    browser, opened = cwd / "browser", cwd / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o700)
    variables = os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen([*command, "loja", "--port", "0"], cwd=cwd, env=variables) as server:
        try:
            until(opened.exists)
            return httpx2.get(opened.read_text().strip(), timeout=60).raise_for_status().text
        finally:
            server.terminate()


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_runs_when_installed_outside_the_checkout(origin, clone, tmp_path):
    uv, package = PROGRAMS / "uv", f"git+{clone.as_uri()}"
    if origin == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, cwd=clone)
        (package,) = tmp_path.glob("*.whl")
    run(uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    pinned = ("--constraint", ROOT / "constraints.txt")
    run(uv, "pip", "install", "--python", "env", *pinned, package, cwd=tmp_path)
    shutil.rmtree(clone)

    netroas = tmp_path / "env/bin/netroas"
    assert 'name="timezone"' in page_opened_by(netroas, "start", cwd=tmp_path)
    (installed,) = tmp_path.glob("env/lib/*/site-packages/netroas")
    assert shipped(installed) == shipped(ROOT / "src/netroas")


def shipped(package):
    """Templates and assets too, which the first page does not need."""
    files = (path for path in package.rglob("*.*") if "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in files if not path.name.startswith(".")}
