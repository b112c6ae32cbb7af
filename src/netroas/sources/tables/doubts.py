"""Sales whose money may be wrong: one warning for each reason, with their count and worth."""

from collections import defaultdict
from decimal import Decimal

from netroas.support.translation import plural


class Doubt:
    """Keeps its one line among `warnings` up to date, so that it holds wherever a run ends."""

    def __init__(self, warnings: list[str], reason: str) -> None:
        self._warnings, self._reason, self._line = warnings, reason, ""
        self._ids: dict[str, None] = {}
        self._worth: dict[str, Decimal] = defaultdict(Decimal)

    def add(self, *sales: tuple[str, Decimal | None, str | None]) -> None:
        """Each as its id, amount and currency. One that comes again counts once."""
        for key, amount, currency in sales:
            if key not in self._ids and amount and currency:
                self._worth[currency] += amount
            self._ids[key] = None
        if self._line:
            self._warnings.remove(self._line)
        if self._ids:
            worth = " + ".join(f"{total:.2f} {code}" for code, total in sorted(self._worth.items()))
            self._line = plural(
                "{reason} ({count} sale, worth {worth}: {id})",
                "{reason} ({count} sales, worth {worth}, such as {id})",
                len(self._ids),
                reason=self._reason,
                worth=worth or "0.00",
                id=next(iter(self._ids)),
            )
            self._warnings.append(self._line)
