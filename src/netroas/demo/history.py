"""A year of the shop's ads and sales, drawn from a seed.

Each payment is drawn with its whole life, later events too. An export shows it up to its own time.
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import count, product
from random import Random
from typing import NamedTuple

from netroas.demo import shop
from netroas.demo.shop import Audience, Campaign, Product
from netroas.support import clock

_SEED = 7
_WEEKDAYS = (1.12, 1.08, 1.02, 0.98, 0.88, 0.82, 1.10)
_HOURS = (3, 2, 1, 1, 1, 1, 2, 3, 5, 6, 7, 7, 8, 8, 7, 7, 7, 7, 8, 10, 11, 11, 9, 5)
_METHODS = ("card", "pix", "boleto")
_GUARANTEE_DAYS = 7
# An id's first digits, the price of a click, the share of impressions that click, and utm_source.
_PLATFORMS = {
    "meta": (120210000000000000, 1.35, 0.014, "FB"),
    "google": (21000000000, 1.90, 0.065, "google"),
    "tiktok": (1810000000000000, 0.85, 0.008, "tiktok"),
}


class Utms(NamedTuple):
    source: str = ""
    campaign: str = ""
    medium: str = ""
    content: str = ""


class Ad(NamedTuple):
    campaign: Campaign
    campaign_id: int
    adset: str
    adset_id: int
    name: str
    id: int
    share: float  # of the campaign's budget


class AdDay(NamedTuple):
    ad: Ad
    day: date
    cents: int
    impressions: int
    clicks: int
    # When each checkout that the panel counts began, and the value that it claims.
    claimed: list[tuple[datetime, Decimal]]


class Order(NamedTuple):
    id: str
    customer: str
    product: Product
    kind: str = "main"
    parent_id: str = ""
    utms: Utms = Utms()
    affiliate: str = ""
    extra_seeds: int = 0
    shipping: Decimal = Decimal(0)  # what the buyer pays for it

    @property
    def lines(self) -> list[tuple[Product, int]]:
        return [(self.product, 1), *([(shop.SEEDS, self.extra_seeds)] if self.extra_seeds else [])]

    @property
    def amount(self) -> Decimal:
        return sum((item.price * quantity for item, quantity in self.lines), self.shipping)


class Lead(NamedTuple):
    email: str
    at: datetime
    utms: Utms


# When a payment took each status.
Life = list[tuple[datetime, str]]


class Payment(NamedTuple):
    id: str
    order: Order
    method: str
    life: Life


class History:
    def __init__(self, today: date) -> None:
        self.today = today
        self.ad_days: list[AdDay] = []
        self.payments: list[Payment] = []
        self.leads: list[Lead] = []
        self._random = Random(_SEED)
        self._end = clock.end_of(today, shop.ZONE)
        self._people, self._orders = count(1), count(10001)
        ads = list(_ads(shop.campaigns(today)))
        # Checkouts that an ad has paid for and not yet had, so that chance cannot change the story.
        self._owed = {ad.id: self._random.random() for ad in ads}
        for age in range(shop.DAYS, -1, -1):
            day = today - timedelta(days=age)
            pace = _WEEKDAYS[day.weekday()] * (1 - 0.3 * age / shop.DAYS)
            for ad in ads:
                if ad.campaign.first_day <= day <= ad.campaign.last_day:
                    self._advertise(ad, day, pace)
            self._sell_without_ads(day)

    def _advertise(self, ad: Ad, day: date, pace: float) -> None:
        campaign, vary = ad.campaign, self._random.uniform
        _, click_price, click_rate, _ = _PLATFORMS[campaign.channel]
        spend = campaign.budget * ad.share * pace * vary(0.88, 1.12)
        clicks = round(spend / click_price * vary(0.85, 1.15))
        impressions = round(clicks / click_rate * vary(0.85, 1.15))
        owed = self._owed[ad.id] + spend / campaign.checkout_cost * vary(0.5, 1.5)
        checkouts, self._owed[ad.id] = divmod(owed, 1)
        if campaign.leads_per_checkout:
            leads = round(spend / campaign.checkout_cost * campaign.leads_per_checkout)
            self._sign_up(ad, day, leads, int(checkouts))
            checkouts = 0
        value = Decimal(round(float(campaign.product.price) * campaign.claims))
        claimed = [(self._moment(day), value) for _ in range(int(checkouts))]
        for at, _ in claimed:
            self._first_order(at, campaign.product, campaign.audience, self._utms_of(ad))
        self.ad_days.append(AdDay(ad, day, round(spend * 100), impressions, clicks, claimed))

    def _sign_up(self, ad: Ad, day: date, leads: int, checkouts: int) -> None:
        for number in range(leads):
            lead = Lead(self._person(), self._moment(day), self._utms_of(ad))
            self.leads.append(lead)
            if number < checkouts:
                at = self._moment(day + timedelta(days=self._random.randint(14, 24)))
                mail, item = Utms("email", "oferta-da-aula"), ad.campaign.product
                self._first_order(at, item, ad.campaign.audience, mail, customer=lead.email)

    def _utms_of(self, ad: Ad) -> Utms:
        campaign, luck = ad.campaign, self._random.random()
        source = _PLATFORMS[campaign.channel][-1]
        if campaign.broken_link:
            return Utms(source, campaign.broken_link)
        if luck < 0.03:
            return Utms()
        if luck < 0.045 and campaign.channel == "meta":
            return Utms(source, "{{campaign.name}}|{{campaign.id}}")
        if luck < 0.2 and campaign.name.startswith("Remarketing"):
            return Utms(source, campaign.name)
        return Utms(
            source,
            f"{campaign.name}|{ad.campaign_id}",
            f"{ad.adset}|{ad.adset_id}",
            f"{ad.name}|{ad.id}",
        )

    def _sell_without_ads(self, day: date) -> None:
        if self._chance(0.4):
            self._first_order(self._moment(day), shop.COURSE, Audience(), Utms("youtube", "canal"))
        if self._chance(0.4):
            affiliate = f"afiliado-{self._random.randint(1, 3)}"
            self._first_order(self._moment(day), shop.COURSE, Audience(), Utms(), affiliate)

    def _first_order(
        self,
        at: datetime,
        item: Product,
        audience: Audience,
        utms: Utms,
        affiliate: str = "",
        customer: str = "",
    ) -> None:
        customer = customer or self._person()
        order = Order(self._order_id(), customer, item, utms=utms, affiliate=affiliate)
        method = self._random.choices(_METHODS, audience.methods)[0]
        life = self._life(at, method, audience)
        if method == "card" and life[-1][1] == "failed" and self._chance(0.4):
            self._pay(order, method, life)
            method, at = "pix", at + timedelta(minutes=4)
            life = self._life(at, method, audience)
        self._pay(order, method, life)
        if self._chance(0.28):
            self._pay(self._child(order, shop.BUMP, "bump"), method, life)
        if life[-1][1] != "paid":
            return
        paid_at = next(when for when, status in life if status == "paid")
        if method != "boleto" and item != shop.KIT:
            self._offer_more(order, paid_at + timedelta(minutes=2), method, audience)
        self._come_back(customer, paid_at, audience)

    def _offer_more(self, order: Order, at: datetime, method: str, audience: Audience) -> None:
        if self._chance(0.10):
            upsell = self._child(order, shop.UPSELL, "upsell")
            self._pay(upsell, method, self._life(at, method, audience))
        elif method == "card" and self._chance(0.14):
            kind = "upsell"
            while at < self._end:
                life = self._life(at, method, shop.LOYAL)
                self._pay(self._child(order, shop.CLUB, kind), method, life)
                if life[-1][1] != "paid" or self._chance(0.1):
                    return
                kind, at = "renewal", at + timedelta(days=30)

    def _come_back(self, customer: str, at: datetime, audience: Audience) -> None:
        """Each buyer has a pace of their own, and a chance of leaving after every repeat order."""
        pace = self._random.gammavariate(1.5, 1 / 1.5) / audience.days_between_orders
        leaves = self._random.betavariate(2, 3)
        favourite = self._random.choice(shop.SUPPLIES)
        while (days := 1 + self._random.expovariate(pace)) < (self._end - at).days + 1:
            at = self._moment(at.date() + timedelta(days=int(days)))
            item = favourite if self._chance(0.35) else self._random.choice(shop.SUPPLIES)
            shipping = Decimal(self._random.randrange(690, 2490, 100)).scaleb(-2)
            utms = self._random.choice((Utms("email", "novidades"), Utms("whatsapp", "reposicao")))
            method = self._random.choice(("card", "pix"))
            order = Order(self._order_id(), customer, item, utms=utms, shipping=shipping)
            if item != shop.SEEDS and at.minute < 20:
                order = order._replace(extra_seeds=1 + at.second % 2)
            self._pay(order, method, self._life(at, method, shop.LOYAL))
            if self._chance(leaves):
                return

    def _life(self, at: datetime, method: str, audience: Audience) -> Life:
        is_paid = self._chance(audience.pays[_METHODS.index(method)])
        life = [] if method == "card" else [(at, "pending")]
        if not is_paid:
            expiry = timedelta(days={"card": 0, "pix": 1, "boleto": 5}[method])
            return [*life, (at + expiry, "failed")]
        if method == "boleto":
            at = self._later(at, 1, 4)
        elif method == "pix":
            at = self._later(at, 0.001, 0.9 if self._chance(0.15) else 0.01)
        life.append((at, "paid"))
        if self._chance(audience.refunds):
            spans = ((0.1, _GUARANTEE_DAYS), (_GUARANTEE_DAYS - 1, _GUARANTEE_DAYS), (8, 45))
            life.append((self._later(at, *self._random.choices(spans, (5, 3, 2))[0]), "refunded"))
        elif method == "card" and self._chance(audience.disputes):
            opened = self._later(at, 4, 50)
            outcome = "charged_back" if self._chance(0.75) else "paid"
            life += [(opened, "disputed"), (self._later(opened, 7, 25), outcome)]
        return life

    def _pay(self, order: Order, method: str, life: Life) -> None:
        self.payments.append(Payment(f"PG{len(self.payments) + 1:06}", order, method, life))

    def _child(self, parent: Order, item: Product, kind: str) -> Order:
        return Order(self._order_id(), parent.customer, item, kind, parent.id)

    def _person(self) -> str:
        return f"cliente{next(self._people):05}@example.com"

    def _order_id(self) -> str:
        return f"PD{next(self._orders)}"

    def _moment(self, day: date) -> datetime:
        hour = self._random.choices(range(24), _HOURS)[0]
        return datetime.combine(
            day, time(hour, *divmod(self._random.randrange(3600), 60)), shop.ZONE
        )

    def _later(self, at: datetime, least_days: float, most_days: float) -> datetime:
        return at + timedelta(seconds=round(self._random.uniform(least_days, most_days) * 86400))

    def _chance(self, share: float) -> bool:
        return self._random.random() < share


def share_of_day(now: datetime) -> float:
    """How much of a day's trade is done by this time."""
    return (sum(_HOURS[: now.hour]) + _HOURS[now.hour] * now.minute / 60) / sum(_HOURS)


def _ads(campaigns: list[Campaign]) -> Iterator[Ad]:
    for number, campaign in enumerate(campaigns, start=1):
        campaign_id = _PLATFORMS[campaign.channel][0] + number * 1000
        pairs = list(product(enumerate(campaign.adsets, 1), enumerate(campaign.ads, 1)))
        weights = [1 / (group + place) for (group, _), (place, _) in pairs]
        for ((group, adset), (place, name)), weight in zip(pairs, weights, strict=True):
            adset_id = campaign_id + group * 100
            share = weight / sum(weights)
            yield Ad(campaign, campaign_id, adset, adset_id, name, adset_id + place, share)
