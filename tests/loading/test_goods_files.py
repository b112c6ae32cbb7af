"""Items and unit costs, from each way in to the report."""

from unittest.mock import patch

import time_machine

from netroas.sources import layouts
from netroas.sources.gateways.exports import ShopLayout
from tests.fakes.server import ago
from tests.fakes.sheet import FakeSheet
from tests.fakes.shopify import FakeShopify, line
from tests.release.test_old_readings import earlier_netroas

EXPORT = """
    Name,Financial Status,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,\
Lineitem sku
    #1001,paid,300.00,2026-03-02 10:00:00 -0300,2,Shirt,50.00,SH
    #1001,,,2026-03-02 10:00:00 -0300,1,Jacket,200.00,JA
"""


def test_an_export_that_lost_its_later_lines_is_mended_by_importing_it_again(duck_shop):
    shop = duck_shop
    faults = (
        patch.object(layouts.layouts()["shopify"], "revision", 1),
        patch.object(ShopLayout, "review"),
        patch.object(ShopLayout, "items", return_value=None),
    )
    with earlier_netroas(shop, *faults):
        shop.load(EXPORT)
    assert shop.column("units", by="sku") == {"SH": 2}  # by the replay of the upgrade
    assert "old_reading" in shop.warnings()
    shop.load(EXPORT)
    assert shop.column("net_revenue", by="product") == {"Shirt": "100.00", "Jacket": "200.00"}
    assert (shop.total()["orders"], shop.warnings()) == (1, {})
    assert shop.project.replay()["records_changed"] == 0


def test_a_sheet_of_thousands_of_costs_prices_the_lines_of_an_api(duck_shop):
    shop = duck_shop
    with FakeShopify() as shopify, FakeSheet() as sheet:
        lines = [line(f"S{n}", f"Mug {n}", 2, 50) for n in range(1, 6)]
        shopify.sell(250, ago(2), extra={"lineItems": lines})
        sheet.text = "SKU,Custo unitário\n" + "".join(f'S{n},"{n},50"\n' for n in range(5000))
        shop.connect(shopify, "shop", since=ago(5).date())
        shop.connect(sheet, "costs")
        assert [run["error"] for run in shop.project.sync()["runs"]] == [None, None]
        total = shop.total(last_day=ago(2).date())
        assert (total["units"], total["product_cost"]) == (10, "35.00")
        assert total["maturity"] != "incomplete"

        sheet.text = sheet.text.replace('S1,"1,50"', 'S1,"11,50"')
        shop.sync("costs")
        with time_machine.travel(ago(-30)):
            shop.sync("costs")
            assert shop.state("costs")["state"] == "ok"
    assert shop.total()["product_cost"] == "55.00"


def test_plain_files_give_items_and_the_sellers_shipping(duck_shop):
    shop = duck_shop
    shop.load("pedido;sku;quantidade;valor\no1;A;1;25,00\no1;A;1;25,00\no1;B;3;150,00")
    shop.load("""
        payment_id,order_id,status,amount,created_at,seller_shipping_cost
        p1,o1,paid,100.00,2026-03-02,12.50
        p2,o2,paid,10.00,2026-03-02,
    """)
    shop.load("pedido;data;frete do vendedor\no2;02/03/2026;R$ 4,00")
    assert shop.column("net_revenue", by="sku") == {"A": "25.00", "B": "75.00", None: "10.00"}
    assert (shop.total()["shipping_cost"], shop.total()["units"]) == ("16.50", 6)

    stray = shop.load("order_id,sku,quantity\no2,C,1", source="other")
    assert "The source files has 1 of these orders" in stray["warnings"][0]
