"""A figure that may be wrong says so, and one that is right does not."""

import pytest

NET = "payment_id,status,amount,fee,commission,gateway_net,refunded_amount,created_at,updated_at"
SHOP = """
    Name,Financial Status,Total,Created at,Email,Payment Reference
    #1001,paid,100.00,2026-03-05 10:00,ana@example.com,rA1
    #1002,paid,60.00,2026-03-05 11:00,bia@example.com,rB2
"""
LINK = '[sources.gateway]\norders_from = "shopify"'


def sales(*days, amount=100, source="fb"):
    rows = (f"{source}{day},paid,{amount},2026-{day} 10:00,{source}" for day in days)
    return "\n".join(["payment_id,status,amount,created_at,utm_source", *rows])


def spend(*days, channel="meta"):
    return "\n".join(["day,channel,campaign,spend", *(f"2026-{d},{channel},A,40" for d in days)])


def test_a_payment_is_held_against_the_gateways_net(shop):
    shop.load(f"""
        {NET}
        right,paid,100,5,10,85.02,,2026-03-05,
        wrong,paid,100,5,,88,,2026-03-05,
        later,paid,100,5,,96,,2026-03-06,
        no-fee,paid,100,,,70,,2026-03-05,
        refunded,paid,100,5,,45,50,2026-03-05,
        waiting,pending,100,0,,0,,2026-03-05,
    """)
    message = shop.warnings()["net_mismatch"]
    assert all(fact in message for fact in ("2 payments", "BRL 8.00", "wrong"))
    assert shop.total()["fees"] == "30.00"
    assert "BRL 1.00" in shop.warnings(first_day="2026-03-06")["net_mismatch"]
    assert "net_mismatch" in shop.warnings(name="cohorts")
    assert list(shop.failed_checks()) == ["gateway_net"]
    assert "BRL 7.00" in shop.project.trace("wrong")["payments"][0]["notes"][0]


@pytest.mark.parametrize(("fee", "later_fee"), [(5, 12), (12, 15)])
def test_a_net_is_not_held_against_another_versions_fee(shop, fee, later_fee):
    shop.load(f"{NET}\np,paid,100,{fee},,88,,2026-03-05,2026-03-05")
    shop.load(f"{NET}\np,paid,100,{later_fee},,,,2026-03-05,2026-03-06")
    assert (shop.warnings(), shop.failed_checks()) == ({}, {})


@pytest.mark.parametrize("shop_is_first", [True, False])
def test_a_shop_and_its_gateway_count_twice_aloud_until_linked(new_shop, shop_is_first):
    orders = f"""{SHOP.rstrip()}
    #1003,paid,20.00,2026-03-05 12:00,caio@example.com,rC3
    #1004,paid,7.00,2026-03-05 13:00,duda@example.com,rD4
    """
    # By the order's name, by its reference as the order, and by its reference as the payment.
    # Hours later, or they would pair off by their times alone.
    paid = """
        payment_id,order_id,status,amount,fee,created_at
        9001,1001,paid,100,5,2026-03-05 16:01
        9002,rB2,paid,60,3,2026-03-05 17:01
        rC3,x,paid,20,1,2026-03-05 18:01
        rD4,,paid,7,1,2026-03-05 19:01
    """
    files = [(orders, None), (paid, "gateway")][:: 1 if shop_is_first else -1]
    late, early = new_shop(), new_shop()
    early.configure(LINK)
    for text, source in files:
        late.load(text, source=source)
        early.load(text, source=source)
    message = late.warnings()["double_counting"]
    assert all(fact in message for fact in ("BRL 187.00", "gateway", "shopify", "orders_from"))
    assert list(late.failed_checks()) == ["double_counting"]
    assert late.warnings(filters={"source": "shopify"}) == {}
    assert late.warnings(first_day="2026-03-06") == {}
    late.configure(LINK)
    for shop in (late, early):
        total = shop.total()
        assert (total["gross_revenue"], total["fees"], total["orders"]) == ("187.00", "10.00", 4)
        assert (shop.warnings(), shop.failed_checks()) == ({}, {})


def test_two_shops_may_both_have_an_order_1001(shop):
    shop.load(SHOP)
    shop.load(SHOP.replace("100.00", "90.00").replace("03-05 11", "03-06 11"), source="other")
    assert (shop.warnings(), shop.failed_checks()) == ({}, {})


@pytest.mark.parametrize(("count", "warns"), [(2, False), (6, True)])
def test_many_sales_that_pair_off_warn_and_fail_no_check(shop, count, warns):
    for source, minute in (("one", 10), ("two", 12)):
        rows = (
            f"{source}{n},paid,50,2026-03-05 1{n}:{minute},c{n}@example.com" for n in range(count)
        )
        shop.load("\n".join(["payment_id,status,amount,created_at,customer", *rows]), source=source)
    assert ("double_counting" in shop.warnings(), shop.failed_checks()) == (warns, {})


def test_the_same_spend_in_two_sources_warns(shop):
    shop.load(spend("03-05", "03-06"), source="one")
    shop.load(spend("03-06"), source="two")
    assert "BRL 40.00" in shop.warnings()["double_counting"]
    assert shop.warnings(last_day="2026-03-05") == {}


@pytest.mark.parametrize("name", ["Meta", " META "])
def test_a_source_named_in_another_case_is_that_source(duck_shop, name):
    duck_shop.load(spend("03-05"), source="meta")
    assert duck_shop.load(spend("03-05"), source=name)["source"] == "meta"
    assert duck_shop.total()["spend"] == "40.00"


