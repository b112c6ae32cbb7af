"""A viewer reads every figure, and finds one planted customer in no answer."""

import html
import io
import json
import re
import zipfile
from urllib.parse import unquote, urlsplit

from netroas.reports.declaring import all_reports
from tests.web.people import cheap_hashes as cheap_hashes
from tests.web.people import is_open_to, signed_in
from tests.web.shops import days_ago

EMAIL, NAME, PHONE, DOCUMENT = (
    "zuleica@xq.example",
    "Zuleica Quaresma",
    "11987650001",
    "52998224725",
)
TRACES = re.compile(f"(?:zuleica|quaresma|{PHONE}|{DOCUMENT}|247-25).{{0,60}}", re.I)
TODAY, EARLIER = days_ago(0), days_ago(40)

SPEND = f"""
    day,channel,campaign_id,campaign,spend
    {EARLIER},meta,1,Course,300.00
    {TODAY},meta,1,Course,100.00
    {TODAY},google,20987654321,,50.00
"""
# She is in every column that a checkout, a link or a slip could put her in.
SALES = f"""
    payment_id,status,amount,fee,gateway_net,created_at,customer,utm_source,utm_campaign,utm_term,sck,nome
    p1,paid,600.00,30.00,570.00,{EARLIER} 10:00,{EMAIL},facebook,Course,,,{NAME}
    p2,paid,300.00,15.00,285.00,{TODAY} 00:00,{EMAIL},facebook,{NAME},{PHONE},{DOCUMENT},{NAME}
    p3,refunded,200.00,0.00,,{TODAY} 00:00,{DOCUMENT},{EMAIL},{EMAIL},,,{NAME}
    p4,paid,100.00,0.00,,{TODAY} 00:00,{PHONE},facebook,zap-{PHONE},,{NAME},{NAME}
    {EMAIL},paid,50.00,1.00,20.00,{TODAY} 00:00,{NAME},facebook,Course,,,{NAME}
    p5,paid,10.00,,,{TODAY} 00:00,{EMAIL},+55{PHONE},529.982.247-25,,,
    p9,paid,10.00,,,{EARLIER} 10:00,{EMAIL},facebook,{PHONE},,,
    p6,{NAME},10.00,,,{TODAY} 00:00,{EMAIL},,,,,
    p7,paid,{NAME} {PHONE},,,{TODAY} 00:00,{EMAIL},,,,,
    p8,paid,10.00,,,{DOCUMENT}x,{EMAIL},,,,,
"""
PAGES = "/ /campaigns /finance /customers /traffic /changes /sources /account".split()
PARTS = [
    f"/parts/{part}" for part in "today actions forecast untracked checks ltv cohorts rfm".split()
]
FIGURES = [
    *PAGES,
    *PARTS,
    f"/finance/behind?month={TODAY:%Y-%m}&line=gross_revenue",
    "/search",
    "/sources?run=2&run=3",
    "/campaigns?by=channel&download=xlsx",
    "/parts/ltv?download=csv",
    "/parts/cohorts?download=csv",
    "/api/v1/reports/tracking?format=csv",
    f"/api/v1/explain?since={EARLIER}",
    *("/api/v1/status", "/api/v1/checks", "/metrics", "/openapi.json"),
]
WORDLESS = {"day", "week", "month", "hour", "weekday", "method", "evidence", "account"}
CUSTOMERS = [
    "/payment?id=p2",
    "/api/v1/trace/p2",
    "/parts/rfm?download=csv",
    "/sources/checks/no_rejected_rows",
    "/api/v1/reports/rfm?by=customer&format=xlsx",
    "/api/v1/reports/tracking?by=value",
]


def text_of(answer):
    if answer.content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(answer.content)) as workbook:
            return str([workbook.read(name) for name in workbook.namelist()])
    return unquote(html.unescape(f"{answer.headers} {answer.text}"))


def offered(answer):
    """Each link and form of a page, with its method."""
    for tag in re.findall(r"<(?:a|form)\b[^>]*>", answer.text):
        address = re.search(r'(?:href|action)="([^"]*)"', tag)
        path = urlsplit(address[1]).path if address else ""
        yield "POST" if 'method="post"' in tag else "GET", path or answer.url.path


def test_a_viewer_gets_no_customers_identity_and_no_button_that_would_fail(duck_shop, visit):
    duck_shop.load(SPEND)
    duck_shop.load(SALES, skip_bad_rows=True, source="shop")
    duck_shop.add_source("folder", type="files", path="none")
    duck_shop.add_source("push", type="order_api", webhook_secret_env="PUSH")
    duck_shop.keep_secrets(PUSH="a-long-secret")
    server = visit(duck_shop)
    event = json.dumps({"orderId": DOCUMENT, "status": NAME, "customer": {"phone": PHONE}})
    server.post(
        "/hooks/push", content=event, headers={"x-api-token": "a-long-secret"}
    ).raise_for_status()
    duck_shop.project.sync()
    with duck_shop.session(write=True) as session:
        echo = f"HTTP 400: no buyer {NAME} ({DOCUMENT})"
        session.run("update control.runs set error = $echo where source = 'folder'", echo=echo)
    editor, viewer = (signed_in(server, duck_shop.project, role) for role in ("editor", "viewer"))

    # The editor comes first, in case anything were remembered for the next reader.
    for path in (*CUSTOMERS, "/api/v1/checks", "/parts/untracked"):
        assert TRACES.search(text_of(editor.get(path))), path
    for path in ("/campaigns", "/finance", "/sources"):
        links = set(offered(editor.get(path)))
        assert [link for link in links if not is_open_to("editor", server.app, *link)] == []

    for path in CUSTOMERS:
        answer = viewer.get(path)
        assert (answer.status_code, TRACES.findall(text_of(answer))) == (403, []), path
    for path in FIGURES:
        answer = viewer.get(path)
        assert (answer.status_code, TRACES.findall(text_of(answer))) == (200, []), path
        links = set(offered(answer))
        assert [link for link in links if not is_open_to("viewer", server.app, *link)] == [], path
    assert "download=" not in viewer.get("/parts/rfm").text
    for name, report in all_reports().items():
        for by in report.rows.keys() - WORDLESS or [next(iter(report.rows))]:
            answer = viewer.get(f"/api/v1/reports/{name}?by={by}")
            assert answer.status_code == (403 if by in ("customer", "value") else 200), (name, by)
            assert TRACES.findall(answer.text) == [], (name, by)
    totals = [each.get("/api/v1/reports/ltv").json()["total"] for each in (viewer, editor)]
    assert totals[0] == totals[1]

    # Nor may an answer differ by whether she bought.
    for asked in (
        "/api/v1/reports/roas?filter=channel={}",
        "/api/v1/reports/roas?filter=campaign={}",
        "/api/v1/reports/rfm?filter=won_by=channel={}",
        "/filter?back=/&field=channel&value={}",
        "/campaigns?by=channel&q={}&download=csv",
        "/payment?id={}",
    ):
        hers, others = (viewer.get(asked.format(each)) for each in (EMAIL, "nobody@xq.example"))
        assert (hers.status_code, hers.text) == (others.status_code, others.text), asked
    hers, others = (
        viewer.get(f"/api/v1/reports/roas?filter=campaign={each}").text for each in (NAME, "Nobody")
    )
    assert hers == others
    # Only spend tells a Google id from a phone.
    by_number = [
        viewer.get("/api/v1/reports/roas", params={"filter": f"campaign={each}"}).status_code
        for each in (PHONE, f"?{PHONE}", "11987650002", "20987654321")
    ]
    assert by_number == [403, 403, 403, 200]
