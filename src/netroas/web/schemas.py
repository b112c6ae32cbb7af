"""The API's JSON as types, for OpenAPI. Answers do not pass through them; tests hold them true."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from netroas.warehouse.health import State

Money = Annotated[str, Field(pattern=r"^-?\d+\.\d+$", examples=["2506.78"])]


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


class Alive(BaseModel):
    ok: Literal[True]


class Run(BaseModel):
    id: int
    source: str
    state: Literal["running", "ok", "failed", "dead", "stopped"]
    started_at: datetime
    finished_at: datetime | None
    rows_read: int
    rows_written: int
    rows_rejected: int
    error: str | None
    retryable: bool | None
    warnings: list[str]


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


class Status(BaseModel):
    ok: bool
    sources: list[Source]


class Check(BaseModel):
    name: str
    ok: bool
    detail: str
    rows_checked: int


class Checks(BaseModel):
    ok: bool
    checks: list[Check]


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


class TracedPayment(BaseModel):
    source: str
    state: Literal["counted", "incomplete", "superseded", "withdrawn", "rejected"]
    day: date | None
    gross_revenue: Money | None
    refunds: Money | None
    chargebacks: Money | None
    net_revenue: Money | None
    pending: Money | None
    fees: Money | None
    versions: list[Version]
    fields: list[TracedField]
    order: TracedOrder | None
    attribution: Attribution | None
    notes: list[str]


class Trace(BaseModel):
    payment_id: str
    currency: str
    payments: list[TracedPayment]
