"""`check`: each thing that must hold of the stored data, with how many rows it was tried on."""

from collections.abc import Callable
from typing import Any

from typing_extensions import TypedDict

from netroas.reports.health.sources import describe_trouble
from netroas.reports.money import roas
from netroas.reports.money.doubts import double_counts, mismatches
from netroas.reports.scope import Query, Scope
from netroas.support.display import spell
from netroas.support.identities import HIDDEN, customers_are_hidden, discreet
from netroas.support.money import cents
from netroas.support.retelling import retold
from netroas.support.translation import t
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Session, bounded, sql_file
from netroas.warehouse.folds import rollups

_SHOWN = 5
_MONEY = ("silver.known_sales", "silver.known_spend")
# What is wrong, and how many rows were looked at. A check may stop at its `most` faults.
_Findings = tuple[list[str], int]


class Check(TypedDict):
    name: str
    ok: bool
    detail: str
    rows_checked: int


def run_checks(warehouse: Warehouse, findings: int = 0) -> dict[str, Any]:
    with warehouse.reading() as session:
        scope = Scope(session, warehouse.config, Query(), "campaign")
        checks = [_run(check, scope, findings) for check in _CHECKS]
    return {"ok": all(check["ok"] for check in checks), "checks": discreet(checks)}


def _run(check: Callable[[Scope, int], _Findings], scope: Scope, findings: int) -> dict[str, Any]:
    problems, rows = check(scope, max(bounded(findings), _SHOWN + 1))
    more = [t("And more.")] if len(problems) > _SHOWN else []
    detail = " ".join(problems[:_SHOWN] + more) or t("Nothing wrong.")
    result = Check(name=check.__name__, ok=not problems, detail=detail, rows_checked=rows)
    return {**result, "findings": problems[:findings]} if findings else {**result}


def _rows(session: Session, name: str, most: int) -> list[dict[str, Any]]:
    return session.rows(sql_file(__file__, name), shown=most)


def _count(session: Session, *tables: str) -> int:
    return sum(session.value(f"select count(*) from {table}") for table in tables)


def unique_keys(scope: Scope, most: int) -> _Findings:
    problems = [
        t("{key} is stored {count} times.", key=row["key"], count=row["copies"])
        for row in _rows(scope.session, "unique_keys", most)
    ]
    return problems, _count(scope.session, *_MONEY)


def report_matches_tables(scope: Scope, most: int) -> _Findings:
    total = roas.build(scope).total
    stored = _rows(scope.session, "stored_totals", most)[0]
    problems = [
        t(
            "{field}: the report says {report}, and the tables {tables}.",
            field=field,
            report=spell(total[field]),
            tables=spell(cents(value)),
        )
        for field, value in stored.items()
        if total[field] != cents(value)
    ]
    problems += [
        t("The stored sums of {day} differ from its payments. Run `netroas replay`.", day=day)
        for day in rollups.stray_days(scope.session)[:most]
    ]
    return problems, _count(scope.session, *_MONEY)


def source_totals(scope: Scope, most: int) -> _Findings:
    days = _rows(scope.session, "source_totals", most)
    problems = [
        t(
            "{source} holds {stored} of spend on {day}, but the platform's total is {total}.",
            source=day["source"],
            day=day["day"],
            stored=spell(cents(day["stored"])),
            total=spell(cents(day["total"])),
        )
        for day in days
        if day["differs"]
    ]
    return problems, len(days)


def double_counting(scope: Scope, most: int) -> _Findings:
    problems = [
        t("The sources {first} and {second} read the same account, {account}. Remove one.", **row)
        for row in _rows(scope.session, "same_accounts", most)
    ]
    problems += [message for message, is_sure in double_counts(scope) if is_sure]
    return problems, _count(scope.session, *_MONEY)


def gateway_net(scope: Scope, most: int) -> _Findings:
    stated = "select count(own_gap) from silver.checked_sale_versions"
    problems = [found["message"] for found in mismatches(scope) if found["code"] == "net_mismatch"]
    return problems, scope.session.value(stated)


def no_dead_runs(scope: Scope, most: int) -> _Findings:
    problems = [describe_trouble(source) for source in scope.sources if source.trouble == "dead"]
    return problems, _count(scope.session, "control.runs")


def no_rejected_rows(scope: Scope, most: int) -> _Findings:
    rejected = scope.session.rows(
        "select * from bronze.rejected order by id limit $most", most=most
    )
    problems = [
        t(
            "{source}, run {run}, {place}: {error}.",
            source=row["source"],
            run=row["run_id"],
            place=t("{file}, row {row}", file=row["file_name"], row=row["file_row"])
            if row["file_row"]
            else (HIDDEN if customers_are_hidden() else row["record_key"]),
            error=retold(row["error"]).rstrip("."),
        )
        for row in rejected
    ]
    return problems, _count(scope.session, "bronze.records")


def complete_records(scope: Scope, most: int) -> _Findings:
    problems = [
        t("The payment {id} of {source} has no amount.", **row)
        if row["amount"] is None
        else t("The payment {id} of {source} has no day.", **row)
        for row in _rows(scope.session, "incomplete_payments", most)
    ]
    return problems, _count(scope.session, "silver.known_sales")


_CHECKS = (
    unique_keys,
    report_matches_tables,
    source_totals,
    double_counting,
    no_dead_runs,
    no_rejected_rows,
    complete_records,
    gateway_net,
)
