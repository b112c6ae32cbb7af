"""What must hold of every source, from its fake through the pipeline to the report."""

import logging
from decimal import Decimal

import pytest

from netroas.settings.reading import parse_config
from netroas.settings.starter import source_block
from netroas.sources import SOURCE_TYPES
from tests.fakes.asaas import FakeAsaas
from tests.fakes.ga4 import FakeGa4
from tests.fakes.google_ads import FakeGoogleAds
from tests.fakes.hotmart import FakeHotmart
from tests.fakes.kiwify import FakeKiwify
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.pagarme import FakePagarme
from tests.fakes.search_console import FakeSearchConsole
from tests.fakes.server import SECRET, FakeAdPlatform, FakeGateway, Response, ago
from tests.fakes.sheet import FakeSheet
from tests.fakes.shopify import FakeShopify
from tests.fakes.stripe import FakeStripe
from tests.fakes.tiktok_ads import FakeTikTokAds

GATEWAYS = [
    FakeMercadoPago,
    FakeStripe,
    FakeShopify,
    FakeHotmart,
    FakeKiwify,
    FakePagarme,
    FakeAsaas,
]
AD_PLATFORMS = [FakeMetaAds, FakeGoogleAds, FakeTikTokAds]
APIS = [*GATEWAYS, *AD_PLATFORMS, FakeGa4, FakeSearchConsole]
# The engines differ only below the pipeline, and a sync is quicker on PostgreSQL. So DuckDB gets
# one source of each way of finding changes (updated, events, created, days), or just one where a
# test does not turn on that. The test of replay syncs every API into DuckDB.
ON_BOTH_ENGINES = [FakeMercadoPago, FakeStripe, FakeHotmart, FakeMetaAds]
STORED = """
    select (select coalesce(sum(net_revenue), 0) from gold.sales)
        + (select coalesce(sum(spend), 0) from gold.spend)
        + (select coalesce(sum(sessions), 0) from silver.traffic)
        + (select coalesce(sum(clicks), 0) from silver.search where query is not null)
"""


def each(fakes, on_duckdb=ON_BOTH_ENGINES):
    cases = [
        pytest.param(kind, engine, id=f"{kind.source_type}-{engine}")
        for kind in fakes
        for engine in ("duckdb", "postgres")
        if engine == "postgres" or kind in on_duckdb
    ]
    return pytest.mark.parametrize(("fake", "new_shop"), cases, indirect=True)


@pytest.fixture
def fake(request, shop):
    """A platform with seven records, each on its own day, that add up to 280."""
    with request.param() as fake:
        for n in range(1, 8):
            at = ago(n + 3)
            if isinstance(fake, FakeGateway):
                fake.sell(10 * n, at, fee=Decimal(1), utm_campaign="Course|201")
            elif isinstance(fake, FakeAdPlatform):
                fake.spend(at.date(), 10 * n)
            elif isinstance(fake, FakeGa4):
                fake.visit(at.date(), 10 * n, source="fb", medium="paid", campaign="Course")
            elif isinstance(fake, FakeSearchConsole):
                fake.search(at.date(), 10 * n, query="bread", page="https://example.com/")
            else:
                fake.text = "day,campaign,spend\n2026-03-01,Course,280\n"
        shop.connect(fake, since=ago(12).date())
        yield fake


@each([*APIS, FakeSheet], [*ON_BOTH_ENGINES, FakeGa4, FakeSheet])  # these fill other tables
def test_a_repeat_writes_nothing(shop, fake):
    assert shop.sync()["rows_written"] > 0
    assert shop.sync(sweep=True)["rows_written"] == 0
    assert shop.sync()["rows_written"] == 0
    assert shop.sql(STORED) == [(280,)]
    assert shop.failed_checks() == {}
    assert shop.state()["state"] == "ok"


