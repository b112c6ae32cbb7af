"""Setting alerts up, and watching a sale come in, on a phone and in Portuguese."""

from playwright.sync_api import expect

from netroas.settings.reading import load_config
from tests.alerts.test_sales import sale, settle
from tests.fakes.server import ago
from tests.live.hooks import take_webhooks


def test_from_a_ready_rule_to_a_message_and_a_sale_on_today(browser, duck_shop, phone, receiver):
    shop, faults = duck_shop, []
    phone.listen_to(shop, "", 'language = "pt-BR"')
    take_webhooks(shop, "order_api")
    shop.load(f"day,channel,campaign,ad,spend\n{ago(0).date()},meta,<i>Frio,Vídeo,80", source="ads")
    hooks = receiver(shop)
    with browser.new_context(base_url=hooks.url, viewport={"width": 375, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        save = page.get_by_role("button", name="Salvar")
        page.goto("/settings/alerts?lang=pt-BR")
        page.locator("[name=digest]").fill("8h")
        page.get_by_role("checkbox").check()
        save.click()
        expect(page.get_by_role("alert")).to_contain_text("08:00")
        page.locator("[name=digest]").fill("00:00")
        save.click()

        page.get_by_role("link", name="Anúncio gasta e não vende").click()
        page.get_by_label("Valor").first.fill("79,90")
        page.get_by_label("Métrica").nth(2).select_option("ctr")
        save.click()
        expect(page.get_by_role("alert")).to_contain_text("Dê a cada condição")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.get_by_label("Métrica").nth(2).select_option("")
        save.click()
        expect(page.locator("#fitting")).to_contain_text("<i>Frio / Vídeo (hoje): Gasto R$ 80,00")
        expect(page.locator("#fitting")).to_contain_text("Não enviado")
        expect(page.locator("#digest")).to_contain_text("sem gasto e sem vendas")
        page.get_by_role("link", name="Reembolsos demais").click()
        save.click()
        expect(page.locator("main")).to_contain_text("(%) > 10")
        assert [rule.when for rule in load_config(shop.folder).alerts.rule] == [
            ["spend > 79.90", "orders = 0"],
            ["orders >= 20", "refund_rate > 0.10"],
        ]

        hooks.deliver(**sale("first"))
        page.clock.install()
        page.goto("/")
        today = page.locator("#today")
        today.get_by_text("Ver em tabela").click()
        today.locator("a.entry").focus()
        hooks.deliver(**sale("second", cents=5000))
        page.clock.fast_forward(5000)
        expect(today).to_contain_text("R$ 250,00 2 pedidos")
        expect(today.locator("a[href$=first]")).to_be_focused()
        expect(today.locator("table")).to_be_visible()

        context.set_offline(True)
        page.clock.fast_forward(5000)
        expect(today.get_by_text("O servidor não responde")).to_be_visible()
    settle(shop)
    assert (phone.titles(), faults) == (
        [
            "venda de R$\xa0200,00",
            "venda de R$\xa050,00",
            "Anúncio gasta e não vende",
            "resumo do dia",
        ],
        [],
    )
