"""What only a browser shows: wrong fields in sight, real downloads, and large text."""

from playwright.sync_api import expect

from tests.web.shops import days_ago
from tests.web.test_browser import go

PAYMENTS = "payment_id,order_id,status,amount,refunded_amount,created_at,campaign_id"
# Every link of the bottom bar is on the screen, and none writes over its neighbour.
BAR_FITS = """[...document.querySelectorAll('.pages a')].every((link) =>
    link.getBoundingClientRect().right <= innerWidth
    && (link.scrollWidth <= link.clientWidth || getComputedStyle(link).overflowX === 'hidden'))"""


def test_from_a_mistyped_date_to_a_download_and_a_refund(browser, serving, duck_shop):
    day = days_ago(1)
    duck_shop.configure('language = "pt-BR"')
    duck_shop.load(f"day,campaign_id,campaign,spend\n{day},1,Violão,1000\n{day},2,Piano,5")
    duck_shop.load(f"{PAYMENTS}\np,1001,paid,1207,,{day},1")
    duck_shop.load(f"{PAYMENTS}\np,1001,paid,1207,30,{day},1")
    size = {"width": 375, "height": 700}
    with serving(duck_shop) as (_, url), browser.new_context(viewport=size) as context:
        page = context.new_page()
        page.goto(url)
        page.get_by_title("Datas").click()
        page.get_by_label("Último dia").fill("2001-01-01")
        page.keyboard.press("Enter")
        fault = page.get_by_text("O último dia é anterior ao primeiro.")
        expect(fault).to_be_attached()
        expect(page.locator(".loading")).to_have_count(0)
        expect(fault).to_be_in_viewport()
        expect(page.get_by_label("Último dia")).to_be_focused()

        go(page, "Campanhas")
        page.get_by_role("searchbox").fill("violao")
        page.keyboard.press("Enter")
        expect(page.locator("#campaigns tbody tr")).to_have_count(1)
        with page.expect_download() as saved:
            page.get_by_role("link", name="CSV").click()
        _, row = saved.value.path().read_text("utf-8-sig").splitlines()
        assert row.startswith("Violão;1;1000,00;1;1177,00;177,00;;1,177;")

        go(page, "Mudanças")
        page.get_by_label("Desde esta importação").select_option(index=1)
        page.get_by_role("button", name="Comparar").last.click()
        expect(page.locator("#refund summary")).to_contain_text("−R$ 30,00")
        page.get_by_label("Consulte um pagamento ou pedido").fill("1001")
        page.keyboard.press("Enter")
        expect(page.locator(".entry", has_text="Prevalece")).to_contain_text("– → 30,00")

        page.evaluate("document.querySelectorAll('.pages a').forEach(a => a.style.fontSize='22px')")
        assert page.evaluate(BAR_FITS)
