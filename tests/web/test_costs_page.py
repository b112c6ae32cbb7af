"""The costs of goods, shipping and fees, as the settings pages take them."""

from tests.web.test_settings import faults, send


def test_a_product_with_no_cost_is_listed_until_it_has_one(duck_shop, visit):
    client = visit(duck_shop)
    client.headers["accept"] = "text/html"
    duck_shop.load("payment_id,status,amount,method,created_at\n1,paid,100,pix,2026-03-02")
    duck_shop.load("order_id,sku,product,quantity\n1,M-1,Mug,2\n1,C-1,Cap & Co,1")
    assert '<option value="M-1">' in client.get("/settings/costs/product/new").text
    assert "per unit" in faults(send(client, "/settings/costs/product/new", sku="M-1"))
    send(client, "/settings/costs/product/new", sku="M-1", per_unit="12")
    assert "/product/new?product=Cap+%26+Co" in client.get("/settings/costs").text

    send(client, "/settings/costs/product/new", product="Cap & Co", per_unit="0")
    send(client, "/settings/costs/shipping/new", per_order="18")
    send(client, "/settings/costs/fee/new", rate="5", fixed="0.39", method="pix")
    page = client.get("/settings/costs").text
    assert 'id="uncosted"' not in page
    assert "<dd>Pix</dd>" in page
    assert duck_shop.total()["profit"] == "52.61"
