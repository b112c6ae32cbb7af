"""Results as JSON has them, with what must hold of every one."""

import json
from decimal import Decimal
from unittest.mock import patch

from netroas.reports.export import to_json

FIGURES = ("net_revenue", "spend", "profit")


def as_json(result):
    return json.loads(to_json(result))


def explained(shop, since, **period):
    """The explanation, whose causes must add up."""
    result = as_json(shop.project.explain(since, **period))
    for figure in FIGURES:
        then, now = result["then"][figure], result["now"][figure]
        parts = [change[figure] for change in result["changes"]]
        if None in (then, now):
            assert set(parts) <= {None}
        else:
            assert sum(map(Decimal, parts)) == Decimal(now) - Decimal(then), (figure, result)
    return result


def causes(result):
    return {
        change["cause"]: (change["count"], *(change[figure] for figure in FIGURES))
        for change in result["changes"]
    }


def misreading(reader, **columns):
    """As if an older netroas, with a fault in this reader of files, were at work."""
    read = reader.read
    return patch.object(reader, "read", lambda *of: read(*of).with_columns(**columns))
