"""Uploads, runs and syncs, as the Sources page shows them."""

import re
from threading import Event
from zoneinfo import ZoneInfo

import pytest

from netroas.web.scheduler import Scheduler
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import Response
from tests.unattended.waiting import until
from tests.web.shops import SALES, SPEND, days_ago
from tests.web.test_pages import words

PAYMENTS = "payment_id,status,amount,created_at\n"
PORTUGUESE = {"lang": "pt-BR"}


def send(client, **texts):
    files = [("files", (f"{name}.csv", text)) for name, text in texts.items()]
    return client.post("/sources/uploads", files=files)


def press_import(client, preview, **answers):
    earlier = re.findall(r'name="run" value="(\d+)"', preview.text)
    return client.post(preview.url.path, data={"run": earlier, **answers})


def outcomes(page):
    return re.findall(r'(?s)class="note (\w+) imported".*?<div>\s*(.*?)\s*[\n<]', page.text)


def test_a_source_is_one_that_exists_or_is_new_on_purpose(visit, duck_shop):
    client, sale = visit(duck_shop), PAYMENTS + "1,paid,5,2026-03-01\n"
    duck_shop.load(sale, source="Loja")
    preview = send(client, again=sale)
    assert '<option value="Loja"' in preview.text
    assert "The source Loja holds this very file" in words(preview)
    assert "files (new)" in words(preview)
    for slip, said in [
        ({"source": "Lojq"}, "Did you mean 'Loja'?"),
        ({"source": "+"}, "Give the new source a name."),
        ({"source": "+", "new_source": "loja "}, "There is a source called Loja already."),
        ({"source": "+", "new_source": "<b>"}, "cannot name a source"),
    ]:
        assert said in words(press_import(client, preview, **slip))
    assert duck_shop.column("gross_revenue", "id", by="account") == {None: "5.00"}
    press_import(client, preview, source="+", new_source="Outra")
    assert duck_shop.sql("select source from gold.sales order by 1") == [("Loja",), ("Outra",)]


def test_a_preview_sums_the_files_own_money_and_names_the_rate_that_it_needs(visit, shop):
    client = visit(shop)
    shop.load(PAYMENTS + "other,paid,999,2026-03-01\n1,paid,1000.50,2026-03-01")
    shop.load("day,currency,rate\n2026-03-03,USD,5")
    shop.load("day,campaign,spend\n2026-02-01,A,999")
    sales = """payment_id,status,amount,fee,currency,created_at
        1,paid,1000.50,,BRL,2026-03-01
        2,pending,200,,BRL,2026-03-01
        2,refunded,200,9,BRL,2026-03-01
        3,pending,70,,BRL,2026-03-01
        4,paid,10,1,USD,2026-03-02
        5,paid,20,,USD,2026-03-03"""
    preview = send(client, sales=sales)
    assert (
        "Gross revenue R$1,200.50 $30.00 Net revenue R$1,000.50 $30.00 Fees R$9.00 $1.00 "
        "Pending R$70.00"
    ) in words(preview)
    assert "USD is left out until there is an exchange rate for Mar 2, 2026" in words(preview)
    assert "01/03/2026 12:00 BRL 1.000,50" in words(client.get(preview.url.path, params=PORTUGUESE))

    spend = "day,campaign,spend,currency\n2026-03-04,A,1.25,USD\n2026-03-04,A,2,USD\n"
    page = words(client.get(send(client, spend=spend).url.path, params={"lang": "en"}))
    assert "Spend $3.25" in page
    assert "exchange rate" not in page
    assert shop.total()["gross_revenue"] == "1999.50"


def test_a_new_reading_says_whose_place_it_takes_and_only_it_can_be_undone(visit, duck_shop):
    client = visit(duck_shop)
    press_import(client, send(client, sales=SALES))
    preview = send(client, sales=SALES)
    assert "takes its place" not in words(preview)
    preview = client.get(preview.url.path, params={"timezone": "UTC"})
    assert "Run #1 read this very file in another way" in words(preview)

    page = press_import(client, preview, timezone="UTC")
    assert re.findall(r'id="undo-(\d+)"', page.text) == ["2"]
    assert "Superseded by #2" in words(page)
    assert "Undone" not in words(page)
    page = client.post("/sources/undo", data={"run": 2})
    assert re.findall(r'id="undo-(\d+)"', page.text) == ["1"]
    assert "files Ok" in words(page)
    assert "files Empty" in words(client.post("/sources/undo", data={"run": 1}))


