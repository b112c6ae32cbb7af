from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import hyp2f1

from netroas.models import NoFitError, bgnbd, gamma_gamma
from netroas.models.bgnbd import BetaGeometric
from netroas.models.gamma_gamma import GammaGamma
from netroas.models.likelihood import SCALE, most_likely
from netroas.support.errors import UsageError
from tests.customers.buying import codes, sell

PUBLISHED = BetaGeometric(0.2426, 4.4136, 0.7929, 2.4259)


def lives(model, people, weeks):
    """Each person's purchases, as ages in weeks, drawn as BG/NBD says."""
    random = np.random.default_rng(1)
    for _ in range(people):
        rate, leaves = random.gamma(model.r, 1 / model.alpha), random.beta(model.a, model.b)
        ages = np.cumsum(random.exponential(1 / rate, min(random.geometric(leaves), 200)))
        yield [0, *ages[ages <= weeks]]


def sell_to_many(shop, price):
    rows = [
        f"c{n},{date(2025, 1, 1) + timedelta(days=n % 50 + day)},{price(n, k)}"
        for n, ages in enumerate(lives(BetaGeometric(1, 8, 1, 4), 200, 40))
        for k, day in enumerate(sorted({int(age * 7) for age in ages}))
    ]
    sell(shop, "", "\n".join(rows))


def test_the_fit_finds_the_parameters_that_made_the_data():
    truth = BetaGeometric(0.8, 5, 1.5, 4)
    x, last = np.array([(len(ages) - 1, ages[-1]) for ages in lives(truth, 5000, 78)]).T
    fit = BetaGeometric.fit(x, last, np.full(len(x), 78.0), np.ones(len(x)))
    assert fit == pytest.approx(truth, rel=0.2)

    random, x = np.random.default_rng(1), x[x > 0]
    mean = random.gamma(6 * x, 1 / random.gamma(4, 1 / 1500, len(x))) / x
    assert GammaGamma.fit(x, mean) == pytest.approx((6, 4, 1500), rel=0.2)


def test_the_slopes_and_bends_are_those_of_the_likelihoods():
    x, last = np.array([(len(ages) - 1, ages[-1]) for ages in lives(PUBLISHED, 300, 39)]).T
    timing = bgnbd.likelihood_of(x, last, 39 + x % 3, np.full(300, 1 / 300))
    worth = gamma_gamma.likelihood_of(x + 1, 0.5 + last / 20)
    for likelihood, at in (timing, [0.5, 3, 1.2, 2]), (worth, [5, 3, 1.5]):
        _, gradient, upper = likelihood(*at)
        slopes = approx_fprime(at, lambda near, of=likelihood: np.append(*of(*near)[:2]))
        assert gradient == pytest.approx(slopes[0], abs=1e-5)
        assert np.triu(upper) == pytest.approx(np.triu(slopes[1:]), abs=1e-5)


