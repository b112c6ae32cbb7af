"""The customer reports that one plain table cannot show."""

from collections.abc import Sequence

from netroas.cli.tables import Result, table
from netroas.support.display import NOTHING, spell
from netroas.support.translation import plural, t

_AGES_IN_A_TABLE = 7


def cohorts(result: Result, fields: Sequence[str]) -> None:
    """A column per age, in as many tables as they need. Age 0 is everyone, and is left out."""
    rows = [_by_age(row) for row in (*result["rows"], {**result["total"], "cohort": "Total"})]
    ages = [str(age) for age in range(1, len(result["total"]["active"]))]
    for start in range(0, len(ages) or 1, _AGES_IN_A_TABLE):
        shown = ages[start : start + _AGES_IN_A_TABLE]
        sizes = [] if start else ["customers", "net_revenue"]
        old_enough = [row for row in rows[:-1] if not start or shown[0] in row]
        table(old_enough, ["cohort", *sizes, *shown], total=rows[-1])
        print()
    if result["by"] == "month":
        print(t("The share of each cohort that bought again, by months since the first purchase."))
    else:
        print(t("The share of each cohort that bought again, by weeks since the first purchase."))
    if any(row["partial_age"] for row in result["rows"]):
        print(t("* The period is not over, and is left out of the total."))


def _by_age(row: Result) -> Result:
    shares = {
        str(age): f"{_percent(share)}{'*' if age == row.get('partial_age') else ' '}".rjust(7)
        for age, share in enumerate(row["retention"])
    }
    return {**row, "net_revenue": sum(row["net_revenue"]), **shares}


def rfm(result: Result, fields: Sequence[str]) -> None:
    if result["by"] == "customer":
        table(result["rows"], fields, total={**result["total"], "customer": t("Average")})
        return
    figures = [field for field in fields if field != "advice"]
    table(result["rows"], figures, total={**result["total"], "segment": "total"})
    print()
    table(result["rows"], ("segment", "advice"))


def ltv(result: Result, fields: Sequence[str]) -> None:
    total = result["total"]
    table(
        result["rows"], fields, total={**total, fields[0]: "Total"}, headings={"name": result["by"]}
    )
    if total["cac"]:
        print()
        print(t("The total's and a cohort's CAC divide spend by new customers, from ads or not."))


def predicted_ltv(result: Result, fields: Sequence[str]) -> None:
    table(result["rows"], fields, total={**result["total"], fields[0]: "Total"})
    model, holdout = result["model"], result["holdout"]
    if model:
        parameters = "; ".join(f"{name} {spell(value)}" for name, value in model.items())
        print()
        days = result["horizon"]
        print(plural("Expected in the next day.", "Expected in the next {count} days.", days))
        print(t("The model, in weeks: {parameters}", parameters=parameters))
    if holdout:
        print()
        print(
            t(
                "The same model, tested on {first} to {last} without seeing those days:",
                first=spell(holdout["from"]),
                last=spell(holdout["to"]),
            )
        )
        tested = [
            {
                "figure": name,
                "predicted": holdout[f"expected_{field}"],
                "happened": holdout[f"actual_{field}"],
                "off_by": _percent(holdout[f"{field}_error"]),
            }
            for field, name in (("purchases", t("Purchases")), ("revenue", t("Net revenue")))
        ]
        table(tested, list(tested[0]))


def _percent(share: float | None) -> str:
    return NOTHING if share is None else f"{spell(share * 100)}%"


DRAWINGS = {"cohorts": cohorts, "rfm": rfm, "ltv": ltv, "predicted-ltv": predicted_ltv}