def test_each_of_several_files_tells_what_came_of_it(visit, duck_shop):
    client, good, bad = visit(duck_shop), "1,paid,5,2026-03-01\n", "2,odd,5,2026-03-01\n"
    texts = {"a": good, "same": good, "bad": bad, "part": "3" + good + "4" + bad, "old": good * 2}
    page = send(client, **{name: PAYMENTS + rows for name, rows in texts.items()}, last=SPEND)
    for _ in texts:
        page = press_import(client, page, skip_bad_rows=True)
    told = [
        ("good", "a.csv is loaded. Rows read: 1. Rows that changed something: 1."),
        ("warn", "same.csv was skipped: the very same file is loaded already."),
        ("bad", "bad.csv brought nothing new. Rows read: 1. Rows rejected: 1."),
        ("warn", "part.csv is loaded in part. Rows read: 2. Rows rejected: 1."),
        ("warn", "old.csv brought nothing new. Rows read: 2."),
    ]
    assert outcomes(page) == told
    runs = {"run": page.url.params.get_list("run")}
    page = client.post(f"{page.url.path}/discard", data=runs)
    assert outcomes(page) == told
    assert re.search("bad.csv [^#]* Only rejected rows .* same.csv [^#]* Skipped", words(page))
    assert (duck_shop.total()["gross_revenue"], duck_shop.total()["spend"]) == ("10.00", "0.00")


def test_an_upload_that_a_restart_has_dropped_is_said_to_be_gone(visit, duck_shop):
    preview = send(visit(duck_shop), sales=SALES)
    restarted = visit(duck_shop)
    for page in (press_import(restarted, preview), restarted.get(preview.url.path)):
        assert "nothing was imported just now" in words(page)
    assert duck_shop.project.status()["sources"] == []


def test_a_clash_of_payment_ids_offers_only_answers_that_settle_it(visit, duck_shop):
    client = visit(duck_shop)
    duck_shop.load(PAYMENTS + "1,paid,5,2026-03-01")
    preview = send(client, other=PAYMENTS + "1,paid,7,2026-03-09")
    for page in (preview, press_import(client, preview)):
        assert re.findall(r'name="overlap" value="(\w*)"', page.text) == ["replace"]
        assert "--" not in words(page)
    press_import(client, preview, overlap="replace")
    assert duck_shop.total()["gross_revenue"] == "7.00"


def test_every_run_and_every_rejected_row_can_be_reached_in_the_readers_language(
    visit, duck_shop, monkeypatch
):
    monkeypatch.setattr("netroas.web.pages.sources._RUNS_A_PAGE", 1)
    client, rows = visit(duck_shop), "".join(f"{n},odd,5,2026-03-01\n" for n in range(101))
    duck_shop.attempt(PAYMENTS + rows)
    duck_shop.load(PAYMENTS + rows, skip_bad_rows=True)
    assert "/sources?page=2" in client.get("/sources", params=PORTUGUESE).text
    oldest = client.get("/sources?page=2")
    assert "Nada foi carregado. Corrija o arquivo, ou escolha carregar" in words(oldest)
    assert "/sources?page=3" not in oldest.text

    (address,) = re.findall(r'href="(/sources/checks/\w+)"', client.get("/parts/checks").text)
    first, last = (client.get(address, params={"page": number}) for number in (1, 2))
    assert words(first).count('a coluna "status" tem "odd"') == 100
    assert re.findall(r"linha (\d+)", words(last)) == ["102"]
    assert (f"{address}?page=2" in first.text, f"{address}?page=3" in last.text) == (True, False)
    assert client.get("/sources/checks/other").status_code == 404


def test_the_banner_tells_a_cause_and_a_time_as_its_reader_would(visit, duck_shop):
    client = visit(duck_shop)
    with FakeMetaAds() as fake:
        duck_shop.connect(fake, "meta", since=days_ago(1), stale_after="0.001s")
        finished = duck_shop.sync()["finished_at"]
        local = finished.astimezone(ZoneInfo(duck_shop.project.timezone))
        assert f"desde {local:%d/%m/%Y %H:%M}," in words(client.get("/sources", params=PORTUGUESE))
        fake.intercept = lambda request: Response(b"<!DOCTYPE html><h1>Bad gateway</h1>", 502)
        duck_shop.project.sync()
        page = words(client.get("/sources"))
        assert "respondeu HTTP 502: uma página da web em vez de dados" in page
        assert "Bad gateway" not in page
    assert "a web page instead" in client.get("/api/v1/status").json()["sources"][0]["problem"]


@pytest.mark.parametrize("hangs", [False, True], ids=["rate limit", "no answer"])
def test_a_scheduled_sync_says_what_it_waits_for_and_can_be_stopped(visit, duck_shop, hangs):
    client, over = visit(duck_shop), Event()
    syncs = client.app.state.server.syncs

    def answer(request):
        if "insights" in request.path:
            over.wait(60 * hangs)
            return Response({}, 429, {"Retry-After": "630"})
        return None

    with FakeMetaAds() as fake:
        fake.intercept = answer
        duck_shop.connect(fake, "meta", since=days_ago(1))
        with Scheduler(duck_shop.project, syncs):
            said = "has not answered" if hangs else "limits calls. The next try is in 10 minutes"
            until(lambda: re.search(f"Reading .*{said}", words(client.get("/sources"))))
            client.post("/sources/stop", data={"source": "meta"})
            until(lambda: "Sync now" in words(client.get("/sources")))
        over.set()
    assert [run["state"] for run in duck_shop.project.status(runs=5)["runs"]] == ["stopped"]
