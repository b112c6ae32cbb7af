import html
import re

import pytest

from netroas.cli import tables
from netroas.reports.money.figures import Roas
from netroas.support.display import label
from netroas.web.pages.campaigns import COLUMNS
from tests import translations
from tests.customers.buying import sell
from tests.web.shops import days_ago, stocked
from tests.web.test_pages import with_parts, words


@pytest.fixture(scope="module")
def stocked_shop(module_shop):
    return stocked(module_shop)


def table(answer):
    assert answer.status_code == 200, answer.text
    found = re.search(r'(?s)<table class="cards" id="campaigns">.*</table>', answer.text)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", found)).split())


def row_links(answer):
    return map(html.unescape, re.findall(r'<th scope="row">\s*<a href="([^"]+)"', answer.text))


def test_a_proposed_rule_and_a_filter_name_their_campaign(visit, duck_shop):
    duck_shop.load("day,campaign_id,campaign,spend\n2026-03-01,201,Black Friday,50")
    duck_shop.load(
        "payment_id,status,amount,created_at,utm_campaign\np,paid,70,2026-03-01,blak friday"
    )
    client = visit(duck_shop)
    proposal = "Black Friday utm_campaign = blak friday"
    for path in ("/campaigns", "/campaigns?by=account"):
        *_, part = map(words, with_parts(client, path))
        assert ("Sales with no campaign" in part, proposal in part) == (True, True)
    page = words(client.get("/campaigns?filter=campaign=201&filter=campaign=9&period=today"))
    assert "Campaign: Black Friday Campaign: 9" in page


def test_codes_are_shown_in_words_and_an_ad_beside_its_campaign(visit, stocked_shop, capsys):
    client = visit(stocked_shop)
    assert "Video meta · Course · Cold" in table(client.get("/campaigns?by=ad"))
    assert "Warm meta · Course R$" in table(client.get("/campaigns?by=adset"))
    assert "10:00" in table(client.get("/campaigns?by=hour"))
    assert "The order's own tracking" in table(client.get("/campaigns?by=evidence"))
    *_, photo = row_links(client.get("/campaigns?by=creative"))
    assert "Creative: Photo" in words(client.get(photo))
    days = table(client.get("/campaigns?by=weekday&lang=pt-BR"))
    assert re.search(r"Segunda-feira R\$ 1.100,00 .* Domingo R\$ 300,00", days)

    for by, shown in (("ad", r"Video +Course +Cold"), ("weekday", "Monday")):
        tables.report(stocked_shop.project.report(by=by))
        assert re.search(shown, capsys.readouterr().out)


def test_the_choice_of_columns_is_remembered_until_it_is_reset(visit, stocked_shop):
    client = visit(stocked_shop)
    usual = table(client.get("/campaigns"))
    client.get("/columns?back=/campaigns&column=aov&column=approval_rate&column=nonsense")
    chosen = table(client.get("/campaigns?sort=-aov"))
    assert chosen.startswith("Campaign Approval rate AOV Expected ROAS Course meta 75.0% R$366.67")
    assert table(client.get("/columns?column=aov&reset=1")) == usual


def test_every_figure_can_be_chosen_and_has_its_portuguese():
    assert set(COLUMNS) == Roas.__annotations__.keys() - {"maturity"}
    assert {label(field) for field in COLUMNS} <= {each.id for each in translations.read("labels")}


def test_namesakes_with_no_id_open_their_own_figures(visit, duck_shop):
    duck_shop.load(
        "day,channel,campaign,adset,ad,spend\n"
        "2026-03-01,meta,A,Broad,One,70\n2026-03-01,meta,B,Broad,Two,30"
    )
    client = visit(duck_shop)
    first, second = row_links(client.get("/campaigns?by=adset"))
    assert "Total R$70.00" in table(client.get(first))
    assert "Total R$30.00" in table(client.get(second))
    assert "Ad set: Broad" in words(client.get(f"{second}&period=today"))


def test_a_campaign_filter_on_customers_keeps_their_other_purchases(visit, duck_shop):
    others = [f"c{n},2026-0{n}-01,10,2" for n in range(1, 6)]
    own = ["ana,2024-01-01,50,1", "ana,2026-06-01,900,", "bia,2024-01-02,10,1"]
    more = [f"d{n},2026-0{n}-01,10,1" for n in range(1, 4)]
    sell(duck_shop, "campaign_id", "\n".join(others + own + more))
    client = visit(duck_shop)
    *_, rfm = with_parts(client, "/customers?filter=campaign=1")
    assert re.search(r"Champions \D+ 1 0 2.00 R\$950.00", words(rfm))
    assert "Recency is measured on Jun 1, 2026" in words(rfm)
    download = client.get(html.unescape(re.findall(r'href="([^"]+=csv[^"]+)"', rfm.text)[-1]))
    assert len(download.text.splitlines()) == 1 + 5
    assert re.search("ana,.*,Champions", download.text)


def test_the_total_cac_says_what_it_divides(visit, stocked_shop):
    page = words(visit(stocked_shop).get("/parts/ltv"))
    assert "R$700.00 R$1,400.00 ÷ 2 new customers, from ads or not" in page


def test_a_verdict_on_one_of_two_namesakes_opens_its_own_figures(visit, duck_shop):
    days = [days_ago(age) for age in range(45)]
    for source, name, spend in (("a", "Good", 100), ("b", "Bad", 2000)):
        rows = "".join(f"{day},meta,Same,{name},{spend}\n" for day in days)
        duck_shop.load(f"day,channel,campaign,adset,spend\n{rows}", source=source)
    sales = [f"{day}-{n},{day},100,{('Good', 'Bad')[n % 2]}" for day in days for n in range(12)]
    sell(duck_shop, "utm_medium", "\n".join(sales))
    client = visit(duck_shop)
    links = re.findall(r'class="entry" href="([^"]+)"', client.get("/parts/actions").text)
    opened = [table(client.get(html.unescape(link))) for link in links]
    assert [re.findall("Good|Bad", each) for each in opened] == [["Bad"], ["Good"]]


def test_the_page_keeps_the_latest_cohorts_and_leads_on_to_the_rest(visit, duck_shop):
    months = [f"{2023 + n // 12}-{n % 12 + 1:02}" for n in range(30)]
    sell(duck_shop, "", "\n".join(f"{month},{month}-01,10" for month in months))
    client = visit(duck_shop)
    _, ltv, cohorts, _ = with_parts(client, "/customers?by=cohort")
    shown = re.findall(r'"row">(\w+ \d+)', ltv.text)
    assert (shown[0], shown[6], shown[-1]) == ("Jun 2025", "Dec 2024", "Jul 2023")
    for place, part, count in ((1, ltv, 24), (2, cohorts, 18)):
        assert f"Showing {count} of 30" in words(part)
        more = html.unescape(re.search(r'href="([^"]+)">Show more', part.text)[1])
        whole = with_parts(client, more)[place]
        assert (whole.text.count('"row"'), "Show more" in whole.text) == (30, False)
