"""Small shops whose right answer can be worked out on paper."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import time_machine

from tests.forecast.simulator import day

HEADER = (
    "payment_id,order_id,status,method,amount,refunded_amount,fee,kind,campaign_id,ad_id,currency,"
    "created_at,updated_at,paid_at,refunded_at,charged_back_at"
)
TIMES = ("created_at", "updated_at", "paid_at", "refunded_at", "charged_back_at")
NOW = 100


def payment(name, created_at, status="paid", **fields):
    """A row of 100.00 by card, paid at once. Times are in days since the shop opened."""
    paid = {} if status in ("pending", "failed") else {"paid_at": created_at}
    usual = {"payment_id": name, "method": "card", "amount": 100, "campaign_id": "old"}
    row = {**usual, "status": status, "created_at": created_at, **paid, **fields}
    for field in TIMES:
        if row.get(field) is not None:
            row[field] = f"{datetime.fromisoformat(str(day(0))) + timedelta(row[field]):%F %T}"
    return ",".join(str(row.get(field) or "") for field in HEADER.split(","))


def history(**refund):
    """Ten sales on each of 60 days, of which one is refunded after five days."""
    refund = {"status": "refunded", **refund}
    return [
        payment(f"h{d}-{n}", d, **({**refund, "refunded_at": d + 5} if n == 0 else {}))
        for d in range(60)
        for n in range(10)
    ]


def sales(campaign, count, created_at=NOW - 1, **fields):
    return [
        payment(f"{campaign}-{created_at}-{n}", created_at, campaign_id=campaign, **fields)
        for n in range(count)
    ]


def load(shop, *rows, **spend):
    """The data end at NOW."""
    last = payment("last", NOW, "failed")
    shop.load("\n".join([HEADER, *(row for part in rows for row in part), last]))
    if spend:
        lines = (f"{day(NOW - 1)},{name},meta,{amount}" for name, amount in spend.items())
        shop.load("\n".join(["day,campaign_id,channel,spend", *lines]))


def forecast(shop, field="expected_net_revenue", **options):
    column = shop.column(field, key="id", name="forecast", **options)
    return column if field == "verdict" else {k: v and float(v) for k, v in column.items()}


def about(value, within=0.01):
    return pytest.approx(value, rel=within)


def test_only_sales_too_young_for_their_refunds_lose_the_usual_share(shop):
    load(shop, history(), sales("young", 400), sales("older", 10, NOW - 10), young=10_000)
    report = shop.report("forecast", first_day=day(NOW - 10))
    rows = {row["id"]: row for row in report["rows"]}
    young, older = rows["young"], rows["older"]
    assert young["net_revenue"] == "40000.00"
    assert float(young["expected_net_revenue"]) == about(36_000)
    assert young["expected_net_roas"] == about(3.6)
    assert young["low_roas"] == about(float(young["low"]) / 10_000, 0.0001)
    # Luck alone gives ±770, and the rate is not known exactly either.
    assert 2 * 800 < float(young["high"]) - float(young["low"]) < 2 * 2_000
    assert {older[field] for field in ("low", "expected_net_revenue", "high")} == {"1000.00"}
    assert Decimal(report["total"]["low"]) == Decimal(young["low"]) + 1_000
    assert report["warnings"] == []


def test_a_partial_refund_takes_only_its_part(duck_shop):
    load(duck_shop, history(status="paid", refunded_amount=30), sales("young", 100))
    assert forecast(duck_shop)["young"] == about(9_700, 0.002)


@pytest.mark.parametrize(
    "unpaid",
    [lambda d: {"status": "pending"}, lambda d: {"status": "failed"},
     lambda d: {"status": "failed", "updated_at": d + 3}],
    ids=["left pending", "failed", "failed at expiry"],
)  # fmt: skip
def test_a_boleto_is_worth_the_chance_that_one_of_its_age_is_paid(duck_shop, unpaid):
    # Of ten, three are paid after a day and one after two and a half.
    ends = [lambda d: {"paid_at": d + 1}] * 3 + [lambda d: {"paid_at": d + 2.5}] + [unpaid] * 6
    boletos = [
        payment(f"b{d}-{n}", d, method="boleto", **end(d))
        for d in range(60)
        for n, end in enumerate(ends)
    ]
    waiting = [
        sales(name, 1, NOW - age, status="pending", method="boleto")
        for name, age in {"new": 0.2, "late": 2, "dead": 10}.items()
    ]
    load(duck_shop, boletos, *waiting)
    expected = forecast(duck_shop, first_day=day(80))
    assert expected.pop("dead") < 0.1
    assert expected == {"new": about(40, 0.1), "late": about(100 / 7, 0.1)}


def test_an_attempt_that_another_has_replaced_is_not_awaited(shop):
    pix = [
        payment(f"p{d}-{n}", d, method="pix", paid_at=d + 0.5) for d in range(60) for n in range(3)
    ]
    attempts = [
        payment(name, NOW - age, status, method="pix", order_id=order, campaign_id=order)
        for name, age, status, order in [
            ("a", 0.2, "pending", "twice"),
            ("b", 0.1, "pending", "twice"),
            ("c", 0.2, "pending", "paid"),
            ("d", 0.1, "paid", "paid"),
        ]
    ]
    load(shop, pix, attempts)
    assert forecast(shop, first_day=day(90)) == {"twice": about(100), "paid": 100}


def test_an_open_dispute_is_lost_as_often_as_the_shops_others_were(shop):
    versions = [
        payment(f"d{n}", n / 4, status, updated_at=n / 4 + after)
        for n in range(200)
        for status, after in [
            ("paid", 0),
            ("disputed", 5),
            ("charged_back" if n % 5 else "paid", 15),
        ]
    ]
    load(shop, versions, sales("open", 10, NOW - 8, status="disputed", updated_at=NOW - 3))
    assert forecast(shop)["open"] == about(200, 0.05)


def test_a_dispute_is_an_even_bet_until_one_has_been_seen_to_close(duck_shop):
    load(duck_shop, history(), sales("open", 10, NOW - 8, status="disputed"))
    assert forecast(duck_shop)["open"] == 500


def test_a_campaign_is_believed_as_far_as_its_own_sales_warrant(duck_shop):
    def refunding(campaign, days):
        return [
            payment(f"{campaign}{d}-{n}", d, campaign_id=campaign, **refund)
            for d in days
            for n, refund in enumerate([{}, {"status": "refunded", "refunded_at": d + 5}] * 2)
        ]

    young = [sales(name, 10) for name in ("old", "proven", "unlucky")]
    load(duck_shop, history(), refunding("proven", range(60)), refunding("unlucky", [9]), *young)
    expected = forecast(duck_shop, first_day=day(90))
    assert expected["old"] == about(900, 0.02)
    assert expected["proven"] == about(500, 0.05)
    assert 560 < expected["unlucky"] < 850


def test_a_period_or_a_filter_does_not_narrow_what_is_learnt_from(duck_shop):
    young = [sales("young", 20, NOW - 2, ad_id="1"), sales("young", 30, NOW - 3, ad_id="2")]
    load(duck_shop, history(), *young)
    whole = forecast(duck_shop)["young"]
    assert whole < 4_600
    narrow = {"first_day": day(90), "last_day": day(98), "filters": ["campaign=young"]}
    assert forecast(duck_shop, **narrow) == {"young": whole}
    assert sum(forecast(duck_shop, by="ad", **narrow).values()) == pytest.approx(whole, abs=0.011)


def test_ages_are_counted_to_where_each_file_ends(duck_shop):
    load(duck_shop, history(), sales("left", 10))
    duck_shop.load("\n".join([HEADER, *sales("later", 10, NOW + 50)]))
    # Nothing says that these went unrefunded for fifty days.
    assert forecast(duck_shop)["left"] == about(900)


def test_a_refund_time_shows_that_a_file_goes_on_after_its_last_sale(duck_shop):
    late = payment("late", 90, "charged_back", charged_back_at=NOW + 20)
    load(duck_shop, history(), sales("settled", 10), [late])
    assert forecast(duck_shop, "high")["settled"] == 1_000
    assert forecast(duck_shop)["settled"] > 990


def test_verdicts_follow_the_interval_unless_luck_explains_it(shop):
    spend = {
        "good": 5_000, "close": 9_000, "bad": 12_000, "lucky": 10, "unlucky": 250, "barren": 2_000,
        "untried": 50,
    }  # fmt: skip
    counts = {"good": 100, "close": 100, "bad": 100, "lucky": 2, "unlucky": 1, "free": 100}
    load(shop, history(), *(sales(name, count) for name, count in counts.items()), **spend)
    assert forecast(shop, "verdict", first_day=day(90)) == {
        **dict.fromkeys(("close", "lucky", "unlucky", "untried", "free"), "wait"),
        "good": "scale",
        "bad": "cut",
        "barren": "cut",
    }


def test_break_even_counts_every_cost(duck_shop):
    duck_shop.configure("""
        [[costs.sales_tax]]
        rate = 0.1
        [[costs.ad_tax]]
        channel = "meta"
        rate = 0.2
        [[costs.product]]
        per_order = 20
    """)
    load(duck_shop, history(), sales("thin", 100, fee=11), thin=5_000)
    # Of 9,000 expected, 900 + 2,000 + 1,100 go, and the ads cost 6,250.
    assert forecast(duck_shop, "break_even_roas")["thin"] == about(1.25 * 9_000 / 5_000)
    assert forecast(duck_shop, "verdict")["thin"] == "cut"


def test_renewals_are_revenue_but_do_not_earn_a_verdict(duck_shop):
    renewals = sales("mixed", 200, NOW - 2, kind="renewal")
    load(duck_shop, history(), sales("mixed", 40), renewals, mixed=6_000)
    assert forecast(duck_shop, "low_roas")["mixed"] > 3
    assert forecast(duck_shop, "verdict")["mixed"] == "cut"


def test_a_missing_rate_leaves_no_ratio_and_no_verdict(duck_shop):
    abroad = sales("good", 1, NOW - 2, currency="USD")
    load(duck_shop, history(), sales("good", 100), abroad, good=1_000)
    assert forecast(duck_shop, "expected_net_roas")["good"] is None
    assert forecast(duck_shop, "verdict")["good"] == "wait"
    assert "missing_rate" in duck_shop.warnings(name="forecast")


def test_no_verdict_is_given_while_a_source_is_in_trouble(duck_shop):
    load(duck_shop, history(), sales("good", 100), good=1_000)
    duck_shop.configure('[sources.drop]\ntype = "files"\npath = "drop-*.csv"')
    duck_shop.file(f"day,campaign_id,spend\n{day(1)},other,1", "drop-1.csv")
    duck_shop.sync()
    assert forecast(duck_shop, "verdict")["good"] == "scale"
    with time_machine.travel(datetime.now(UTC) + timedelta(days=90)):
        assert "source_stale" in duck_shop.warnings(name="forecast")
        assert forecast(duck_shop, "verdict")["good"] == "wait"


def test_spend_after_the_last_known_sale_is_no_reason_to_cut(duck_shop):
    load(duck_shop, history())
    duck_shop.load(f"day,campaign_id,spend\n{day(NOW + 3)},new,5000")
    assert forecast(duck_shop, "verdict")["new"] == "wait"
    assert "BRL 5000.00" in duck_shop.warnings(name="forecast")["spend_ahead_of_sales"]


def test_too_little_history_is_said_and_nothing_is_guessed(shop):
    for name in ("forecast", "backtest"):
        assert shop.report(name)["rows"] == shop.report(name)["warnings"] == []
    load(shop, sales("new", 200, NOW - 5), new=100)
    report = shop.report("forecast", filters=["campaign=new"])
    for row in (*report["rows"], report["total"]):
        assert row["net_revenue"] == "20000.00"
        assert row["expected_net_revenue"] is row["low"] is row["expected_net_roas"] is None
        assert row["verdict"] == "wait"
    for name in ("forecast", "backtest"):
        assert list(shop.warnings(name=name))[-1:] == ["too_little_history"]


def test_a_history_shorter_than_a_guarantee_warns(duck_shop):
    load(duck_shop, sales("new", 50, NOW - 20))
    assert "20 days" in duck_shop.warnings(name="forecast")["short_history"]
