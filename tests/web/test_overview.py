import html
import json
import re

from tests.web.shops import days_ago
from tests.web.test_pages import with_parts, words


def test_there_is_no_verdict_where_spend_and_sales_do_not_face_each_other(visit, duck_shop):
    day, client = days_ago(1), visit(duck_shop)
    duck_shop.load(
        f"""
        payment_id,status,amount,created_at,product,kind,campaign_id
        1,paid,60,{day},Book,main,7
        2,paid,20,{day},Pen,bump,7
        """,
        source="gateway",
    )
    assert "Yesterday, before ads" in words(client.get("/?filter=campaign=7"))
    duck_shop.load(f"day,campaign_id,spend\n{day},7,100", source="ads")
    for whole in ("", "filter=source=ads", "filter=campaign=7"):
        assert "Yesterday lost money" in words(client.get(f"/?{whole}"))

    for narrowed, kept in (("product=Book", "R$60.00"), ("source=gateway", "R$80.00")):
        page, *parts = map(words, with_parts(client, f"/?filter={narrowed}"))
        assert "Yesterday, before ads" in page
        assert page.count(f"Profit before ads {kept}") == 2
        assert "no verdicts under this filter" in " ".join(parts)
    page, *parts = map(words, with_parts(client, "/?filter=kind=bump"))
    assert "Yesterday, in part" in page
    assert "no verdicts under this filter" in " ".join(parts)


def test_a_week_that_the_period_cuts_is_marked_as_a_part(visit, duck_shop):
    duck_shop.load("day,campaign,spend\n2026-01-03,A,10\n2026-04-07,A,10")
    page = visit(duck_shop).get("/?period=all")
    chart = json.loads(html.unescape(re.search("data-chart='([^']+)'", page.text)[1]))
    assert chart["incomplete"] == [True, *[False] * 13, True]
    assert (chart["labels"][0], chart["labels"][1]) == ("1/3", "1/5")
    assert chart["notes"][-1] == "Only 2 of 7 days"
    assert "Apr 6 – 7, 2026 Only 2 of 7 days" in words(page)


def test_a_day_lists_its_channels_and_none_of_the_day_before(visit, duck_shop):
    duck_shop.load(
        """
        day,channel,campaign,spend
        2026-01-02,tiktok,C,500
        2026-01-03,meta,A,10
        2026-01-03,meta,B,20
        2026-01-03,google,D,40
        """
    )
    client = visit(duck_shop)
    day = words(client.get("/?from=2026-01-03&to=2026-01-03")).partition("By channel")[2]
    assert re.findall(r"(\w+) Spend R\$(\d+)", day) == [("google", "40"), ("meta", "30")]
    assert "Spend R$570.00" in words(client.get("/?from=2026-01-02&to=2026-01-03"))
