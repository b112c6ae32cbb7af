import html
import re
from datetime import datetime, timedelta

import pytest
import time_machine

from netroas.support import clock
from tests.fakes.ga4 import FakeGa4
from tests.fakes.search_console import FakeSearchConsole
from tests.web.shops import MARKUP, SALES, SPEND, days_ago, stocked

PAGES = ("/", "/campaigns", "/customers", "/traffic", "/search", "/changes", "/sources")


@pytest.fixture(scope="module")
def stocked_shop(module_shop):
    return stocked(module_shop)


def words(answer):
    assert answer.status_code == 200, answer.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def with_parts(client, path):
    page = client.get(path)
    parts = re.findall(r'data-load="([^"]+)"', page.text)
    return [page, *(client.get(html.unescape(part)) for part in parts)]


def load_days(shop, revenue_by_age):
    """Each day spends 100."""
    days = {days_ago(age): amount for age, amount in revenue_by_age.items()}
    shop.load("day,campaign,spend\n" + "".join(f"{day},A,100\n" for day in days))
    sales = "".join(f"{day},paid,{amount},{day}\n" for day, amount in days.items())
    shop.load(f"payment_id,status,amount,created_at\n{sales}")


@pytest.mark.parametrize("path", PAGES)
def test_a_page_of_an_empty_project_says_what_to_do_next(visit, duck_shop, path):
    assert re.search(
        "Two files are enough|Connect (one|a platform)", words(visit(duck_shop).get(path))
    )


@pytest.mark.parametrize(
    "path", [*PAGES, "/customers?by=campaign", "/payment?id=p2", "/campaigns?filter=campaign=2"]
)
def test_a_strangers_text_stays_text(visit, stocked_shop, path):
    for answer in with_parts(visit(stocked_shop), path):
        assert answer.status_code == 200
        assert MARKUP[:12] not in answer.text


def test_the_bridge_leads_from_the_panels_claim_to_profit(visit, stocked_shop):
    assert (
        "The ad panels claim R$3,500.00 Not paid yet −R$150.00 "
        "Never paid, and other gaps −R$2,200.00 Gross revenue R$1,150.00 Refunds −R$200.00 "
        "Net revenue R$950.00 Fees −R$45.00 Spend −R$1,400.00 Profit −R$495.00"
    ) in words(visit(stocked_shop).get("/"))


@pytest.mark.parametrize(
    ("first", "second", "note"),
    [(SPEND, SALES, "and no sales"), (SALES, SPEND, "has no ad spend")],
    ids=["spend", "sales"],
)
def test_after_one_file_the_overview_asks_for_the_other(visit, duck_shop, first, second, note):
    client = visit(duck_shop)
    duck_shop.load(first)
    assert note in words(client.get("/"))
    duck_shop.load(second)
    assert "the missing file" not in words(client.get("/"))


def test_an_incomplete_day_is_no_drop(visit, duck_shop):
    load_days(duck_shop, {age: 1 if age == 0 else 300 if age < 7 else 200 for age in range(14)})
    page = words(visit(duck_shop).get("/?period=7d"))
    assert "Yesterday made money" in page
    assert "Net revenue R$1,801.00 +50.0% Spend R$700.00 0.0%" in page
    assert "Incomplete days are left out" in page


@pytest.mark.parametrize("period", ["today", "7d"])
def test_nothing_is_compared_with_days_that_were_not_read(visit, duck_shop, period):
    load_days(duck_shop, dict.fromkeys(range(9), 300))
    assert "There is no comparison" in words(visit(duck_shop).get(f"/?period={period}"))


def test_yesterday_has_no_verdict_until_all_of_it_is_read(visit, duck_shop):
    duck_shop.load(f"day,campaign,spend\n{days_ago(1)},A,100")
    duck_shop.load(f"payment_id,status,amount,created_at\n1,paid,5,{days_ago(2)}")
    page = words(visit(duck_shop).get("/"))
    assert "Yesterday, so far" in page
    assert "lost money" not in page