@each([*APIS, FakeSheet], [FakeMercadoPago])
def test_a_failed_page_advances_nothing_and_leaks_no_secret(shop, fake, caplog):
    caplog.set_level(logging.DEBUG)
    good_pages = [] if isinstance(fake, FakeSheet | FakeGoogleAds) else [True]

    def fail_from_the_second_page(request):
        if fake.is_data_page(request) and not (good_pages and good_pages.pop()):
            return Response(f"Cannot serve {request.url} {request.headers}".encode(), 503)
        return None

    fake.intercept = fail_from_the_second_page
    (run,) = shop.project.sync()["runs"]
    assert (run["state"], run["retryable"]) == ("failed", True)
    assert (shop.state()["state"], shop.state()["watermark"]) == ("failed", None)
    assert "source_failed" in shop.warnings()

    fake.intercept = lambda request: None
    shop.sync()
    assert shop.sql(STORED) == [(280,)]
    assert shop.project.status()["ok"]
    assert SECRET not in str([r.url for r in fake.requests]) + caplog.text + shop.stored_text()


@each(APIS, on_duckdb=[])
def test_a_wrong_credential_is_named_at_once(shop, fake):
    variable = next(name for name, value in fake.secrets().items() if value == SECRET)
    shop.keep_secrets(**{variable: "not-the-right-credential"})
    (run,) = shop.project.sync()["runs"]
    assert variable in run["error"]
    assert "not-the-right-credential" not in run["error"]
    assert run["retryable"] is False
    assert len(fake.requests) <= 3


@each(GATEWAYS)
def test_a_refund_or_chargeback_90_days_late_lands_on_the_sales_day(shop, fake):
    refunded, charged_back = fake.sell(500, ago(90)), fake.sell(700, ago(90))
    shop.connect(fake, since=ago(91).date())
    shop.sync()
    day = {"first_day": ago(90).date(), "last_day": ago(90).date()}
    assert shop.total(**day)["net_revenue"] == "1200.00"

    fake.refund(refunded)
    fake.change(charged_back, status="charged_back")
    assert shop.sync(sweep=True)["rows_written"] == 2
    total = shop.total(**day)
    assert (total["refunds"], total["chargebacks"], total["maturity"]) == (
        "500.00",
        "700.00",
        "maturing",
    )
    assert shop.column("orders", key="id").get("201") == (7 if fake.has_tracking else None)


@each(GATEWAYS, [FakeMercadoPago])
def test_a_record_that_moves_between_pages_counts_once(shop, fake):
    def disturb(request):
        if fake.is_data_page(request) and len(fake.sales) < 10:
            fake.sell(1, ago(11) if len(fake.sales) % 2 else ago(1))
            fake.change(fake.sales[len(fake.sales) - 4])

    fake.intercept = disturb
    shop.sync()
    shop.sync(sweep=True)
    assert shop.sql(STORED) == [(sum(sale.amount for sale in fake.sales),)]
    assert shop.failed_checks() == {}


@each(GATEWAYS, [FakeMercadoPago])
def test_an_unknown_status_is_rejected_loudly_until_it_is_mended(shop, fake):
    odd = fake.sell(1000, ago(1), status="teleported")
    assert shop.sync()["rows_rejected"] == 1
    assert shop.sql(STORED) == [(280,)]
    assert "rejected_rows" in shop.warnings()
    assert "teleported" in shop.failed_checks()["no_rejected_rows"].lower()

    fake.change(odd, status="paid")
    shop.sync()
    assert shop.sql(STORED) == [(1280,)]
    assert shop.failed_checks() == {}


@each(AD_PLATFORMS)
def test_spend_follows_the_platform_when_it_is_restated_or_vanishes(shop, fake):
    shop.sync()
    first, second = fake.rows[:2]
    for spend in (120, 10):
        first.spend = Decimal(spend)
        assert shop.sync(sweep=True)["rows_written"] == 1
        assert shop.sql(STORED) == [(270 + spend,)]
    fake.rows.remove(second)
    fake.unexplained[first.day] = Decimal(5)
    shop.sync(sweep=True)
    assert shop.column("spend", by="ad", key="id") == {"401": "260.00", None: "5.00"}
    assert shop.column("channel", key="id")["201"] == fake.channel
    assert shop.failed_checks() == {}


