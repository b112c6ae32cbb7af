"""From an empty project to a true profit, in Chromium on a phone, in Portuguese."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from netroas import Project
from netroas.settings.reading import load_config
from netroas.sources.http.client import Client
from netroas.web.scheduler import Scheduler
from netroas.web.state import ServerState
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.server import SECRET
from tests.web.in_thread import served
from tests.web.shops import days_ago
from tests.web.test_browser import go

SALES = """
    payment_id,status,amount,fee,created_at,utm_source,utm_campaign,src
    p1,paid,600.00,30.00,{day},fb,Course|201,
    p2,paid,300.00,0.00,{day},fb,cours,
    p3,paid,100.00,0.00,{day},,,<bio>
"""


@pytest.fixture
def meta(monkeypatch):
    """Stands at every platform's own address, since no form can give another."""
    with FakeMetaAds() as fake:
        build = Client.__init__

        def at_the_fake(client, source, platform, host, **options):
            build(client, source, platform, fake.url, **options)

        monkeypatch.setattr(Client, "__init__", at_the_fake)
        yield fake


@pytest.fixture
def phone(browser, duck_shop, meta):
    """A page of a new project, which is served in this process, with the scheduler."""
    (duck_shop.folder / "netroas.toml").unlink()
    project, faults = Project.init(duck_shop.folder), []
    state = ServerState.alone(project)
    size = {"width": 375, "height": 800}
    with (
        Scheduler(project, state.syncs),
        closing(state),
        served(state) as url,
        browser.new_context(base_url=url, viewport=size) as context,
    ):
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        yield page
    assert faults == []


def press(page, name, within="main"):
    page.locator(within).get_by_role("button", name=name, exact=True).first.click()
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name


def test_from_nothing_to_a_true_profit(phone, duck_shop, meta):
    page, settings = phone, duck_shop.folder / "netroas.toml"
    comments = [line for line in settings.read_text().splitlines() if line.startswith("#")]
    meta.spend(days_ago(1), "400.00")
    meta.accounts["102"] = "Outra"

    page.goto("/")
    go(page, "Get started")
    page.get_by_label("Language").select_option("Português")
    page.get_by_label("Time zone").select_option("America/Bahia")
    press(page, "Continue")

    go(page, "Meta Ads")
    page.get_by_label("Token de acesso").fill("a-wrong-token")
    page.get_by_label("Carregar desde").fill(str(days_ago(3)))
    press(page, "Salvar e testar")
    expect(page.get_by_role("alert")).to_contain_text("Invalid OAuth access token")
    go(page, "Trocar as credenciais ou digitar o ID")
    page.get_by_label("Token de acesso").fill(SECRET)
    press(page, "Salvar e testar")
    press(page, "Escolher", 'li:has-text("Loja")')
    expect(page.locator("#trial .facts")).to_contain_text("R$ 400,00")
    assert (duck_shop.state("meta")["last_run"], duck_shop.total()["spend"]) == (None, "0.00")
    press(page, "Começar a carregar")
    expect(page.locator(".source .badge.good")).to_be_visible()

    go(page, "Ver meu lucro")
    go(page, "Adicione suas vendas")
    page.locator("input[type=file]").set_input_files(duck_shop.file(SALES.format(day=days_ago(1))))
    press(page, "Importar")
    go(page, "Ver meu lucro")
    expect(page.locator(".headline")).to_have_text("+R$ 570,00")
    page.get_by_text("Coloque o modelo de UTM").click()
    press(page, "Copiar")
    assert page.evaluate("navigator.clipboard.readText()").startswith("utm_source=fb&utm_c")

    page.get_by_role("link", name="Atribua as vendas").click()
    press(page, "Adicionar")
    go(page, "Atribuir")
    page.get_by_label("Campanha", exact=True).select_option("Course")
    press(page, "Salvar")
    assert duck_shop.column("net_revenue") == {"Course": "1000.00"}

    go(page, "Configurações")
    page.get_by_role("link", name="Adicione seus custos").click()
    page.locator('[id="costs.sales_tax"]').get_by_role("link").click()
    page.get_by_label("Porcentagem").fill("6,5")
    press(page, "Salvar")
    assert duck_shop.total()["profit"] == "505.00"

    go(page, "Conexões")
    page.locator("#connected a").click()
    press(page, "Pausar")
    config, text = load_config(duck_shop.folder), settings.read_text()
    assert (config.language, config.timezone) == ("pt-BR", "America/Bahia")
    assert (config.sources["meta"].account, config.sources["meta"].enabled) == ("act_101", False)
    assert [line for line in text.splitlines() if line.startswith("#")] == comments
    assert SECRET not in text + page.content()
    assert (duck_shop.folder / ".env").read_text() == f"META_TOKEN='{SECRET}'\n"
