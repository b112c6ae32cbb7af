"""Every reason why a figure may be other than it seems."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter
from zoneinfo import ZoneInfo

from netroas.reports.health.maturity import Coverage
from netroas.reports.health.sources import Health, describe_trouble
from netroas.reports.money.gaps import gaps
from netroas.reports.money.missing_costs import warnings_about_costs
from netroas.reports.scope import Notice, Scope, notice
from netroas.sources import bank_among
from netroas.support import clock
from netroas.support.money import spelled
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import Row, sql_file

_REJECTED = "select source, count(*) as records from bronze.rejected group by 1 order by 1"
# Looks first for any record with an error, which is far cheaper than the view.
_ANY_REJECTED = "select 1 from bronze.records where error is not null limit 1"
_SPENDERS = "select distinct source from silver.known_spend"
_INCOMPLETE = (
    "select count(*) as payments from silver.known_sales where day is null or amount is null"
)


def warnings_about_sources(scope: Scope) -> Iterator[Notice]:
    for source in scope.sources:
        if source.trouble:
            yield notice(f"source_{source.trouble}", describe_trouble(source))
        elif source.state == "never_run" and source.has_only_webhooks:
            yield notice(
                "source_never_run", "No webhook of {source} has come yet.", source=source.name
            )
        elif source.has_only_webhooks and not _has_export(scope, source):
            yield notice(
                "webhooks_only",
                "Only webhooks feed {source}, so a sale or a refund that they missed is missing "
                "here too. An export of these days, imported into it, completes them.",
                source=source.name,
            )
        elif source.state == "never_run":
            yield notice(
                "source_never_run", "The source {source} has never been synced.", source=source.name
            )
        if source.last_finished_sync:
            limits = source.last_finished_sync["warnings"]
            yield from [notice("source_limit", f"{source.name}: {limit}") for limit in limits]
    stored = scope.session.lasting_rows
    for row in stored(_REJECTED) if stored(_ANY_REJECTED) else ():
        message = plural(
            "{count} record of {source} was rejected, and counts nowhere. `netroas "
            "check` shows why.",
            "{count} records of {source} were rejected, and count nowhere. `netroas "
            "check` shows why.",
            row["records"],
            source=row["source"],
        )
        yield notice("rejected_rows", message)
    if count := stored(_INCOMPLETE)[0]["payments"]:
        message = plural(
            "{count} payment lacks an amount or a day, and counts nowhere.",
            "{count} payments lack an amount or a day, and count nowhere.",
            count,
        )
        yield notice("incomplete_records", message)
    # Whatever the period, since one with a mistyped year is missing from its own.
    for row in stored(sql_file(__file__, "future_dates"), today=clock.latest_today()):
        fault = plural(
            "{count} record of {source} is dated in the future, on {day}.",
            "{count} records of {source} are dated in the future, up to {day}.",
            row["records"],
            source=row["source"],
            day=row["last_day"],
        )
        fix = t("If that is a slip, undo its import, or correct it at the source.")
        hint = t("See `netroas trace {id}`.", id=row["example"]) if row["example"] else ""
        yield notice("future_dates", f"{fault} {fix} {hint}".strip())


def _has_export(scope: Scope, source: Health) -> bool:
    coverage = Coverage(scope.session, scope.config, [source])
    return coverage.maturity(scope.first_day, scope.last_day) != "incomplete"


def warnings_about_money(scope: Scope, sums: list[Row]) -> list[Notice]:
    """`sums` are the rows of roas.sql, whose flags say what is worth a closer look."""
    found = []
    if has_rate_problem(sums):
        found += warnings_about_rates(scope)
    if any(row.get("lacks_cost") for row in sums):
        found += warnings_about_costs(scope)
    return found + warnings_about_spend(scope, sums, scope.by)


def warnings_about_spend(scope: Scope, sums: list[Row], by: str) -> list[Notice]:
    found = gaps(scope)
    if any(row["has_spread"] for row in sums):
        found += _about_spreads(scope, by)
    zones = {zone for row in sums for zone in row["timezones"] if zone}
    found += warnings_about_zones(scope, zones)
    filters = scope.query.filters
    if "product" in filters or "affiliate" in filters:
        message = t("Spend has no product or affiliate, so it is left out, also of the profit.")
        found.append(notice("spend_not_filtered", message))
    elif sums and "source" in filters and _drops_all_spend(scope, filters["source"]):
        message = t("This source has no spend, so the ads are left out, also of the profit.")
        found.append(notice("spend_not_filtered", message))
    elif "kind" in filters or "evidence" in filters:
        message = t(
            "Spend has no kind of order or evidence, so all of it stands against these sales."
        )
        found.append(notice("spend_not_filtered", message))
    return found


def _drops_all_spend(scope: Scope, sources: list[str]) -> bool:
    spenders = {row["source"] for row in scope.session.lasting_rows(_SPENDERS)}
    return bool(spenders) and spenders.isdisjoint(sources)


def has_rate_problem(sums: list[Row]) -> bool:
    return any(row["lacks_rate"] or row["has_stale_rate"] for row in sums)


def warnings_about_rates(scope: Scope, **params: object) -> list[Notice]:
    found = []
    kinds = {"sales": t("of sales"), "fees": t("of fees"), "spend": t("of spend")}
    kinds["costs"] = t("of costs")
    problems = groupby(
        scope.item_rows(__file__, "money/rate_problems", **params),
        itemgetter("currency", "is_missing"),
    )
    for (currency, is_missing), group in problems:
        rows = list(group)
        facts = {
            "amount": ", ".join(
                f"{spelled(r['amount'], currency)} {kinds[r['kind']]}" for r in rows
            ),
            "first": min(row["first_day"] for row in rows),
            "last": max(row["last_day"] for row in rows),
        }
        if is_missing:
            fault = t(
                "{amount} ({first} to {last}) has no exchange rate, and is left out.", **facts
            )
            message = f"{fault} {_way_to_a_rate(scope, currency, facts['first'])}"
        else:
            message = t(
                "{amount} ({first} to {last}) was converted at a rate over seven days old.", **facts
            )
        found.append(notice("missing_rate" if is_missing else "stale_rate", message))
    return found


def _way_to_a_rate(scope: Scope, currency: str, first_day: date) -> str:
    by_hand = t("Import a file with the columns day, currency and rate.")
    name = bank_among(scope.config.sources)
    if name is None or not scope.config.sources[name].enabled:
        switch = t("Or switch on automatic rates (`exchange_rates`) in Settings > Exchange rates.")
        return f"{by_hand} {switch}"
    quoted = {row["currency"] for row in scope.rows(__file__, "money/bank_currencies")}
    if quoted and currency not in quoted:
        return f"{t('Banco Central has no rate for {currency}.', currency=currency)} {by_hand}"
    if first_day < (since := scope.config.sources[name].since or date.min):
        return f"{t('The rates of {source} start on {day}.', source=name, day=since)} {by_hand}"
    return t("The next sync of {source} looks for it.", source=name)


def warnings_about_zones(scope: Scope, zones: set[str]) -> list[Notice]:
    own, last = scope.config.zone, scope.last_day or date.min
    # Zones with two names, such as Etc/GMT+3 and São Paulo, are the same if their days are.
    days = [day for day in (scope.first_day, last, *_solstices(last)) if day] if zones else []
    return [
        notice(
            "timezone_mismatch",
            "An account counts its days in {zone}, and sales fall on days of {own}, "
            "so a day's figures cover different hours.",
            zone=zone,
            own=own.key,
        )
        for zone in sorted(zones)
        if any(clock.start_of(day, ZoneInfo(zone)) != clock.start_of(day, own) for day in days)
    ]


def _solstices(day: date) -> tuple[date, date]:
    return date(day.year, 6, 21), date(day.year, 12, 21)


def _about_spreads(scope: Scope, by: str) -> list[Notice]:
    # Rows that are not periods hold the whole report, as one millennium would.
    grain = by if by in ("day", "week", "month") else "millennium"
    spend = scope.rows(__file__, "money/cut_spreads", grain=grain)[0]["spend"]
    if not spend:
        return []
    message = t(
        "{amount} of spend is an estimate: a file gave it for a range of days, which this report "
        "cuts. Export the spend by day for exact figures.",
        amount=spelled(spend, scope.config.currency),
    )
    return [notice("estimated_spend", message)]