EXPORTED_SPEND = {
    "meta_ads": "Day,Campaign name,Amount spent (BRL)\n{day},Course,9.00",
    "google_ads": "Campaign,Day,Currency code,Cost\nCourse,{day},BRL,9.00",
    "tiktok_ads": "Campaign name,Date,Cost,Clicks (destination),Currency\nCourse,{day},9.00,1,BRL",
}


@each(AD_PLATFORMS)
def test_a_day_of_spend_counts_once_by_export_and_by_api(shop, fake):
    export = EXPORTED_SPEND[fake.source_type]
    assert shop.load(export.format(day=fake.rows[0].day))["source"] == "source"
    shop.load(export.format(day=ago(40).date()))
    shop.sync()
    assert shop.column("spend", key="id") == {"201": "289.00"}

    assert "--replace" in shop.attempt(export.format(day=fake.rows[1].day))["error"]
    shop.load(export.format(day=fake.rows[1].day), overlap="replace")
    assert "source_totals" in shop.failed_checks()
    shop.sync(sweep=True)
    assert shop.column("spend", key="id") == {"201": "289.00"}
    assert shop.failed_checks() == {}


EXPORTED_SALE = {
    "mercado_pago": "SOURCE_ID,TRANSACTION_TYPE,TRANSACTION_AMOUNT,"
    "TRANSACTION_CURRENCY,TRANSACTION_DATE\n{id},SETTLEMENT,10.00,BRL,{at:%FT%T%z}",
    "stripe": "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Fee,Status"
    "\n{id},{at:%F %T},10.00,0.00,brl,true,1.00,Paid",
    "shopify": "Name,Email,Financial Status,Currency,Total,Created at,Lineitem name,Refunded Amount"
    "\n#{id},buyer@example.com,paid,BRL,10.00,{at:%F %T %z},Course,0.00",
    "hotmart": "Código da transação;Status da transação;Data da transação;"
    "Faturamento bruto (sem impostos)\n{id};Aprovado;{at:%d/%m/%Y %T};10,00",
    "kiwify": "ID da venda,Status,Data de Criação,Preço base do produto,Taxas"
    "\n{id},paid,{at:%d/%m/%Y %T},10.00,1.00",
}  # fmt: skip


@each([kind for kind in GATEWAYS if kind.source_type in EXPORTED_SALE], [FakeMercadoPago])
def test_a_sale_counts_once_by_export_and_by_api(shop, fake):
    sale = fake.sales[0]
    export = EXPORTED_SALE[fake.source_type].format(id=fake.payment_id(sale), at=sale.created_at)
    assert shop.load(export)["source"] == "source"
    assert shop.sql(STORED) == [(10,)]
    fake.refund(sale)
    shop.sync()
    assert (shop.total()["orders"], shop.total()["net_revenue"]) == (7, "270.00")


@pytest.mark.parametrize("reference", ["name", "numeric id"])
def test_a_shop_and_its_gateway_count_a_sale_once(shop, reference):
    with FakeShopify() as shopify, FakeMercadoPago() as gateway:
        order = shopify.sell(100, ago(2), utm_campaign="Course|201")
        shop.connect(shopify, "shop", since=ago(5).date())
        shop.connect(gateway, "gateway", since=ago(5).date(), orders_from="shop")
        shop.sync("shop")
        ((alias,),) = shop.sql("select order_alias from silver.sale_versions")
        named = f"#{shopify.payment_id(order)}" if reference == "name" else alias
        gateway.sell(100, ago(1), refunded=Decimal(30), extra={"external_reference": named})
        shop.sync("gateway")
    assert shop.sql("select source, day, campaign_id, net_revenue from gold.sales") == [
        ("gateway", ago(2).date(), "201", 70)
    ]


@pytest.mark.parametrize("source_type", SOURCE_TYPES)
def test_the_printed_block_of_each_type_is_valid(source_type):
    (settings,) = parse_config(source_block(source_type, "mine")).sources.values()
    assert settings.type == source_type
