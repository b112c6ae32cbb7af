import json
from io import BytesIO

import openpyxl
import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import TypeAdapter

from netroas.reports.declaring import all_reports
from netroas.web import schemas
from tests.fakes.inbox import ALERTS, FakeInbox
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import Response
from tests.web.shops import days_ago, stocked

ROAS = "/api/v1/reports/roas"


@pytest.fixture(scope="module")
def stocked_shop(module_shop):
    return stocked(module_shop)


@pytest.fixture
def client(visit, stocked_shop):
    return visit(stocked_shop)


def test_a_report_is_the_commands_own(client, stocked_shop):
    options = ("--from", "2026-03-02", "--by", "adset", "--filter", "campaign=1")
    printed = stocked_shop.cli("report", "roas", *options, "--format", "json").stdout
    answer = client.get(f"{ROAS}?from=2026-03-02&by=adset&filter=campaign=1").json()
    assert answer == json.loads(printed)
    assert [(row["name"], row["net_roas"]) for row in answer["rows"]] == [("Warm", 3.0)]


def test_paging_leaves_the_total_whole(client):
    whole, page = client.get(ROAS).json(), client.get(f"{ROAS}?limit=1&offset=1")
    assert page.json() == {**whole, "rows": whole["rows"][1:2]}
    assert page.headers["x-total-count"] == "3"
    assert client.get(f"{ROAS}?offset={10**30}&limit={10**30}").json()["rows"] == []


def test_period_as_of_and_horizon_reach_the_report(client):
    assert client.get(f"{ROAS}?period=yesterday").json()["to"] == str(days_ago(1))
    assert client.get(f"{ROAS}?as_of=2020-01-01T00:00Z").json()["rows"] == []
    assert client.get("/api/v1/reports/predicted-ltv?horizon=7").json()["horizon"] == 7


def test_a_report_downloads_as_csv_and_xlsx(client):
    as_csv, as_xlsx = (client.get(f"{ROAS}?format={form}") for form in ("csv", "xlsx"))
    assert "1,Course,meta," in as_csv.text
    assert "roas_campaign_2026-03-01_2026-03-02.csv" in as_csv.headers["content-disposition"]
    assert openpyxl.load_workbook(BytesIO(as_xlsx.content))["roas"]["B3"].value == "Course"


@pytest.mark.parametrize(
    ("path", "schema"),
    [
        *(
            (f"reports/{name}?by={by}", schemas.any_report())
            for name, report in all_reports().items()
            for by in list(report.rows)[:2]
        ),
        ("explain?since=2020-01-01", schemas.Explanation),
        ("trace/p/1", schemas.Trace),
        ("status", schemas.Status),
        ("checks", schemas.Checks),
    ],
)
def test_an_answer_has_just_the_fields_and_types_that_openapi_promises(client, path, schema):
    answer, adapter = client.get(f"/api/v1/{path}"), TypeAdapter(schema)
    typed = adapter.validate_json(answer.content, strict=True)
    assert _fields(adapter.dump_python(typed, by_alias=True, exclude_unset=True)) == _fields(
        answer.json()
    )


def _fields(value):
    if isinstance(value, dict):
        return {key: _fields(item) for key, item in value.items()}
    return [_fields(item) for item in value] if isinstance(value, list) else None


