"""The main job, done in Chromium as a person does it."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import Response
from tests.web.shops import MARKUP, SALES, SPEND, TOKEN, days_ago

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@pytest.fixture(params=[1280, 375], ids=["desktop", "phone"])
def page(request, browser, duck_shop, serving):
    """Fails on a console error, a dialog, or a request that leaves the server."""
    duck_shop.keep_secrets(NETROAS_TOKEN=TOKEN)
    size, faults = {"width": request.param, "height": 800}, []
    with (
        serving(duck_shop) as (_, url),
        browser.new_context(base_url=url, viewport=size) as context,
    ):
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        yield page
    assert faults == []


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()
    expect(page.locator(".loading")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name


def row(page, name):
    return page.locator("#campaigns tbody tr", has_text=name)


def test_from_signing_in_to_the_roas_of_an_ad_and_a_killed_sync(page, duck_shop):
    page.goto("/")
    page.get_by_label("Access token").fill(TOKEN)
    page.keyboard.press("Enter")
    go(page, "Add data")
    files = duck_shop.file(SPEND, "spend.csv"), duck_shop.file(SALES, "sales.csv")
    page.locator("input[type=file]").set_input_files(files)
    for file in files:
        expect(page.get_by_role("heading", level=1)).to_have_text(file.name)
        page.get_by_role("button", name="Import").click()
    go(page, "See the campaigns")
    expect(row(page, "Course").locator('[data-label="Net ROAS"]')).to_have_text("2.25")
    expect(row(page, "Course").locator(".forecast")).not_to_be_empty()
    expect(row(page, MARKUP)).to_contain_text("−R$1,000.00")

    go(page, "Overview")
    drawn = "Chart.getChart(document.querySelector('canvas')).data.datasets.map(set => set.data)"
    assert page.evaluate(drawn) == [[300, 1100], [600, 350]]
    for name in ("Customers", "Traffic", "Changes", "Campaigns", "Course", "Warm"):
        go(page, name)
    expect(row(page, "Photo").locator('[data-label="Net ROAS"]')).to_have_text("3.00")

    go(page, "Português")
    expect(row(page, "Photo")).to_contain_text("R$ 300,00")
    go(page, "Ontem")
    expect(page.get_by_text("Nada neste período")).to_be_visible()
    go(page, "English")

    with FakeMetaAds() as fake:
        asked, killed = Event(), Event()
        fake.intercept = lambda request: asked.set() or (killed.wait(60) and None)
        duck_shop.connect(fake, "meta", since=days_ago(2))
        with duck_shop.start("sync") as syncing:
            assert asked.wait(60)
            syncing.kill()
        killed.set()
        for name in ("Overview", "Sources"):
            go(page, name)
            expect(page.locator("#banner")).to_contain_text("died before it finished")
        page.get_by_role("button", name="Sync all").click()
        expect(page.locator(".source", has_text="Meta Ads")).to_contain_text("Ok")
        expect(page.locator("#banner")).to_be_hidden()


@pytest.mark.parametrize("page", [375], indirect=True)
def test_an_upload_into_a_new_source_and_a_sync_stopped_from_the_keyboard(page, duck_shop):
    duck_shop.load("payment_id,status,amount,created_at\np1,paid,5,2026-01-09")
    page.goto("/sources")
    page.get_by_label("Access token").fill(TOKEN)
    page.keyboard.press("Enter")
    second = "payment_id,status,amount,created_at\np1,paid,1234.50,2026-03-01"
    files = duck_shop.file(second, "gateway.csv"), duck_shop.file(second, "copy.csv")
    page.locator("input[type=file]").set_input_files(files)
    source, name = page.locator("select[name=source]"), page.get_by_label("The new source's name")
    expect(source).to_be_visible()
    expect(name).to_be_hidden()
    source.select_option(label="A new source…")
    name.fill("second")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#totals")).to_contain_text("R$1,234.50")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("copy.csv")
    source.select_option("second")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".imported")).to_contain_text(["gateway.csv is loaded", "was skipped"])
    stored = duck_shop.sql("select source, amount from gold.sales order by 1")
    assert stored == [("files", 5), ("second", 1234.5)]

    with FakeMetaAds() as fake:
        answers = Event()
        fake.intercept = lambda _: answers.wait(60) and Response({}, 429, {"Retry-After": "600"})
        duck_shop.connect(fake, "meta", since=days_ago(2))
        go(page, "Sources")
        card = page.locator(".source", has_text="Meta Ads")
        card.get_by_role("button", name="Sync now").press("Enter")
        expect(card).to_contain_text("has not answered")
        answers.set()
        expect(card).to_contain_text("The platform limits calls")
        expect(card.get_by_role("button", name="Stop")).to_be_focused()
        page.keyboard.press("Enter")
        expect(card.get_by_role("button", name="Sync now")).to_be_focused()
    assert duck_shop.project.status(runs=1)["runs"][0]["state"] == "stopped"
