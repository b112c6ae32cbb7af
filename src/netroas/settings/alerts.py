"""What `[alerts]` may say."""

import operator
import re
from collections.abc import Mapping
from datetime import time
from decimal import Decimal
from typing import Any, NewType, Self

from msgspec import Struct

from netroas.support.clock import PERIODS
from netroas.support.errors import InvalidValueError, unknown

# The words of `roas` that a rule may use. A test holds them to the report, which is a layer above.
GROUPINGS = (
    *("campaign", "adset", "ad", "channel", "account", "product", "method"),
    *("day", "week", "month", "evidence", "creative", "hour", "weekday", "sku"),
)
AD_FIGURES = (
    *("spend", "ad_tax", "impressions", "clicks", "cpc", "ctr", "cpm"),
    *("platform_revenue", "platform_roas"),
)
FIGURES = (
    *AD_FIGURES,
    *("orders", "gross_revenue", "refunds", "chargebacks", "net_revenue", "renewal_revenue"),
    *("pending", "disputed", "fees", "taxes", "product_cost", "profit", "gross_roas", "net_roas"),
    *("break_even_roas", "cpa", "checkouts", "approval_rate", "aov", "refund_rate", "margin"),
    *("leads", "cpl", "units", "shipping_cost"),
)
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
# So that a form can tell it from other text.
ConditionText = NewType("ConditionText", str)


class Condition(Struct, frozen=True):
    field: str
    sign: str
    number: Decimal

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"\s*(\w+)\s*(<=|>=|[<=>])\s*([-+]?[0-9]*\.?[0-9]+)\s*", text)
        if not found:
            raise InvalidValueError(
                '{text!r} is not a condition. Write it like "spend > 100" or "net_roas < 1.5", '
                "with one of: {signs}",
                text=text,
                signs=" ".join(SIGNS),
            )
        if found[1] not in FIGURES:
            raise unknown("field", found[1], FIGURES)
        return cls(found[1], found[2], Decimal(found[3]))

    def holds(self, row: Mapping[str, Any]) -> bool:
        value = row[self.field]
        # By its text, since the float 1.1 is more than the number 1.1.
        return value is not None and SIGNS[self.sign](Decimal(str(value)), self.number)


class AlertRule(Struct, frozen=True, kw_only=True):
    name: str
    by: str | None = None
    period: str = "today"
    when: list[ConditionText]

    def __post_init__(self) -> None:
        if not self.name.strip() or not self.conditions:
            raise InvalidValueError('a rule needs a name, and a when such as ["spend > 100"]')
        if self.by is not None and self.by not in GROUPINGS:
            raise unknown("--by", self.by, GROUPINGS)
        if self.period not in PERIODS:
            raise unknown("period", self.period, PERIODS)

    @property
    def conditions(self) -> list[Condition]:
        return [Condition.parse(text) for text in self.when]


class Alerts(Struct, frozen=True):
    urls_env: str | None = None
    heartbeat_url_env: str | None = None
    digest: str | None = None
    sales: bool = False
    rule: list[AlertRule] = []

    def __post_init__(self) -> None:
        if self.digest is not None and not re.fullmatch(
            "([01]?[0-9]|2[0-3]):[0-5][0-9]", self.digest
        ):
            raise InvalidValueError(
                'digest is a time of day such as "08:00", not {text!r}.', text=self.digest
            )
        names = [rule.name for rule in self.rule]
        for name in names:
            if names.count(name) > 1:
                raise InvalidValueError("Two rules are named {name!r}.", name=name)

    @property
    def digest_time(self) -> time | None:
        return time.fromisoformat(self.digest.zfill(5)) if self.digest else None