def test_openapi_lists_the_api_and_none_of_the_pages(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {path.removeprefix("/api/v1/") for path in paths} == {
        *("reports/{name}", "explain", "trace/{payment_id}", "status", "checks"),
        *("/metrics", "/healthz"),
    }
    options = {option["name"] for option in paths["/api/v1/reports/{name}"]["get"]["parameters"]}
    assert options >= {"from", "to", "by", "filter", "as_of", "format", "limit", "offset"}


@pytest.mark.parametrize(
    ("request_line", "status", "cause"),
    [
        (f"GET {ROAS}?from=31/03/2026", 400, "from takes a day"),
        (f"GET {ROAS}?from=2026-03-02&to=2026-03-01", 400, "is after"),
        (f"GET {ROAS}?as_of=noon", 400, "as_of takes a time"),
        (f"GET {ROAS}?by=colour", 400, "colour"),
        (f"GET {ROAS}?filter=campaign=%00", 400, "FIELD=VALUE"),
        (f"GET {ROAS}?limit=-1", 400, "limit"),
        (f"GET {ROAS}?format=pdf", 400, "format"),
        (f"GET {ROAS}?form=2026-03-01", 400, "form"),
        ("GET /api/v1/explain", 400, "since"),
        ("GET /api/v1/reports/raos", 404, "roas"),
        ("GET /api/v1/trace/none", 404, "none"),
        ("GET /api/v2/status", 404, "Not Found"),
        ("GET /docs", 404, "Not Found"),
        ("GET /static/..%2Fapp.py", 404, "Not Found"),
        ("DELETE /api/v1/status", 405, "Not Allowed"),
    ],
)
def test_a_bad_request_gets_problem_details(client, request_line, status, cause):
    answer = client.request(*request_line.split())
    assert answer.headers["content-type"] == "application/problem+json"
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert cause in answer.json()["detail"]


def test_an_edit_of_the_settings_needs_no_restart_and_a_broken_one_is_not_the_callers_fault(
    visit, duck_shop
):
    client = visit(stocked(duck_shop))
    duck_shop.configure("[[costs.sales_tax]]\nrate = 0.1")
    assert client.get(ROAS).json()["total"]["taxes"] == "95.00"
    duck_shop.configure("curency = 1")
    assert [client.get(path).status_code for path in (ROAS, "/", "/healthz")] == [503, 503, 200]
    assert "curency" in client.get("/", headers={"Accept": "text/html"}).text


def test_a_failed_source_shows_in_status_and_metrics_and_looking_alerts_nobody(visit, duck_shop):
    with FakeMetaAds() as fake, FakeInbox() as inbox:
        fake.intercept = lambda request: Response({"error": {"code": 190}}, 400)
        duck_shop.connect(fake, "meta", since=days_ago(2))
        duck_shop.project.sync()
        duck_shop.configure(ALERTS)
        duck_shop.keep_secrets(**inbox.secrets())
        client = visit(duck_shop)
        status = client.get("/api/v1/status")
        assert (status.status_code, status.json()["ok"]) == (200, False)
        assert client.get("/api/v1/checks").status_code == 200
        assert inbox.requests == []
        duck_shop.project.check()
        assert len(inbox.requests) == 1
    samples = [
        (sample.name, sample.labels)
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.value == 1
    ]
    assert ("netroas_source_state", {"source": "meta", "state": "failed"}) in samples
    assert ("netroas_ok", {}) not in samples
    answered = {"route": "/api/v1/checks", "status": "200"}
    assert ("netroas_http_request_seconds_count", answered) in samples


@pytest.mark.parametrize(
    ("toml", "url", "cause"),
    [
        ('database_env = "SHOP_DATABASE"', "", "SHOP_DATABASE is not set"),
        ("", "mysql://127.0.0.1:1/shop", "postgresql:// URL"),
        ("", "postgresql://shop:[YOUR-PASSWORD]@127.0.0.1:1/shop", "postgresql:// URL"),
        ('name = "second"', "", "belongs to the project"),
        ("", "", "newer netroas"),
    ],
)
def test_a_server_that_is_set_up_wrongly_says_so_on_every_route(visit, duck_shop, toml, url, cause):
    client = visit(duck_shop)
    with duck_shop.session(write=True) as session:
        if "newer" in cause:
            session.insert("control.migrations", version=9999)
    duck_shop.configure(toml)
    duck_shop.keep_secrets(NETROAS_DATABASE=url)
    api = ("reports/roas", "explain?since=2026-03-01", "trace/p2", "status", "checks")
    pages = "/ /campaigns /customers /traffic /search /changes /payment?id=p2 /sources /metrics"
    parts = ("actions", "forecast", "ltv", "cohorts", "rfm", "checks")
    paths = [*(f"/api/v1/{p}" for p in api), *pages.split(), *(f"/parts/{p}" for p in parts)]
    answers = [
        *map(client.get, paths),
        client.post("/sources/sync"),
        client.post("/sources/undo", data={"run": 1}),
        client.post("/sources/uploads", files={"files": ("a.csv", b"day,spend")}),
    ]
    for answer in answers:
        assert (answer.status_code, cause in answer.text) == (503, True), answer.url
