"""Whatever happened, the past reads as it was reported, and its causes add up to the present."""

from contextlib import nullcontext
from random import Random

import polars as pl
import pytest

from netroas.records import STATUSES
from netroas.sources.tables import sales, spend
from netroas.support import clock
from tests.history.reading import explained, misreading
from tests.money.test_figures import COSTS

GATEWAY = '[sources.pay]\ntype = "files"\npath = "none"\norders_from = "shop"\nenabled = false'
PERIODS = ({}, {"first_day": "2026-03-02"}, {"first_day": "2026-03-01", "last_day": "2026-03-02"})
STEPS = (*["payments"] * 5, "orders", "spend", "spend", "rates", "undo", "undo", "replay")


class History:
    """Few ids and few days, so that the steps keep running into each other."""

    def __init__(self, shop, random):
        self.shop, self.random = shop, random
        self.runs = []

    def payments(self):
        pick = self.random.choice
        self._load(
            "payment_id,order_id,status,amount,refunded_amount,fee,currency,created_at,updated_at,"
            "utm_campaign",
            lambda: (
                *(pick("abcdef"), pick(["", "1", "2", "3"]), pick([*STATUSES, "paid", "paid"])),
                *(self._money(), pick(["", "", "3.5"]), pick(["", "0.9951"]), self._currency()),
                *(self._day(), pick(["", f"2026-03-{self.random.randint(10, 28)}"])),
                pick(["", "A", "B|2"]),
            ),
            fault=misreading(sales.SalesLayout, amount=pl.col("amount") * 3),
            source=pick(["shop", "pay"]),
            overlap="replace",
        )

    def orders(self):
        pick = self.random.choice
        self._load(
            "order_id,created_at,product,kind,parent_order_id",
            lambda: (pick("123"), self._day(), "Course", pick(["", "upsell"]), pick("123")),
            source="shop",
        )

    def spend(self):
        pick = self.random.choice
        self._load(
            "day,campaign_id,campaign,channel,spend,currency",
            lambda: (self._day(), pick("12"), pick("AB"), "meta", self._money(), self._currency()),
            fault=misreading(spend.SpendLayout, day=pl.col("day") + pl.duration(days=1)),
            overlap=pick(["replace", "keep"]),
        )

    def rates(self):
        self._load("day,currency,rate", lambda: (self._day(), "USD", self._money()))

    def undo(self):
        if self.runs:
            self.shop.project.undo(self.runs.pop(self.random.randrange(len(self.runs))))

    def replay(self):
        self.shop.project.replay()

    def _load(self, header, row, fault=None, **options):
        rows = [",".join(row()) for _ in range(self.random.randint(2, 5))]
        with fault if fault and self.random.random() < 0.3 else nullcontext():
            self.runs.append(self.shop.load("\n".join([header, *rows]), **options)["id"])

    def _money(self):
        return f"{self.random.uniform(5, 200):.4f}"

    def _day(self):
        return f"2026-03-0{self.random.randint(1, 3)}"

    def _currency(self):
        return self.random.choice(["BRL"] * 5 + ["USD"])


def about_the_past(report):
    """Whether orders_from looks backwards is judged by all that is stored now."""
    return report | {"warnings": [w for w in report["warnings"] if w["code"] != "broken_link"]}


@pytest.mark.slow
def test_the_past_stays_as_reported_and_its_causes_add_up(shop):
    random = Random(f"0 {bool(shop.database)}")  # another history on each engine
    shop.configure(f"{COSTS}\n{GATEWAY}")
    history, taken = History(shop, random), []
    for step in random.sample(STEPS, len(STEPS)):
        getattr(history, step)()
        options = {**random.choice(PERIODS), "by": random.choice(["campaign", "day", "product"])}
        taken.append((shop.report(**options), clock.now(), options))
    assert "report_matches_tables" not in shop.failed_checks()
    history.replay()

    causes = set()
    for report, at, options in taken:
        assert about_the_past(shop.report(as_of=at, **options)) == about_the_past(report)
        options.pop("by")
        explanation = explained(shop, at, **options)
        assert explanation["then"] == report["total"]
        causes |= {change["cause"] for change in explanation["changes"]}
    assert len(causes) > 1
    assert shop.project.replay(dry_run=True)["records_changed"] == 0