def test_an_unknown_profit_is_a_dash_with_its_warning(visit, duck_shop):
    load_days(duck_shop, {1: 300, 2: 300})
    duck_shop.load(f"day,campaign,spend,currency\n{days_ago(1)},B,5,USD", source="abroad")
    page = words(visit(duck_shop).get("/?period=yesterday"))
    assert "Yesterday's profit is unknown" in page
    assert "Profit – Net ROAS –" in page
    assert "has no exchange rate" in page


def test_the_table_sorts_and_searches_and_unknown_figures_come_last(visit, stocked_shop):
    def names(query):
        page = words(visit(stocked_shop).get(f"/campaigns?{query}"))
        return re.findall(r"Course|<img|\(not placed\)", page)

    assert names("sort=-net_roas") == ["Course", "<img", "(not placed)"]
    assert names("sort=net_roas") == ["<img", "Course", "(not placed)"]
    assert names("q=cOUR&page=99&sort=nonsense") == ["Course"]


def test_a_long_table_comes_in_pages(visit, duck_shop):
    duck_shop.load(
        "day,campaign,spend\n" + "".join(f"2026-03-01,C{n},{n}\n" for n in range(1, 103))
    )
    page = words(visit(duck_shop).get("/campaigns?page=2"))
    assert re.findall(r"\bC\d+", page) == ["C2", "C1"]
    assert "Total R$5,253.00" in page


def test_a_filter_that_a_page_cannot_apply_is_said_to_be_unused(visit, stocked_shop):
    client = visit(stocked_shop)
    added = client.get("/filter?back=/changes?period=all&field=campaign&value=1")
    assert "Not used on this page: Campaign: Course" in words(added)


def test_visits_and_searches_have_their_tables(visit, duck_shop):
    with FakeGa4() as analytics, FakeSearchConsole() as console:
        analytics.visit(days_ago(5), 80)
        console.search(days_ago(5), 7)
        for fake in (analytics, console):
            duck_shop.connect(fake, fake.source_type, since=days_ago(6))
        duck_shop.project.sync()
    duck_shop.load(f"day,channel,campaign,spend,clicks\n{days_ago(5)},meta,Course,50,100")
    client = visit(duck_shop)
    assert "Course meta R$50.00 100 80 80.0%" in words(client.get("/traffic?filter=kind=main"))
    assert "bread course 7 70 10.0%" in words(client.get("/search"))


def test_a_refund_shows_among_the_changes_and_leads_to_its_payment(visit, duck_shop):
    with time_machine.travel(clock.now() - timedelta(days=3)):
        stocked(duck_shop)
    duck_shop.load("payment_id,status\np/1,refunded")
    client = visit(duck_shop)
    changes = client.get("/changes")
    assert "Net revenue R$350.00 was R$950.00" in words(changes)
    assert "Refund 1 −R$600.00 Net revenue" in words(changes)
    (link,) = re.findall(r'/payment\?[^"]+', changes.text)
    payment = words(client.get(link))
    assert "Refunds R$600.00" in payment
    assert re.search(r"Status Refunded \S+, row 2 · #3 .* Amount 600.00 \S+, row 2 · #2", payment)


def test_the_forecasts_verdicts_reach_the_overview_and_the_table(visit, duck_shop):
    days = [days_ago(age) for age in range(45)]
    spend = "".join(f"{day},1,Good,100\n{day},2,Bad,2000\n" for day in days)
    sales = "".join(
        f"{day}-{n},paid,100,{day} 00:00,{1 + n % 2}\n" for day in days for n in range(12)
    )
    duck_shop.load(f"day,campaign_id,campaign,spend\n{spend}")
    duck_shop.load(f"payment_id,status,amount,created_at,campaign_id\n{sales}")
    client = visit(duck_shop)
    _, actions = with_parts(client, "/")
    assert re.findall("Good|Bad|Scale|Cut", words(actions)) == ["Bad", "Cut", "Good", "Scale"]
    _, forecast, _ = answers = with_parts(client, "/campaigns")
    slots = [set(re.findall(r'data-slot="([^"]+)"', each.text)) for each in answers]
    assert slots[0] == slots[1] | slots[2]
    assert re.search(r"0\.\d\d 0\.\d\d – 0\.30 Cut", words(forecast))