def test_the_fit_sees_that_subscribers_leave():
    """It may not stop on the plain where nobody does, which promises too many purchases."""
    random = np.random.default_rng(0)
    age = random.integers(0, 300, 1000)
    x = np.minimum(age // 30, random.geometric(random.beta(0.05, 2, 1000) + 1e-9))
    fit = BetaGeometric.fit(x.astype(float), x * 30 / 7, age / 7, np.ones(1000))
    assert fit.a / (fit.a + fit.b) == pytest.approx(0.05 / 2.05, rel=0.5)


def test_expected_purchases_are_those_of_the_paper():
    r, alpha, a, b = PUBLISHED
    x, last, age = np.array([(2, 30.43, 38.86), (0, 0, 0), (25, 20, 20)]).T
    expected = PUBLISHED.expected_purchases(39, x, last, age)
    z = 39 / (alpha + age + 39)
    kept = 1 - (1 - z) ** (r + x) * hyp2f1(r + x, b + x, a + b + x - 1, z)
    gone = (x > 0) * a / (b + x - 1) * ((alpha + age) / (alpha + last)) ** (r + x)
    assert expected == pytest.approx((a + b + x - 1) / (a - 1) * kept / (1 + gone))
    assert round(expected[0], 3) == 1.226


def test_a_daily_buyer_and_an_a_of_one_have_a_number_too():
    model = PUBLISHED._replace(a=1)
    (expected,) = model.expected_purchases(52, *np.array([[2000.0], [300], [300]]))
    assert 300 < expected < 52 * 7


@pytest.mark.parametrize("dear", [60, 30, 16])
def test_values_whose_model_has_no_mean_or_a_wild_one_are_refused(dear):
    prices = np.repeat([27.0, 97, 1997], [120, 80 - dear, dear])
    with pytest.raises(NoFitError, match="differ too much"):
        GammaGamma.fit(np.ones(200), prices)


@pytest.mark.parametrize("spread", [0, 0.001, 0.01])
def test_prices_that_hardly_differ_always_have_a_fit(spread):
    random = np.random.default_rng(0)
    for _ in range(15):
        x, mean = random.geometric(0.3, 150).astype(float), random.normal(97, 97 * spread, 150)
        assert GammaGamma.fit(x, mean).expected_value(x, mean) == pytest.approx(mean, rel=0.03)


def test_a_fit_that_finds_no_top_is_refused():
    with pytest.raises(NoFitError, match="converge"):
        most_likely(lambda _: (0.0, np.ones(1), np.zeros((1, 1))), [1], [SCALE])


def test_value_comes_from_repeat_purchases_and_those_of_one_day_are_one(shop):
    sell_to_many(shop, lambda n, k: 20 + n % 7 * 5 + k % 3 * 9)
    sell(
        shop,
        "kind",
        """
        whole,2025-03-01,10,main
        whole,2025-09-01,60,main
        split,2025-03-01,900,main
        split,2025-03-01,900,main
        split,2025-03-02,900,upsell
        split,2025-09-01,20,main
        split,2025-09-01,30,main
        split,2025-09-02,10,upsell
        split,2025-10-02,900,main
        """,
    )
    everyone = shop.report("predicted-ltv", last_day="2025-09-30", horizon=90)
    late = shop.report(
        "predicted-ltv", by="customer", first_day="2025-03-01", last_day="2025-09-30", horizon=90
    )
    split, whole = late["rows"]
    assert split == {**whole, "customer": "split"}
    assert float(whole["expected_revenue"]) > 0
    assert late["model"] == pytest.approx(everyone["model"])
    assert everyone["rows"][-1] == {"cohort": "2025-03", **late["total"]}
    assert everyone["holdout"]["from"] == "2025-07-03"
    assert abs(everyone["holdout"]["purchases_error"]) < 0.25
    assert everyone["warnings"] == []


def test_the_holdout_counts_what_earlier_customers_then_paid_again_to_the_cent(shop):
    sell_to_many(shop, lambda n, k: 20 + n % 7 * 5 + k % 3 * 9)

    def actual():
        holdout = shop.report("predicted-ltv", last_day="2025-09-30", horizon=90)["holdout"]
        return holdout["actual_purchases"], Decimal(holdout["actual_revenue"])

    purchases, revenue = actual()
    sell(
        shop,
        "kind",
        """
        old,2025-07-02,900,main
        old,2025-07-03,900,upsell
        old,2025-07-04,0.99,main
        old,2025-09-30,0.02,upsell
        old,2025-10-01,900,main
        new,2025-07-03,900,main
        new,2025-07-04,900,main
        """,
    )
    assert actual() == (purchases + 1, revenue + Decimal("1.01"))


def test_a_shop_with_one_price_expects_that_price(duck_shop, capsys):
    from netroas.cli import tables

    sell_to_many(duck_shop, lambda n, k: 97)
    report = duck_shop.project.report("predicted-ltv", horizon=1825)
    total = report["total"]
    assert float(total["expected_revenue"]) / total["expected_purchases"] == pytest.approx(97, 1e-3)
    assert codes(report) == ["long_horizon"]
    tables.report(report)
    assert "Off by" in capsys.readouterr().out

    future = duck_shop.report("predicted-ltv", last_day="2090-01-01")
    assert (future["model"], codes(future)) == (None, ["no_prediction"])


def test_a_fit_that_ends_at_a_limit_says_so(duck_shop):
    sell_to_many(duck_shop, lambda n, k: 30 + (n + 4 * k) % 9 * 10)  # nobody is richer
    report = duck_shop.report("predicted-ltv")
    assert report["model"]["q"] > 1000
    assert codes(report) == ["model_at_limit"]
    assert " in q:" in report["warnings"][0]["message"]


def test_free_repeats_give_purchases_and_no_revenue(duck_shop):
    sell_to_many(duck_shop, lambda n, k: 0 if k else 97)
    report = duck_shop.report("predicted-ltv")
    assert report["total"]["expected_purchases"] > 0
    assert (report["total"]["expected_revenue"], report["model"]["p"]) == (None, None)
    assert codes(report) == ["no_revenue_prediction"]


@pytest.mark.parametrize(
    ("second", "has"), [("c{n},2026-01-20,10", "19 and 40"), ("d{n},2026-06-01,10", "151 and 0")]
)
def test_a_short_history_or_no_repeat_buyer_gives_no_number(duck_shop, second, has):
    rows = [f"c{n},2026-01-01,10\n{second.format(n=n)}" for n in range(40)]
    sell(duck_shop, "", "\n".join(rows))
    report = duck_shop.report("predicted-ltv")
    assert (report["model"], report["total"]["expected_purchases"]) == (None, None)
    assert report["warnings"][0]["message"].endswith(f"and has {has}.")

    # The fit is kept, but not for another language or past a load.
    duck_shop.configure('language = "pt-BR"')
    assert "The model" not in duck_shop.report("predicted-ltv")["warnings"][0]["message"]
    sell(duck_shop, "", "new,2026-01-02,10")
    assert (
        duck_shop.report("predicted-ltv")["total"]["customers"] == report["total"]["customers"] + 1
    )


@pytest.mark.parametrize("horizon", [0, -1, 1826])
def test_a_horizon_out_of_range_is_refused(duck_shop, horizon):
    with pytest.raises(UsageError, match="1 to 1825 days"):
        duck_shop.report("predicted-ltv", horizon=horizon)
