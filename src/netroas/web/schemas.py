"""The API's JSON as types, for OpenAPI. Answers do not pass through them; tests hold them true."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Union, cast

from pydantic import BaseModel, Field, create_model

from netroas.reports import portfolio
from netroas.reports.declaring import all_reports
from netroas.reports.definitions import definitions
from netroas.reports.health.checks import Check
from netroas.reports.health.sources import State
from netroas.reports.money.figures import Roas
from netroas.reports.scope import Notice
from netroas.warehouse.runs import Run


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


class Alive(BaseModel):
    ok: Literal[True]


class Source(BaseModel):
    name: str
    type: str
    state: State
    syncs: bool
    problem: str | None
    watermark: datetime | None
    complete_through: date | None
    final_through: date | None
    last_run: Run | None
    last_event: Run | None
    empty: bool


class Status(BaseModel):
    ok: bool
    sources: list[Source]


class Checks(BaseModel):
    ok: bool
    checks: list[Check]


Figures = create_model(
    "Figures",
    **cast(Any, {name: (kind | None, ...) for name, kind in Roas.__annotations__.items()}),
)


class PortfolioRow(Figures):  # type: ignore[misc, valid-type]
    """The figures are null where a project is broken, busy or still loading."""

    project: str
    name: str
    currency: str | None
    timezone: str | None
    first_day: date | None = Field(alias="from")
    last_day: date | None = Field(alias="to")
    ok: bool
    standing: portfolio.Standing
    problem: str | None
    warning_codes: list[str]
    change: portfolio.Change | None


class Portfolio(BaseModel):
    rows: list[PortfolioRow]


class Origin(BaseModel):
    record: int
    source: str
    run: int
    file: str | None
    row: int | None
    page: str | None


class Version(Origin, extra="allow"):
    """One reading of a payment, with every field that it gave."""

    loaded_at: datetime
    read_at: datetime | None
    state: str
    rank: int | None


class TracedField(BaseModel):
    field: str
    value: str
    origins: list[Origin] = Field(alias="from")


class TracedOrder(BaseModel):
    source: str
    order_id: str | None
    payments: list[dict[str, str | None]]
    versions: list[Version]


class TracedLead(BaseModel):
    source: str
    day: date
    created_at: datetime | None


class Attribution(BaseModel):
    channel: str | None
    account: str | None
    campaign_id: str | None
    campaign: str | None
    adset_id: str | None
    adset: str | None
    ad_id: str | None
    ad: str | None
    tracking: str | None
    matches: list[dict[str, str]]
    reason: str | None
    why: str
    evidence: Literal["order", "parent", "rule", "lead"] | None
    rule: int | None
    lead: TracedLead | None


class TracedItem(BaseModel):
    sku: str | None
    product: str
    quantity: int
    cost: Decimal


class TracedPayment(BaseModel):
    source: str
    state: Literal["counted", "incomplete", "superseded", "withdrawn", "rejected"]
    day: date | None
    gross_revenue: Decimal | None
    refunds: Decimal | None
    chargebacks: Decimal | None
    net_revenue: Decimal | None
    pending: Decimal | None
    fees: Decimal | None
    versions: list[Version]
    fields: list[TracedField]
    order: TracedOrder | None
    attribution: Attribution | None
    notes: list[str]
    product_cost: Decimal | None
    shipping_cost: Decimal | None
    items: list[TracedItem]
    payment_id: str


class Trace(BaseModel):
    payment_id: str
    currency: str
    payments: list[TracedPayment]


class Envelope(BaseModel):
    first_day: date | None = Field(alias="from")
    last_day: date | None = Field(alias="to")
    currency: str
    timezone: str
    warnings: list[Notice]


class Difference(BaseModel):
    net_revenue: Decimal
    spend: Decimal
    profit: Decimal | None


class ChangedItem(Difference):
    source: str
    payment_id: str | None
    day: date | None
    campaign: str | None


class Change(Difference):
    cause: str
    count: int
    largest: list[ChangedItem]


class Explanation(Envelope):
    since: datetime
    then: Roas
    now: Roas
    changes: list[Change]


def any_report() -> Any:
    """The union of a model for each report, from its declaration."""
    models = []
    for name, report in all_reports().items():
        row: Any = Union[*report.rows.values()]
        fields = {"by": str, "rows": list[row], "total": report.total, "report": Literal[name]}
        fields |= report.extra.__annotations__ if report.extra else {}
        title = f"{name.title().replace('-', '')}Report"
        own = [field for each in report.rows.values() for field in each.__annotations__]
        meanings = "\n".join(f"- `{f}`: {text}" for f, text in definitions(name, own).items())
        models.append(create_model(title, __base__=Envelope, __doc__=meanings, **fields))  # type: ignore[call-overload]
    return Annotated[Union[*models], Field(discriminator="report")]
