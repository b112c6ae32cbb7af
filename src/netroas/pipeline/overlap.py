"""Files that may be something else than they seem: a filtered export, a second account."""

from decimal import Decimal
from typing import Literal

from netroas.support.errors import FileRefusedError
from netroas.support.money import spelled
from netroas.support.translation import t
from netroas.warehouse.commit import Commit
from netroas.warehouse.folds import sales, spend

Overlap = Literal["replace", "keep"]


def refuse_other_spend(commit: Commit, run_id: int, source: str, rewritten: str | None) -> None:
    """`rewritten` names a file whose own earlier rows are not at stake."""
    stakes = spend.at_stake(commit.session, run_id, source, rewritten)
    if stakes:
        raise FileRefusedError(
            "The source {source} already holds {amount} of other spend on this file's days, "
            "from {first} to {last} (such as {example}). The file may be a filtered export, "
            "a second account or a rename. Use --replace to drop that spend, --keep to keep "
            "it, or another --source.",
            source=source,
            amount=_amounts({stake["currency"]: stake["spend"] for stake in stakes}),
            first=min(stake["first_day"] for stake in stakes),
            last=max(stake["last_day"] for stake in stakes),
            example=stakes[0]["example"] or t("the account as a whole"),
            options=("replace", "keep", "source"),
        )


def refuse_second_gateway(commit: Commit, source: str, first_record: int) -> None:
    clashes = sales.clashes(commit, first_record)
    if clashes:
        raise FileRefusedError(
            "The source {source} already holds {count} of this file's payment ids (such as "
            "{example}), each with another day and another amount; {amount} is at stake. "
            "If this is a second gateway, give it its own --source. If it corrects them, "
            "use --replace.",
            source=source,
            count=sum(clash["payments"] for clash in clashes),
            example=clashes[0]["example"],
            amount=_amounts({clash["currency"]: clash["amount"] for clash in clashes}),
            options=("replace", "source"),
        )


def _amounts(by_currency: dict[str, Decimal]) -> str:
    return " + ".join(spelled(amount, currency) for currency, amount in by_currency.items())
