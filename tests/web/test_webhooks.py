"""A checkout is connected, and its first sale seen, with no terminal."""

from playwright.sync_api import expect

from tests.live.hooks import SECRET, Receiver, order


def test_a_webhook_is_set_up_copied_and_heard(duck_shop, browser, request):
    hooks = Receiver(duck_shop)
    request.addfinalizer(hooks.close)
    with browser.new_context(
        base_url=hooks.url,
        viewport={"width": 375, "height": 800},
        permissions=["clipboard-read", "clipboard-write"],
    ) as context:
        page = context.new_page()
        page.goto("/settings/connect/order_api?lang=pt-BR")
        page.fill("[name=webhook_secret]", SECRET)
        page.get_by_role("button", name="Salvar").click()
        page.get_by_role("link", name="Como obter um endereço público").click()
        page.fill("[name=public_address]", "https://loja.example.com/")
        page.get_by_role("button", name="Salvar").click()
        expect(page.get_by_role("status")).to_be_visible()

        assert hooks.post("order_api", **order(token="an old one")) == 401
        page.goto("/sources")
        expect(page.locator(".source")).to_contain_text("Uma chamada foi recusada")
        page.get_by_role("button", name="Copiar").click()
        expect(page.get_by_role("button", name="Copiado")).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == "https://loja.example.com/api-credentials/orders"

        hooks.deliver("order_api", **order(isTest=True))
        page.reload()
        expect(page.locator(".source")).to_contain_text("um evento de teste")
        expect(page.locator(".source")).not_to_contain_text("recusada")
        assert SECRET not in page.content()
    assert duck_shop.total()["orders"] == 0
    hooks.deliver("order_api", **order())
    assert duck_shop.total()["net_revenue"] == "200.00"
