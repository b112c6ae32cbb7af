import pytest


def test_stripe_is_read_in_utc_and_in_the_currency_it_settled_in(read, sample):
    result = read(sample("stripe"), timezone="Asia/Tokyo")
    assert result["payment_id"] == ["ch_1", "ch_2", "ch_3", "ch_4", "pi_5"]
    assert result["order_id"] == ["pi_1", "pi_2", "pi_3", "pi_4", "pi_5"]
    assert result["status"] == ["paid", "charged_back", "failed", "failed", "pending"]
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
