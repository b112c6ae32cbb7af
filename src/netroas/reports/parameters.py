"""What programs ask with, over HTTP and over MCP, and errors in those terms."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from netroas.reports.options import FILTERS
from netroas.support.clock import PERIODS

_DAY: dict[str, Any] = {"format": "date"}
_FLAGS = re.compile(r"--(from|to|by|period|filter|as-of|horizon|basis|since|format)\b")


class Parameters(BaseModel):
    # A mistyped parameter would otherwise give plausible figures for another question.
    model_config = ConfigDict(extra="forbid")


class Days(Parameters):
    first_day: str | None = Field(None, alias="from", json_schema_extra=_DAY)
    last_day: str | None = Field(None, alias="to", json_schema_extra=_DAY)


class ExplainParameters(Days):
    since: str = Field(description="A time, or a day for its start.")


class PeriodParameters(Days):
    period: str | None = Field(None, description=f"Sets both days: {', '.join(PERIODS)}.")


class ReportParameters(PeriodParameters):
    by: str | None = Field(None, description="What a row is.")
    filter: list[str] = Field([], description=f"FIELD=VALUE, of: {', '.join(FILTERS)}.")
    as_of: str | None = Field(None, description="A time: the roas report as it was known then.")
    horizon: int | None = Field(None, description="How many days predicted-ltv looks ahead.")
    basis: str | None = Field(None, description="Of the statement: sale (default) or event.")
    offset: int = Field(0, ge=0, description="How many rows to pass over.")

    def keywords(self) -> dict[str, Any]:
        """As `Commands.report` takes them."""
        own = ReportParameters.model_fields.keys() - {"filter", "offset"}
        return {"filters": self.filter, **self.model_dump(include=own)}


def with_parameters(message: str) -> str:
    """Messages name the command's flags."""
    return _FLAGS.sub(lambda flag: flag[1].replace("-", "_"), message)
