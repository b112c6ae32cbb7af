"""What a statement warns of."""

from collections.abc import Iterator

from netroas.reports.finance.ledger import Ledger
from netroas.reports.finance.live import GUESSED
from netroas.reports.money.missing_costs import warnings_about_costs
from netroas.reports.scope import Notice, Scope, notice
from netroas.reports.warnings import has_rate_problem, warnings_about_rates, warnings_about_spend
from netroas.support.money import exact_sum, spelled
from netroas.support.translation import t
from netroas.warehouse import closings


def cautions(scope: Scope, ledger: Ledger) -> list[Notice]:
    first = scope.first_day
    sums = [row for row in ledger.sums if first and row["day"] >= first]
    return [
        *_about_rates(scope, ledger),
        *_about_guesses(scope, ledger),
        *_about_currencies(scope),
        *(warnings_about_costs(scope) if any(row["lacks_cost"] for row in sums) else ()),
        *warnings_about_spend(scope, [row for row in sums if "spend" in row], scope.by),
    ]


def _about_rates(scope: Scope, ledger: Ledger) -> list[Notice]:
    """Money is converted on the day of its sale, which may be long before the period."""
    days = [
        row.get(end) or row["day"]
        for row in ledger.sums
        if has_rate_problem([row])
        for end in ("first_sale_day", "last_sale_day")
    ]
    return warnings_about_rates(scope, first_day=min(days), last_day=max(days)) if days else []


def _about_guesses(scope: Scope, ledger: Ledger) -> Iterator[Notice]:
    for event, line in GUESSED.items():
        if total := exact_sum(entry.amount for entry in ledger.entries if entry.line == line):
            amount = spelled(total, scope.config.currency)
            message = {
                "payment": t(
                    "{amount} of sales has no day of payment, so it is on the day it was made.",
                    amount=amount,
                ),
                "refund": t(
                    "{amount} of refunds has no day of its own, so it is on the nearest day "
                    "that its payment tells.",
                    amount=amount,
                ),
                "chargeback": t(
                    "{amount} of chargebacks has no day of its own, so it is on the nearest day "
                    "that its payment tells.",
                    amount=amount,
                ),
            }[event]
            yield notice("estimated_day", message)


def _about_currencies(scope: Scope) -> Iterator[Notice]:
    for other in closings.other_currencies(scope.session, scope.config.currency):
        yield notice(
            "closed_in_other_currency",
            "Months that were closed in {other} count as open while the currency is {own}.",
            other=other,
            own=scope.config.currency,
        )
