def test_shopify_counts_each_order_once(read, sample):
    result = read(sample("shopify"))
    assert result["payment_id"] == result["order_id"] == ["1001", "1002"]
    assert result.raw["row"].to_list() == [2, 4]
    assert (result["status"], result["amount"]) == (["paid", "failed"], ["165.5", "100"])
    assert result["ordered_at"] == ["2026-03-06 04:00", "2026-03-14 16:00"]
    assert (result["refunded_amount"][0], result["utm_campaign"][0]) == ("50", "Verão|1201")


def test_shopifys_id_is_an_alias_and_a_cancelled_order_is_not_pending(read):
    result = read(
        "Name,Financial Status,Total,Created at,Cancelled at,Id\n"
        "#1,pending,10,2026-03-05,,5123456789012\n"
        "#2,pending,10,2026-03-05,2026-03-06,5.12346E+12\n"
        "#3,paid,10,2026-03-05,2026-03-06,\n"
    )
    assert result["order_alias"] == ["5123456789012", None, None]
    assert result["status"] == ["pending", "failed", "paid"]


def test_a_gateway_may_name_a_shopify_order_by_its_id(shop):
    shop.configure('[sources.gateway]\ntype = "files"\npath = "*.csv"\norders_from = "shopify"')
    paid = "payment_id,order_id,status,amount,created_at\np1,5123456789012,paid,90,2026-03-06"
    shop.load(paid, source="gateway")
    shop.load("Name,Financial Status,Total,Created at,Id\n#1,paid,100,2026-03-05,5123456789012")
    report = shop.report()
    assert (report["to"], report["total"]["gross_revenue"]) == ("2026-03-05", "90.00")


def test_shopifys_abandoned_checkouts_are_no_sales(refusal):
    text = "Name,Financial Status,Total,Created at\n#31000000000001,,10.00,2026-03-05\n"
    assert "abandoned" in str(refusal(text))