def test_an_upload_is_asked_the_imports_questions_and_can_be_undone(visit, duck_shop):
    client = visit(duck_shop)
    duck_shop.load(SPEND)
    other = "day,channel,campaign_id,spend\n2026-03-01,meta,9,70.00\n"
    preview = client.post("/sources/uploads", files={"files": ("../../other.csv", other)})
    assert "already holds BRL 300.00" in words(preview)
    assert "already holds" in words(client.post(preview.url.path))
    assert "time zone" in words(client.get(preview.url.path, params={"timezone": "Mars"}))
    assert duck_shop.total()["spend"] == "1400.00"

    answered = client.get(preview.url.path, params={"overlap": "replace"})
    assert 'value="replace" checked' in answered.text.partition("<details")[0]

    done = client.post(preview.url.path, data={"overlap": "replace"})
    assert "other.csv is loaded" in words(done)
    assert duck_shop.total()["spend"] == "1170.00"
    assert "is undone" in words(client.post("/sources/undo", data=dict(done.url.params)))
    assert duck_shop.total()["spend"] == "1400.00"


def test_a_preview_shows_times_on_the_files_own_clock_and_bad_rows_in_place(visit, duck_shop):
    sales = "payment_id,status,amount,created_at\n1,odd,5,2026-03-01\n2,paid,7,2026-03-01 23:30"
    page = words(visit(duck_shop).post("/sources/uploads", files={"files": ("a.csv", sales)}))
    assert re.search(r'amount 2 column "status" has "odd".* 3 2 paid 2026-03-01 23:30 BRL 7', page)


def test_an_upload_keeps_its_time_so_a_file_saved_at_noon_leaves_that_day_incomplete(
    visit, duck_shop
):
    client, file = visit(duck_shop), duck_shop.file(SALES)
    noon = datetime.fromisoformat("2026-03-02T12:00-03:00").timestamp()
    sent = {"files": {"files": (file.name, file.read_bytes())}, "data": {"saved_at": noon}}
    client.post(client.post("/sources/uploads", **sent).url.path)
    assert duck_shop.column("maturity", by="day")["2026-03-02"] == "incomplete"


@pytest.mark.parametrize("language", ["en", "pt-BR"])
def test_a_users_text_is_never_a_message_template(visit, duck_shop, language):
    client = visit(duck_shop)
    for text in ("{x}", "{", "{0}=1", "{count} record counts nowhere"):
        for path in ("/customers", "/changes", "/campaigns"):
            assert client.get(path, params={"filter": text, "lang": language}).status_code == 200


def test_a_doubt_is_spelled_out_once_and_a_card_only_counts_its_own(visit, duck_shop):
    rows = (f"p{n},paid,2000,5,700,{days_ago(n)}" for n in (1, 2))
    duck_shop.load("\n".join(["payment_id,status,amount,fee,gateway_net,created_at", *rows]))
    client = visit(duck_shop)
    text = client.get("/?lang=pt-BR").text + client.get("/parts/actions").text
    unfolded = re.sub(r'(?s)(<details class="note warn">.*?</summary>).*?</details>', r"\1", text)
    assert unfolded.count("1 aviso sobre estes números") == 2
    assert unfolded.count("Consulte o pagamento") == 1
    assert "R$\xa02.590,00" in unfolded


def test_campaigns_show_proposed_rules_and_an_upload_can_be_called_leads(duck_shop, visit):
    duck_shop.load("day,campaign_id,campaign,spend\n2026-03-01,7,Black Friday,10")
    duck_shop.load("payment_id,status,amount,created_at,src\np,paid,5,2026-03-01,<blak friday>")
    client = visit(duck_shop)
    page = with_parts(client, "/campaigns?period=all")[-1].text
    assert "when = { src = &#34;&lt;blak friday&gt;&#34;, " in page
    file = ("list.csv", "email,data,status\na@example.com,2026-03-01,active\n")
    address = client.post("/sources/uploads", files={"files": file}).url.path
    client.post(address, data={"layout": "leads"})
    assert duck_shop.total()["leads"] == 1
