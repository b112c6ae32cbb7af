"""An account's money in a sale that lists what each party got of it."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, NamedTuple

from netroas.records import Status
from netroas.sources.base import Json
from netroas.sources.gateways.common import ZERO
from netroas.support.errors import BadRecordError

Party = Literal["platform", "own", "other"]


class Share(NamedTuple):
    party: Party
    amount: Decimal
    is_producers: bool = False


def share_of(amount: Decimal, owner: str | None, account: str | None, is_producers: bool) -> Share:
    """Where nothing says who the account is, it is the producer."""
    is_own = owner.lower() == account.lower() if owner and account else is_producers
    return Share("own" if is_own else "other", amount, is_producers)


def total(shares: Iterable[Share], party: Party) -> Decimal | None:
    amounts = [share.amount for share in shares if share.party == party]
    return sum(amounts, ZERO) if amounts else None


def money_of(price: Decimal, shares: list[Share], status: Status, *, fee: Decimal | None) -> Json:
    people = [share for share in shares if share.party != "platform"]
    if people and not any(share.party == "own" and share.is_producers for share in people):
        return earnings(total(shares, "own"), status)
    return takings(price, shares, fee=fee, net=total(shares, "own"))


def takings(
    price: Decimal, shares: list[Share], *, fee: Decimal | None, net: Decimal | None
) -> Json:
    """A producer's money: the price, and what others take of it."""
    commission = total(shares, "other") or (ZERO if shares else None)
    if fee is None and net:
        # What nobody else got went to the platform. The net can then only show an excess.
        rest = price - net - (commission or ZERO)
        fee, net = max(rest, ZERO), (net if rest < 0 else None)
    return {"amount": price, "fee": fee, "commission": commission, "gateway_net": net}


def earnings(own: Decimal | None, status: Status) -> Json:
    """An affiliate's or co-producer's money: its own share, from which nothing is taken."""
    if status == "paid" and own is None:
        raise BadRecordError("the sale lists no share for this source's `account`")
    # A refund that lists nothing must not blank what was earned.
    amount = own or (ZERO if status in ("pending", "failed", "paid") else None)
    return {"amount": amount, "fee": ZERO, "commission": ZERO}
