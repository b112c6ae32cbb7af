import html
import re

from netroas.support import clock
from tests.web.shops import days_ago
from tests.web.test_pages import words

PAYMENTS = "payment_id,order_id,status,amount,refunded_amount,created_at"


def test_a_refund_on_the_day_of_its_sale_shows_since_its_import_or_a_time(visit, duck_shop):
    duck_shop.load(f"{PAYMENTS}\np,o-1,paid,100,,{days_ago(0)}\nq,o-1,failed,100,,{days_ago(0)}")
    between = clock.now().astimezone(duck_shop.project._config.zone).replace(tzinfo=None)
    duck_shop.load(f"{PAYMENTS}\np,o-1,paid,100,30,{days_ago(0)}")
    duck_shop.load("payment_id,status\np,pending")
    client = visit(duck_shop)
    offered = re.findall(r'<option value="([^"]+)"[^>]*>#2 ', client.get("/changes").text)
    for since in (*offered, between.isoformat()):
        assert "Refund 1 −R$30.00" in words(client.get("/changes", params={"since": since}))
    assert len(offered) == 1
    _, link, _ = re.findall(r'href="([^"]+)">Changes since', client.get("/sources").text)
    assert "Refund 1 −R$30.00" in words(client.get(html.unescape(link)))

    order = words(client.get("/payment?id=o-1"))
    assert re.search(r"Order o-1 p files .* q files ", order)
    assert re.search(
        r"#3 Status: Paid → Pending .* "
        r"Paid Wins [^#]+#2 Refunded amount: – → 30.00 R\$100.00 Paid \d",
        order,
    )
    missing = client.get("/payment?id=o-2")
    assert (missing.status_code, 'value="o-2"' in missing.text) == (404, True)
    assert "Look up a payment or an order" in words(client.get("/changes?period=last-month"))


def test_all_time_holds_the_days_that_an_undo_took_away(visit, duck_shop):
    duck_shop.load(f"{PAYMENTS}\nkept,,paid,170,,2026-03-02")
    run = duck_shop.load(f"{PAYMENTS}\nkept,,refunded,170,,2026-03-02\ngone,,paid,500,,2026-01-05")
    since = clock.now().isoformat()
    duck_shop.project.undo(run["id"])
    page = words(visit(duck_shop).get("/changes", params={"period": "all", "since": since}))
    assert "Correction 2 −R$330.00" in page
    assert "Jan 5 – Mar 2, 2026" in page
    assert "Reversal" not in page


def test_a_cause_says_how_many_items_it_shows_and_leads_on(visit, duck_shop):
    duck_shop.load("\n".join([PAYMENTS, *(f"p{n},,paid,{n},,2026-03-01" for n in range(1, 31))]))
    client = visit(duck_shop)
    page = client.get("/changes")
    assert "Showing 20 of 30" in words(page)
    whole = client.get(html.unescape(re.search(r'href="([^"]+)">Show more', page.text)[1]))
    assert whole.text.count("/payment?id=") == 30
    assert 'id="new_sale" open' in whole.text