def test_a_source_that_is_switched_off_needs_no_keys(duck_shop):
    duck_shop.configure('[sources.shop]\ntype = "kiwify"\nenabled = false')
    assert duck_shop.project.replay()["records_read"] == 0


def test_sales_beyond_the_spend_warn_with_the_roas_of_the_days_that_have_both(shop):
    shop.load(sales("01-10", "03-20", "03-22"))
    assert shop.warnings() == {}
    shop.load(spend("03-20", "03-22"))
    (code, message), *others = shop.warnings().items()
    assert (code, others) == ("spend_gap", [])
    assert all(fact in message for fact in ("BRL 100.00", "2026-03-20 to 2026-03-22", "2.50"))
    assert shop.warnings(first_day="2026-02-01") == {}


def test_spend_beyond_the_sales_warns(shop):
    shop.load(spend("03-01", "03-20", "03-22"))
    shop.load(sales("03-20", "03-22"))
    assert list(shop.warnings()) == ["sales_gap"]
    assert "BRL 40.00" in shop.warnings()["sales_gap"]


def test_a_tenth_outside_is_no_gap_and_a_file_covers_its_idle_days(shop):
    shop.load(spend("03-01", "03-31"))
    shop.load(sales("03-01", "03-15", "03-31", amount=300))
    shop.load(sales("04-01"))
    assert shop.warnings() == {}


def test_each_channel_is_judged_by_the_files_that_hold_it(shop):
    shop.load(spend("03-01", "03-31"))
    shop.load(spend("03-30", channel="google"))
    shop.load(sales("03-01", "03-31"))
    shop.load(sales("03-02", "03-30", source="google"))
    shop.load(sales("03-03", source="tiktok"))
    assert [w["message"][:18] for w in shop.report()["warnings"]] == ["google: BRL 100.00"]
    assert shop.warnings(filters={"channel": "meta"}) == {}
    assert list(shop.warnings(first_day="2026-03-01", last_day="2026-03-10")) == ["spend_gap"]


def test_a_payment_reference_is_the_same_sale_on_any_day(shop):
    shop.load(SHOP)
    shop.load("payment_id,status,amount,created_at\nrA1,paid,100,2026-03-07", source="gateway")
    assert "BRL 100.00" in shop.warnings()["double_counting"]


@pytest.mark.parametrize(
    ("amounts", "time", "warns"),
    [
        ((81, 95, 130), " 10:0{}", True),
        ((97, 97, 97), " 10:0{}", False),
        ((81, 95, 130), "", False),
    ],
)
def test_without_customers_varied_sales_pair_off_by_their_times(shop, amounts, time, warns):
    for n, source in enumerate(("one", "two")):
        rows = (
            f"{source}{d},paid,{a},2026-03-0{d}{time.format(n)}" for d, a in enumerate(amounts, 1)
        )
        shop.load("\n".join(["payment_id,status,amount,created_at", *rows]), source=source)
    assert ("double_counting" in shop.warnings()) == warns


def test_what_only_the_shop_says_was_paid_or_refunded_warns(shop):
    shop.configure(LINK)
    shop.load(SHOP.replace("#1002,paid", "#1002,refunded"))
    header = "payment_id,order_id,status,amount,created_at\n"
    shop.load(
        f"{header}g1,1001,failed,100,2026-03-05\ng2,1002,paid,60,2026-03-05", source="gateway"
    )
    assert "BRL 160.00" in shop.warnings()["shop_mismatch"]
    shop.load(
        f"{header}g3,1001,paid,100,2026-03-05\ng2,1002,refunded,60,2026-03-05", source="gateway"
    )
    assert shop.warnings() == {}


def test_a_link_that_names_no_source_says_so(duck_shop):
    duck_shop.configure(LINK.replace("shopify", "shop"))
    duck_shop.load(SHOP)
    assert duck_shop.warnings() == {}
    duck_shop.load(sales("03-05"), source="gateway")
    assert "links shop by" in duck_shop.warnings()["broken_link"]


def test_a_link_written_backwards_says_that_fees_are_lost(duck_shop):
    header = "payment_id,order_id,status,amount,created_at,fee"
    duck_shop.configure('[sources.shop]\norders_from = "gateway"')
    duck_shop.load(f"{header}\ns1,1001,paid,100,2026-03-05,", source="shop")
    duck_shop.load(f"{header}\ng1,1001,paid,100,2026-03-05,5", source="gateway")
    assert "orders_from is backwards" in duck_shop.warnings()["broken_link"]
    duck_shop.configure('[sources.gateway]\norders_from = "shop"')
    assert (duck_shop.warnings(), duck_shop.total()["fees"]) == ({}, "5.00")


def test_what_a_platform_does_not_tell_is_said_beside_its_period(shop):
    header = "payment_id,status,amount,created_at,refunded_amount,fee,fee_currency"
    for name in ("kiwify", "hubla"):
        shop.add_source(name, type=name, webhook_secret_env="HOOK")
    shop.load(f"{header}\nk1,paid,90,2026-03-05,,1,USD\nk2,paid,7,2026-03-06,,1,", source="kiwify")
    shop.load(
        f"{header}\nh1,refunded,50,2026-03-06,,,\nh2,refunded,9,2026-03-06,4,,", source="hubla"
    )
    abroad = shop.warnings(last_day="2026-03-05")["approximate_sales"]
    assert abroad.endswith("profit is approximate. (1 sale, worth BRL 90.00: k1)")
    refunded = shop.warnings(first_day="2026-03-06")["approximate_sales"]
    assert refunded.endswith("counts as whole. (1 sale, worth BRL 50.00: h1)")
