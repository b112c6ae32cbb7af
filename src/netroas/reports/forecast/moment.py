"""What a forecast made at some moment had to go by."""

from datetime import datetime, timedelta
from decimal import Decimal

from netroas.models import Ints, Mask
from netroas.models.hazards import DAY
from netroas.models.outlook import OpenMoney
from netroas.models.timelines import Past
from netroas.reports.forecast.timelines import History
from netroas.reports.scope import Notice, notice
from netroas.support import clock
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import Session
from netroas.warehouse.keeping import kept

# A forecast needs this many payments that were followed for this many days after being paid.
LEAST_PAYMENTS, LEAST_DAYS = 30, 14
# With less, a 30-day guarantee has not yet been seen to end.
_SHORT_DAYS = 35
_MOST_UNTIMED = 0.25


def latest_moment(session: Session) -> "Moment":
    """The last of which the data tell. It is the same for any period and filter."""
    return kept(session, _at_the_end, still_holds=Moment.is_past)


def _at_the_end(session: Session) -> "Moment":
    history = History(session)
    return Moment(history, history.end)


def money(cents: float) -> Decimal:
    return Decimal(round(cents)).scaleb(-2)


class Moment:
    """Sees what had happened by `time`, and holds only the `sales` that were then open."""

    def __init__(self, history: History, time: datetime) -> None:
        self.time, self.levels, self._read_at = time, history.levels, history.read_at
        self.has_renewals = bool(history.payments.is_renewal.any())
        past = Past(history.payments, int(time.timestamp()))
        self._size = past.size(seasoned_after=LEAST_DAYS * DAY)
        self.outlook = past.learn()
        is_open, self._open = past.open_payments()
        self.sales = history.sales[is_open]

    @property
    def has_enough_history(self) -> bool:
        return self._size.seasoned >= LEAST_PAYMENTS

    @property
    def can_be_told(self) -> bool:
        """Whether the times that exist say well enough how things stood."""
        return self._size.unplaced <= _MOST_UNTIMED * self._size.returned

    @property
    def usual_payment(self) -> Decimal:
        return money(self._size.amount / self._size.captured)

    def is_past(self) -> bool:
        """If not, the clock has cut the data short, and will let more through."""
        return self.time + timedelta(seconds=1) <= min(self._read_at, clock.now())

    def open_money(self, chosen: Mask, rows: Ints) -> OpenMoney:
        """Of the `chosen` among its sales, each of which lies in one of `rows`. In cents."""
        return self._open[chosen].summed(rows[chosen])

    def warnings(self) -> list[Notice]:
        size, found = self._size, []
        if not self.has_enough_history:
            message = t(
                "There is too little history to forecast from: it takes {least} payments that "
                "were paid at least {days} days before the data end, and there are {count}. "
                "Load older sales.",
                least=LEAST_PAYMENTS,
                days=LEAST_DAYS,
                count=size.seasoned,
            )
            return [notice("too_little_history", message)]
        if (days := int(size.longest // DAY)) < _SHORT_DAYS:
            message = t(
                "No sale was followed for more than {days} days, so later refunds and chargebacks "
                "are a guess, and the forecast may be high. Load older sales.",
                days=days,
            )
            found.append(notice("short_history", message))
        kinds = (size.awaited_untimed, size.awaited), (size.returned_untimed, size.returned)
        scarce = [untimed for untimed, whole in kinds if untimed > _MOST_UNTIMED * whole]
        if scarce:
            message = plural(
                "{count} payment does not say when it was paid or went back, so the "
                "forecast is rougher than its interval says. Load paid_at, refunded_at and "
                "charged_back_at, or updated_at.",
                "{count} payments do not say when they were paid or went back, so the "
                "forecast is rougher than its interval says. Load paid_at, refunded_at and "
                "charged_back_at, or updated_at.",
                max(scarce),
            )
            found.append(notice("scarce_times", message))
        return found
