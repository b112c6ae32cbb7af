from datetime import UTC
from decimal import Decimal

import pytest

from tests.fakes.server import ago
from tests.fakes.stripe import FakeStripe, billed, moved

HEADER = "id,Created date (UTC),Amount,Currency,Status"


def test_stripe_is_read_in_utc_and_in_the_currency_it_settled_in(read, sample):
    result = read(sample("stripe"), timezone="Asia/Tokyo")
    assert result["payment_id"] == ["ch_1", "ch_2", "ch_3", "ch_4", "pi_5"]
    assert result["order_id"] == ["pi_1", "pi_2", "pi_3", "pi_4", "pi_5"]
    assert result["status"] == ["paid", "charged_back", "failed", "failed", "failed"]
    assert (result["amount"][:2], result["currency"][:2]) == (["49", "104"], ["BRL"] * 2)
    assert (result["refunded_amount"][0], result["chargeback_amount"][1]) == ("10", "52")
    assert (result["created_at"][0], result["utm_campaign"][0]) == ("2026-03-05 01:30", "Verão")
    assert not result.problems


def test_a_won_stripe_dispute_takes_nothing_back(read, sample):
    result = read(sample("stripe").replace("lost", "won"))
    assert (result["status"][1], result["chargeback_amount"][1]) == ("paid", None)


@pytest.mark.parametrize("created", ["Created date (UTC)", "Created (UTC)"])
def test_stripe_is_known_with_few_of_its_columns(read, created):
    result = read(f"id,{created},Amount,Currency,Status\nch_1,2026-03-05 01:00:00,49.00,brl,Paid")
    assert (result.reading.platform, result["created_at"]) == ("stripe", ["2026-03-05 01:00"])


def test_test_mode_and_payments_without_a_charge_are_left_out_aloud(read):
    result = read(
        f"{HEADER},Captured,Fee,Mode\n"
        "ch_1,2026-05-02 10:00:00,35.00,brl,Paid,true,1.80,Live\n"
        "ch_2,2026-05-02 11:00:00,70.00,brl,Paid,true,3.20,Test\n"
        ",2026-05-02 12:00:00,15.00,brl,succeeded,,,Live\n"
    )
    assert (result["payment_id"], result.problems) == (["ch_1"], {})
    assert "test mode (1); Stripe shows no charge for it (1)" in result.warnings[0]


def test_a_charge_that_lost_its_id_is_a_bad_row(read):
    result = read(f"{HEADER},Captured,Fee\n,2026-05-02 10:00:00,35.00,brl,succeeded,true,1.80")
    assert "must be filled in" in result.problems[2]


def test_the_tax_on_a_fee_is_part_of_it(read):
    result = read(f"{HEADER},Fee,Taxes On Fee\nch_1,2026-05-02,900.00,mxn,Paid,35.40,5.66")
    assert (result["fee"], result.warnings) == (["41.06"], [])


def test_a_partial_capture_counts_what_reached_the_balance(read):
    result = read(
        f"{HEADER},Amount Refunded,Converted Amount,Converted Amount Refunded,Converted Currency\n"
        "ch_1,2026-05-02,200.00,brl,Paid,120.00,80.00,0.00,brl\n"
        "ch_2,2026-05-02,200.00,brl,Paid,15.00,80.00,15.00,brl\n"
        "ch_3,2026-05-02,200.00,brl,Failed,0.00,0.00,0.00,brl\n"
    )
    assert (result["amount"], result["refunded_amount"]) == (["80", "80", "200"], ["0", "15", "0"])


def test_a_renewal_has_a_parent_only_where_its_buyer_began_one_subscription(read):
    result = read(
        f"{HEADER},Description,Customer ID\n"
        "ch_1,2026-01-02,9.00,brl,Failed,Subscription creation,cus_a\n"
        "ch_2,2026-01-03,9.00,brl,Paid,Subscription creation,cus_a\n"
        "ch_3,2026-02-03,9.00,brl,Paid,Subscription update,cus_a\n"
        "ch_4,2026-01-04,9.00,brl,Paid,Subscription creation,cus_b\n"
        "ch_5,2026-01-05,7.00,brl,Paid,Subscription creation,cus_b\n"
        "ch_6,2026-02-05,7.00,brl,Paid,Subscription update,cus_b\n"
        "ch_7,2026-02-06,5.00,brl,Paid,A mug,cus_a\n"
    )
    assert result["kind"] == ["main", "main", "renewal", "main", "main", "renewal", None]
    assert result["parent_order_id"] == [None, None, "ch_2", None, None, None, None]


def test_an_export_gives_what_the_api_gives(duck_shop):
    sales = """
        select payment_id, order_id, day, status, kind, campaign_id, net_revenue, fees
        from gold.sales order by payment_id
    """
    first, later = (ago(days).astimezone(UTC) for days in (40, 10))
    duck_shop.load(
        f"{HEADER},Fee,Converted Amount,Converted Currency,Mode,Description,Customer Email,"
        "PaymentIntent ID,order_id (metadata),utm_campaign (metadata)\n"
        f"ch_000001,{first:%F %T},30.00,brl,Paid,1.00,30.00,brl,Live,Subscription creation,"
        "a@example.com,pi_000001,#77,Club|201\n"
        f"ch_000002,{later:%F %T},30.00,brl,Paid,1.00,30.00,brl,Live,Subscription update,"
        "a@example.com,pi_000002,#77,\n"
        f"ch_000003,{later:%F %T},90.00,brl,Paid,2.00,60.00,brl,Live,,b@example.com,pi_000003,,\n"
        f"ch_000004,{later:%F %T},50.00,brl,Paid,2.00,50.00,brl,Test,,b@example.com,pi_000004,,\n"
    )
    by_export = duck_shop.sql(sales)
    assert [row[1] for row in by_export] == ["77", "pi_000002", "pi_000003"]
    with FakeStripe() as fake:
        begun = {"metadata": {"order_id": "#77", "utm_campaign": "Club|201"}}
        fake.sell(30, first, fee=Decimal(1), extra={"invoice": billed("create"), "intent": begun})
        fake.sell(30, later, fee=Decimal(1), extra={"invoice": billed("cycle")})
        in_part = {"amount_captured": 6000, "balance_transaction": moved(6000, 200)}
        fake.sell(90, later, extra={"charge": in_part})
        fake.sell(50, later, extra={"charge": {"livemode": False}})
        duck_shop.connect(fake, "api", since=ago(45).date())
        duck_shop.sync("api")
    assert duck_shop.sql(sales.replace("order by", "where source = 'api' order by")) == by_export


@pytest.mark.parametrize("key", ["po_1", "re_1", "txn_1"])
def test_stripes_other_lists_are_no_sales(refusal, key):
    assert key in str(refusal(f"id,Amount,Created (UTC),Status\n{key},9.00,2026-03-06 10:00,paid"))
