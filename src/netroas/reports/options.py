"""A report's options, from the words of a caller to a checked `Query`."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import get_args
from zoneinfo import ZoneInfo

from netroas.records import FIRST_YEAR, LAST_YEAR, OrderKind
from netroas.records.channels import channel_of
from netroas.support import clock
from netroas.support.errors import UsageError, unknown

SALE_FILTERS = (
    "source",
    "channel",
    "campaign",
    "adset",
    "product",
    "kind",
    "affiliate",
    "ad",
    "creative",
    "evidence",
)
FILTERS = (*SALE_FILTERS, "won_by", "segment")
# The filters that take only these values.
WORDS = {
    "kind": get_args(OrderKind),
    "evidence": ("order", "parent", "rule", "lead"),
    "segment": ("champions", "loyal", "big_spenders", "newcomers", "cooling", "at_risk", "lost"),
}
Day = date | str | None
# `{"channel": "meta"}`, `{"channel": ["meta", "google"]}`, or `["channel=meta"]`.
Filters = Mapping[str, str | Sequence[str]] | Sequence[str] | None


def parse_day(day: Day, option: str) -> date | None:
    if day is None:
        return None
    try:
        parsed = date.fromisoformat(str(day))
    except ValueError:
        raise UsageError(
            "{option} takes a day such as 2026-03-31, not '{text}'.", option=option, text=day
        ) from None
    if not FIRST_YEAR <= parsed.year < LAST_YEAR:
        raise UsageError(
            "{option} takes a day from {first} to {last}, not {day}.",
            option=option,
            first=FIRST_YEAR,
            last=LAST_YEAR - 1,
            day=parsed,
        )
    return parsed


def parse_time(time: datetime | date | str, option: str, zone: ZoneInfo) -> datetime:
    """A time without an offset is in `zone`, and a day alone means its start."""
    try:
        parsed = datetime.fromisoformat(str(time))
    except ValueError:
        raise UsageError(
            "{option} takes a time such as 2026-03-31T18:00-03:00, not '{text}'.",
            option=option,
            text=time,
        ) from None
    parse_day(parsed.date(), option)
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)


def parse_days(
    first: Day, last: Day, period: str | None, zone: ZoneInfo
) -> tuple[date | None, date | None]:
    if period is not None:
        if first or last:
            raise UsageError("Give --period, or --from and --to, but not both.")
        return _period(period, clock.today(zone))
    first_day, last_day = parse_day(first, "--from"), parse_day(last, "--to")
    if first_day and last_day and first_day > last_day:
        raise UsageError("--from {first} is after --to {last}.", first=first_day, last=last_day)
    return first_day, last_day


def parse_filters(filters: Filters) -> dict[str, list[str]]:
    """Values of one field are alternatives; different fields must all hold."""
    if isinstance(filters, Mapping):
        filters = [
            f"{field}={value}"
            for field, values in filters.items()
            for value in ([values] if isinstance(values, str) else values)
        ]
    parsed: dict[str, list[str]] = {}
    for text in [filters] if isinstance(filters, str) else filters or ():
        field, _, value = (part.strip() for part in text.partition("="))
        if not value or "\0" in value:
            raise UsageError(
                "A filter is FIELD=VALUE, such as channel=meta, not {text}.", text=repr(text)
            )
        if field not in FILTERS:
            raise unknown("filter", field, FILTERS)
        if field in WORDS and value not in WORDS[field]:
            raise unknown(f"--filter {field}", value, WORDS[field])
        parsed.setdefault(field, []).append((field == "channel" and channel_of(value)) or value)
    return parsed


def parse_won_by(values: Sequence[str]) -> dict[str, list[str]]:
    """What a customer's first purchase must fit. Each value is a campaign, or a whole filter."""
    return parse_filters(
        [
            text
            if "=" in text and text.split("=")[0].strip() in SALE_FILTERS
            else f"campaign={text}"
            for text in values
        ]
    )


def _period(period: str, today: date) -> tuple[date, date]:
    yesterday = today - timedelta(days=1)
    last_month = today.replace(day=1) - timedelta(days=1)
    periods = {
        "today": (today, today),
        "yesterday": (yesterday, yesterday),
        "7d": (today - timedelta(days=6), today),
        "30d": (today - timedelta(days=29), today),
        "this-month": (today.replace(day=1), today),
        "last-month": (last_month.replace(day=1), last_month),
    }
    if period not in periods:
        raise unknown("period", period, clock.PERIODS)
    return periods[period]
