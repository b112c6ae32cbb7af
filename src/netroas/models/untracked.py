"""How much of the revenue that names no ad may well be one ad's, from how both went day by day.

Every series has a value per day, and every choice of days is a mask over the same days.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]
Days = NDArray[np.bool_]

# Fewer days tell nothing of what is usual.
_LEAST_DAYS = 7
# Standard errors: the end of an 80% interval, and what chance seldom explains.
_LIKELY, _SURE = 1.28, 2.0
# Lost for each one that is tracked, where the days cannot tell: one sale in three.
_ASSUMED_LOSS = 1 / 2
# A link is dark if it brings under this part of what the others do for the same spend.
_DARK = 0.1


class Ad(NamedTuple):
    """A campaign, ad set, ad or channel, or several added up."""

    spend: Series
    revenue: Series
    orders: Series


class Calendar(NamedTuple):
    period: Days
    # The days whose sales are loaded, and those whose spend is too.
    sold: Days
    covered: Days


def lost_by_all(unplaced: Series, ads: Ad, days: Calendar) -> float:
    """The part of the period's `unplaced` that follows the spend. The rest would come anyway."""
    whole, tracked = unplaced[days.period].sum(), ads.revenue[days.period].sum()
    lost = _ASSUMED_LOSS * tracked
    spend, revenue = ads.spend[days.covered], unplaced[days.covered]
    if len(spend) >= 2 * _LEAST_DAYS and spend.std() > 1e-6 * spend.mean():
        apart = spend - spend.mean()
        slope = apart @ revenue / (apart @ apart)
        anyway = revenue.mean() - slope * spend.mean()
        noise = (revenue - anyway - slope * spend).std(ddof=2)
        length = (days.period & days.sold).sum()
        doubt = noise * np.sqrt(1 / len(spend) + spend.mean() ** 2 / (apart @ apart) + 1 / length)
        # Each counts by its precision. The assumption may be off by all that the ads brought.
        trust = tracked**2 / (tracked**2 + (doubt * length) ** 2) if tracked else 1
        lost += trust * (whole - anyway * length - lost)
    return float(np.clip(lost, 0, max(whole, 0)))


def fair_share(ad: Ad, ads: Ad, days: Calendar) -> float:
    """Its share of the sales that lost their tracking at random."""
    field = "revenue" if ads.revenue[days.period].any() else "spend"
    own, whole = (getattr(each, field)[days.period].sum() for each in (ad, ads))
    return float(own / whole)


def usual_revenue(ad: Ad, ads: Ad, days: Calendar) -> float:
    """What its spend would bring at the rate of all."""
    spend = ads.spend[days.period].sum()
    return float(ad.spend[days.period].sum() / spend * ads.revenue[days.period].sum())


def is_dark(ad: Ad, ads: Ad, days: Calendar) -> bool:
    return bool(ad.revenue[days.period].sum() <= _DARK * usual_revenue(ad, ads, days))


def spread_over_dark_days(amount: float, dark: list[Ad], ads: Ad, days: Calendar) -> Series:
    """What these broken links lost each day, if it was `amount` in the period."""
    spend = np.zeros_like(ads.spend)
    for ad in dark:
        spend += ad.spend * (days.period | ~_working_days(ad, ads, days))
    return spend * amount / (spend[days.period].sum() or 1)


def lost_by_one(unplaced: Series, ad: Ad, ads: Ad, days: Calendar, *, is_dark: bool) -> float:
    """What a broken link of its own could explain: the rise in `unplaced` since it last worked."""
    running = days.period & (np.cumsum(ad.spend * days.period) > 0)
    before = days.sold & (np.cumsum(running) == 0)
    whole = float(unplaced[running].sum())
    if is_dark:
        # It may have been dark for long, and on days whose spend was never loaded.
        before &= days.covered & _working_days(ad, ads, days)
        if before.sum() < _LEAST_DAYS or _has_been_dark(ad, before):
            return whole
    elif not _has_changed(ad, before & days.covered, running):
        return 0
    if before.sum() < _LEAST_DAYS:
        return 0 if before.sum() == 0 else max(whole - unplaced[before].mean() * running.sum(), 0)
    length = (running & days.sold).sum()
    doubt = unplaced[before].std() * np.sqrt(length + length**2 / before.sum())
    rise = whole - unplaced[before].mean() * length
    return float(np.clip(rise + _LIKELY * doubt, 0, whole))


def _working_days(ad: Ad, ads: Ad, days: Calendar) -> Days:
    usual = ads.revenue[days.covered].sum() / max(ads.spend[days.covered].sum(), 1)
    return ad.revenue >= ad.spend * float(usual) * 3 * _DARK


def _has_been_dark(ad: Ad, days: Days) -> bool:
    """Whether these are just the odd days on which a sale of a broken link got through."""
    spent = ad.spend > 0
    return bool(not (days & ~spent).any() and days.sum() < 0.2 * spent.sum())


def _has_changed(ad: Ad, before: Days, running: Days) -> bool:
    """Whether it is new, or its orders fell by more than chance explains."""
    if not ad.spend[before].any():
        return True
    scale = ad.spend[running].sum() / ad.spend[before].sum()
    expected = ad.orders[before].sum() * scale
    return bool(expected - ad.orders[running].sum() > _SURE * np.sqrt(expected * (1 + scale)))
