"""Fictional shops with ad spend, in which it is known what each campaign truly brought."""

from collections import Counter
from dataclasses import dataclass
from io import StringIO

import numpy as np
import polars as pl

from tests.forecast.simulator import NEVER, Habits, Simulation, day

DAYS, CAMPAIGNS, PERIOD = 90, 12, 7
# The number of the campaign that stands for sales that no ad brought.
ORGANIC = CAMPAIGNS
# What is kept of an order of 197, on average.
KEPT = 127
GUARDS = ("untracked_sales", "open_leads", "spend_gap", "sales_gap", "spend_ahead_of_sales")


@dataclass(frozen=True)
class Trouble:
    # Untracked orders that no ad brought, for each one that an ad did.
    organic: float = 0.1
    broken_links: int = 0
    lost_share: float = 0
    # These bring sign-ups, who buy from an e-mail when the cart opens.
    lead_campaigns: int = 0


ADVERTISERS = {
    "sound tracking": Trouble(),
    "one link broken": Trouble(broken_links=1),
    "a third of sales untracked": Trouble(lost_share=1 / 3),
    "much organic revenue": Trouble(organic=1.5),
    "organic, and one link broken": Trouble(organic=1.5, broken_links=1),
    "launches": Trouble(lead_campaigns=6),
}


class Advertiser(Simulation):
    def __init__(self, trouble, seed):
        random = np.random.default_rng(seed)
        self.habits = Habits(days=DAYS + 40, campaigns=CAMPAIGNS + 1)
        pace = self._budgets(random) * random.lognormal(np.log(7), 0.5, (CAMPAIGNS, 1))
        # One launch in three is the shop's first. Sign-ups are taken for 25 days before each.
        carts = DAYS + random.integers(1, 15) - 45 * np.arange(random.choice([1, 2, 2]))
        until_cart = np.min(
            [np.where(c > np.arange(DAYS), c - np.arange(DAYS), 99) for c in carts], 0
        )
        pace[: trouble.lead_campaigns] *= until_cart <= 25
        self.spend = (pace * KEPT / random.lognormal(0, 0.5, (CAMPAIGNS, 1))).round(2)
        trend = np.linspace(1, random.uniform(0.8, 1.25), DAYS) * random.lognormal(0, 0.1, DAYS)
        pace = np.vstack([pace, trouble.organic * pace.sum(0).mean() * trend])

        self.campaign, self.brought = self._arrivals(random, pace)
        size = len(self.campaign)
        self.is_lead = self.campaign < trouble.lead_campaigns
        opens = self.brought // 1 + until_cart[self.brought.astype(int)]
        self.created = np.where(self.is_lead, opens + random.uniform(0, 5, size), self.brought)
        self.order, self.amount = np.arange(size), np.full(size, 197.0)
        self.method = random.choice(3, size, p=self.habits.mix)
        self._pay(random)
        self._give_back(random)

        # For each lead who will order, about nine never do. Campaigns differ in that.
        idle = pace[: trouble.lead_campaigns]
        self.idle = self._arrivals(random, idle * random.lognormal(np.log(9), 0.25, (len(idle), 1)))
        breaks = np.full(CAMPAIGNS + 1, NEVER)
        breaks[: trouble.broken_links] = random.choice([0, DAYS - 30, DAYS - 10, DAYS - 5])
        self.is_untracked = (self.campaign == ORGANIC) | (self.created >= breaks[self.campaign])
        self.is_untracked |= random.random(size) < trouble.lost_share

    def files(self):
        """Spend, payments and leads, as exported on the last day."""
        spend = [
            f"{day(d)},meta,c{c},{amount}"
            for (c, d), amount in np.ndenumerate(self.spend)
            if amount
        ]
        yield "\n".join(["day,channel,campaign_id,spend", *spend])
        sales = pl.read_csv(StringIO(self.payments(now=DAYS)), infer_schema=False)
        order = sales["payment_id"].cast(pl.Int64).to_numpy()
        is_lead, is_untracked = pl.Series(self.is_lead[order]), pl.Series(self.is_untracked[order])
        yield sales.with_columns(
            campaign_id=pl.when(~is_lead & ~is_untracked).then("campaign_id"),
            utm_source=pl.when(is_lead).then(pl.lit("email")),
            customer=pl.format("p{}@example.com", "payment_id"),
        ).write_csv()
        buyers = [(f"p{n}", self.campaign[n], self.brought[n]) for n in self.order[self.is_lead]]
        idle = [(f"i{n}", *lead) for n, lead in enumerate(zip(*self.idle, strict=True))]
        if leads := [f"{who}@example.com,{day(int(at))},c{c}" for who, c, at in buyers + idle]:
            yield "\n".join(["email,created_at,campaign_id", *leads])

    def profits(self):
        """What the last days' spend of each campaign left in the end, tracked or not."""
        net = np.isfinite(self.paid) * self.amount - np.isfinite(self.refunded) * self.refund
        net -= np.isfinite(self.charged_back) * self.amount
        sums = np.bincount(self.campaign, net * (self.brought >= DAYS - PERIOD), CAMPAIGNS + 1)
        return {f"c{c}": sums[c] - self.spend[c, -PERIOD:].sum() for c in range(CAMPAIGNS)}

    @staticmethod
    def _budgets(random):
        """Half of the shops never touch a budget. In the others they move, and campaigns begin."""
        budgets = random.lognormal(0, 0.05, (CAMPAIGNS, DAYS))
        if random.random() < 0.5:
            return budgets
        weekly = random.lognormal(0, 0.25, 13) * random.lognormal(0, 0.2, (CAMPAIGNS, 13))
        starts = random.choice([0, 0, 0, DAYS - 40, DAYS - 14, DAYS - 7], (CAMPAIGNS, 1))
        return budgets * weekly.repeat(7, axis=1)[:, :DAYS] * (np.arange(DAYS) >= starts)

    @staticmethod
    def _arrivals(random, pace):
        campaign, days = np.divmod(np.arange(pace.size).repeat(random.poisson(pace).ravel()), DAYS)
        return campaign, days + random.random(len(days))


def count_cuts(shop, trouble, seed):
    """How many winners and losers are cut, and how many would be without the guards."""
    advertiser, counts = Advertiser(trouble, seed), Counter()
    for text in advertiser.files():
        shop.load(text)
    profits = advertiser.profits()
    days = {"first_day": day(DAYS - PERIOD), "last_day": day(DAYS - 1)}
    for row in shop.report("forecast", **days)["rows"]:
        if row["verdict"] == "cut" or row["reason"] in GUARDS:
            truth = "winners" if profits[row["id"]] > 0 else "losers"
            # A gap in the spend holds back only `scale`.
            counts[f"unguarded {truth}"] += row["reason"] != "spend_gap"
            counts[truth] += row["verdict"] == "cut"
    return counts
