from io import BytesIO

import openpyxl
from playwright.sync_api import expect

from tests.finance.test_statement import COSTS, LATE_REFUND, opened


def test_a_month_is_closed_and_adjusted_on_a_phone(duck_shop, serving, browser):
    shop = opened(duck_shop)
    shop.configure(f'language = "pt-BR"\n{COSTS}')
    with serving(shop) as (_, address):
        page = browser.new_page(viewport={"width": 360, "height": 740})
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{address}/sources")
        page.get_by_role("link", name="Financeiro").click()
        page.get_by_role("button", name="Fechar janeiro de 2025").click()
        expect(page.locator("#statement thead")).to_contain_text("Fechado")
        is_cut = "each => each.scrollWidth > each.clientWidth"
        assert not any(each.evaluate(is_cut) for each in page.locator("html, .pages a").all())

        shop.load(LATE_REFUND)
        page.reload()
        expect(page.locator("#adjustments")).to_contain_text("Reembolsos de janeiro de 2025")
        page.locator("#adjustments a").first.click()
        expect(page.locator("#refund")).to_contain_text("900,00")
        page.go_back()

        page.get_by_role("link", name="1.200,00").click()
        expect(page.locator("#items .figure")).to_have_text(["R$ 1.000,00", "R$ 200,00"])
        page.go_back()
        page.get_by_role("button", name="Reabrir janeiro de 2025").click()
        expect(page.locator("#adjustments")).to_have_count(0)


def test_an_expense_from_the_form_reaches_the_accountants_sheet(duck_shop, visit):
    client = visit(opened(duck_shop))
    version = client.get("/settings/costs/expense/new").text.split('name="version" value="')[1]
    form = {"version": version.split('"')[0], "name": "@Logo", "amount": "12.5"}
    assert "either an amount" in client.post("/settings/costs/expense/new", data=form).text
    client.post("/settings/costs/expense/new", data=form | {"day": "2025-02-03"})

    refused = client.post("/finance", data={"reopen": "2025-01"})
    assert (refused.status_code, "2025-01 is not closed" in refused.text) == (409, True)
    assert client.get("/finance/behind?month=2025-01&line=name").status_code == 404
    assert "@Logo" in client.get("/finance/behind?month=2025-02&line=expenses").text
    api = client.get("/api/v1/reports/statement?basis=event").json()
    assert (api["basis"], api["total"]["expenses"]) == ("event", "312.50")

    content = client.get("/finance?basis=event&download=xlsx").content
    book = openpyxl.load_workbook(BytesIO(content))
    lines = {name: amounts for name, *amounts in book["Statement"].values}
    assert lines["Operating profit"][:3] == [343, 313.5, -550]
    assert lines["Operating profit"][-1] == 106.5
    names = {cell.value: cell.data_type for cell in book["Details"]["C"]}
    assert (names["=Agency"], names["@Logo"]) == ("s", "s")
