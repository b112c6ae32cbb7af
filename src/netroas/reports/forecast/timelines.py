"""The shop's payments as events in time, and which of them a report selects."""

from datetime import UTC, date, datetime
from typing import NamedTuple

import numpy as np

from netroas.models import Columns, Ints, Mask
from netroas.models.effects import METHODS
from netroas.models.timelines import Timelines
from netroas.reports.forecast.unseen import LEVELS
from netroas.reports.scope import Scope
from netroas.support import clock
from netroas.warehouse.engines.base import Session, sql_file

_TYPES = {
    **dict.fromkeys(Timelines.__struct_fields__[1:], "float64"),
    **dict.fromkeys(("band", "method", "weekday"), "int8"),
    "is_timed": "bool",
    "ref": "int64",
    "day": "int32",
    "tracking_key": "int64",
}
_PLACES = f"select origin_key, {', '.join(LEVELS.values())} from silver.known_attributions"


class Sales(Columns):
    """What selects each payment, and puts it in a row."""

    ref: Ints
    day: Ints  # as an ordinal
    tracking: Ints

    def selected_by(self, scope: Scope) -> Mask:
        first, last = scope.first_day or date.min, scope.last_day or date.max
        is_selected = (self.day >= first.toordinal()) & (self.day <= last.toordinal())
        if scope.query.filters:
            passed = scope.session.arrays(
                sql_file(__file__, "selected_refs"),
                {"ref": "int64"},
                first_day=first,
                last_day=last,
                filters=scope.filters_json(),
            )
            is_selected[is_selected] = np.isin(self.ref[is_selected], passed["ref"])
        return is_selected


class Level(NamedTuple):
    """The keys of the channels, campaigns, ad sets or ads, with "" for none."""

    keys: list[str]
    of_tracking: Ints


class History:
    """Every payment of the shop, up to the `end` of what the data tell."""

    def __init__(self, session: Session) -> None:
        self.read_at = clock.now()
        session.run(sql_file(__file__), clock=self.read_at, methods=list(METHODS))
        query = f"select {', '.join(_TYPES)} from ({sql_file(__file__, 'attempts')}) as attempts"
        columns = session.arrays(query, _TYPES)
        session.run("drop table timelines")
        trackings, tracking = np.unique(columns.pop("tracking_key"), return_inverse=True)
        self.levels = _levels(session, trackings.tolist())
        self.sales = Sales(columns.pop("ref"), columns.pop("day"), tracking.astype(np.int32))
        self.payments = Timelines(self.levels["campaign"].of_tracking[tracking], **columns)
        self.end = datetime.fromtimestamp(self.payments.known.max(initial=0), UTC)


def _levels(session: Session, trackings: list[int]) -> dict[str, Level]:
    places = {row["origin_key"]: row for row in session.rows(_PLACES)}

    def level(column: str) -> Level:
        own = [places.get(tracking, {}).get(column) or "" for tracking in trackings]
        keys, numbers = np.unique(np.array(own, dtype=object), return_inverse=True)
        return Level(keys.tolist(), numbers.astype(np.int32))

    return {name: level(column) for name, column in LEVELS.items()}
